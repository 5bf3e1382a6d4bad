"""lm-evaluation-harness: a samples file for each task, and a results file that names the model."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import polars as pl

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.formats.json_stream import Sized
from evalverdict.readers.formats.records import Record, add_records, as_text, mapping, named_metadata
from evalverdict.readers.source import Reading, Source, ambiguous, unreadable
from evalverdict.readers.tables.table import Log, Table, TableBuilder

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(\.\d+)?")
_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}


@dataclass(frozen=True)
class ResultsFile:
    label: PurePosixPath
    model_name: str | None
    filters: dict[str, list[str]]
    """Each task's, in the order that they ran."""


def is_sample(record: Record) -> bool:
    return "doc_id" in record and (
        isinstance(record.get("metrics"), list) or "filtered_resps" in record or "resps" in record
    )


def read_results(source: Source, document: Record) -> ResultsFile:
    filters = {
        task: list(dict.fromkeys(key.partition(",")[2] for key in mapping(scores) if "," in key))
        for task, scores in mapping(document.get("results")).items()
    }
    return ResultsFile(source.label, as_text(document.get("model_name")), filters)


def _stamp(label: PurePosixPath) -> str:
    found = _STAMP.search(label.name)
    return found.group() if found else ""


def results_for(label: PurePosixPath, results: list[ResultsFile]) -> ResultsFile | None:
    same_run = [each for each in results if _stamp(each.label) == _stamp(label)]
    beside = [each for each in same_run if each.label.parent == label.parent]
    # An upload may have lost its folder; a file in another folder belongs to another model.
    loose = [each for each in same_run if not (each.label.parent.name and label.parent.name)]
    found = beside or (loose if _stamp(label) else [])
    return found[0] if len(found) == 1 else None


def read_samples(source: Source, records: Iterable[Sized], reading: Reading, results: list[ResultsFile]) -> Table:
    label, builder = source.label, TableBuilder(source.name, reading)
    own, stamp = results_for(label, results), _stamp(label)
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
    add_records(builder, source.name, records, row_of)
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
