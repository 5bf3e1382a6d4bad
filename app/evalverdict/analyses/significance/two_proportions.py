"""Two systems, right or wrong on different items."""

from enum import StrEnum

from evalverdict.analyses.intervals.proportion import Tally
from evalverdict.analyses.significance.shared import SignificanceResult, melding_seconds
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, across_fields
from evalverdict.contract.results import caveat
from evalverdict.stats.two_proportions import FisherExact, Group, PooledZ


class TwoProportionsMethod(StrEnum):
    """`z` is the pooled test with Mee's interval; `exact` is Fisher's, with the melded interval."""

    Z = "z"
    EXACT = "exact"


class TwoProportionsRequest(AtAlpha):
    """Counts from two separate sets of items."""

    baseline: Tally
    """The baseline's count."""
    candidate: Tally
    """The candidate's count."""
    method: TwoProportionsMethod = TwoProportionsMethod.Z
    """Which test to run."""

    @across_fields
    def _check_groups(self) -> None:
        for side, tally in (("baseline", self.baseline), ("candidate", self.candidate)):
            if tally.n == 0:
                raise Refusal.at(f"/{side}/n", "A group without items cannot be compared; give at least 1")

    def workload(self) -> Workload:
        return Workload(melding_seconds(max(self.baseline.n, self.candidate.n)))


class TwoProportionsResult(SignificanceResult):
    """A test of two independent proportions, with the interval that agrees with it."""

    test_statistic: float | None
    """z; null for the exact test, which has none."""


@takes_fields
def two_proportions_test(request: TwoProportionsRequest) -> TwoProportionsResult:
    """Tests two systems that are right or wrong on different items."""
    groups = Group(**dict(request.baseline)), Group(**dict(request.candidate))
    if request.method is TwoProportionsMethod.EXACT:
        exact = FisherExact(*groups)
        return TwoProportionsResult.of(exact, request.alpha, method=request.method, warnings=[], test_statistic=None)
    test = PooledZ(*groups)
    rarer = min(sum(group.successes for group in groups), sum(group.failures for group in groups))
    warnings = []
    if rarer * test.n < 5 * sum(group.n for group in groups):
        warnings.append(caveat("small_sample", "An expected count is under 5, where z is unreliable. Use `exact`."))
    return TwoProportionsResult.of(
        test, request.alpha, method=request.method, warnings=warnings, test_statistic=test.statistic
    )
