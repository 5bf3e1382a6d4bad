"""A `metric` that lists several, of which each task takes the first that it has."""

from collections.abc import Sequence

import polars as pl

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.decision.criteria import Direction
from evalverdict.readers.samples.part import METRIC, Systems, all_parts
from evalverdict.readers.samples.sheet import Sheet
from evalverdict.readers.tables import names


def metric_of_rows(sheet: Sheet, tasks: pl.Series, listed: Sequence[str]) -> pl.Series:
    """A task has a metric if any of its rows has a value there."""
    held = [name for name in listed if names.matching(name, sheet.table.columns)] or listed[:1]
    frame = pl.DataFrame({"task": tasks}).with_columns(
        sheet.table.frame[sheet.column(name, "metric")].rename(str(place)) for place, name in enumerate(held)
    )
    found = [pl.when(pl.col(str(place)).count().over("task") > 0).then(pl.lit(name)) for place, name in enumerate(held)]
    return frame.with_columns(pl.coalesce(*found, pl.lit(held[0])).alias(METRIC))[METRIC]


def metrics_used(systems: Systems, listed: Sequence[str]) -> tuple[str, list[Caveat]]:
    """Their name together. Refuses a mixture that has no meaning."""
    parts = [part for part in all_parts(systems) if METRIC in part.ids]
    if not parts:
        return ",".join(listed), []
    chosen = pl.concat(part.ids.select("task", METRIC).drop_nulls(METRIC) for part in parts).unique(maintain_order=True)
    if len(torn := chosen.filter(pl.col("task").is_duplicated())):
        task = torn["task"][0]
        which = listing(torn.filter(pl.col("task").eq_missing(task))[METRIC])
        message = f"The systems would be scored by different metrics ({which})" + (
            f" on {quoted(task)}" if task else ""
        )
        raise Refusal.at("/metric", f"{message}; list first one that all of them have")
    used = [name for name in listed if name in set(chosen[METRIC])]
    kinds = {(part.meaning.direction is Direction.LOWER_IS_BETTER, part.meaning.exponential) for part in parts}
    if len(used) > 1 and len(kinds) > 1:
        message = f"{listing(used)} do not all run the same way or on one scale, so they have no average"
        raise Refusal.at("/metric", f"{message}; judge them apart")
    absent = [name for name in listed if not any(names.matching(name, part.table.columns) for part in parts)]
    message = f"No file has the metric {listing(absent)}, which `metric` lists. Check its spelling."
    return ",".join(used), [caveat("unused_option", message)] if absent else []
