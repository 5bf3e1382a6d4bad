"""A difference relative to a baseline mean that is itself uncertain."""

import math
from typing import NamedTuple

from evalverdict.stats.numerics import Bounds


class RatioErrors(NamedTuple):
    """Standard errors of the baseline mean, the candidate mean and their difference, each over the baseline mean."""

    baseline: float
    candidate: float
    difference: float

    @property
    def covariance(self) -> float:
        """Of the difference with the baseline mean, from var(candidate) = var(baseline + difference)."""
        covariance = (self.candidate**2 - self.baseline**2 - self.difference**2) / 2
        limit = self.baseline * self.difference
        return min(max(covariance, -limit), limit)

    def delta_method(self, change: float) -> float:
        """The standard error of `change`, the difference over the baseline mean."""
        return math.sqrt(max(self.difference**2 - 2 * change * self.covariance + (change * self.baseline) ** 2, 0.0))

    def fieller(self, change: float, critical: float) -> Bounds | None:
        """Fieller (1954). None when the baseline mean cannot be told from zero, which leaves the ratio unbounded."""
        leading = 1 - (critical * self.baseline) ** 2
        if leading <= 0:
            return None
        # Solved for the distance from the estimate, which keeps the digits of a narrow interval.
        tilt = critical**2 * (change * self.baseline**2 - self.covariance)
        reach = math.hypot(tilt, math.sqrt(leading) * critical * self.delta_method(change))
        return change + (tilt - reach) / leading, change + (tilt + reach) / leading
