"""From the rows of all nights to one list of values for each series."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from evalverdict.analyses.series.request import workload_of
from evalverdict.contract.results import caveat
from evalverdict.contract.text import counted, folded, quoted
from evalverdict.readers.options import listed
from evalverdict.readers.reading import Reading
from evalverdict.readers.series.nights import FILE, LABEL, NIGHT, TIME, Nights
from evalverdict.readers.series.options import SeriesFileOptions
from evalverdict.readers.source import ambiguous
from evalverdict.readers.tables import names, roles
from evalverdict.stats.numerics import Floats

_REPEATS = {*names.ITEM, *names.ITEM_OTHERWISE, *names.SEED, *names.COUNTERS, *names.REPLICATE, *names.TERMINAL}
_NO_METRICS = {*names.SYSTEM, "branch", names.plain(FILE)}


class FileSeries(NamedTuple):
    """One series of a file."""

    name: str
    metric_names: list[str]
    """The parts of its name that may say what is measured."""
    values: Floats
    """NaN for a night without one."""
    labels: list[str] | None
    times: Floats


def series_in(nights: Nights, options: SeriesFileOptions, reading: Reading) -> Iterator[FileSeries]:
    keys = _keys(nights, options)
    frame = nights.frame.with_columns(pl.col(keys).fill_null(""))
    _check_apart(frame, keys, nights, options)
    means = frame.group_by(*keys, NIGHT, maintain_order=True).agg(
        pl.col(TIME, LABEL).first(), pl.col(nights.values).mean()
    )
    if repeats := _count(frame, nights.values) - _count(means, nights.values):
        message = f"Averaged {counted(repeats, 'value')} with others of the same series, date and commit."
        fix = "If they are different series, set `series_column`; if different commits, `commit_column`."
        reading.warnings.append(caveat("averaged_rows", f"{message} {fix}"))
    count = means.select(keys).n_unique() if keys else 1
    reading.limits.admit(workload_of(count * len(nights.values)))
    groups = means.partition_by(keys) if keys else [means]
    calendar = _calendar(means, groups, nights)
    for group in sorted(groups, key=lambda each: each.select(keys).rows()[:1]):
        named = {key: group[key][0] for key in keys if group[key][0]}
        metrics = [cell for key, cell in named.items() if names.plain(key) not in _NO_METRICS]
        rows = (
            group if calendar is None else calendar.join(group.drop(TIME, LABEL), NIGHT, "left", maintain_order="left")
        )
        labels, times = None if rows[LABEL].has_nulls() else rows[LABEL].to_list(), rows[TIME].to_numpy()
        for column in nights.values:
            # In a long table, a column that one series has may be empty for another.
            if rows[column].count() or len(nights.values) == 1 or not keys:
                own = names.unprefixed(column)
                name = "/".join([*named.values(), *[own] * (len(nights.values) > 1 or not _names_metrics(named))])
                yield FileSeries(name, [*metrics, own], rows[column].to_numpy(), labels, times)


def _count(frame: pl.DataFrame, columns: list[str]) -> int:
    return sum(frame[column].count() for column in columns)


def _names_metrics(named: dict[str, str]) -> bool:
    return any(names.plain(key) not in _NO_METRICS for key in named)


def _keys(nights: Nights, options: SeriesFileOptions) -> list[str]:
    """The columns that tell the series apart."""
    if given := listed(options.series_column):
        keys = [key for name in given for key in names.matching(name, nights.keys)]
        return keys + [FILE] * (roles.BY_FILE in given and roles.BY_FILE not in map(folded, keys))
    usual = [key for key in nights.keys if names.plain(key) in {*names.SERIES, *names.TASK, *names.SYSTEM}]
    return [key for key in usual if _runs_side_by_side(nights, key)]


def _runs_side_by_side(nights: Nights, key: str) -> bool:
    """A model that takes over from another is a change within one series, and so is a run's own name."""
    frame, name = nights.frame, names.plain(key)
    cells = frame[key]
    if name in {*names.METRIC, *names.TASK}:
        return name in names.METRIC or cells.n_unique() > 1
    if frame[LABEL].has_nulls():
        return 1 < cells.n_unique() <= len(cells) // 2
    shares_nights = frame.select(key, NIGHT).n_unique() > frame[NIGHT].n_unique()
    # One that is rolled back comes twice.
    return (shares_nights and cells.n_unique() < len(cells)) or cells.rle_id().n_unique() > 2 * cells.n_unique()


def _check_apart(frame: pl.DataFrame, keys: list[str], nights: Nights, options: SeriesFileOptions) -> None:
    """Asks about a column that parts the rows of one night, unless it is one of repeats."""
    if options.series_column:
        return
    others = [key for key in (*nights.keys, FILE) if key not in keys and names.plain(key) not in _REPEATS]
    is_labelled = not frame[LABEL].has_nulls()
    parting = [key for key in others if _parts(frame, [*keys, *[NIGHT] * is_labelled], key, nights.values)]
    if parting:
        choices = [roles.BY_FILE if key == FILE else key for key in parting]
        cause = f"Its rows differ in {quoted(choices[0])}, which may name series of their own"
        with_keys = [",".join([*keys, choice]) for choice in choices]
        raise ambiguous(nights.tables[0].file, cause, "series_column", [*with_keys, ",".join(keys) or names.NONE])


def _parts(frame: pl.DataFrame, together: list[str], key: str, values: list[str]) -> bool:
    """Whether rows that would be averaged or chained differ in this column, and it has few values."""
    if not 1 < frame[key].n_unique() <= max(2, frame.height // 2):
        return False
    # Files with different metrics may well share their nights.
    filled = frame.group_by(*together, key).agg(pl.col(values).count() > 0)
    counts = filled.group_by(together).agg(pl.col(values).sum()) if together else filled.select(pl.col(values).sum())
    return bool(counts.select(pl.max_horizontal(pl.col(values).max())).item() > 1)


def _calendar(means: pl.DataFrame, groups: list[pl.DataFrame], nights: Nights) -> pl.DataFrame | None:
    """All nights, if the series share them: a night that one lacks then keeps its place, as in a wide table."""
    if len(groups) == 1 or not nights.is_timed:
        return None
    every = means.select(NIGHT, TIME, LABEL).unique(NIGHT, maintain_order=True)
    is_shared = every.height * len(groups) <= 2 * means.height and every.height < means.height
    return every if is_shared and every[TIME].n_unique() == every.height else None
