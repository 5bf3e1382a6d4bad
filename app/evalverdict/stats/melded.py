"""Quantiles of a function of two independent beta variables, which melded intervals are made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from evalverdict.stats.distributions import beta_quantile
from evalverdict.stats.numerics import Bounds, Floats, Numeric, find_root

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
_NEGLIGIBLE = 1e-9
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Beta:
    """A beta distribution."""

    a: float
    b: float

    @property
    def is_point(self) -> bool:
        """Whether a parameter is zero, which puts all the mass at one end."""
        return self.a == 0 or self.b == 0

    @property
    def mean(self) -> float:
        """The distribution's mean."""
        return self.a / (self.a + self.b)

    def quantile(self, tail: float, *, upper: bool = False) -> float:
        """The point with probability `tail` below it, or above it if `upper`."""
        return beta_quantile(self.a, self.b, tail, upper=upper)

    def landmarks(self, tail: float) -> Floats:
        """Where the mass starts, centres and ends."""
        return np.array([self.quantile(tail), self.mean, self.quantile(tail, upper=True)])

    def cdf(self, x: Floats) -> Numeric:
        """The probability below each point."""
        return special.betainc(self.a, self.b, x.clip(0.0, 1.0))

    def pdf(self, x: Floats) -> Numeric:
        """The density at each point."""
        return np.exp(special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - special.betaln(self.a, self.b))


def _nodes(landmarks: Floats, cuts: Floats) -> tuple[Floats, Floats]:
    """Gauss-Legendre panels over one variable's mass, cut wherever the other's distribution starts, centres or ends.

    Each panel then holds a smooth integrand, whichever of the two is the narrower and however small the counts.
    """
    edges = np.sort(np.concatenate([landmarks, cuts[(cuts > landmarks[0]) & (cuts < landmarks[-1])]]))
    half = (edges[1:] - edges[:-1])[:, None] / 2
    return (edges[:-1, None] + half * (1 + _NODES)).ravel(), (half * _WEIGHTS).ravel()


def _solve(cdf: Callable[[float], float], tail: float, bracket: Bounds) -> float:
    # On the probit scale the function is nearly a line, so that few steps are needed.
    target = float(special.ndtri(tail))
    return find_root(lambda x: float(special.ndtri(min(max(cdf(x), 1e-300), 1 - 1e-16))) - target, *bracket, _TOLERANCE)


def difference_quantile(plus: Beta, minus: Beta, tail: float) -> float:
    """The lower `tail` quantile of plus - minus."""
    if plus.is_point or minus.is_point:
        return plus.quantile(tail) - minus.quantile(tail, upper=True)
    outer, inner = minus.landmarks(tail * _NEGLIGIBLE), plus.landmarks(tail * _NEGLIGIBLE)

    def cdf(x: float) -> float:
        points, weights = _nodes(outer, inner - x)
        return float((weights * minus.pdf(points) * plus.cdf(x + points)).sum())

    return _solve(cdf, tail, (inner[0] - outer[-1], inner[-1] - outer[0]))


def product_quantile(size: Beta, share: Beta, tail: float) -> float:
    """The lower `tail` quantile of size x (2 share - 1)."""
    edge = 2 * share.quantile(tail) - 1
    if size.is_point or share.is_point or edge == 0:
        return edge * size.quantile(tail, upper=edge < 0)
    sizes, signed = size.landmarks(tail * _NEGLIGIBLE), 2 * share.landmarks(tail * _NEGLIGIBLE) - 1
    # The integral runs over log(size), in which x / size is smooth.
    outer = np.log(sizes)
    reaches = np.abs(signed[signed * edge > 0])

    def cdf(x: float) -> float:
        logs, weights = _nodes(outer, math.log(max(abs(x), 1e-300)) - np.log(reaches))
        points = np.exp(logs)
        return float((weights * points * size.pdf(points) * share.cdf((1 + x / points) / 2)).sum())

    # The quantile has the sign of `edge`, which is how the interval agrees with the exact test.
    ends = (sizes[0] * edge, sizes[-1] * edge)
    return _solve(cdf, tail, (min(ends), max(ends)))
