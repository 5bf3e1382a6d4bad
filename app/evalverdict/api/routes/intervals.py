"""Error bars."""

from evalverdict.analyses.intervals import batch, bootstrap, mean, proportion
from evalverdict.analyses.intervals import pass_at_k as pass_at_k_analysis
from evalverdict.analyses.mean import MeanResult
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router
from evalverdict.api.routes.samples import REPEATS

router = work_router("intervals")


@router.post(
    "/proportion", summary="Put an interval on a count of successes", openapi_extra=example({"successes": 43, "n": 50})
)
def proportion_interval(request: proportion.ProportionRequest) -> proportion.ProportionResult:
    return proportion.proportion_interval(request)


@router.post("/mean", summary="Put an interval on a mean score", openapi_extra=example(REPEATS))
def mean_interval(request: mean.MeanRequest) -> MeanResult:
    return mean.mean_interval(request)


@router.post(
    "/bootstrap",
    summary="Bootstrap a statistic, or its paired difference",
    openapi_extra=example({"scores": [0.8, 1.9, 1.1, 0.7, 4.2, 1.3, 0.9, 2.4], "statistic": "median"}),
)
def bootstrap_interval(request: bootstrap.BootstrapRequest) -> bootstrap.BootstrapResult:
    return bootstrap.bootstrap_interval(request)


@router.post("/pass-at-k", summary="Estimate pass@k", openapi_extra=example(REPEATS | {"k": 2}))
def pass_at_k(request: pass_at_k_analysis.PassAtKRequest) -> pass_at_k_analysis.PassAtKResult:
    return pass_at_k_analysis.pass_at_k(request)


@router.post(
    "/batch",
    summary="Get many intervals in one call",
    openapi_extra=example({"proportions": [{"successes": 43, "n": 50}], "means": [REPEATS]}),
)
def interval_batch(request: batch.IntervalBatchRequest) -> batch.IntervalBatch:
    return batch.interval_batch(request)
