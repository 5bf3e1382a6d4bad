"""promptfoo's results, as one JSON document or as JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.json_stream import JsonStream, Sized
from evalverdict.readers.formats.records import Record, add_records, as_text, mapping, named_metadata
from evalverdict.readers.source import Reading, Source
from evalverdict.readers.tables.table import Log, Table, TableBuilder

# `error` is also set when an assertion fails; only this reason means that no answer came.
_ERRORED = 2


def _is_row(record: Record) -> bool:
    return "success" in record and isinstance(record.get("prompt"), dict) and ("vars" in record or "testCase" in record)


def _is_document(glance: Glance) -> bool:
    nested = ("results", "results") in glance.lists or ("results", "outputs") in glance.lists
    return nested or _is_row(glance.lists.get(("results",), {}))


def recognises(glance: Glance) -> bool:
    return _is_document(glance) or (glance.complete and _is_row(glance.first_record))


def read(glance: Glance, reading: Reading) -> Table:
    source = glance.source
    # Only a file of rows is looked at to the end.
    if glance.complete:
        return _read_rows(source, glance.records(), reading)
    with source.text() as text:
        stream = JsonStream(source.name, text, reading.limits)
        table = _read_rows(source, _rows(stream, nested=True), reading)
        stream.finish()
    return table


def _rows(stream: JsonStream, *, nested: bool) -> Iterator[Sized]:
    for key in stream.members():
        if key in {"results", "outputs"} and stream.peek() == "[":
            yield from stream.elements()
        elif key == "results" and nested and stream.peek() == "{":
            yield from _rows(stream, nested=False)
        else:
            stream.skip()


def _read_rows(source: Source, rows: Iterable[Sized], reading: Reading) -> Table:
    builder = TableBuilder(source.name, reading)

    def row_of(record: Record) -> Record:
        provider, prompt, case = (mapping(record.get(key)) for key in ("provider", "prompt", "testCase"))
        response, variables = mapping(record.get("response")), record.get("vars") or case.get("vars")
        ungraded = "failureReason" not in record and record.get("error") and not record.get("gradingResult")
        scores = {"success": record.get("success"), "score": record.get("score")}
        scores |= {
            f"namedScores.{name}" if name in scores else name: value
            for name, value in mapping(record.get("namedScores")).items()
        }
        measured = {
            **{f"metrics.{name}": value for name, value in scores.items()},
            "tokens": mapping(response.get("tokenUsage") or record.get("tokenUsage")).get("total"),
            "latency_ms": record.get("latencyMs"),
            "cost": record.get("cost"),
        }
        return {
            "provider": as_text(provider.get("label") or provider.get("id") or record.get("provider")),
            "prompt": as_text(prompt.get("label") or prompt.get("display") or record.get("promptId")),
            "prompt_index": record.get("promptIdx"),
            # Each repeat of a test gets a new index, so the variables are what names the item.
            "item": as_text(variables or case.get("description") or record.get("testIdx")),
            **(dict.fromkeys(measured) if record.get("failureReason") == _ERRORED or ungraded else measured),
            **named_metadata(builder, case.get("metadata"), record.get("metadata"), variables),
        }

    builder.keep("provider")
    add_records(builder, source.name, rows, row_of)
    table = builder.table("result", log=Log(source.name, "success"))
    name, index = pl.concat_str("provider", "prompt", separator=" / ", ignore_nulls=True), pl.col("prompt_index")
    shared = index.n_unique().over("provider", "prompt") > 1
    frame = table.frame.with_columns(system=pl.when(shared).then(name + " #" + index).otherwise(name))
    # Rows are written as they finish, but the first prompt is the baseline.
    frame = frame.sort(index.cast(pl.Int64, strict=False), "item", maintain_order=True)
    return replace(table, frame=frame, columns=["system", *table.columns])
