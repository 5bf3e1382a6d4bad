"""How well scores rank the positive rows above the others, as scikit-learn defines it."""

from functools import cached_property

import numpy as np

from evalverdict.stats.numerics import Flags, Floats, Ints, Numeric
from evalverdict.stats.statistics.jackknife import RowStatistic


class _OfThresholds(RowStatistic):
    """A statistic of the rows at each distinct score, from the highest down."""

    def __init__(self, scores: Floats, positive: Flags) -> None:
        self.n, self.positive, self.n_positive = len(scores), positive, int(positive.sum())
        thresholds, self.place = np.unique(-scores, return_inverse=True)
        self._width = len(thresholds)

    def at_thresholds(self, counts: Ints) -> tuple[Floats, Floats]:
        """The negatives and the positives, each as resamples x thresholds."""
        cells = self.place + self._width * (self.positive + 2 * np.arange(len(counts))[:, None])
        totals = np.bincount(cells.ravel(), counts.ravel(), 2 * self._width * len(counts)).reshape(len(counts), 2, -1)
        return np.asarray(totals[:, 0], float), np.asarray(totals[:, 1], float)

    def own_thresholds(self) -> tuple[Floats, Floats]:
        """The negatives and the positives of the rows as they are."""
        negatives, positives = self.at_thresholds(np.ones((1, self.n), np.intp))
        return negatives[0], positives[0]


class AreaUnderCurve(_OfThresholds):
    """The chance that a positive row scores above a negative one, a tie counting half."""

    def __call__(self, counts: Ints) -> Numeric:
        negatives, positives = self.at_thresholds(counts)
        beaten = (negatives * (positives.cumsum(axis=1) - positives / 2)).sum(axis=1)
        return beaten / (negatives.sum(axis=1) * positives.sum(axis=1))

    @cached_property
    def _placements(self) -> tuple[Floats, Ints]:
        """The part of the other class that each row is rightly ordered with, and the size of its own class."""
        negatives, positives = self.own_thresholds()
        of_positive = 1 - (negatives.cumsum() - negatives / 2) / negatives.sum()
        of_negative = (positives.cumsum() - positives / 2) / positives.sum()
        sizes = np.where(self.positive, self.n_positive, self.n - self.n_positive)
        return np.where(self.positive, of_positive[self.place], of_negative[self.place]), sizes

    def left_out(self) -> Floats:
        placements, sizes = self._placements
        return np.asarray(self.value - (placements - self.value) / (sizes - 1))

    def influences(self) -> Floats:
        """The influences whose squares sum to the variance of DeLong et al. (1988), a little under the jackknife's."""
        placements, sizes = self._placements
        return np.asarray((placements - self.value) / np.sqrt(sizes * np.maximum(sizes - 1.0, 1)))

    @property
    def step(self) -> float:
        # A row that is taken for the other class lands, on average, in the middle of it.
        return 0.5 / max(min(self.n_positive, self.n - self.n_positive), 1)


class AveragePrecision(_OfThresholds):
    """The mean, over the positive rows, of the precision at each one's score."""

    def __call__(self, counts: Ints) -> Numeric:
        negatives, positives = self.at_thresholds(counts)
        precisions = positives.cumsum(axis=1) / np.maximum((negatives + positives).cumsum(axis=1), 1)
        return (positives * precisions).sum(axis=1) / positives.sum(axis=1)

    def left_out(self) -> Floats:
        negatives, positives = self.own_thresholds()
        found, passed = positives.cumsum(), (negatives + positives).cumsum()
        own, fewer = positives * found / passed, np.maximum(passed - 1, 1)

        def total(precisions: Floats) -> Floats:
            """For a row at each threshold, the sum if the precisions from there down were these."""
            return np.asarray(own.cumsum() - own + (positives * precisions)[::-1].cumsum()[::-1])

        lower = (found - 1) / fewer
        without_positive = (total(lower) - lower) / np.float64(self.n_positive - 1)
        without_negative = total(found / fewer) / self.n_positive
        return np.where(self.positive, without_positive[self.place], without_negative[self.place])

    @property
    def step(self) -> float:
        return 1 / max(self.n_positive, 1)
