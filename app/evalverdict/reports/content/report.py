"""What a report says, apart from how it is written. Every string in it is plain text."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from evalverdict.contract.results import Caveat, Interval
from evalverdict.contract.text import confidence_label, number
from evalverdict.reports.content.charts import Axis, Chart, Span


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    name_column: int = 0
    """The column that may be long, and wraps."""
    spans: list[Span] = field(default_factory=list)
    """An interval to draw for each row, on `axis`."""
    axis: Axis | None = None
    marks_zero: bool = False
    """Whether the intervals are of differences, so that a line stands at zero."""


@dataclass
class Section:
    title: str
    text: str = ""
    grid: Grid | None = None
    chart: Chart | None = None


@dataclass
class Report:
    title: str
    label: str
    """The verdict, or what stands in its place."""
    lead: str
    warnings: list[Caveat]
    sections: list[Section]


def figure(value: float | None, digits: int = 4) -> str:
    return "n/a" if value is None else number(value, digits)


def column_format(values: list[float], digits: int) -> Callable[[float], str]:
    """The same decimals for a whole column: enough for `digits` of its largest value."""
    sizes = [abs(value) for value in values if value] or [1.0]
    if not (1e-4 <= max(sizes) < 1e12 and min(sizes) > max(sizes) / 1e3):
        return lambda value: number(value, digits)
    decimals = max(0, digits - 1 - math.floor(math.log10(max(sizes))))
    return lambda value: f"{value:z.{decimals}f}"


def ends(interval: Interval | None, written: Callable[[float], str] = number) -> str:
    return "n/a" if interval is None else f"{written(interval.low)} to {written(interval.high)}"


def level_of(interval: Interval | None) -> str:
    return f"{confidence_label(interval.confidence)} CI" if interval else "CI"


def message_parts(message: str) -> list[tuple[str, bool]]:
    """A warning's text in pieces, each with whether it is an option that stood in code marks."""
    parts = re.split(r"`([a-z_.]+(?:: [a-z]+)?)`", message)
    return [(part, index % 2 == 1) for index, part in enumerate(parts)]
