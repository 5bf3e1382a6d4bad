"""Which columns of a table tell a row's night, which name its series, and which hold its values."""

from typing import NamedTuple

import polars as pl

from evalverdict.contract.text import quoted
from evalverdict.readers.options import listed
from evalverdict.readers.series.dates import LOOKS_LIKE_A_DATE, moment_of
from evalverdict.readers.series.options import SeriesFileOptions
from evalverdict.readers.source import ambiguous
from evalverdict.readers.tables import names, roles
from evalverdict.readers.tables.cells import mostly_numbers, read_plainly, tidy
from evalverdict.readers.tables.table import DOCUMENT, LINE, UNNAMED, Table

_HASH = r"^[0-9a-f]{7,64}$"
_WITH_UNIT = r"^[~<>]? ?[+-]?\d[\d.,]* ?[\p{L}/]{1,8}$"
_SAMPLE = 200


class Columns(NamedTuple):
    date: str | None
    counter: str | None
    """A column of numbers that rise with time, where there is no date."""
    commit: str | None
    values: list[str]
    keys: list[str]
    """The other columns, any of which may name series."""
    doubtful: list[str]
    """Those that may have been meant as metrics, but have too few numbers."""


def columns_of(table: Table, options: SeriesFileOptions) -> Columns:
    frame = table.frame.drop(LINE, DOCUMENT, strict=False)
    keys = [
        roles.named_column(table, name, "series_column")
        for name in listed(options.series_column)
        if name not in {names.NONE, roles.BY_FILE} or names.matching(name, frame.columns)
    ]
    wanted = [column for name in listed(options.metric) for column in names.matching(name, frame.columns)]
    free = frame.drop(*keys, *wanted)
    dates = [cells.name for cells in free if _holds_dates(cells)]
    commit = _given(table, options, "commit_column", _usual_commit(free.drop(dates)))
    date = _given(table, options, "date_column", None) if options.date_column else _the_date(table, dates)
    counter = None
    if date and not _holds_dates(frame[date], named=True):
        date, counter = None, date
    elif not (date or options.date_column or options.order):
        counter = _usual_counter(free, commit)
    timing = {date, counter, commit, *dates, *(each for each in free.columns if names.plain(each) in names.OF_TIME)}
    of_series = [column for column in free.columns if names.plain(column) in names.SERIES and column not in timing]
    taken = {*timing, *keys, *of_series}
    # Numbers with a unit are a metric that cannot be read, which must not pass for a column of notes.
    with_units = [each for each in roles.free_columns(table, taken) if _mostly_match(frame[each], _WITH_UNIT)]
    if not (values := wanted or [*roles.score_columns(table, {*taken, *with_units}), *with_units]):
        raise roles.without_scores(table, taken)
    others = free.drop(UNNAMED, *filter(None, timing), *values, strict=False)
    keys += [cells.name for cells in others if _may_name_series(cells)]
    unread = set() if wanted else set(roles.free_columns(table, of_series))
    doubtful = [cells.name for cells in others if cells.name in unread and _has_no_words_or_a_number(cells)]
    return Columns(date, counter, commit, values, keys, doubtful)


def _mostly_match(cells: pl.Series, pattern: str) -> bool:
    return 2 * cells.str.contains(pattern).sum() > cells.count()


def _has_no_words_or_a_number(cells: pl.Series) -> bool:
    return not tidy(cells).count() or read_plainly(cells).count() > 0


def _may_name_series(cells: pl.Series) -> bool:
    is_usual = names.plain(cells.name) in {*names.SERIES, *names.SYSTEM, *names.TASK}
    return tidy(cells).count() > 0 and (is_usual or not mostly_numbers(cells))


def _given(table: Table, options: SeriesFileOptions, option: str, otherwise: str | None) -> str | None:
    if (name := getattr(options, option)) is None:
        return otherwise
    return None if name == names.NONE else roles.named_column(table, name, option)


def _holds_dates(cells: pl.Series, *, named: bool = False) -> bool:
    """Numbers are dates only under a name that says so, and a column named time may hold durations."""
    filled, words = cells.drop_nulls(), set(names.words(cells.name).split("_"))
    sample = filled.gather_every(1 + len(filled) // _SAMPLE)
    if sample.is_empty() or names.plain(cells.name) in names.COMMIT:
        return False
    if _mostly_match(sample, LOOKS_LIKE_A_DATE):
        return True
    surely = named or cells.name == UNNAMED or not words.isdisjoint(names.DATE_WORDS)
    if not surely and "time" not in words:
        return False
    numbers = sample.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if numbers.has_nulls() and not mostly_numbers(sample):
        # Such a column is refused if it cannot be read, since its rows may be in any order.
        return named or names.plain(cells.name) in names.DATE
    in_order = numbers.is_sorted() or numbers.is_sorted(descending=True)
    return (surely or in_order) and 2 * sum(moment_of(text, None) is not None for text in sample) > len(sample)


def _the_date(table: Table, dates: list[str]) -> str | None:
    if len(dates) > 1 and len(usual := [each for each in dates if names.plain(each) in names.DATE]) == 1:
        return usual[0]
    if len(dates) > 1:
        raise ambiguous(table.file, f"It has several dates, such as {quoted(dates[0])}", "date_column", dates)
    return dates[0] if dates else None


def _usual_commit(frame: pl.DataFrame) -> str | None:
    filled = [cells for cells in frame if cells.count()]
    if found := names.first_matching(names.COMMIT, [cells.name for cells in filled]):
        return found[0]
    hashes = (cells for cells in filled if cells.str.contains(_HASH).all() and not mostly_numbers(cells))
    return next((cells.name for cells in hashes), None)


def _usual_counter(frame: pl.DataFrame, commit: str | None) -> str | None:
    """A number that starts again at each commit counts repeats, and not time."""
    for column in (column for name in names.NIGHT_NUMBER for column in names.matching(name, frame.columns)):
        cells = frame[column]
        has_one_commit = commit in {None, column} or frame.select(column, commit).n_unique() == cells.n_unique()
        if cells.n_unique() > 1 and mostly_numbers(cells) and has_one_commit:
            return column
    return None
