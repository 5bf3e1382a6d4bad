"""Levels: stretches of a series that share one mean, and how they are split and merged."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import Floats

SHORTEST_LEVEL = 2


class Level(NamedTuple):
    """The points from `start` up to `stop`, with their weighted mean and their weighted sum of squares about it."""

    start: int
    stop: int
    weight: float
    mean: float
    squares: float

    @property
    def n(self) -> int:
        return self.stop - self.start


def gain(before: Level, after: Level) -> float:
    """How much the sum of squares falls when two neighbours each have their own mean."""
    return before.weight * after.weight / (before.weight + after.weight) * (after.mean - before.mean) ** 2


def merged(before: Level, after: Level) -> Level:
    """Two neighbours as one level."""
    weight = before.weight + after.weight
    mean = before.mean + (after.mean - before.mean) * after.weight / weight
    return Level(before.start, after.stop, weight, mean, before.squares + after.squares + gain(before, after))


class Points:
    """A series' values, each weighted by the inverse of its variance."""

    def __init__(self, values: Floats, roughness: Floats) -> None:
        self.values, self.roughness, self.weights = values, roughness, roughness**-2
        self.n = len(values)

    def level(self, start: int, stop: int) -> Level:
        values, weights = self.values[start:stop], self.weights[start:stop]
        weight = float(np.add.reduce(weights))
        mean = float(values.dot(weights)) / weight
        deviations = values - mean
        return Level(start, stop, weight, mean, float((deviations * weights).dot(deviations)))

    def split(self, level: Level, at: int) -> tuple[Level, Level]:
        return self.level(level.start, at), self.level(at, level.stop)

    def gains(self, level: Level) -> Floats:
        """The gain of each way to split a level, from the one that leaves the shortest first part."""
        span = slice(level.start, level.stop - SHORTEST_LEVEL)
        weights = self.weights[span]
        sums = ((self.values[span] - level.mean) * weights).cumsum()[SHORTEST_LEVEL - 1 :]
        left = weights.cumsum()[SHORTEST_LEVEL - 1 :]
        right = self.weights[level.stop - 1 : level.start + SHORTEST_LEVEL - 1 : -1].cumsum()[:0:-1]
        gains: Floats = sums * sums * level.weight / (left * right)
        return gains

    def best_split(self, level: Level) -> int:
        return level.start + SHORTEST_LEVEL + int(self.gains(level).argmax())

    def residuals(self, levels: Sequence[Level]) -> Floats:
        """Each point's distance from its level, as if all points were equally noisy."""
        means: Floats = np.array([level.mean for level in levels]).repeat([level.n for level in levels])
        return (self.values - means) / self.roughness


class Chain:
    """Neighbouring levels, which can be merged one pair at a time."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self.starting = {level.start: level for level in levels}
        self.stopping = {level.stop: level for level in levels}

    def levels(self) -> list[Level]:
        return sorted(self.starting.values())

    def weakest_first(self, strength: Callable[[Level, Level], float]) -> Iterator[tuple[float, Level, Level]]:
        """The weakest pair of neighbours, again and again. A pair is merged when the next is asked for."""

        def pairs_at(*cuts: int) -> Iterator[tuple[float, Level, Level]]:
            for cut in cuts:
                if (before := self.stopping.get(cut)) and (after := self.starting.get(cut)):
                    yield strength(before, after), before, after

        heap = sorted(pairs_at(*self.starting))
        while heap:
            _, before, after = weakest = heapq.heappop(heap)
            if self.starting.get(before.start) is before and self.stopping.get(after.stop) is after:
                yield weakest
                del self.starting[after.start], self.stopping[before.stop]
                self.starting[before.start] = self.stopping[after.stop] = merged(before, after)
                for pair in pairs_at(before.start, after.stop):
                    heapq.heappush(heap, pair)
