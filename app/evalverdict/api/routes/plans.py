"""Plans for how much data to get."""

import evalverdict as ev
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("plans")


@router.post(
    "/precision", summary="Plan the items for an interval's width", openapi_extra=example({"half_width": 0.03})
)
def plan_precision(request: ev.PrecisionPlanRequest) -> ev.PrecisionPlan:
    return ev.plan_precision(request)


@router.post(
    "/paired",
    summary="Plan a paired comparison of 0/1 scores",
    openapi_extra=example({"discordance": 0.2, "difference": 0.05}),
)
def plan_paired(request: ev.PairedPlanRequest) -> ev.PairedPlan:
    return ev.plan_paired(request)


@router.post(
    "/unpaired",
    summary="Plan an unpaired comparison of 0/1 scores",
    openapi_extra=example({"baseline_rate": 0.7, "difference": 0.05}),
)
def plan_unpaired(request: ev.UnpairedPlanRequest) -> ev.PowerPlan:
    return ev.plan_unpaired(request)


@router.post(
    "/means",
    summary="Plan paired seeds or continuous scores",
    openapi_extra=example({"standard_deviation": 0.02, "difference": 0.03}),
)
def plan_means(request: ev.MeansPlanRequest) -> ev.PowerPlan:
    return ev.plan_means(request)


@router.post(
    "/budget",
    summary="Split a budget between items and samples",
    openapi_extra=example(
        {"calls": 2000, "max_items": 500, "between_item_variance": 0.12, "within_item_variance": 0.08}
    ),
)
def plan_budget(request: ev.BudgetRequest) -> ev.BudgetPlan:
    return ev.plan_budget(request)


@router.post(
    "/loop",
    summary="Plan the runs that a loop will spend",
    openapi_extra=example(
        {"standard_deviation": 0.002, "gains": [0, 0.006], "improvement_threshold": 0.002, "futility": 0.1}
    ),
)
def plan_loop(request: ev.LoopPlanRequest) -> ev.LoopPlan:
    return ev.plan_loop(request)
