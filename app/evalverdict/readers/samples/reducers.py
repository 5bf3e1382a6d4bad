"""One score for each of an Inspect log's samples. The mean needs no reducing: its epochs are repeats."""

import statistics
from collections import defaultdict
from dataclasses import replace

import polars as pl

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import listing, quoted
from evalverdict.designs.scores import Missing
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import ambiguous, unreadable
from evalverdict.readers.tables.cells import read_with, tidy
from evalverdict.readers.tables.reducers import EXAMPLES, MEAN, Reducer, named_reducer
from evalverdict.readers.tables.table import Table


def reduced(tables: list[Table], options: ScoreFileOptions, reading: Reading) -> list[Table]:
    if options.reducer and not named_reducer(options.reducer) and not any(map(_is_reduced, tables)):
        known = listing(EXAMPLES, most=10)
        raise Refusal.at("/reducer", f"Should be one of {known}, with any count in place of 2")
    own = [None if reading.by_epoch or not table.log else table.log.reducer for table in tables]
    if not any(own):
        options.refuse_unused(["reducer"], "the epochs of Inspect's logs, unless an option names the column epoch")
    of_task: dict[str | None, dict[str, None]] = defaultdict(dict)
    for table, name in zip(tables, own, strict=True):
        of_task[table.task].update({name: None} if name else {})
        if len(of_task[table.task]) > 1:
            cause = "It reduces its epochs in another way than a log of the same task, so their scores differ in kind"
            raise ambiguous(table.file, cause, "reducer", list(of_task[table.task]))
    return [
        _reduced(table, name, options.missing) if name and (name != MEAN or _is_reduced(table)) else table
        for table, name in zip(tables, own, strict=True)
    ]


def _is_reduced(table: Table) -> bool:
    return any(meaning.reduced for meaning in table.meanings.values())


def _reducer_of(table: Table, column: str, name: str) -> Reducer:
    if table.meaning(column).reduced:
        # Each scored epoch holds the log's own reduction. The others count as 0 at most.
        return lambda scores, _: max(scores, key=abs)
    if not (reducer := named_reducer(name)):
        cause = f"Its task has a reducer of its own, {quoted(name)}, and the log does not hold what that gave"
        raise ambiguous(table.file, cause, "reducer", EXAMPLES)
    return reducer


def _reduced(table: Table, name: str, missing: Missing) -> Table:
    items = table.frame.sort(pl.col("epoch").cast(pl.Int64, strict=False), maintain_order=True)
    columns = []
    for cells in items:
        if cells.name.startswith("metrics."):
            columns.append(_column(items["item"], cells, _reducer_of(table, cells.name, name), missing))
        elif cells.name.startswith("measured."):
            columns.append(_column(items["item"], cells, lambda scores, _: statistics.fmean(scores), Missing.DROP))
    scored = [cells for cells in columns if cells.name.startswith("metrics.") and items[cells.name].count()]
    if scored and not any(cells.count() for cells in scored):
        cause = f"No sample has enough scored epochs for {quoted(name)}. If some errored, set `missing` to `drop`"
        raise unreadable(table.file, cause, "reducer", [MEAN])
    return replace(table, frame=items.filter(pl.col("item").is_first_distinct()).with_columns(columns))


def _column(items: pl.Series, cells: pl.Series, reducer: Reducer, missing: Missing) -> pl.Series:
    def one(epochs: list[float | None]) -> float | None:
        scores = [score or 0.0 for score in epochs if score is not None or missing is Missing.ZERO]
        return (
            reducer(scores, len(epochs)) if scores and (len(scores) == len(epochs) or missing is Missing.DROP) else None
        )

    text = tidy(cells)
    values = read_with(text, ".")
    unread = text.is_not_null() & ~values.is_finite().fill_null(False)
    frame = pl.DataFrame({"item": items, "value": values.set(unread, None), "word": cells.set(~unread, None)})
    groups = frame.group_by("item", maintain_order=True).agg("value", pl.col("word").drop_nulls().first())
    scores = pl.Series(cells.name, list(map(one, groups["value"].to_list())), pl.Float64).cast(pl.String)
    # A cell that is no number stays, to be refused if its column is judged.
    return groups["word"].rename(cells.name).fill_null(scores)
