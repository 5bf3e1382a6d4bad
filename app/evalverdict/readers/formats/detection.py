"""Telling formats apart by their content, since names and extensions are often wrong."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import caveat
from evalverdict.contract.text import listing
from evalverdict.readers.formats import inspect_log, lm_eval, promptfoo
from evalverdict.readers.formats.delimited import read_delimited
from evalverdict.readers.formats.json_stream import JsonStream, Sized, json_lines
from evalverdict.readers.formats.parquet import read_parquet
from evalverdict.readers.formats.records import add_records, mapping
from evalverdict.readers.source import Reading, Source, unreadable
from evalverdict.readers.tables.table import Table, TableBuilder


class _Format(Enum):
    PARQUET = auto()
    ARCHIVE = auto()
    DELIMITED = auto()
    JSON_LIST = auto()
    JSON_LINES = auto()
    INSPECT = auto()
    PROMPTFOO = auto()
    LM_EVAL_RESULTS = auto()


_READERS = {
    _Format.PARQUET: read_parquet,
    _Format.ARCHIVE: inspect_log.read_archive,
    _Format.DELIMITED: read_delimited,
    _Format.INSPECT: inspect_log.read_json,
    _Format.PROMPTFOO: promptfoo.read_json,
}


def read_tables(sources: Sequence[Source], reading: Reading) -> list[Table]:
    if not sources:
        raise Refusal.at("/files", "Give at least one file")
    reading.spend_bytes(sum(source.path.stat().st_size for source in sources))
    formats = [(source, _format(source, reading)) for source in sources]
    results = [_results(source, reading) for source, kind in formats if kind is _Format.LM_EVAL_RESULTS]
    tables = [
        _READERS[kind](source, reading) if kind in _READERS else _read_records(source, kind, reading, results)
        for source, kind in formats
        if kind is not _Format.LM_EVAL_RESULTS
    ]
    advice = "only totals. Run lm_eval with --log_samples, and add the samples files"
    if not tables:
        raise unreadable(sources[0].name, f"It holds {advice}")
    used = [
        lm_eval.results_for(source.label, results) for source, kind in formats if kind is not _Format.LM_EVAL_RESULTS
    ]
    if unused := [each.label for each in results if each not in used]:
        warning = caveat("skipped_file", f"Left out {listing(unused)}, with {advice}.")
        tables[0] = replace(tables[0], warnings=[*tables[0].warnings, warning])
    return tables


def _format(source: Source, reading: Reading) -> _Format:
    with source.open() as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _Format.PARQUET
    if magic in {b"PK\x03\x04", b"PK\x05\x06"}:
        return _Format.ARCHIVE
    if magic.startswith((b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xd0\xcf\x11\xe0")):
        raise unreadable(source.name, "It is compressed, or a spreadsheet's own file. Unpack it, or save it as CSV")
    with source.text() as text:
        stream = JsonStream(source.name, text, reading.limits)
        if stream.peek() == "{":
            return _object_format(stream)
        is_list = stream.peek() == "[" and source.label.suffix.lower() not in {".csv", ".tsv"}
        return _Format.JSON_LIST if is_list else _Format.DELIMITED


def _object_format(stream: JsonStream) -> _Format:
    keys = set()
    for key in itertools.islice(stream.members(), 200):
        keys.add(key)
        if key == "eval" and stream.peek() == "{":
            if {"task", "model"} <= stream.value().keys():
                return _Format.INSPECT
        elif key == "results" and stream.peek() == "{":
            for inner in stream.members():
                if inner in {"results", "outputs"} and stream.peek() == "[":
                    return _Format.PROMPTFOO
                stream.skip()
        elif key == "results" and stream.peek() == "[":
            rows = stream.elements()
            if promptfoo.is_row(mapping(next(rows, (0, None, 0))[1])):
                return _Format.PROMPTFOO
            for _ in rows:
                pass
        else:
            stream.skip()
    is_results = "results" in keys and not keys.isdisjoint({"configs", "versions", "model_name", "n-shot"})
    return _Format.LM_EVAL_RESULTS if is_results and not stream.peek() else _Format.JSON_LINES


def _results(source: Source, reading: Reading) -> lm_eval.ResultsFile:
    with source.text() as text:
        return lm_eval.read_results(source, JsonStream(source.name, text, reading.limits).value())


def _records(source: Source, kind: _Format, reading: Reading) -> Iterator[Sized]:
    with source.text() as text:
        if kind is _Format.JSON_LINES and next(filter(str.strip, iter(lambda: text.readline(80), ""))).strip() != "{":
            text.seek(0)
            yield from json_lines(source.name, text, reading.limits)
            return
        text.seek(0)
        stream = JsonStream(source.name, text, reading.limits)
        if kind is _Format.JSON_LIST:
            yield from stream.elements()
            stream.finish()
        # Objects that were printed over several lines each.
        for place in itertools.takewhile(lambda _: stream.peek(), itertools.count(1)):
            yield place, stream.value(), stream.last_size


def _read_records(source: Source, kind: _Format, reading: Reading, results: list[lm_eval.ResultsFile]) -> Table:
    rest = _records(source, kind, reading)
    first = list(itertools.islice(rest, 1))
    example, records = mapping(first[0][1]) if first else {}, itertools.chain(first, rest)
    if lm_eval.is_sample(example):
        return lm_eval.read_samples(source, records, reading, results)
    if promptfoo.is_row(example):
        return promptfoo.read_rows(source, records, reading)
    builder = TableBuilder(source.name, reading)
    add_records(builder, source.name, records)
    table = builder.table("record" if kind is _Format.JSON_LIST else "line")
    if table.frame.height == 1 and all(isinstance(value, list | dict) for value in example.values()):
        raise unreadable(source.name, "It is one JSON object. Give a list of objects, one for each result")
    return table
