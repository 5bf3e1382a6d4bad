"""A file's rows as text cells, with what the file says of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

import polars as pl

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.source import Source, unreadable
from evalverdict.readers.tables.meaning import Log, Loop, Meaning, Unlisted

# No cell can name these columns, as cells are stripped. DOCUMENT holds a hash of the question that was asked.
LINE, UNNAMED, DOCUMENT = " line", " unnamed", " document"


class Shape(Enum):
    FLAT = auto()
    NESTED = auto()
    """Its records hold objects."""
    INNER = auto()
    """Its records stand inside a JSON object."""
    LONE = auto()
    """The file is a single record."""


class Gaps(NamedTuple):
    """The lines of rows that are in a table's grid but hold no value."""

    lines: Sequence[int] = ()
    dashed: Sequence[int] = ()
    """The lines among them that hold dashes."""


@dataclass(frozen=True)
class Table:
    source: Source
    frame: pl.DataFrame
    columns: list[str]
    """Every column's name, including those that were not kept."""
    place: str = "line"
    """What the LINE column counts."""
    delimiter: str | None = None
    log: Log | None = None
    warnings: list[Caveat] = field(default_factory=list)
    gaps: Gaps = field(default_factory=Gaps)
    shape: Shape = Shape.FLAT
    meanings: Mapping[str, Meaning] = field(default_factory=dict)
    """By column."""
    headlines_by: str | None = None
    """The column that tells which rows a headline covers, where a file has several for one metric."""
    unlisted: Unlisted | None = None
    loop: Loop | None = None
    elsewhere: tuple[str, Sequence[str]] | None = None
    """The option that picks another table of the same file, with its choices."""

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def task(self) -> str | None:
        """The task of a log, which has one at most."""
        return self.frame["task"][0] if self.log and "task" in self.frame else None

    def meaning(self, column: str) -> Meaning:
        return self.meanings.get(column) or Meaning()

    def warning(self, *warnings: Caveat) -> "Table":
        return replace(self, warnings=[*self.warnings, *warnings])

    def narrowed(self, rows: pl.Series) -> "Table":
        """With these rows, and without the headlines that cover others."""
        if rows.all():
            return self
        cut = set(self.frame[self.headlines_by].filter(~rows)) if self.headlines_by else {None}
        meanings = {
            column: replace(meaning, headlines=[each for each in meaning.headlines if each.rows not in cut])
            for column, meaning in self.meanings.items()
        }
        return replace(self.keeping(rows), meanings=meanings)

    def keeping(self, rows: pl.Series) -> "Table":
        return replace(self, frame=self.frame.filter(rows))

    def located(self, lines: Iterable[int]) -> str:
        """The file and the first few of these lines, as a warning names them."""
        return f"{quoted(self.file)}, at {self.place} {listing(lines)}"

    def first_of(self, rows: pl.Series) -> str:
        return f"{self.place.capitalize()} {self.frame[LINE].filter(rows)[0]:,}"

    def fault_at(self, rows: pl.Series, cause: str) -> Refusal:
        return unreadable(self.file, f"{self.first_of(rows)} {cause}")
