"""What a statistic must say of itself. Its errors, tests and bootstrap all follow from that."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from evalverdict.stats.numerics import Bounds, Floats, Ints, Numeric


class RowStatistic(ABC):
    """A statistic of `n` rows. It is NaN where it is undefined."""

    limits: ClassVar[Bounds] = (0.0, 1.0)
    n: int

    @abstractmethod
    def __call__(self, counts: Ints) -> Numeric:
        """The statistic of each resample, from resamples x rows of how often each row was drawn."""

    @abstractmethod
    def left_out(self) -> Floats:
        """The statistic without each row in turn, in closed form."""

    @property
    def step(self) -> float:
        """About how far one row could move the statistic by going from right to wrong; 0 if that has no meaning."""
        return 0.0

    @cached_property
    def value(self) -> float:
        """The statistic of the rows as they are."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(self(np.ones((1, self.n), np.intp))[0])

    def influences(self) -> Floats:
        """Each row's influence. They sum to 0, and their squares to the jackknife's variance (Tukey 1958)."""
        with np.errstate(divide="ignore", invalid="ignore"):
            moves = np.nan_to_num(self.value - self.left_out())
        return np.asarray((moves - moves.mean()) * math.sqrt(1 - 1 / self.n))
