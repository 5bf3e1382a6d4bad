"""What the tests on counts share: the unit of 0/1 scores, and an interval whose high end mirrors its low end."""

import math
from abc import abstractmethod
from collections.abc import Callable

from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import Bounds, find_root


class CountTest(DifferenceTest):
    """A test on counts of passes, each of which is worth `unit`."""

    unit: float
    n: int

    @abstractmethod
    def _low_end(self, alpha: float, *, swapped: bool) -> float:
        """The low end for proportions, with the two sides exchanged if `swapped`."""

    def invert(self, alpha: float) -> Bounds:
        return self.unit * self._low_end(alpha, swapped=False), -self.unit * self._low_end(alpha, swapped=True)

    def forecast_error(self) -> float:
        # A table without disagreement has a standard error of 0, but the next items may well disagree.
        return math.hypot(self.standard_error or 0.0, self.unit / self.n)

    def half_width_after(self, growth: float, alpha: float) -> float:
        return super().half_width_after(growth, alpha) + self.unit / (self.n * growth)


def score_low_end(estimate: float, variance_at: Callable[[float], float], alpha: float) -> float:
    """The lowest difference that a score test accepts, given the estimate's variance under each difference."""
    if estimate <= -1:
        return -1.0
    critical = z_critical(alpha)

    def excess(difference: float) -> float:
        gap = estimate - difference
        error = math.sqrt(max(variance_at(difference), 0.0))
        return gap / max(gap + critical * error, 1e-300) - 0.5

    return find_root(excess, -1.0, estimate)
