"""Inspect's logs: one JSON document, or an .eval archive. Scores come from the samples, never from the headline."""

import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import polars as pl

from evalverdict.contract.limits import MIB
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import quoted, short
from evalverdict.readers.formats.json_stream import JsonStream, Sized
from evalverdict.readers.formats.records import Record, add_records, as_text, mapping, named_metadata
from evalverdict.readers.source import Reading, Source, unreadable
from evalverdict.readers.tables.table import Log, Table, TableBuilder

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD}
_DIRECTORY_ENTRY = b"PK\x01\x02"


def read_json(source: Source, reading: Reading) -> Table:
    builder, header = TableBuilder(source.name, reading), {}
    with source.text() as text:
        stream = JsonStream(source.name, text, reading.limits)
        for key in stream.members():
            if key == "samples" and stream.peek() == "[":
                _add_samples(builder, source, stream.elements())
            elif key in {"eval", "status"}:
                header[key] = stream.value()
            else:
                stream.skip()
        stream.finish()
    return _table(builder, source, header)


def read_archive(source: Source, reading: Reading) -> Table:
    builder = TableBuilder(source.name, reading)
    with source.open() as file:
        # Opening an archive loads its whole directory.
        entries = sum(block.count(_DIRECTORY_ENTRY) for block in iter(lambda: file.read(MIB), b""))
        reading.limits.hold("max_scores", entries, "entries in an archive", "Send a smaller log")
        try:
            with zipfile.ZipFile(file) as archive:
                reading.spend_bytes(
                    max(0, sum(each.file_size for each in archive.infolist()) - source.path.stat().st_size)
                )
                header = _read_members(archive, source, reading, builder)
        except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
            raise unreadable(source.name, f"It is not a whole archive ({short(error)}). Copy it again") from None
    return _table(builder, source, header)


def _read_members(archive: zipfile.ZipFile, source: Source, reading: Reading, builder: TableBuilder) -> Record:
    @contextmanager
    def member(name: str) -> Iterator[JsonStream]:
        if archive.getinfo(name).compress_type not in _METHODS:
            raise unreadable(
                source.name, "It uses a compression that Inspect does not. Send the log as Inspect wrote it"
            )
        with archive.open(name) as packed, tempfile.SpooledTemporaryFile(MIB) as unpacked:
            # Small reads bound what a member that understates its size can unpack at once.
            shutil.copyfileobj(packed, unpacked, 4096)
            unpacked.seek(0)
            yield JsonStream(f"{source.name} ({name})", io.TextIOWrapper(unpacked, "utf-8"), reading.limits)

    def samples(names: list[str]) -> Iterator[Sized]:
        for place, name in enumerate(names, 1):
            with member(name) as stream:
                yield place, stream.value(), stream.last_size

    members = dict.fromkeys(archive.namelist())
    header_name = next((name for name in ("header.json", "_journal/start.json") if name in members), None)
    if header_name is None:
        raise unreadable(source.name, "It is a zip, but no Inspect log. Unpack it, or save a spreadsheet as CSV")
    with member(header_name) as stream:
        header = mapping(stream.value())
    whole = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
    if "summaries.json" in members and not (whole and reading.needs_metadata):
        with member("summaries.json") as stream:
            _add_samples(builder, source, stream.elements())
    else:
        _add_samples(builder, source, samples(whole))
    return header


def _add_samples(builder: TableBuilder, source: Source, samples: Iterator[Sized]) -> None:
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


def _table(builder: TableBuilder, source: Source, header: Record) -> Table:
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
