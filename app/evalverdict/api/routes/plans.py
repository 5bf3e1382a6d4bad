"""Plans for how much data to get."""

from evalverdict.analyses.plans import budget, loop, means, paired, precision, unpaired
from evalverdict.analyses.plans.sizing import PowerPlan
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("plans")


@router.post(
    "/precision", summary="Plan the items for an interval's width", openapi_extra=example({"half_width": 0.03})
)
def plan_precision(request: precision.PrecisionPlanRequest) -> precision.PrecisionPlan:
    return precision.plan_precision(request)


@router.post(
    "/paired",
    summary="Plan a paired comparison of 0/1 scores",
    openapi_extra=example({"discordance": 0.2, "difference": 0.05}),
)
def plan_paired(request: paired.PairedPlanRequest) -> paired.PairedPlan:
    return paired.plan_paired(request)


@router.post(
    "/unpaired",
    summary="Plan an unpaired comparison of 0/1 scores",
    openapi_extra=example({"baseline_rate": 0.7, "difference": 0.05}),
)
def plan_unpaired(request: unpaired.UnpairedPlanRequest) -> PowerPlan:
    return unpaired.plan_unpaired(request)


@router.post(
    "/means",
    summary="Plan paired seeds or continuous scores",
    openapi_extra=example({"standard_deviation": 0.02, "difference": 0.03}),
)
def plan_means(request: means.MeansPlanRequest) -> PowerPlan:
    return means.plan_means(request)


@router.post(
    "/budget",
    summary="Split a budget between items and samples",
    openapi_extra=example(
        {"calls": 2000, "max_items": 500, "between_item_variance": 0.12, "within_item_variance": 0.08}
    ),
)
def plan_budget(request: budget.BudgetRequest) -> budget.BudgetPlan:
    return budget.plan_budget(request)


@router.post(
    "/loop",
    summary="Plan the runs that a loop will spend",
    openapi_extra=example(
        {"standard_deviation": 0.002, "gains": [0, 0.006], "improvement_threshold": 0.002, "futility": 0.1}
    ),
)
def plan_loop(request: loop.LoopPlanRequest) -> loop.LoopPlan:
    return loop.plan_loop(request)
