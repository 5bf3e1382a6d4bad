"""Where an open verdict will go with more data, by the predictive distribution of its estimate.

The predictive probability of success is Spiegelhalter, Freedman and Blackburn's (1986), with a flat prior.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from scipy import special

from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.numerics import Bounds, first_true

_LEFT_OPEN = 0.2


class Forecast(NamedTuple):
    """The future of one open verdict, at a present size of `n`."""

    test: DifferenceTest
    n: int
    gain: float
    """The present estimate, in the test's unit, signed so that positive is better."""
    stays_open: Callable[[float], Bounds]
    """From an interval's half-width to the estimates that leave it open. Those above are adopted."""
    alpha: float

    def chance(self, total: float) -> float:
        """The chance that the estimate at `total` will be adopted."""
        drift = self._drift(self.n, total)
        return float(special.stdtr(self.test.degrees_of_freedom, (self.gain - self._open_at(total)[1]) / drift))

    def size_to_settle(self, limit: int, futility: float | None = None, patience: float = 0.0) -> int:
        """The total that settles it with 80% predictive probability, or `limit`.

        Giving up settles it too, once the part `patience` of the limit is spent.
        """

        def likely_settled(total: int) -> bool:
            low, high = self._open_at(total)
            if futility and total >= patience * limit:
                shortfall = float(special.stdtrit(self.test.degrees_of_freedom, futility)) * self._drift(total, limit)
                low = max(low, self._open_at(limit)[1] + shortfall)
            return self._seldom_within((low, high), self._drift(self.n, total))

        return first_true(likely_settled, self.n + 1, limit, 4 * self.n) or limit

    def size_of_fresh_test(self, limit: int) -> int:
        """The size that settles it in a test on new data alone, which adds its own error to the present one."""

        def likely_settled(size: int) -> bool:
            drift = self.test.forecast_error() * math.sqrt(1 + 1 / self.test.information_growth(size / self.n))
            return self._seldom_within(self._open_at(size), drift)

        return first_true(likely_settled, self.n + 1, limit, 4 * self.n) or limit

    def _seldom_within(self, estimates: Bounds, drift: float) -> bool:
        below, above = (special.stdtr(self.test.degrees_of_freedom, (end - self.gain) / drift) for end in estimates)
        return bool(above - below <= _LEFT_OPEN)

    def _open_at(self, total: float) -> Bounds:
        return self.stays_open(self.test.half_width_after(total / self.n, self.alpha))

    def _drift(self, start: float, end: float) -> float:
        """The SD of the estimate's move between these two totals; never quite zero."""
        test = self.test
        share = 1 / test.information_growth(start / self.n) - 1 / test.information_growth(end / self.n)
        return max(test.forecast_error() * math.sqrt(max(share, 0.0)), 1e-320)
