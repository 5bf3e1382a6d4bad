"""Tails and quantiles from scipy.special, always taken from the small side so that they keep their digits."""

import functools
import math

from scipy import special

from evalverdict.stats.numerics import Numeric, find_root


def z_critical(alpha: float) -> float:
    """The two-sided critical value of the normal distribution."""
    return -float(special.ndtri(alpha / 2))


@functools.lru_cache(4096)
def t_critical(alpha: float, degrees_of_freedom: float) -> float:
    """The two-sided critical value of Student's t. Infinite degrees of freedom give the normal one."""
    return -float(special.stdtrit(degrees_of_freedom, alpha / 2))


def z_p_value(z: Numeric) -> Numeric:
    """The two-sided p-value of a normal statistic."""
    return 2 * special.ndtr(-abs(z))


def t_p_value(t: Numeric, degrees_of_freedom: Numeric) -> Numeric:
    """The two-sided p-value of a t statistic."""
    return 2 * special.stdtr(degrees_of_freedom, -abs(t))


def beta_quantile(a: float, b: float, tail: float, *, upper: bool = False) -> float:
    """The point with probability `tail` below it, or above it if `upper`. A zero parameter is a point mass."""
    if a == 0 or b == 0:
        return float(b == 0)
    forward, inverse = (special.betaincc, special.betainccinv) if upper else (special.betainc, special.betaincinv)
    point = float(inverse(a, b, tail))
    if abs(forward(a, b, point) / tail - 1) < 1e-7:
        return point
    # SciPy 1.17's inverse is off by a factor of two at Beta(1000, 1e9), and NaN in some far tails.
    return math.exp(find_root(lambda log_x: float(forward(a, b, math.exp(log_x))) - tail, -700.0, 0.0, 1e-15))


def t_test_power(noncentrality: float, degrees_of_freedom: float, alpha: float) -> float:
    """The power of a two-sided t-test, for a true difference of that many standard errors."""
    critical = t_critical(alpha, degrees_of_freedom)
    if noncentrality > 1e3:
        # The numerator's own noise no longer matters, and the series for the noncentral t stops converging.
        ratio = min(noncentrality / critical, 1e6)
        return float(special.chdtr(degrees_of_freedom, degrees_of_freedom * ratio**2))
    tails = (float(special.nctdtr(degrees_of_freedom, shift, -critical)) for shift in (-noncentrality, noncentrality))
    # nctdtr gives NaN for a tail that underflows.
    return min(1.0, sum(tail for tail in tails if not math.isnan(tail)))
