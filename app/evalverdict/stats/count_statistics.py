"""Statistics that need the whole resample, written as functions of how often each row was drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import Floats, Ints, Numeric, batch_sizes
from evalverdict.stats.resampling import count_batches, distinct_units


class OfCounts(Protocol):
    """A statistic that depends only on how often each row was drawn."""

    def __call__(self, counts: Ints) -> Numeric:
        """The statistic of each resample, from resamples x rows of counts."""


class _OfRanks:
    def __init__(self, scores: Floats) -> None:
        self.order = np.argsort(scores, kind="stable")
        self.ordered = scores[self.order]

    def without_one(self, values: Floats) -> Numeric:
        """For all the values in order, the statistic without each of them."""
        raise NotImplementedError

    def jackknife(self, occurrences: Ints) -> Floats:
        """The statistic without one occurrence of each distinct row."""
        counts = occurrences[self.order]
        left_out = np.empty(len(counts))
        left_out[self.order] = self.without_one(np.repeat(self.ordered, counts))[counts.cumsum() - 1]
        return left_out


class Quantile(_OfRanks):
    """Linear interpolation, as NumPy's default."""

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

    def without_one(self, values: Floats) -> Numeric:
        removed = np.arange(len(values))
        return self._interpolate(len(values) - 1, lambda rank: values[rank + (rank >= removed)])


class InterquartileMean(_OfRanks):
    """A quarter, rounded down, is cut from each end, as by scipy.stats.trim_mean."""

    def __call__(self, counts: Ints) -> Numeric:
        reached = counts.take(self.order, axis=1).cumsum(axis=1)
        n = reached[:, -1:]
        cut = n // 4
        kept = np.diff(reached.clip(cut, n - cut), axis=1, prepend=cut)
        return np.einsum("ru,u->r", kept, self.ordered) / (n - 2 * cut)[:, 0]

    def without_one(self, values: Floats) -> Numeric:
        cut = (len(values) - 1) // 4
        middle = values[cut : len(values) - cut]
        return (middle.sum() - values.clip(middle[0], middle[-1])) / (len(middle) - 1)


class MacroF1:
    """The mean F1 of the classes that occur in the resample, predicted or true, as in scikit-learn."""

    def __init__(self, predicted: Floats, true: Floats) -> None:
        classes, codes = np.unique([predicted, true], return_inverse=True)
        self.classes = len(classes)
        self.predicted, self.true = codes.reshape(2, -1)

    def __call__(self, counts: Ints) -> Numeric:
        offsets = self.classes * np.arange(len(counts))[:, None]

        def by_class(codes: Ints, weights: Numeric) -> Numeric:
            totals = np.bincount((codes + offsets).ravel(), weights.ravel(), len(counts) * self.classes)
            return totals.reshape(len(counts), -1)

        hits = by_class(self.true, counts * (self.predicted == self.true))
        mentions = by_class(self.true, counts) + by_class(self.predicted, counts)
        return (2 * hits / np.maximum(mentions, 1)).sum(axis=1) / (mentions > 0).sum(axis=1)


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
        self,
        build: Callable[[Floats, Floats], OfCounts],
        sides: Sequence[Floats],
        labels: Floats | None,
        clusters: Clusters | None,
    ) -> None:
        """`build` makes the statistic of one side from its scores and the labels."""
        rows = np.vstack([*sides] if labels is None else [*sides, labels])
        self.clusters = clusters
        if clusters is None:
            rows, self.occurrences = distinct_units(rows)
        else:
            self.occurrences = np.ones(clusters.count, np.intp)
        self.rows = rows.shape[1]
        self.units = int(self.occurrences.sum())
        self.sides = [build(scores, rows[-1]) for scores in rows[: len(sides)]]
        self._ranked = [side for side in self.sides if isinstance(side, _OfRanks) and clusters is None]

    @property
    def jackknife_passes(self) -> int:
        """How many times the jackknife has to go over the data."""
        return 1 if self._ranked else len(self.occurrences)

    def _evaluate(self, counts: Ints) -> Numeric:
        by_row = counts if self.clusters is None else counts.take(self.clusters.of_item, axis=1)
        return _contrast([side(by_row) for side in self.sides])

    def estimate(self) -> float:
        """The statistic on the data as they are."""
        return float(self._evaluate(self.occurrences[None, :])[0])

    def replicates(self, resamples: int, rng: np.random.Generator) -> Floats:
        """The statistic on each resample."""
        batches = count_batches(self.occurrences, resamples, self.rows, rng)
        return np.concatenate([self._evaluate(counts) for counts in batches])

    def jackknife(self) -> Floats:
        """The statistic without each unit in turn."""
        if self._ranked:
            return np.repeat(_contrast([side.jackknife(self.occurrences) for side in self._ranked]), self.occurrences)
        kinds, values = len(self.occurrences), []
        done = 0
        for size in batch_sizes(kinds, self.rows):
            values.append(self._evaluate(self.occurrences - np.eye(size, kinds, done, dtype=np.intp)))
            done += size
        return np.repeat(np.concatenate(values), self.occurrences)


def _contrast(values: list[Numeric]) -> Numeric:
    return values[0] if len(values) == 1 else values[1] - values[0]
