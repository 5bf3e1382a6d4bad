"""Intervals for one proportion. Brown, Cai and DasGupta (2001) compare them."""

import numpy as np

from evalverdict.stats.distributions import beta_quantile
from evalverdict.stats.numerics import Bounds, Numeric


def standard_error(rate: Numeric, n: Numeric) -> Numeric:
    """The standard error of a rate over `n` independent items."""
    return np.sqrt(rate * (1 - rate) / n)


def wald(rate: Numeric, n: Numeric, critical: float) -> tuple[Numeric, Numeric]:
    """The textbook interval, cut off at 0 and 1."""
    half_width = critical * standard_error(rate, n)
    return np.maximum(rate - half_width, 0.0), np.minimum(rate + half_width, 1.0)


def wilson_half_width(rate: Numeric, n: Numeric, critical: float) -> Numeric:
    """Half the width of Wilson's interval."""
    shrink = critical**2 / n
    return np.sqrt(shrink * rate * (1 - rate) + shrink**2 / 4) / (1 + shrink)


def wilson(rate: Numeric, n: Numeric, critical: float) -> tuple[Numeric, Numeric]:
    """Wilson (1927). `n` may be an effective size, and `critical` a t quantile."""
    shrink = critical**2 / n
    high = (rate + shrink / 2) / (1 + shrink) + wilson_half_width(rate, n, critical)
    # The ends are the roots of a quadratic. Taking the low one from their product avoids cancellation near 0.
    low = rate**2 / np.maximum((1 + shrink) * high, 1e-300)
    return np.minimum(low, rate), np.clip(high, rate, 1.0)


def clopper_pearson(successes: int, n: int, alpha: float) -> Bounds:
    """The exact interval of Clopper and Pearson (1934)."""
    failures = n - successes
    return (
        beta_quantile(successes, failures + 1, alpha / 2),
        beta_quantile(successes + 1, failures, alpha / 2, upper=True),
    )
