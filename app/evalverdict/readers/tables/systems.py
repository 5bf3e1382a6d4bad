"""From files to systems: which samples belong together, and what each system is called."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from evalverdict.contract.limits import Limits
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, short
from evalverdict.readers.formats import lm_eval
from evalverdict.readers.formats.reading import read_tables
from evalverdict.readers.options import ScoreFileOptions
from evalverdict.readers.source import Reading, Source, ambiguous
from evalverdict.readers.tables import roles
from evalverdict.readers.tables.samples import BY_ROW, Part, Sheet
from evalverdict.scores.scores import MAX_METRICS
from evalverdict.stats.numerics import Floats


class Systems(NamedTuple):
    metric: str
    parts: dict[str, list[Part]]
    """By name, in the order met."""
    warnings: list[Caveat]


def read_systems(sources: Sequence[Source], options: ScoreFileOptions, limits: Limits) -> Systems:
    metadata = any(
        (options.cluster_column, options.replicate_column, options.item_column, options.system_column, options.where)
    )
    tables = read_tables(sources, Reading(limits, options.named_columns(), needs_metadata=metadata))
    tables = lm_eval.one_filter(roles.selected(tables, options), options.filter)
    sheets = [Sheet(table, options) for table in tables]
    for sheet in sheets:
        count = sheet.table.frame[sheet.system].n_unique() if sheet.system else 0
        limits.hold("max_systems", count, "systems", "Check `system_column`")
    metric = options.metric or _only_metric(sheets)
    parts = [part for sheet in sheets for part in sheet.parts(metric)]
    systems = _grouped(parts)
    limits.hold("max_systems", len(systems), "systems")
    warnings = [warning for sheet in sheets for warning in (*sheet.table.warnings, *sheet.warnings)]
    if options.paired and len(systems) > 1 and not (len(sheets) == 1 and sheets[0].wide):
        warnings += _position_caveats(sheets, metric, options) + lm_eval.document_caveats(tables)
    return Systems(metric, systems, list({warning.message: warning for warning in warnings}.values()))


def _only_metric(sheets: list[Sheet]) -> str:
    long = [sheet for sheet in sheets if not sheet.wide]
    if not long:
        return "score"
    telling = min(long, key=lambda sheet: len(sheet.metric_names()) == 1)
    return roles.the_metric(
        telling.table.file, telling.metric_names() and [name for sheet in long for name in sheet.metric_names()]
    )


def _position_caveats(sheets: list[Sheet], metric: str, options: ScoreFileOptions) -> list[Caveat]:
    unlabelled = [sheet for sheet in sheets if sheet.item is None]
    if not unlabelled or options.item_column:
        return []
    for sheet in unlabelled:
        if not sheet.wide and (columns := sheet.unused_columns(metric)):
            raise ambiguous(sheet.table.file, "No column has an item's usual name", "item_column", [*columns, BY_ROW])
    message = (
        "No column names the item, so rows were paired by their order. Add a column `item` if the order may differ."
    )
    return [caveat("paired_by_position", message)]


def _grouped(parts: list[Part]) -> dict[str, list[Part]]:
    """One system's tasks merge. Parts that share a name and a task are different runs, told apart by their files."""
    runs = Counter((part.name, task) for part in parts for task in part.ids["task"].unique())
    clashing = {name for (name, _), count in runs.items() if count > 1}
    files_of_run = Counter((part.name, part.table.log.run) for part in parts if part.table.log)
    systems: dict[str, list[Part]] = {}
    tasks_of: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        name, log, tasks = part.name, part.table.log, set(part.ids["task"].unique())
        if name in clashing:
            run = log.run if log and files_of_run[name, log.run] > 1 else part.table.file
            name = short(run, 400) if part.named_after_file else f"{name} ({short(run, 400)})"
            if not tasks.isdisjoint(tasks_of[name]):
                name = f"{name} #{len(systems) + 1}"
        systems.setdefault(name, []).append(part)
        tasks_of[name] |= tasks
    return systems


def further_names(systems: dict[str, list[Part]], guarded: Iterable[str]) -> tuple[list[str], list[Caveat]]:
    """The further columns to compare: those of guardrails, then the first met, up to the limit."""
    parts = [part for each in systems.values() for part in each]
    met = list(dict.fromkeys([*guarded, *(name for part in parts for name in (*part.metrics, *part.left_out))]))
    if len(met) <= MAX_METRICS:
        return met, []
    message = f"Left out {listing(met[MAX_METRICS:])}: only {MAX_METRICS} further columns are compared. Send fewer."
    return met[:MAX_METRICS], [caveat("ignored_columns", message)]


def as_scores(systems: dict[str, list[Part]], further: Collection[str]) -> list[dict[str, Any]]:
    """The fields of each system's Scores."""
    distinct = {id(part.ids): part.ids for parts in systems.values() for part in parts}
    tasks = {task for ids in distinct.values() for task in ids["task"].unique() if task}
    listed: dict[tuple[int, ...], dict[str, Any]] = {}
    fields = []
    for name, parts in systems.items():
        # A wide table's systems share their ids.
        key = tuple(id(part.ids) for part in parts)
        if key not in listed:
            listed[key] = _id_lists(pl.concat([part.ids for part in parts]), qualified=len(tasks) > 1)
        columns = dict.fromkeys(column for part in parts for column in part.metrics if column in further)
        metrics = {
            column: _joined([part.metrics.get(column, part.scores * np.nan) for part in parts]) for column in columns
        }
        scores = _joined([part.scores for part in parts])
        fields.append({"name": name, "scores": scores, "metrics": metrics or None, **listed[key]})
    return fields


def _id_lists(ids: pl.DataFrame, *, qualified: bool) -> dict[str, Any]:
    item = pl.col("item")
    if ids["item"].null_count():
        item = item.fill_null(pl.int_range(pl.len()).over("task").cast(pl.String))
    ids = ids.with_columns(item=pl.concat_str("task", item, separator="/") if qualified else item)
    return {f"{role}s": ids[role].to_list() for role in ("item", "cluster", "replicate") if role in ids}


def _joined(columns: list[Floats]) -> Any:
    values = np.concatenate(columns)
    return np.ma.MaskedArray(values, np.isnan(values))
