"""Statistics of the scores in their order."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from evalverdict.stats.numerics import Bounds, Floats, Ints, Numeric
from evalverdict.stats.statistics.jackknife import RowStatistic


class _OfOrder(RowStatistic):
    """A statistic of the sorted scores."""

    limits: ClassVar[Bounds] = (-math.inf, math.inf)

    def __init__(self, scores: Floats) -> None:
        self.n, self.scores, self.order = len(scores), scores, np.argsort(scores, kind="stable")
        self.ordered = scores[self.order]

    def by_row(self, by_rank: Floats) -> Floats:
        """Values that come in the sorted order, in that of the rows."""
        values = np.empty(self.n)
        values[self.order] = by_rank
        return values


class Quantile(_OfOrder):
    """A quantile by linear interpolation, as NumPy's default."""

    def __init__(self, scores: Floats, level: float) -> None:
        super().__init__(scores)
        self.level = level

    def _interpolate(self, n: Numeric, value_at: Callable[[Numeric], Numeric]) -> Numeric:
        position = (n - 1) * self.level
        rank = np.floor(position).astype(np.intp)
        low = value_at(rank)
        return low + (position - rank) * (value_at(np.minimum(rank + 1, n - 1)) - low)

    def __call__(self, counts: Ints) -> Numeric:
        reached = counts.take(self.order, axis=1).cumsum(axis=1)
        return self._interpolate(reached[:, -1], lambda rank: self.ordered[(reached > rank[:, None]).argmax(axis=1)])

    def left_out(self) -> Floats:
        removed = np.arange(self.n)
        return self.by_row(self._interpolate(self.n - 1, lambda rank: self.ordered[rank + (rank >= removed)]))

    @cached_property
    def step(self) -> float:
        """The mean gap between neighbours within two standard errors of the quantile (McKean and Schrader 1984)."""
        position, reach = (self.n - 1) * self.level, max(2 * math.sqrt(self.n * self.level * (1 - self.level)), 1)
        low, high = max(round(position - reach), 0), min(round(position + reach), self.n - 1)
        return float(self.ordered[high] - self.ordered[low]) / max(high - low, 1)

    def influences(self) -> Floats:
        """The jackknife fails for a quantile, so a row moves it one step towards the side that the row is on."""
        # Rows that tie share the ranks that they hold, so that their order plays no part.
        below, through = (self.ordered.searchsorted(self.ordered, side) for side in ("left", "right"))
        above = np.clip((through - self.n * self.level) / (through - below), 0, 1)
        return self.by_row(self.step * (above - above.mean()))


class InterquartileMean(_OfOrder):
    """The mean when a quarter, rounded down, is cut from each end, as by scipy.stats.trim_mean."""

    def __call__(self, counts: Ints) -> Numeric:
        reached = counts.take(self.order, axis=1).cumsum(axis=1)
        n = reached[:, -1:]
        cut = n // 4
        kept = np.diff(reached.clip(cut, n - cut), axis=1, prepend=cut)
        return np.einsum("ru,u->r", kept, self.ordered) / (n - 2 * cut)[:, 0]

    def left_out(self) -> Floats:
        cut = (self.n - 1) // 4
        middle = self.ordered[cut : self.n - cut]
        return np.asarray((middle.sum() - self.scores.clip(middle[0], middle[-1])) / (len(middle) - 1))
