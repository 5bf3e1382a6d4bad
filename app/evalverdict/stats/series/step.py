"""The test of a step that was picked as the best of all the places in a series."""

import math

from scipy import special

from evalverdict.stats.distributions import t_critical, t_p_value
from evalverdict.stats.numerics import Bounds, find_root
from evalverdict.stats.series.levels import SHORTEST_LEVEL, Level
from evalverdict.stats.series.noise import SerialNoise


class StepTest:
    """A t-test of two levels in a series of `n` points, which allows for the search.

    The tests at neighbouring places are nearly the same. Worsley's (1982) improved Bonferroni inequality makes use of
    that, and the plain one is the tighter for very few degrees of freedom.
    """

    def __init__(self, before: Level, after: Level, noise: SerialNoise, n: int) -> None:
        self.difference = after.mean - before.mean
        self.error, self.degrees = noise.of_difference(before, after)
        self._t, self._places = abs(self.difference) / self.error, n - 2 * SHORTEST_LEVEL + 1
        # One test, and the angles between all neighbouring ones over pi.
        self._crossings = 1 + 2 * math.sqrt(n) * math.asin(1 - 2 * SHORTEST_LEVEL / n) / math.pi
        self.fixed_p_value = float(t_p_value(self._t, self.degrees))
        """The p-value if the two levels had been named in advance."""
        worsley = self._crossings * (1 + self._t**2 / self.degrees) ** ((1 - self.degrees) / 2)
        self.p_value: float = min(self._places * self.fixed_p_value, worsley, 1.0)

    def critical_value(self, alpha: float) -> float:
        """The t at which the p-value is `alpha`."""
        bonferroni = t_critical(alpha / self._places, self.degrees)
        if self.degrees < 2:
            return bonferroni
        growth = math.expm1(2 * math.log(self._crossings / alpha) / (self.degrees - 1))
        return min(bonferroni, math.sqrt(self.degrees * growth))

    def bounds(self, alpha: float, reported_at: float) -> Bounds:
        """The interval at 1 - alpha, given that a step is only reported when its p-value is at most `reported_at`.

        A step that barely passed was probably flattered. The end nearer to zero inverts the t distribution cut off at
        the critical value, but is never further out than a bound for all places at once (Andrews et al. 2024).
        """
        t, degrees = self._t, self.degrees
        reach, critical = t_critical(alpha, degrees), min(self.critical_value(reported_at), t)

        def surprise(truth: float) -> float:
            return float(special.stdtr(degrees, truth - t) - alpha / 2 * special.stdtr(degrees, truth - critical))

        near = t - reach if t - reach > critical + 10 else find_root(surprise, t - critical, t - reach, 1e-4)
        ends = near * self.error, (t + reach) * self.error
        return ends if self.difference > 0 else (-ends[1], -ends[0])
