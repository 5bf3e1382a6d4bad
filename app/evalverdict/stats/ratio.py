"""A difference relative to a baseline that is itself uncertain.

The ends are recovered from each part's own interval (Donner and Zou 2012). For a t-test that is Fieller's (1954).
"""

import math
from typing import NamedTuple

from evalverdict.stats.numerics import Bounds


class Ratio(NamedTuple):
    """A gain over a positive baseline. Everything is in units of the baseline's estimate."""

    gain: float
    gain_reach: Bounds
    """How far its interval reaches below it and above it."""
    baseline_reach: Bounds
    correlation: float
    """Between the two estimates."""

    def bounds(self) -> Bounds | None:
        """The ratio's interval, or None if the baseline could be zero. Each end has the sign of the gain's own."""
        if self.baseline_reach[0] >= 1:
            return None
        below, above = self.gain_reach
        return self._low_end(self.gain, below, self.correlation), -self._low_end(-self.gain, above, -self.correlation)

    def _low_end(self, gain: float, reach: float, correlation: float) -> float:
        """The ratio r at which the interval of gain - r x baseline starts at zero: a root of a quadratic."""
        doubt = self.baseline_reach[gain > reach]
        leading, middle = 1 - doubt**2, gain - correlation * reach * doubt
        root = math.sqrt(max((doubt * gain - correlation * reach) ** 2 + (1 - correlation**2) * leading * reach**2, 0))
        # Each form is the same root, and keeps its digits where the other would cancel.
        if middle <= 0 and leading > 0:
            return (middle - root) / leading
        return (gain - reach) * ((gain + reach) / (middle + root))

    def widening(self, ratio: float) -> float:
        """How many times wider the interval of gain - `ratio` x baseline is than the gain's own."""
        part = ratio * sum(self.baseline_reach) / sum(self.gain_reach) if any(self.gain_reach) else 0.0
        return math.hypot(1 - self.correlation * part, math.sqrt(1 - self.correlation**2) * part)


def correlation_with_baseline(baseline: float, candidate: float, difference: float) -> float:
    """The correlation of the difference with the baseline, from the standard errors of the three."""
    if not baseline or not difference:
        return 0.0
    excess = (candidate - baseline) / difference * ((candidate + baseline) / baseline) - difference / baseline
    return min(max(excess / 2, -1.0), 1.0)
