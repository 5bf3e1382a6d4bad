"""Single tests, without a verdict."""

from evalverdict.analyses.significance import mcnemar, means, two_proportions
from evalverdict.api.openapi import example
from evalverdict.api.route import work_router

router = work_router("tests")


@router.post(
    "/mcnemar",
    summary="Test paired 0/1 scores",
    openapi_extra=example({"counts": {"candidate_only": 25, "baseline_only": 11, "n": 400}}),
)
def mcnemar_test(request: mcnemar.McNemarRequest) -> mcnemar.McNemarResult:
    return mcnemar.mcnemar_test(request)


@router.post(
    "/two-proportions",
    summary="Test two independent proportions",
    openapi_extra=example({"baseline": {"successes": 140, "n": 200}, "candidate": {"successes": 162, "n": 200}}),
)
def two_proportions_test(request: two_proportions.TwoProportionsRequest) -> two_proportions.TwoProportionsResult:
    return two_proportions.two_proportions_test(request)


@router.post(
    "/means",
    summary="Test two means",
    openapi_extra=example({"baseline": [3.31, 3.28, 3.35, 3.3], "candidate": [3.19, 3.18, 3.21, 3.2]}),
)
def means_test(request: means.MeansRequest) -> means.MeansResult:
    return means.means_test(request)
