"""A classifier's statistics, as scikit-learn defines them. Each is a function of sums over the classes.

Leaving a row out changes two classes at most, so neither time nor memory grows with the square of the classes.
"""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from evalverdict.stats.numerics import Bounds, Floats, Ints, Numeric
from evalverdict.stats.statistics.jackknife import RowStatistic


class Tallies(NamedTuple):
    """For each class: the rows that were rightly given it, that truly have it, and that were given it."""

    hits: Numeric
    true: Numeric
    predicted: Numeric


class OfConfusion(RowStatistic):
    """A statistic of each row's predicted and true class."""

    def __init__(self, predicted: Ints, true: Ints) -> None:
        classes, codes = np.unique(np.concatenate([predicted, true]), return_inverse=True)
        self.n, self._classes, (self._predicted, self._true) = len(true), classes, codes.reshape(2, -1)
        self._right = self._predicted == self._true

    @abstractmethod
    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        """What each of these classes adds to the sums."""

    def of_sums(self, *sums: Numeric) -> Numeric:
        """The statistic, which unless a subclass says otherwise is a ratio that is 0 for 0/0."""
        return sums[0] / np.maximum(sums[1], 1)

    def _tallied(self, counts: Ints) -> Tallies:
        size = len(counts) * len(self._classes)
        offsets = np.arange(0, size, len(self._classes))[:, None]
        columns = (self._true, counts * self._right), (self._true, counts), (self._predicted, counts)
        totals = (np.bincount((codes + offsets).ravel(), drawn.ravel(), size) for codes, drawn in columns)
        return Tallies(*(each.reshape(len(counts), -1) for each in totals))

    @cached_property
    def tallies(self) -> Tallies:
        """The tallies of the rows as they are."""
        return Tallies(*(each[0] for each in self._tallied(np.ones((1, self.n), np.intp))))

    def __call__(self, counts: Ints) -> Numeric:
        return self.of_sums(*(term.sum(axis=1) for term in self.terms(self._classes, self._tallied(counts))))

    def left_out(self) -> Floats:
        hits, true, predicted = self.tallies
        own = np.array(self.terms(self._classes, self.tallies), float)

        def change(*fewer: Numeric) -> Floats:
            return np.asarray(self.terms(self._classes, Tallies(*fewer)) - own)

        of_hit = change(hits - 1, true - 1, predicted - 1)[:, self._true]
        of_miss = change(hits, true - 1, predicted)[:, self._true]
        of_miss += change(hits, true, predicted - 1)[:, self._predicted]
        return np.asarray(self.of_sums(*own.sum(axis=1, keepdims=True) + np.where(self._right, of_hit, of_miss)))


class F1(OfConfusion):
    """The F1 of class 1."""

    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        return [2 * tallies.hits * (classes == 1), (tallies.true + tallies.predicted) * (classes == 1)]

    @property
    def step(self) -> float:
        return (2 - self.value) / max(float(self.terms(self._classes, self.tallies)[1].sum()) - 1, 1)


class Recall(OfConfusion):
    """The part of class 1 that was found."""

    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        return [tallies.hits * (classes == 1), tallies.true * (classes == 1)]

    @property
    def step(self) -> float:
        return 1 / max(float(self.terms(self._classes, self.tallies)[1].sum()), 1)


class Precision(Recall):
    """The part of the predictions of class 1 that were right."""

    def __init__(self, predicted: Ints, true: Ints) -> None:
        super().__init__(true, predicted)


class MacroF1(OfConfusion):
    """The mean F1 of the classes that occur, predicted or true."""

    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        mentions = tallies.true + tallies.predicted
        return [2 * tallies.hits / np.maximum(mentions, 1), mentions > 0]

    @property
    def step(self) -> float:
        hits, true, predicted = (each[self.tallies.true > 0] for each in self.tallies)
        own = 2 * hits / (true + predicted)
        # The class that loses the row, and the one that gains it.
        lost, gained = (2 - own) / np.maximum(true + predicted - 1, 2 - hits), own / (true + predicted + 1)
        return float(lost.max() + gained.min()) / len(self._classes)


class BalancedAccuracy(OfConfusion):
    """The mean recall of the true classes."""

    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        return [tallies.hits / np.maximum(tallies.true, 1), tallies.true > 0]

    @property
    def step(self) -> float:
        sizes = self.tallies.true[self.tallies.true > 0]
        return 1 / float(len(sizes) * sizes.min())


class Matthews(OfConfusion):
    """Matthews' correlation, for any number of classes. It is 0 for predictions that are all the same."""

    limits: ClassVar[Bounds] = (-1.0, 1.0)

    def terms(self, classes: Ints, tallies: Tallies) -> list[Numeric]:
        hits, true, predicted = tallies
        return [hits, true, true * predicted, true**2, predicted**2]

    def of_sums(self, *sums: Numeric) -> Numeric:
        hits, n, crossed, true, predicted = sums
        return (hits * n - crossed) / np.sqrt(np.maximum((n**2 - true) * (n**2 - predicted), 1))

    @property
    def step(self) -> float:
        true, predicted, n = self.tallies.true, self.tallies.predicted, self.n
        spreads = (max(n**2 - float((each**2).sum()), 2 * n - 2, 1) for each in (true, predicted))
        return float((n + np.ptp(true[true > 0]) * (1 - self.value)) / np.sqrt(np.prod(list(spreads))))
