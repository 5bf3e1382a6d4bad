"""A series cut into levels, so that each step between two of them is significant."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import ROUNDING, Floats, magnitude_of
from evalverdict.stats.rounding import written_sd
from evalverdict.stats.series.levels import SHORTEST_LEVEL, Chain, Level, Points, merged
from evalverdict.stats.series.noise import SerialNoise
from evalverdict.stats.series.outline import outline
from evalverdict.stats.series.runs_of_luck import LONGEST_RUN, NEAREST_POINTS, chance_of_run
from evalverdict.stats.series.spikes import despike
from evalverdict.stats.series.step import StepTest

_QUANTILES = np.array([0.025, 0.5, 0.975])
# These two keep the time linear in the length, whatever the values are.
_DEEPEST, _MOST_PLACINGS = 12, 3


class Place(NamedTuple):
    """Where a step is, by its first point: the median and the 95% range of its posterior under a flat prior."""

    earliest: int
    likeliest: int
    latest: int


class Segmentation:
    """The levels of a series of at least five values. A steady one has a single level 1 - `alpha` of the time.

    Levels count the points that are no spikes, and measure them from `origin` in steps of `unit`.
    """

    def __init__(self, values: Floats, alpha: float, *, in_logs: bool = False) -> None:
        clean, self.alpha = despike(values, alpha), alpha
        self._values, self._tests = values, dict[tuple[Level, Level], StepTest]()
        self.kept, self.origin = clean.places, clean.values.item(0)
        self.unit = magnitude_of(clean.values) or 1.0
        self.points = Points((clean.values - self.origin) / self.unit, clean.roughness)
        least_sd = ROUNDING
        if clean.coarse:
            least_sd = max(
                written_sd(values[self.kept], self._smallest_jump(values), in_logs=in_logs) / self.unit, least_sd
            )
        levels = outline(self.points, max(clean.jitter / self.unit, least_sd), alpha)
        splits = [self._halves(level) for level in levels]
        self.noise = SerialNoise(self.points, levels if len(levels) > 1 else splits[0], least_sd)
        self.levels = [
            part for level, halves in zip(levels, splits, strict=True) for part in self._parts(level, halves)
        ]
        self.places: dict[int, Place] = {}
        """Each step's place, by the start of the level after it."""
        self._prune()
        for _ in range(_MOST_PLACINGS):
            self._place()
            if not self._prune():
                break

    def value_of(self, mean: float) -> float:
        """A level's mean in the unit of the values."""
        return self.origin + mean * self.unit

    def test(self, before: Level, after: Level) -> StepTest:
        if (test := self._tests.get((before, after))) is None:
            test = self._tests[before, after] = StepTest(before, after, self.noise, self.points.n)
            if test.p_value <= self.alpha and min(before.n, after.n) <= LONGEST_RUN:
                test.p_value = min(max(test.p_value, self.points.n * self._chance_of_run(before, after)), 1.0)
        return test

    def _chance_of_run(self, before: Level, after: Level) -> float:
        """From the values as they came, spikes and all."""
        first, second = (self._values[self.kept[each.start] : self.kept[each.stop - 1] + 1] for each in (before, after))
        rise = np.sign(after.mean - before.mean)
        if after.n <= before.n:
            return chance_of_run(rise * second, rise * first[-NEAREST_POINTS:])
        return chance_of_run(-rise * first, -rise * second[:NEAREST_POINTS])

    def _smallest_jump(self, values: Floats) -> float:
        jumps = np.abs(np.diff(values[self.kept]))
        jumps = jumps[jumps > ROUNDING * self.unit]
        return float(jumps.min()) if jumps.size else 0.0

    def _halves(self, level: Level) -> tuple[Level, ...]:
        return self.points.split(level, self.points.best_split(level)) if level.n >= 2 * SHORTEST_LEVEL else (level,)

    def _parts(self, level: Level, halves: tuple[Level, ...], depth: int = 1) -> Iterator[Level]:
        """Binary segmentation, for the steps that are too small for the outline, and those of a drift."""
        if len(halves) > 1 and self.test(*halves).p_value <= self.alpha:
            for half in halves:
                yield from self._parts(half, self._halves(half) if depth < _DEEPEST else (), depth + 1)
        else:
            yield level

    def _prune(self) -> bool:
        """Merges levels until every step is significant, and tells whether any were merged."""
        chain, count = Chain(self.levels), len(self.levels)
        for strength, _, _ in chain.weakest_first(lambda *pair: -self.test(*pair).p_value):
            if -strength <= self.alpha:
                break
        self.levels = chain.levels()
        return len(self.levels) < count

    def _place(self) -> None:
        """Moves each step to its likeliest place between its neighbours."""
        self.places = {}
        for index in range(len(self.levels) - 1):
            before, after = self.levels[index : index + 2]
            if before.squares + after.squares <= (before.n + after.n) * ROUNDING**2:
                # Rounding may hide how large the step between two constants is, but not where it is.
                self.places[after.start] = Place(after.start, after.start, after.start)
                continue
            gains = self.points.gains(whole := merged(before, after))
            log_posterior = (gains - gains[gains.argmax()]) / (2 * self.noise.long_run_variance(before, after))
            mass = np.exp(log_posterior).cumsum()
            place = Place(*(whole.start + SHORTEST_LEVEL + mass.searchsorted(_QUANTILES * mass[-1])).tolist())
            if place.likeliest != after.start:
                self.levels[index : index + 2] = self.points.split(whole, place.likeliest)
            self.places[place.likeliest] = place
