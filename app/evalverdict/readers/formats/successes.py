"""Files that list only the items that succeeded, as SWE-bench's reports do."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from evalverdict.contract.results import caveat
from evalverdict.contract.text import counted, quoted
from evalverdict.designs.scores import Missing
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.records import Record, as_text, number_in, sequence
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import Source, ambiguous, no_results
from evalverdict.readers.tables.meaning import Headline, Log, Meaning, Unlisted
from evalverdict.readers.tables.table import LINE, Table

_SUCCESSES = [word + ending for word in ("resolved", "passed", "solved") for ending in ("", "_ids")]
_RUN = ("completed_ids", "error_ids", "empty_patch_ids", "unresolved_ids", "unresolved", "failed", "failed_ids")
_ASK = "It lists only the items that succeeded. Set `n_items` to how many were run"


def recognises(glance: Glance) -> bool:
    if not glance.complete:
        return False
    if glance.opening == "[":
        return isinstance(next(glance.records(), (0, None, 0))[1], str)
    lists_ids = any((key,) in glance.lists for key in _SUCCESSES)
    return glance.one_document and lists_ids and not any(glance.lists.values())


def read(glance: Glance, reading: Reading) -> Table:
    source = glance.source
    with glance.document() as stream:
        document = stream.value()
    report: Record = {"passed": document} if isinstance(document, list) else document
    key = next(key for key in _SUCCESSES if isinstance(report.get(key), list))
    if not all(type(each) in {str, int} for each in report[key]) or len(set(report[key])) < len(report[key]):
        raise no_results(source.name, "It has no records inside. Give a list of objects, one for each result")
    stated = int(number_in(report.get("total_instances")) or 0)
    if not (total := reading.n_items or stated):
        # A bare list of names may be any folder's list of something else.
        raise (ambiguous if report is document else no_results)(source.name, _ASK, "n_items", [])
    # Predictions may have been submitted for more instances than were run.
    lists = _RUN if "completed_ids" in report else ("submitted_ids", *_RUN)
    scores: dict[str, int | None] = {as_text(each) or "": 0 for name in lists for each in sequence(report.get(name))}
    outages = dict.fromkeys(as_text(each) or "" for each in sequence(report.get("infra_failure_ids")))
    scores |= outages | {as_text(each) or "": 1 for each in report[key]}
    metric, meaning = key.removesuffix("_ids"), Meaning()
    table = listed_table(source, reading, metric, scores, Unlisted(total, 0), {})
    submitted = len(sequence(report.get("submitted_ids")))
    if (
        submitted
        and (run := min(submitted, total - len(sequence(report.get("incomplete_ids"))) * (total == stated))) < total
    ):
        message = (
            f"{quoted(source.name)} has predictions for {run:,} of {total:,} instances, and the rest count as "
            "unresolved. If that is meant, set `missing` to `zero`. If a subset was meant, set `n_items`."
        )
        is_meant = reading.n_items or reading.missing is Missing.ZERO
        table = table.warning(caveat("incomplete_log", message, doubt=not is_meant))
    if total == stated and (resolved := number_in(report.get("resolved_instances"))) is not None:
        meaning = Meaning([Headline(resolved / total, "share resolved")])
    if outages:
        cause = (
            f"{quoted(source.name)} has {counted(len(outages), 'instance')} whose environment failed. Run them again"
        )
        meaning = replace(meaning, unknown=cause)
    return replace(table, meanings={f"metrics.{metric}": meaning})


def listed_table(
    source: Source,
    reading: Reading,
    metric: str,
    scores: Mapping[str, int | None],
    unlisted: Unlisted,
    columns: Mapping[str, str | None],
) -> Table:
    """It may have no rows, as when nothing succeeded. `columns` are those with one value for the whole file."""
    reading.spend_cells(2 * len(scores))
    # A row without an item stands for one that is not listed, and carries the file's own columns.
    rows: Mapping[Any, int | None] = scores or {None: int(unlisted.score)}
    frame = pl.DataFrame({"item": list(rows), f"metrics.{metric}": list(rows.values())}).cast(pl.String)
    frame = frame.with_columns(**{name: pl.lit(value, pl.String) for name, value in columns.items()})
    log = Log(source.name, metric)
    return Table(source, frame.with_row_index(LINE, 1), frame.columns, "item", log=log, unlisted=unlisted)
