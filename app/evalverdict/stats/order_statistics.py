"""Intervals for a quantile from the values' own order, which need no assumption about their distribution."""

import math

import numpy as np
from scipy import special

from evalverdict.stats.averaging import Averaging
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.distributions import t_critical, z_critical
from evalverdict.stats.influence import Estimate
from evalverdict.stats.numerics import Bounds, Floats, first_true


def quantile_bounds(values: Floats, level: float, alpha: float, clusters: Clusters | None = None) -> Bounds | None:
    """A quantile's interval; None where even the lowest or the highest value is no bound."""
    ordered = np.sort(values)
    size = len(values) if clusters is None else _effective_size(values, level, alpha, clusters)
    low, high = _low_end(ordered, size, level, alpha / 2), _low_end(-ordered[::-1], size, 1 - level, alpha / 2)
    return None if low is None or high is None else (low, -high)


def _low_end(ordered: Floats, size: int, level: float, tail: float) -> float | None:
    """The value whose rank is exceeded with the chance `tail`, between two neighbours as Nyblom (1992) has it."""

    def misses(rank: int) -> float:
        """The chance that the value of this rank, from 1, lies above the quantile."""
        return float(special.betaincc(rank, size - rank + 1, level))

    rank = (first_true(lambda rank: misses(rank) > tail, 1, size) or size + 1) - 1 if size else 0
    if not rank:
        return None
    below, above = (float(ordered[(min(each, size) - 1) * len(ordered) // size]) for each in (rank, rank + 1))
    # Ties show a coarse scale, whose quantile lies on a value and never between two.
    if rank == size or np.count_nonzero((ordered == below) | (ordered == above)) > 2:
        return below
    gained = (size - rank) * level * (tail - misses(rank))
    return below + (above - below) * gained / (gained + rank * (1 - level) * (misses(rank + 1) - tail))


def _effective_size(values: Floats, level: float, alpha: float, clusters: Clusters) -> int:
    """How many independent values would place the quantile as well (Woodruff 1952).

    A tail may lie in one cluster that was not drawn, so the design effect is at least that at the median.
    """
    averaging, n = Averaging(len(values), clusters), len(values)
    if not averaging.testable:
        return 0
    sizes = [float(n)]
    for below in ((values <= np.quantile(values, each)).astype(float) for each in (level, 0.5)):
        error = Estimate.of(below, averaging).error().standard_error
        sizes += [below.var(ddof=1) / error**2] if error else []
    size = min(sizes) if len(sizes) > 1 else 1 / averaging.concentration
    return math.floor(size * (z_critical(alpha) / t_critical(alpha, averaging.degrees)) ** 2)


def difference_bounds(baseline: tuple[float, Bounds], candidate: tuple[float, Bounds], correlation: float) -> Bounds:
    """The interval of a difference, from each side's estimate and interval (Donner and Zou 2012)."""
    (before, (before_low, before_high)), (after, (after_low, after_high)) = baseline, candidate

    def reach(first: float, second: float) -> float:
        return math.hypot(first - correlation * second, math.sqrt(1 - correlation**2) * second)

    difference = after - before
    return (
        difference - reach(after - after_low, before_high - before),
        difference + reach(after_high - after, before - before_low),
    )
