"""Where marks go. Positions are percentages, so that a chart fits any width while its text keeps its size."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from evalverdict.contract.results import Interval
from evalverdict.contract.text import digits_to_tell_apart, number


class Span(NamedTuple):
    estimate: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, estimate: float, interval: Interval | None) -> "Span":
        return cls(estimate, *((interval.low, interval.high) if interval else (None, None)))

    @property
    def reach(self) -> float:
        """How far it goes from zero."""
        return max(abs(end or 0.0) for end in self)


class Axis:
    def __init__(self, values: Iterable[float | None], label: Callable[[float, int], str] = number) -> None:
        known = [value for value in values if value is not None]
        low, high = min(known), max(known)
        margin = max((high - low) / 12, 1e-11 * max(-low, high)) if high > low else abs(low) / 10 or 1.0
        margin = max(margin, 1e-300)
        self.low, self.high, self._label = low - margin, high + margin, label

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self) -> list[tuple[float, str]]:
        """Two to five round values, with their positions."""
        rough = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        values = [index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        digits = digits_to_tell_apart(self.high, self.high - step)
        return [(self.at(value), self._label(value, digits)) for value in values if 4 <= self.at(value) <= 96]


@dataclass
class EffectChart:
    kind: ClassVar[str] = "effect"
    span: Span
    threshold: float
    axis: Axis
    description: str


@dataclass
class SeedChart:
    kind: ClassVar[str] = "seeds"
    baseline: list[float]
    candidate: list[float]
    worse: list[bool]
    """For each pair; empty when the runs are not paired."""
    axis: Axis
    description: str
    baseline_label: str = "baseline"


@dataclass
class StaircaseChart:
    kind: ClassVar[str] = "staircase"
    runs: list[tuple[int, float]]
    """Each run's place in the log or the series, and its value."""
    steps: list[tuple[int, float]]
    """Where each champion or level begins, and its mean."""
    across: Axis
    axis: Axis
    description: str
    rings: Collection[int] = ()
    """The places of runs to draw as rings, as those beyond the axis are."""
    ranges: Sequence[tuple[int, int, str]] = ()
    """Stretches to shade, each from one place to another, with its verdict."""
    ends: tuple[str, str] | None = None
    """The names of the first and the last place, to stand in place of numbers."""


class Band(NamedTuple):
    """One side's curves: at each step, their mean and their range."""

    side: str
    steps: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


@dataclass
class CurveChart:
    kind: ClassVar[str] = "curves"
    bands: list[Band]
    across: Axis
    axis: Axis
    description: str

    def points(self, steps: list[float], values: list[float]) -> str:
        """The corners of a line, in a square of 100 whose top is 0."""
        return " ".join(f"{self.across.at(x)},{100 - self.axis.at(y):.2f}" for x, y in zip(steps, values, strict=True))


Chart = EffectChart | SeedChart | StaircaseChart | CurveChart
