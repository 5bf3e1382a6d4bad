"""Allowing for skew in a t statistic, by Hall's (1992) transformation as Willink (2005) has it.

The skewness here is always the estimate's own: the values' over the root of their number.
"""

import math

from evalverdict.stats.distributions import t_critical
from evalverdict.stats.numerics import Bounds


def long_reach(critical: float, skewness: float) -> float:
    """How many standard errors an interval must reach on the side of the long tail; never under `critical`."""
    a = abs(skewness) / 6
    root = math.cbrt(1 - 6 * a * (critical + a))
    # Willink's (1 - root)/(2a), in a form that holds at a = 0.
    return max(3 * (critical + a) / (1 + root + root**2), critical)


def discounted(t: float, skewness: float) -> float:
    """The size that a t statistic is worth: less than its own where an unseen long tail could have made it."""
    a, size = abs(skewness) / 6 * (t * skewness < 0), min(abs(t), 1e100)
    return max(min(size, size - a * (1 + 2 * size**2) + 4 / 3 * a**2 * size**3), 0.0)


def widened_t(estimate: float, standard_error: float, degrees: float, skewness: float, alpha: float) -> Bounds:
    """The hull of t's interval and Willink's. A `skewness` of 0 gives t's."""
    critical = t_critical(alpha, degrees)
    # The skewness is measured too, which takes a degree of freedom.
    plain = t_critical(alpha, max(degrees - 1, 1))
    reach = critical + long_reach(plain, skewness) - plain
    below, above = (critical, reach) if skewness > 0 else (reach, critical)
    return estimate - below * standard_error, estimate + above * standard_error
