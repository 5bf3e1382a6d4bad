"""Simulations with a known truth."""

from evalverdict.analyses.simulations import coverage, items, power, selection
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("simulations")


@router.post(
    "/items",
    summary="Simulate scores with a known truth",
    openapi_extra=example({"accuracies": [0.7, 0.75], "n_items": 20}),
)
def simulate_items(request: items.ItemsSimulationRequest) -> items.SimulatedItems:
    return items.simulate_items(request)


@router.post(
    "/coverage",
    summary="Simulate how often intervals hold the truth",
    openapi_extra=example({"accuracy": 0.95, "n_items": 50}),
)
def simulate_coverage(request: coverage.CoverageSimulationRequest) -> coverage.SimulatedCoverage:
    return coverage.simulate_coverage(request)


@router.post(
    "/power",
    summary="Simulate a comparison's power",
    openapi_extra=example({"baseline_accuracy": 0.7, "candidate_accuracy": 0.75, "n_items": 300}),
)
def simulate_power(request: power.PowerSimulationRequest) -> power.SimulatedPower:
    return power.simulate_power(request)


@router.post(
    "/selection",
    summary="Simulate picking the best of many",
    openapi_extra=example({"baseline_accuracy": 0.7, "accuracies": [0.7, 0.7, 0.7, 0.75], "n_items": 200}),
)
def simulate_selection(request: selection.SelectionSimulationRequest) -> selection.SimulatedSelection:
    return selection.simulate_selection(request)
