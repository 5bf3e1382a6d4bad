"""A test of the difference between two means."""

import math
from enum import StrEnum

from evalverdict.analyses.significance.shared import SignificanceResult
from evalverdict.contract import caveats
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.checks import one_unit, same_length
from evalverdict.contract.fields import Flag, PositiveCount, ScoreList, Seed
from evalverdict.contract.limits import Workload
from evalverdict.contract.requests import AtAlpha, across_fields
from evalverdict.contract.results import caveat
from evalverdict.stats.numerics import at_most, generator, magnitude_of
from evalverdict.stats.permutation import shuffle_test, sign_flip_test
from evalverdict.stats.ttest import TTest, paired_t, welch_t

_LOPSIDED = "Welch's test then gives too many false positives. Add scores, or use /v1/verdicts with `pooled`."


class MeansMethod(StrEnum):
    """`t` is the paired or Welch's test; `normal` uses z instead; `permutation` flips signs or shuffles groups."""

    T = "t"
    NORMAL = "normal"
    PERMUTATION = "permutation"


class MeansRequest(AtAlpha):
    """Two lists of scores."""

    baseline: ScoreList
    """The baseline's scores."""
    candidate: ScoreList
    """The candidate's scores."""
    paired: Flag = True
    """Whether the two lists hold the same items in the same order."""
    method: MeansMethod = MeansMethod.T
    """Which test to run."""
    resamples: PositiveCount = 10_000
    """For `permutation`: how many arrangements to draw. When there are no more than this, all are tried."""
    seed: Seed = 0
    """Fixes the random arrangements."""

    @across_fields
    def _check_pairs(self) -> None:
        if self.paired:
            same_length("/candidate", self.candidate, "baseline", self.baseline)

    def workload(self) -> Workload:
        n = max(len(self.baseline), len(self.candidate))
        seconds = 5e-8 * n
        if self.method is MeansMethod.PERMUTATION:
            each = 3e-8 + 3e-10 * n if self.paired else 3e-7 + 1e-8 * (len(self.baseline) + len(self.candidate))
            seconds += 2e-7 * n + self.resamples * each
        return Workload(seconds, "lower `resamples`, or use `method: t`", scores=n, resamples=self.resamples)


class MeansResult(SignificanceResult):
    """A test of two means."""

    standard_error: float | None
    """The standard error of the difference."""
    test_statistic: float | None
    """t or z; for `permutation`, the difference itself."""
    degrees_of_freedom: float | None
    """The degrees of freedom of t; null for the other methods."""


@takes_fields
def means_test(request: MeansRequest) -> MeansResult:
    """Tests the difference between two means, paired or not."""
    baseline, candidate = request.baseline, request.candidate
    one_unit({"/baseline": baseline, "/candidate": candidate}, of_a_rate=False)
    magnitude = max(magnitude_of(baseline), magnitude_of(candidate))
    if request.paired:
        test = paired_t(baseline, candidate, magnitude)
    else:
        test = welch_t(baseline, candidate, magnitude, textbook=True)
    if request.method is MeansMethod.PERMUTATION and len(baseline) + len(candidate) > 2:
        return _permutation(request, test)
    warnings = caveats.of_test(test, "2 pairs" if request.paired else "2 scores a side")
    warnings += caveats.few_runs((len(baseline), len(candidate)), _LOPSIDED)
    if request.method is MeansMethod.NORMAL and test.p_value is not None:
        if test.degrees_of_freedom < 29:
            warnings.append(caveat("small_sample", "Under 30 scores, z gives too narrow an interval. Use `t`."))
        test = test.revised(test.standard_error, math.inf)
    return MeansResult.of(
        test,
        request.alpha,
        method=request.method,
        warnings=warnings,
        standard_error=test.standard_error,
        test_statistic=test.statistic,
        degrees_of_freedom=test.degrees_of_freedom if 0 < test.degrees_of_freedom < math.inf else None,
    )


def _permutation(request: MeansRequest, test: TTest) -> MeansResult:
    permute = sign_flip_test if request.paired else shuffle_test
    found = permute(request.baseline, request.candidate, request.resamples, generator(request.seed))
    warnings = []
    if not at_most(found.smallest_p_value, request.alpha):
        cause = f"No data could give a p-value under {found.smallest_p_value:.3g} here."
        if found.exhaustive:
            warnings.append(caveat("small_sample", f"{cause} Add scores."))
        else:
            warnings.append(caveat("few_resamples", f"{cause} Raise `resamples`."))
    return MeansResult(
        method=request.method,
        warnings=warnings,
        difference=test.difference,
        standard_error=0.0 if test.constant else test.standard_error,
        interval=None,
        test_statistic=test.difference,
        degrees_of_freedom=None,
        p_value=found.p_value,
        significant=at_most(found.p_value, request.alpha),
    )
