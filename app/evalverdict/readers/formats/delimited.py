"""CSV and its relatives, as spreadsheets save them."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import IO

import polars as pl

from evalverdict.contract.limits import MIB
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.valueless import NO_VALUE, ValuelessRows
from evalverdict.readers.source import Reading, unreadable
from evalverdict.readers.tables import names
from evalverdict.readers.tables.table import UNNAMED, Table, TableBuilder, in_batches

# In the order of trust: a comma also occurs inside numbers.
_DELIMITERS = "\t;|,"
_LONGEST_LINE = 16 * MIB
_NUMBER = re.compile(r"\s*([+-]?[\d.,]*\d(e[+-]?\d+)? ?%?|true|false)\s*", re.IGNORECASE)
_PADDING = re.compile(r'" +(?=[\t;|,\r\n]|$)')
_JSON_BELOW = re.compile(r'(.*\n){1,5}\s*(\[\s*)?\{\s*"[^"\t\n]+"\s*:[^\t\n]*\n')

csv.field_size_limit(_LONGEST_LINE)


def recognises(glance: Glance) -> bool:
    return glance.complete


def read(glance: Glance, reading: Reading) -> Table:
    source = glance.source
    builder, valueless = TableBuilder(source.name, reading), ValuelessRows(reading)
    with source.text() as text:
        head = text.read(MIB // 4)
        if "\0" in head:
            raise unreadable(source.name, "It is not UTF-8 text. Save it as UTF-8 CSV, JSON Lines or Parquet")
        if _JSON_BELOW.match(head[:20_000]):
            raise unreadable(source.name, "It is JSON with other text above it. Remove the lines before the JSON")
        delimiter = _delimiter(head)
        text.seek(0)
        rows = _rows(source.name, text, delimiter, valueless)
        top = list(itertools.islice(rows, 40))
        if not top:
            raise unreadable(source.name, "It is empty. Check that the run finished and was saved")
        start = _header_index([row for _, row, _ in top], builder)
        header = top[start][1]
        columns = _columns(source.name, header)
        body = _body(source.name, itertools.chain(top[start + 1 :], rows), header, max(columns.values()) + 1)
        for lines, batch in in_batches(body):
            wanted = builder.wants(columns, len(batch))
            cells = list(zip(*batch, strict=False))
            builder.add({name: pl.Series(cells[columns[name]], dtype=pl.String) for name in wanted}, lines)
    return valueless.noted_in(builder.table(delimiter=delimiter), header_line=top[start][0])


def _delimiter(head: str) -> str:
    def regularity(delimiter: str) -> float:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(row) for row in itertools.islice(filter(None, rows), 200))
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return count / widths.total() if width > 1 else 0.0

    best = max(_DELIMITERS, key=regularity)
    return best if regularity(best) else ","


def _lines(text: IO[str], taken: list[str]) -> Iterator[str]:
    while line := text.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise Refusal("too_large", f"A line is longer than {_LONGEST_LINE:,} characters. Send one result a line.")
        taken.append(line)
        yield line


def _rows(file: str, text: IO[str], delimiter: str, valueless: ValuelessRows) -> Iterator[tuple[int, list[str], int]]:
    """The rows that hold a value, each with its line and size."""
    taken: list[str] = []
    reader, line = partial(csv.reader, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader(_lines(text, taken)):
            if len(taken) > 1:
                # A stray quote within a line does no harm, but one left open would swallow the rows below it.
                next(reader((_PADDING.sub('"', each) for each in taken), strict=True))
            joined = "".join(row)
            if NO_VALUE.fullmatch(joined):
                valueless.note(line, row, taken[0])
            else:
                yield line, row, len(joined) + 8 * len(row)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise unreadable(file, f"Line {line:,} is not valid CSV ({error}). Check its quotes") from None


def _header_index(rows: list[list[str]], builder: TableBuilder) -> int:
    """Titles and notes may stand above the header. It is the fullest row down to the first one of data."""
    filled = [sum(bool(cell.strip()) for cell in row) + (not row[0].strip()) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    is_data = (count >= usual and any(map(_NUMBER.fullmatch, row)) for count, row in zip(filled, rows, strict=True))
    last = next((index for index, data in enumerate(is_data) if data), len(rows) - 1)

    def likeness(index: int) -> tuple[bool, int, int]:
        known = sum(names.plain(cell) in names.NEVER_SCORES or builder.is_named(cell) for cell in rows[index])
        return 2 * filled[index] > usual, known, min(filled[index], usual)

    return max(range(last + 1), key=likeness)


def _columns(file: str, header: list[str]) -> dict[str, int]:
    titles = [cell.strip().strip("\ufeff\u200b") for cell in header]
    if all(_NUMBER.fullmatch(title) for title in titles if title):
        raise unreadable(file, "It has no header row. Add one that names the columns, such as system,item,score")
    titles[0] = titles[0].removeprefix("# ") or UNNAMED
    if repeated := [title for title, count in Counter(titles).items() if title and count > 1]:
        raise unreadable(file, f"Two columns are named {quoted(repeated[0])}. Give each a name of its own")
    return {title: index for index, title in enumerate(titles) if title}


def _body(
    file: str, rows: Iterator[tuple[int, list[str], int]], header: list[str], width: int
) -> Iterator[tuple[int, list[str], int]]:
    untitled = [index for index in range(1, width) if not header[index].strip()]
    for line, row, size in rows:
        if len(row) != width or untitled:
            row += [""] * (width - len(row))
            if any(cell.strip() for cell in (*row[width:], *(row[index] for index in untitled))):
                cause = (
                    f"Line {line:,} has a cell under no header. Name its column, or quote cells that hold the delimiter"
                )
                raise unreadable(file, cause)
        # Files joined end to end repeat their header.
        if row[:width] != header[:width]:
            yield line, row, size
