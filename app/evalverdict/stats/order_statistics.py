"""Intervals and tests for quantiles from the values' own order, which assume nothing of their distribution."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.distributions import t_critical, z_p_value
from evalverdict.stats.influence import Estimate
from evalverdict.stats.numerics import Bounds, Floats, find_root, first_true
from evalverdict.stats.statistics.ordered import Quantile
from evalverdict.stats.ttest import TTest

# The normal tail beyond this is under 1e-88, and t's quantiles there are still sound.
_LARGEST_Z = 20.0
_MOST_GROWTH = 1e9


class Ranks:
    """How far a quantile's interval reaches, at the level that a normal critical value `z` stands for."""

    def __init__(self, quantile: Quantile, clusters: Clusters | None = None) -> None:
        self._quantile, self._independent, self._degrees = quantile, float(quantile.n), math.inf
        if clusters is not None:
            averaging = Averaging(quantile.n, clusters)
            self._independent, self._degrees = _effective_size(quantile, averaging), averaging.degrees

    def _size(self, z: float) -> int:
        return math.floor(self._independent * (z / as_t(z, self._degrees)) ** 2)

    @cached_property
    def _negated(self) -> Floats:
        return -self._quantile.ordered[::-1]

    def reach(self, z: float, *, upwards: bool) -> float:
        """The distance from the estimate to that end; infinite where even the outermost value is no bound."""
        own = self._quantile
        ordered, level, value = (
            (self._negated, 1 - own.level, -own.value) if upwards else (own.ordered, own.level, own.value)
        )
        return max(value - _low_end(ordered, self._size(z), level, z_p_value(z) / 2), 0.0)

    def growth_to_bound(self, z: float) -> float:
        """How many times the data it takes for both ends to be finite."""
        likelier = min(max(self._quantile.level, 1 - self._quantile.level), 1 - 1 / _MOST_GROWTH)
        return math.ceil(float(special.log_ndtr(-z)) / math.log(likelier)) / max(self._size(z), 1)

    @cached_property
    def grain(self) -> float:
        """The gap to the next value where the quantile lies among ties, as on a coarse scale; else 0."""
        ordered = self._quantile.ordered
        value = ordered[round((len(ordered) - 1) * self._quantile.level)]
        first, last = ordered.searchsorted(value, "left"), ordered.searchsorted(value, "right")
        gaps = value - ordered[max(first - 1, 0)], ordered[min(last, len(ordered) - 1)] - value
        return float(max(gaps)) if last - first > 1 else 0.0


def as_t(z: float, degrees: float) -> float:
    """The critical value of t that has the same tail as `z`."""
    return z if degrees == math.inf else t_critical(float(z_p_value(z)), degrees)


def _low_end(ordered: Floats, size: int, level: float, tail: float) -> float:
    """The value whose rank is exceeded with the chance `tail`, between two neighbours as Nyblom (1992) has it."""

    def misses(rank: int) -> float:
        """The chance that the value of this rank, from 1, lies above the quantile."""
        return float(special.betaincc(rank, size - rank + 1, level))

    rank = (first_true(lambda rank: misses(rank) > tail, 1, size, size) or size + 1) - 1 if size else 0
    if not rank:
        return -math.inf
    below, above = (float(ordered[(min(each, size) - 1) * len(ordered) // size]) for each in (rank, rank + 1))
    # Ties show a coarse scale, whose quantile lies on a value and never between two.
    ends = list({below, above})
    if rank == size or (ordered.searchsorted(ends, "right") - ordered.searchsorted(ends)).sum() > 2:
        return below
    gained = (size - rank) * level * (tail - misses(rank))
    return below + (above - below) * gained / (gained + rank * (1 - level) * (misses(rank + 1) - tail))


def _effective_size(quantile: Quantile, averaging: Averaging) -> float:
    """How many independent values would place the quantile as well (Woodruff 1952).

    A tail may lie in one cluster that was not drawn, so the design effect is at least that at the median.
    """
    if not averaging.testable:
        return 0.0
    values, sizes = quantile.scores, [float(quantile.n)]
    for below in ((values <= each).astype(float) for each in (quantile.value, np.median(values))):
        error = Estimate.of(below, averaging).error().standard_error
        sizes += [below.var(ddof=1) / error**2] if error else []
    return min(sizes) if len(sizes) > 1 else 1 / averaging.concentration


class Quantiles(NamedTuple):
    """A weighted sum of quantiles, whose interval is built from their own (Donner and Zou 2012)."""

    parts: Sequence[tuple[float, Ranks]]
    widening: float = 1.0
    """What replicates, or clusters that span the parts, add to the error."""
    degrees: float = math.inf

    def reach(self, z: float, *, upwards: bool) -> float:
        """The distance from the estimate to that end."""
        z = min(as_t(z, self.degrees), _LARGEST_Z)
        return self.widening * math.hypot(*(weight * part.reach(z, upwards=upwards) for weight, part in self.parts))

    def growth_to_bound(self, z: float) -> float:
        """How many times the data it takes for both ends to be finite."""
        return max(part.growth_to_bound(min(as_t(z, self.degrees), _LARGEST_Z)) for _, part in self.parts)


class OrderTest(DifferenceTest):
    """The difference of two quantiles. Its p-value is the level at which its interval reaches zero."""

    def __init__(
        self, by_influence: TTest, sides: Sequence[Quantiles], shrinkage: float, scale: Callable[[float], TTest]
    ) -> None:
        """`shrinkage` is what pairing leaves of the error. `scale` makes a test of a normal statistic."""
        self.difference, self.sizes, self._sides, self._shrinkage = (
            by_influence.difference,
            by_influence.sizes,
            sides,
            shrinkage,
        )
        self._grain = max(weight * part.grain for side in sides for weight, part in side.parts)
        self.standard_error = max(by_influence.standard_error or 0.0, self._grain / 2)
        self._normal = scale(self._z_at_zero())
        self.p_value, self.e_value = self._normal.p_value, self._normal.e_value

    def _reach(self, z: float, *, upwards: bool) -> float:
        baseline, candidate = self._sides
        apart = math.hypot(baseline.reach(z, upwards=not upwards), candidate.reach(z, upwards=upwards))
        # On a coarse scale two quantiles can differ by a whole step, however alike their scores are.
        return min(self._shrinkage * apart + self._grain, max(self._shrinkage, 1) * apart)

    def _z_at_zero(self) -> float:
        def excess(z: float) -> float:
            return min(self._reach(z, upwards=self.difference < 0) / abs(self.difference), 2.0) - 1 + 1e-9

        if not self.difference or excess(1e-3) >= 0:
            return 0.0
        return _LARGEST_Z if excess(_LARGEST_Z) < 0 else find_root(excess, 1e-3, _LARGEST_Z, 1e-9)

    def critical_value(self, alpha: float) -> float | None:
        return self._normal.critical_value(alpha)

    def invert(self, alpha: float) -> Bounds | None:
        if (z := self.critical_value(alpha)) is None:
            return None
        below, above = (self._reach(z, upwards=upwards) for upwards in (False, True))
        return (self.difference - below, self.difference + above) if below + above < math.inf else None

    def size_to_bound(self, n: int, alpha: float) -> int:
        z = self.critical_value(alpha) or _LARGEST_Z
        return max(math.ceil(n * max(side.growth_to_bound(z) for side in self._sides) - 1e-6), n + 1)

    def half_width_after(self, growth: float, alpha: float) -> float:
        return self._normal.half_width_after(self.information_growth(growth), alpha) * self.forecast_error()

    def detectable_difference(self, alpha: float) -> float | None:
        return super().detectable_difference(alpha) if self.standard_error else None
