"""The bootstrap of statistics that need the whole resample, as functions of how often each row was drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import Floats, Ints, Numeric, batch_sizes
from evalverdict.stats.resampling import count_batches, distinct_places
from evalverdict.stats.statistics.jackknife import RowStatistic

OfCounts = Callable[[Ints], Numeric]
"""From resamples x rows of counts to the statistic of each resample."""


@dataclass(frozen=True)
class AnyFunction:
    """A caller's own statistic, which is given each resample as a list of scores."""

    scores: Floats
    function: Callable[[Floats], float]

    def __call__(self, counts: Ints) -> Numeric:
        return np.array([self.function(np.repeat(self.scores, row)) for row in counts], dtype=float)


class CountStatistic:
    """One side's statistic, or the second side's minus the first's, over distinct rows or over clusters."""

    def __init__(
        self, sides: Sequence[Callable[[Ints], OfCounts | None]], content: Floats, clusters: Clusters | None
    ) -> None:
        """Each of `sides` gives its statistic of some rows, or None if it has none. `content` is columns x rows."""
        self._sides, self.clusters = sides, clusters
        if clusters is None:
            self._places, self.occurrences = distinct_places(content)
        else:
            self._places, self.occurrences = np.arange(content.shape[1]), np.ones(clusters.count, np.intp)
        self.rows, self.units = len(self._places), int(self.occurrences.sum())

    @cached_property
    def _statistics(self) -> list[OfCounts | None]:
        return [side(self._places) for side in self._sides]

    def _evaluate(self, counts: Ints) -> Numeric:
        by_row = counts if self.clusters is None else counts.take(self.clusters.of_item, axis=1)
        return _contrast([each(by_row) if each else np.full(len(counts), np.nan) for each in self._statistics])

    def estimate(self) -> float:
        """The statistic on the data as they are."""
        return float(self._evaluate(self.occurrences[None, :])[0])

    def replicates(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The statistic on each resample."""
        batches = count_batches(self.occurrences, resamples, self.rows, rng)
        return np.concatenate([self._evaluate(counts) for counts in batches])

    def jackknife(self) -> Floats:
        """The statistic without each unit in turn."""
        if self.clusters is None and isinstance(self._statistics[0], RowStatistic):
            whole = (side(self._places.repeat(self.occurrences)) for side in self._sides)
            return np.asarray(_contrast([each.left_out() for each in whole if isinstance(each, RowStatistic)]))
        kinds, values = len(self.occurrences), []
        done = 0
        for size in batch_sizes(kinds, self.rows):
            values.append(self._evaluate(self.occurrences - np.eye(size, kinds, done, dtype=np.intp)))
            done += size
        return np.repeat(np.concatenate(values), self.occurrences)


def _contrast(values: list[Numeric]) -> Numeric:
    return values[0] if len(values) == 1 else values[1] - values[0]
