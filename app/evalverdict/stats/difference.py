"""What every test of a difference offers, so that one decision table can judge them all."""

import math
from abc import ABC, abstractmethod

from evalverdict.stats.detectable import clearing
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import TINIEST, Bounds, at_most
from evalverdict.stats.sizes import Sizes, gains_of


class DifferenceTest(ABC):
    """A two-sided test of candidate minus baseline, with the interval that inverts it."""

    difference: float
    p_value: float | None
    standard_error: float | None
    degrees_of_freedom: float = math.inf
    e_value: float | None = None
    constant: bool = False
    """Whether the data did not vary, so that rounding stood in for their spread."""
    skewed: bool = False
    """Whether the data are too skewed for the test's assumptions."""
    rests_on_disagreements: bool = False
    """Whether only the items on which two systems differ give it power."""
    exact: bool = False
    """Whether the metric has no noise, so that more data would change nothing."""
    sizes: Sizes | None = None
    """None when all the data are one sample, which grows as a whole."""
    side_errors: tuple[float, float] | None = None
    """The standard errors of the baseline's and the candidate's mean, where the test does not take their own."""

    limit: float = math.inf
    """The largest difference that there can be."""

    @abstractmethod
    def invert(self, alpha: float) -> Bounds | None:
        """The differences that the test does not reject; None if they are unbounded."""

    def significant(self, alpha: float) -> bool:
        """Whether the p-value is at most `alpha`."""
        return self.p_value is not None and bool(at_most(self.p_value, alpha))

    def bounds(self, alpha: float) -> Bounds | None:
        """The interval at 1 - alpha. Rounding never leaves it on the other side of zero from the p-value."""
        found = None if self.p_value is None else self.invert(alpha)
        if found is None:
            return None
        low, high = max(found[0], -self.limit), min(found[1], self.limit)
        if self.significant(alpha):
            return (max(low, 0.0), high) if self.difference > 0 else (low, min(high, 0.0))
        return min(low, 0.0), max(high, 0.0)

    def information_growth(self, growth: float) -> float:
        """By what factor the estimate's variance falls with `growth` times the data."""
        return growth if self.sizes is None else gains_of(self.sizes, growth)[0]

    def half_width_after(self, growth: float, alpha: float) -> float:
        """About how wide half of the interval will be with `growth` times the data."""
        return z_critical(alpha) * self.forecast_error() / math.sqrt(self.information_growth(growth))

    def could_be_significant(self, growth: float, alpha: float) -> bool:
        """Whether any result at all would be, with `growth` times the data."""
        return True

    def forecast_error(self) -> float:
        """How far the estimate may yet move: the standard error, kept above zero."""
        return self.standard_error or TINIEST

    def detectable_difference(self, alpha: float) -> float | None:
        """The true difference that this much data finds 80% of the time; None if there is none."""
        return None if self.p_value is None else clearing(self.half_width_after(1.0, alpha), self.forecast_error())

    def critical_value(self, alpha: float) -> float | None:
        """How many standard errors the interval reaches to each side; None if it is not of that form."""
        return None

    def size_to_bound(self, n: int, alpha: float) -> int | None:
        """What the present size `n` must grow to for a bounded interval; None if having a p-value is enough."""
        return None
