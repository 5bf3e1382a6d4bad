"""Inspect's logs as one JSON document. Scores come from the samples, and the headline is only a check."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from evalverdict.contract.text import counted, quoted
from evalverdict.decision.criteria import Direction
from evalverdict.designs.scores import Missing
from evalverdict.readers.formats import inspect_header
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.inspect_reductions import Reductions, score_cells
from evalverdict.readers.formats.json_stream import JsonStream, Sized
from evalverdict.readers.formats.records import Record, add_records, as_text, fingerprint, mapping, named_metadata
from evalverdict.readers.reading import Reading
from evalverdict.readers.source import Source, no_results
from evalverdict.readers.tables.builder import TableBuilder
from evalverdict.readers.tables.meaning import Log, Meaning
from evalverdict.readers.tables.table import DOCUMENT, Table

_NO_GRADE, _TOKENS = "Grade not found in model output", "weights."
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
# A sample's summary keeps this much of each text, and a log must match its own summary.
_SUMMARISED = 5120


def recognises(glance: Glance) -> bool:
    return {("eval", "task"), ("eval", "model")} <= glance.keys


def read(glance: Glance, reading: Reading) -> Table:
    samples, header = Samples(glance.source, reading, {"eval": _spec(glance)}), {}
    with glance.document() as stream:
        for key in stream.members():
            if key == "samples" and stream.peek() == "[":
                samples.add(stream.elements())
            elif key == "reductions" and stream.peek() == "[":
                samples.reductions.add(stream)
            elif key in {"eval", "status", "results", "invalidated"}:
                header[key] = stream.value()
            else:
                stream.skip()
    return samples.table(header)


def _spec(glance: Glance) -> Any:
    """It says which of the samples' metadata to keep, and need not stand before them."""
    with glance.source.text() as text:
        stream = JsonStream(glance.source.name, text, glance.limits)
        for key in stream.members():
            if key == "eval":
                return stream.value()
            stream.skip()
    return None


class Samples:
    def __init__(self, source: Source, reading: Reading, header: Record) -> None:
        self._builder, self._reading, self._count = TableBuilder(source, reading), reading, 0
        self._invalidated: list[str | None] = []
        self._first_start: str | None = None
        self.reductions, self.clusters = Reductions(reading), inspect_header.declared_clusters(header)
        self._builder.name(*self.clusters)

    def add(self, samples: Iterator[Sized]) -> None:
        add_records(self._builder, samples, self._row)

    def _row(self, sample: Record) -> Record:
        self._count += 1
        if isinstance(start := sample.get("started_at"), str):
            self._first_start = min(start, self._first_start or start)
        usage = [mapping(each).get("total_tokens") for each in mapping(sample.get("model_usage")).values()]
        measured = {
            "measured.tokens": sum(each for each in usage if isinstance(each, int)) if usage else None,
            "measured.seconds": sample.get("total_time"),
        }
        for scorer, given in mapping(sample.get("scores") or {"score": sample.get("score")}).items():
            score = mapping(given)
            cells = score_cells(scorer, score.get("value"))
            # Older versions count a grade that the grader failed to give as a wrong answer.
            measured |= dict.fromkeys(cells) if str(score.get("explanation")).startswith(_NO_GRADE) else cells
            if "sum_log_probs" in (details := mapping(score.get("metadata"))):
                measured[f"{_TOKENS}metrics.{scorer}"] = details.get("num_tokens")
        self._builder.keep(*measured)
        if sample.get("invalidation"):
            self._invalidated.append(as_text(sample.get("id")))
            measured = dict.fromkeys(measured)
        row = {
            "item": as_text(sample.get("id")),
            "epoch": as_text(sample.get("epoch")),
            DOCUMENT: _document(sample.get("input")),
        }
        return row | measured | named_metadata(self._builder, sample.get("metadata"))

    def table(self, header: Record) -> Table:
        reading, source, spec = self._reading, self._builder.source, mapping(header.get("eval"))
        if not self._count and header.get("status") == "success":
            raise no_results(source.name, "It holds only totals. Run the evaluation without --no-log-samples")
        reducer = reading.reducer or inspect_header.own_reducer(header)
        run = f"run {as_text(spec['run_id'])}" if spec.get("run_id") else source.name
        attempt = inspect_header.attempt(header, self._first_start)
        log = Log(run, grades=_GRADES, reducer=reducer, attempt=attempt, declared={"cluster": self.clusters})
        table = self._builder.table("sample", log=log)
        frame = table.frame.with_columns(
            system=pl.lit(as_text(spec.get("model")) or source.label.stem),
            task=pl.lit(as_text(spec.get("task")), pl.String),
        )
        # A sample that was retried is logged again, and the last entry stands.
        frame = frame.filter(pl.struct("item", "epoch").is_last_distinct() | pl.col("epoch").is_null())
        meanings = self._meanings(frame, header, reducer)
        if reading.takes_reductions(reducer):
            reduced = self.reductions.columns(frame, reducer, set(self._invalidated), _GRADES)
            meanings |= {cells.name: replace(meanings[cells.name], reduced=True) for cells in reduced}
            frame = frame.with_columns(reduced)
        warnings = inspect_header.completeness(
            source.name, header, frame.height, doubt=reading.missing is Missing.ERROR
        )
        columns = ["system", "task", *(column for column in table.columns if not column.startswith(_TOKENS))]
        return replace(table, frame=frame, columns=columns, warnings=warnings, meanings=meanings)

    def _meanings(self, frame: pl.DataFrame, header: Record, reducer: str) -> dict[str, Meaning]:
        stated, unknown = dict(inspect_header.headlines(header, reducer)), None
        if count := len(self._invalidated):
            unknown = f"{quoted(self._builder.source.name)} has {counted(count, 'invalidated sample')}. Retry the run"
        meanings = {
            column: Meaning([stated[column]] if column in stated else [], unknown=unknown) for column in frame.columns
        }
        for column, by_token in inspect_header.perplexities(header):
            if column in meanings:
                weights = _TOKENS + column if by_token and _TOKENS + column in frame else None
                meanings[column] = replace(
                    meanings[column], direction=Direction.LOWER_IS_BETTER, exponential=True, weights=weights
                )
        return meanings


def _document(given: Any) -> int | None:
    """A system message may be what a change is about, and every message has an id that is new on each run."""
    messages = [mapping(each) for each in given] if isinstance(given, list) else [{"content": given}]
    contents = [message.get("content") for message in messages if message.get("role") != "system"]
    parts = [part for content in contents for part in (content if isinstance(content, list) else [content])]
    texts = [text[:_SUMMARISED] for text in map(_text, parts) if text]
    return (
        fingerprint(" ".join(texts)) if texts and not any(text.startswith("attachment://") for text in texts) else None
    )


def _text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return as_text(part)
    # This is how a summary writes a picture or a sound.
    return as_text(part.get("text")) if part.get("type") == "text" else f"({str(part.get('type')).capitalize()})"
