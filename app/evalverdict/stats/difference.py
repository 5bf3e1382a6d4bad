"""What every test of a difference offers, so that one decision table can judge them all."""

import math
from abc import ABC, abstractmethod

from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import TINIEST, Bounds, at_most


class DifferenceTest(ABC):
    difference: float
    p_value: float | None
    standard_error: float | None
    degrees_of_freedom: float = math.inf
    e_value: float | None = None

    @abstractmethod
    def invert(self, alpha: float) -> Bounds | None:
        """The differences that the test does not reject; None if they are unbounded."""

    def significant(self, alpha: float) -> bool:
        return self.p_value is not None and bool(at_most(self.p_value, alpha))

    def bounds(self, alpha: float) -> Bounds | None:
        """The interval at 1 - alpha. Rounding never leaves it on the other side of zero from the p-value."""
        found = None if self.p_value is None else self.invert(alpha)
        if found is None:
            return None
        low, high = found
        if self.significant(alpha):
            return (max(low, 0.0), high) if self.difference > 0 else (low, min(high, 0.0))
        return min(low, 0.0), max(high, 0.0)

    def half_width_after(self, growth: float, alpha: float) -> float:
        """About how wide half of the interval will be with `growth` times the data."""
        return z_critical(alpha) * self.forecast_error() / math.sqrt(growth)

    def forecast_error(self) -> float:
        """How far the estimate may yet move: the standard error, kept above zero."""
        return self.standard_error or TINIEST
