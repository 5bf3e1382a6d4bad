"""One sheet of an .xlsx workbook, read as the CSV that it would be saved as."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted, short
from evalverdict.readers.formats.archives import opened
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.grid import Rows, grid_table
from evalverdict.readers.formats.valueless import ValuelessRows
from evalverdict.readers.options import DecimalMark
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import NoResults, Source, no_results, unreadable
from evalverdict.readers.tables import names
from evalverdict.readers.tables.builder import TableBuilder
from evalverdict.readers.tables.table import Table

_MOST_ROWS = 1 << 20


def recognises(glance: Glance) -> bool:
    return "xl/workbook.xml" in glance.members


def read(glance: Glance, reading: Reading) -> Table:
    source, wanted = glance.source, reading.options.sheet
    reading.unused.pop("sheet", None)
    with opened(source, reading), _workbook(source) as book:
        sheets = {each.title: each for each in sorted(book.worksheets, key=lambda each: each.sheet_state != "visible")}
        found = names.matching(wanted, sheets) if wanted else list(sheets)
        if not found:
            raise unreadable(source.name, f"It has no sheet {quoted(wanted or 'of cells')}", "sheet", list(sheets))
        sheet, others = sheets[found[0]], [title for title in sheets if title != found[0]]
        valueless = ValuelessRows(reading)
        try:
            table = grid_table(TableBuilder(source, reading), _rows(sheet, reading, valueless), valueless, "row", None)
        except NoResults:
            if not others:
                raise
            raise no_results(source.name, f"The sheet {quoted(sheet.title)} has no table", "sheet", others) from None
    return replace(table, elsewhere=("sheet", others) if others else None)


@contextmanager
def _workbook(source: Source) -> Iterator[Any]:
    import openpyxl

    with source.open() as file, warnings.catch_warnings():
        # They tell of styles and extensions that would be lost on saving.
        warnings.simplefilter("ignore", UserWarning)
        try:
            yield openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except (Refusal, MemoryError):
            raise
        except Exception as error:
            # openpyxl has no error of its own for a damaged part: each raises whatever its parser met.
            raise unreadable(source.name, f"It is not a whole workbook ({short(error)}). Save it again") from None


def _rows(sheet: Any, reading: Reading, valueless: ValuelessRows) -> Rows:
    # Some programs declare a smaller range than they fill, and the rest would be left out in silence.
    sheet.reset_dimensions()
    mark = "," if reading.options.decimal is DecimalMark.COMMA else "."
    spelt = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > _MOST_ROWS:
            raise ValueError("it has more rows than a sheet can")
        row = [_text(value, mark) for value in values]
        size = valueless.size_of(line, row + [""] * (2 - len(row)), "")
        # A long text is stored once for any number of cells, and empty cells are not stored at all.
        spelt += max(size, 8 * len(row))
        reading.limits.hold("max_file_bytes", spelt, "bytes in a sheet, once unpacked", "Send a smaller one")
        if size:
            yield line, row, size


def _text(value: Any, mark: str) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value).replace(".", mark)
    return "" if value is None else str(value)
