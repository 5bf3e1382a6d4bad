"""Inspect's logs as one JSON document. Scores come from the samples, never from the headline."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import quoted, short
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.json_stream import JsonStream, Sized
from evalverdict.readers.formats.records import Record, add_records, as_text, mapping, named_metadata
from evalverdict.readers.source import Reading, Source
from evalverdict.readers.tables.table import Log, Table, TableBuilder

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}


def recognises(glance: Glance) -> bool:
    return {("eval", "task"), ("eval", "model")} <= glance.keys


def read(glance: Glance, reading: Reading) -> Table:
    source = glance.source
    builder, header = TableBuilder(source.name, reading), {}
    with source.text() as text:
        stream = JsonStream(source.name, text, reading.limits)
        for key in stream.members():
            if key == "samples" and stream.peek() == "[":
                add_samples(builder, source, stream.elements())
            elif key in {"eval", "status"}:
                header[key] = stream.value()
            else:
                stream.skip()
        stream.finish()
    return log_table(builder, source, header)


def add_samples(builder: TableBuilder, source: Source, samples: Iterator[Sized]) -> None:
    def row_of(sample: Record) -> Record:
        usage = [mapping(each).get("total_tokens") for each in mapping(sample.get("model_usage")).values()]
        row = {
            "item": as_text(sample.get("id")),
            "epoch": sample.get("epoch"),
            "tokens": sum(each for each in usage if isinstance(each, int)) if usage else None,
            "seconds": sample.get("total_time"),
        }
        for scorer, score in mapping(sample.get("scores") or {"score": sample.get("score")}).items():
            value = mapping(score).get("value")
            if isinstance(value, dict):
                row |= {f"metrics.{scorer}.{key}": _graded(each) for key, each in value.items()}
            elif value is not None:
                row[f"metrics.{scorer}"] = _graded(value)
        return row | named_metadata(builder, sample.get("metadata"))

    add_records(builder, source.name, samples, row_of)


def _graded(value: Any) -> Any:
    return _GRADES.get(value, value) if isinstance(value, str) else value


def log_table(builder: TableBuilder, source: Source, header: Record) -> Table:
    table, spec = builder.table("sample", log=Log(source.name)), mapping(header.get("eval"))
    frame = table.frame.with_columns(
        system=pl.lit(as_text(spec.get("model")) or source.label.stem),
        task=pl.lit(as_text(spec.get("task")), pl.String),
    )
    # A sample that was retried is logged again, and the last entry stands.
    frame = frame.filter(pl.struct("item", "epoch").is_last_distinct() | pl.col("epoch").is_null())
    warnings = _completeness(source, header, frame.height)
    return replace(table, frame=frame, columns=["system", "task", *table.columns], warnings=warnings)


def _completeness(source: Source, header: Record, found: int) -> list[Caveat]:
    spec, status = mapping(header.get("eval")), header.get("status", "started")
    ids, epochs = mapping(spec.get("dataset")).get("sample_ids"), mapping(spec.get("config")).get("epochs")
    planned = len(ids) * (epochs if isinstance(epochs, int) else 1) if isinstance(ids, list) else 0
    if status == "success" and found >= planned:
        return []
    held = f"{found:,} of {planned:,} samples" if found < planned else f"{found:,} samples"
    message = f"{short(source.name)} has the status {quoted(status)} and holds {held}."
    return [caveat("incomplete_log", f"{message} Finish the run: the samples that end first are rarely typical.")]
