"""t-tests: paired, and Welch's."""

import math
import operator

from evalverdict.stats.detectable import POWER
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.distributions import t_critical, t_p_value
from evalverdict.stats.moments import misleading_skew, moments
from evalverdict.stats.numerics import ROUNDING, TINIEST, Bounds, Values, at_least
from evalverdict.stats.power import detectable_noncentrality
from evalverdict.stats.rounding import rounding_sd
from evalverdict.stats.sizes import Sizes

_FEWEST_TO_TRUST = 5


class TTest(DifferenceTest):
    """A t-test on a difference and its standard error, which is None with too few units."""

    def __init__(
        self,
        difference: float,
        standard_error: float | None,
        degrees_of_freedom: float,
        *,
        constant: bool = False,
        skewed: bool = False,
    ) -> None:
        # NumPy's own floats would spread to every figure that is made of these.
        self.difference, self.degrees_of_freedom = float(difference), float(degrees_of_freedom)
        self.standard_error = None if standard_error is None else float(standard_error)
        self.constant, self.skewed = constant, skewed
        self.statistic = None if self.standard_error is None else self.difference / (self.standard_error or TINIEST)
        self.p_value = None if self.statistic is None else float(t_p_value(self.statistic, degrees_of_freedom))

    def revised(self, standard_error: float | None, degrees_of_freedom: float) -> "TTest":
        """The same test with another error."""
        test = TTest(self.difference, standard_error, degrees_of_freedom, constant=self.constant, skewed=self.skewed)
        test.sizes, test.limit = self.sizes, self.limit
        return test

    def guarded(self, unseen: float) -> "TTest":
        """The same test with a further error for values that were not drawn, in place of that of rounding."""
        seen = 0.0 if self.constant else self.standard_error or 0.0
        test = TTest(self.difference, math.hypot(seen, unseen), self.degrees_of_freedom)
        test.sizes = self.sizes
        return test

    @property
    def information(self) -> float:
        """One run's variance over the estimate's. A pair's difference has twice a run's variance."""
        return (self.degrees_of_freedom + 1) / 2

    def degrees_after(self, growth: float) -> float:
        """The degrees of freedom with `growth` times the data."""
        return (self.degrees_of_freedom + 1) * self.information_growth(growth) - 1

    def _critical(self, alpha: float, degrees_of_freedom: float, growth: float) -> float:
        return t_critical(alpha, degrees_of_freedom)

    def critical_value(self, alpha: float) -> float | None:
        critical = self._critical(alpha, self.degrees_of_freedom, 1.0)
        return critical if critical < math.inf else None

    def invert(self, alpha: float) -> Bounds | None:
        if self.standard_error is None or (critical := self.critical_value(alpha)) is None:
            return None
        return self.difference - critical * self.standard_error, self.difference + critical * self.standard_error

    def detectable_difference(self, alpha: float) -> float | None:
        if not self.standard_error:
            return None
        return detectable_noncentrality(self.degrees_of_freedom, alpha, POWER) * self.standard_error

    def half_width_after(self, growth: float, alpha: float) -> float:
        critical = self._critical(alpha, self.degrees_after(growth), growth)
        return critical * self.forecast_error() / math.sqrt(self.information_growth(growth))

    def could_be_significant(self, growth: float, alpha: float) -> bool:
        degrees = self.degrees_after(growth)
        return degrees > 0 and self._critical(alpha, degrees, growth) < math.inf


class Untested(TTest):
    """An estimate from too few units for a p-value, which takes `growth_needed` times as many."""

    def __init__(self, difference: float, growth_needed: float) -> None:
        super().__init__(difference, None, 0)
        self._growth_needed = growth_needed

    def could_be_significant(self, growth: float, alpha: float) -> bool:
        return bool(at_least(growth, self._growth_needed))


def beyond_rounding(difference: float, tolerance: float) -> float:
    """The difference, or 0 if rounding alone could have made it."""
    return difference if abs(difference) > tolerance else 0.0


def lopsided(first: int, second: int) -> bool:
    """Whether the smaller group is too small for its own variance: Welch's test then gives up to 13% false verdicts."""
    return min(first, second) < min(max(first, second), _FEWEST_TO_TRUST)


def paired_t(baseline: Values, candidate: Values, magnitude: float, *, in_logs: bool = False) -> TTest:
    """The paired t-test. `magnitude` is the size of the largest score, which sets what counts as rounding."""
    tolerance = ROUNDING * magnitude
    differences: Values = (
        list(map(operator.sub, candidate, baseline)) if isinstance(baseline, list) else candidate - baseline
    )
    summary = moments(differences)
    difference = beyond_rounding(summary.mean, tolerance)
    if summary.n < 2:
        return TTest(difference, None, 0)
    if summary.constant(tolerance):
        error = rounding_sd([baseline, candidate], tolerance, in_logs=in_logs) / math.sqrt(summary.n)
        return TTest(difference, error, summary.n - 1, constant=True)
    return TTest(difference, summary.standard_error, summary.n - 1, skewed=misleading_skew(differences, summary))


def welch_t(
    baseline: Values, candidate: Values, magnitude: float, *, textbook: bool = False, in_logs: bool = False
) -> TTest:
    """Welch's test. But for the `textbook` one, the smaller of two lopsided groups takes at least the other's SD."""
    tolerance = ROUNDING * magnitude
    first, second = moments(baseline), moments(candidate)
    difference = beyond_rounding(second.mean - first.mean, tolerance)
    if min(first.n, second.n) < 2:
        return TTest(difference, None, 0)
    constant = first.constant(tolerance) and second.constant(tolerance)
    sds = (1.0, 1.0) if constant else (first.sd or TINIEST, second.sd or TINIEST)
    largest = max(sds)
    borrows = not textbook and lopsided(first.n, second.n)
    if borrows:
        sds = (largest, sds[1]) if first.n < second.n else (sds[0], largest)
    shares = (sds[0] / largest) ** 2 / first.n, (sds[1] / largest) ** 2 / second.n
    degrees_of_freedom = sum(shares) ** 2 / (shares[0] ** 2 / (first.n - 1) + shares[1] ** 2 / (second.n - 1))
    if constant:
        largest = rounding_sd([baseline, candidate], tolerance, in_logs=in_logs)
    skewed = not constant and (misleading_skew(baseline, first) or misleading_skew(candidate, second))
    test = TTest(difference, largest * math.sqrt(sum(shares)), degrees_of_freedom, constant=constant, skewed=skewed)
    test.sizes = Sizes((first.n, second.n), (shares[0] * first.n, shares[1] * second.n))
    if borrows:
        test.side_errors = largest * math.sqrt(shares[0]), largest * math.sqrt(shares[1])
    return test
