"""A plan for two systems that are right or wrong on the same items."""

from typing import Annotated

from pydantic import Field

from evalverdict.analyses.plans.sizing import Design, PowerPlan, PowerRequest, solve
from evalverdict.contract.fields import MAX_COUNT, ScoreList
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request
from evalverdict.contract.results import Caveat, caveat
from evalverdict.scores.paired_table import checked_table
from evalverdict.stats import mcnemar_power
from evalverdict.stats.numerics import at_most


class PairedPilot(Request):
    """Two systems' 0/1 scores on the same few items."""

    baseline: ScoreList
    """The baseline's scores."""
    candidate: ScoreList
    """The candidate's, in the same order."""


class PairedPlanRequest(PowerRequest):
    """A plan for two systems that are right or wrong on the same items."""

    discordance: Annotated[float, Field(strict=True, ge=1e-12, le=1)] | None = None
    """The share of items on which the two disagree."""
    pilot: PairedPilot | None = None
    """Scores to measure the discordance from, instead."""

    def workload(self) -> Workload:
        searches = self.n is None or self.n > 100_000
        return Workload(1.0 if searches else 0.01, scores=len(self.pilot.baseline) if self.pilot else 0)


class PairedPlan(PowerPlan):
    """A plan for the exact McNemar test."""

    discordance: float
    """As given, or as measured in the pilot."""


def _discordance(request: PairedPlanRequest) -> tuple[float, list[Caveat]]:
    if request.pilot is None and request.discordance is not None:
        return request.discordance, []
    if request.pilot is None or request.discordance is not None:
        raise Refusal.at("/discordance", "Give either `discordance` or `pilot`")
    table, _ = checked_table(request.pilot.baseline, request.pilot.candidate, "/pilot")
    discordant = table.candidate_only + table.baseline_only
    if not discordant:
        raise Refusal.at("/pilot", "The systems never disagree in it; run a larger pilot, or give `discordance`")
    message = f"The pilot has only {discordant} disagreements, so the plan is rough. Run it until there are 10 or more."
    return discordant / len(request.pilot.baseline), [caveat("small_sample", message)] if discordant < 10 else []


def plan_paired(request: PairedPlanRequest) -> PairedPlan:
    discordance, warnings = _discordance(request)
    if not at_most(abs(request.difference or 0.0), discordance):
        message = f"Is more than the discordance of {discordance:g}, but systems differ only where they disagree"
        raise Refusal.at("/difference", f"{message}; lower it, and give it as a fraction")
    level, wanted = request.level, request.power
    design = Design(
        method="exact_mcnemar",
        formula=lambda difference: mcnemar_power.connor_size(difference, discordance, level, wanted),
        size=lambda difference: mcnemar_power.required_size(difference, discordance, level, wanted, MAX_COUNT),
        detectable=lambda n: mcnemar_power.detectable_difference(n, discordance, level, wanted),
        power=lambda difference, n: mcnemar_power.power_curve(n, discordance, level)(difference),
    )
    plan = solve(request, design)
    plan.warnings[:0] = warnings
    return PairedPlan(**dict(plan), discordance=discordance)
