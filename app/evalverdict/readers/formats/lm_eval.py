"""lm-evaluation-harness: a samples file for each task."""

from collections import Counter
from dataclasses import replace

import polars as pl

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.lm_eval_results import ResultsFile, stamp_of
from evalverdict.readers.formats.records import Record, add_records, as_text, named_metadata
from evalverdict.readers.source import Reading, ambiguous, unreadable
from evalverdict.readers.tables.table import Log, Table, TableBuilder

_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}


def recognises(glance: Glance) -> bool:
    if not glance.complete or "doc_id" not in (record := glance.first_record):
        return False
    return isinstance(record.get("metrics"), list) or "filtered_resps" in record or "resps" in record


def read(glance: Glance, reading: Reading) -> Table:
    source, label = glance.source, glance.source.label
    builder, stamp = TableBuilder(source.name, reading), stamp_of(label)
    own: ResultsFile | None = glance.companion
    system = (own and own.model_name) or label.parent.name or stamp or label.stem
    # A renamed file says nothing of its task.
    task = label.stem.removeprefix("samples_").removesuffix(f"_{stamp}") if label.stem.startswith("samples_") else None
    filters = own.filters.get(task or "", []) if own else []
    met: Counter[str | None] = Counter()

    def row_of(record: Record) -> Record:
        item, name = as_text(record.get("doc_id")), record.get("filter")
        if name is None:
            # Files from 2024 list every document once for each filter, without saying which.
            name = filters[met[item]] if met[item] < len(filters) else str(met[item] + 1)
            met[item] += 1
        listed = record.get("metrics")
        metrics = map(str, listed) if isinstance(listed, list) else (key for key in record if key not in _NOT_METRICS)
        row = {"system": system, "task": task, "item": item, "filter": name, "doc_hash": record.get("doc_hash")}
        scores = {f"metrics.{metric}": record.get(metric) for metric in metrics}
        return row | scores | named_metadata(builder, record.get("doc"))

    builder.keep("filter", "doc_hash")
    add_records(builder, source.name, glance.records(), row_of)
    table = builder.table(log=Log(str(label.parent / stamp) if stamp else source.name))
    if met and not filters and max(met.values()) == 1:
        return replace(table, frame=table.frame.with_columns(filter=pl.lit("none")))
    return table


def one_filter(tables: list[Table], wanted: str | None) -> list[Table]:
    """Each filter scores the same answers again, so pooling two would count every document twice."""
    offered: dict[str | None, dict[str, None]] = {}
    for table in filter(_has_filters, tables):
        names = table.frame["filter"].unique(maintain_order=True)
        offered.setdefault(table.frame["task"][0], {}).update(dict.fromkeys(names))
    every = list(dict.fromkeys(name for names in offered.values() for name in names))
    if wanted is not None and wanted not in every:
        raise unreadable(tables[0].file, f"No sample has the filter {quoted(wanted)}", "filter", every)
    chosen = []
    for table in tables:
        choices = list(offered[table.frame["task"][0]]) if _has_filters(table) else []
        if len(choices) > 1:
            if wanted is None:
                raise ambiguous(table.file, "Its task was scored under several filters", "filter", choices)
            own = table.frame["filter"].unique(maintain_order=True).to_list()
            if wanted not in own:
                raise unreadable(table.file, f"It has no samples under the filter {quoted(wanted)}", "filter", own)
            table = table.keeping(table.frame["filter"] == wanted)
        chosen.append(table)
    return chosen


def _has_filters(table: Table) -> bool:
    return table.log is not None and "filter" in table.frame.columns


def document_caveats(tables: list[Table]) -> list[Caveat]:
    hashed = [table.frame.select("task", "item", "doc_hash") for table in tables if _has_filters(table)]
    if len(hashed) < 2:
        return []
    documents = pl.concat(hashed).drop_nulls("doc_hash").unique(maintain_order=True)
    differing = documents["item"].filter(documents.select("task", "item").is_duplicated()).unique(maintain_order=True)
    message = f"The files hold different documents under doc_id {listing(differing)}. Run one version of the data set."
    return [caveat("different_documents", message)] if len(differing) else []
