"""What a report says, apart from how it is written. Every string in it is plain text."""

from dataclasses import dataclass, field

from evalverdict.analyses.results import Caveat, Interval
from evalverdict.analyses.text import number
from evalverdict.reports.charts import Axis, Chart, Span


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    name_column: int = 0
    """The column that may be long, and wraps."""
    spans: list[Span] = field(default_factory=list)
    """An interval to draw for each row, on `axis`."""
    axis: Axis | None = None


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


def ends(interval: Interval | None, digits: int = 3) -> str:
    return "n/a" if interval is None else f"{number(interval.low, digits)} to {number(interval.high, digits)}"
