"""lm-evaluation-harness: a samples file for each task."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import polars as pl

from evalverdict.contract.statistics import OF_TEXTS, ItemStatistic
from evalverdict.decision.criteria import Direction
from evalverdict.readers.formats.glance import Glance
from evalverdict.readers.formats.lm_eval_results import ResultsFile, stamp_of
from evalverdict.readers.formats.records import Record, add_records, as_text, named_metadata, number_in
from evalverdict.readers.reading import Reading
from evalverdict.readers.tables.builder import TableBuilder
from evalverdict.readers.tables.meaning import Log, Meaning
from evalverdict.readers.tables.table import DOCUMENT, Table

_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}
_PREFIX, _NO_SCORE, _BRIER = "metrics.", "[a list]", "brier_score"
_WEIGHTS, _LABELS = "weights.", "labels."
_PER_UNIT, _BITS = "weighted_perplexity", "bits_per_byte"
# How the harness sums up these metrics unless a task says otherwise.
_USUAL_AGGREGATIONS = {"word_perplexity": _PER_UNIT, "byte_perplexity": _PER_UNIT, "bits_per_byte": _BITS}
# The metrics whose samples hold (label, prediction), with the name of the harness's own function for each.
_OF_PREDICTIONS = {"f1": "f1", "mcc": "matthews_corrcoef", "bleu": "bleu", "chrf": "chrf"}


def recognises(glance: Glance) -> bool:
    if not glance.complete or "doc_id" not in (record := glance.first_record):
        return False
    return isinstance(record.get("metrics"), list) or "filtered_resps" in record or "resps" in record


def read(glance: Glance, reading: Reading) -> Table:
    source, label = glance.source, glance.source.label
    builder, stamp = TableBuilder(source, reading), stamp_of(label)
    own: ResultsFile = glance.companion or ResultsFile(source, {}, {})
    system = own.model_name or label.parent.name or stamp or label.stem
    # A renamed file says nothing of its task.
    task = label.stem.removeprefix("samples_").removesuffix(f"_{stamp}") if label.stem.startswith("samples_") else None
    described = task or own.only_task() or ""
    filters = own.filters(task or "")
    met: Counter[str | None] = Counter()

    def row_of(record: Record) -> Record:
        item, name = as_text(record.get("doc_id")), as_text(record.get("filter"))
        if name is None:
            # Files from 2024 list every document once for each filter, without saying which.
            name = filters[met[item]] if met[item] < len(filters) else str(met[item] + 1)
            met[item] += 1
        listed = record.get("metrics")
        metrics = map(str, listed) if isinstance(listed, list) else (key for key in record if key not in _NOT_METRICS)
        row = {"system": system, "task": task, "item": item, "filter": name, DOCUMENT: as_text(record.get("doc_hash"))}
        scores: Record = {}
        for metric in metrics:
            scores |= _cells(metric, record.get(metric), _aggregation(own, described, metric))
        builder.keep(*scores)
        builder.keep_verbatim(
            *(kind + metric for metric in OF_TEXTS if _LABELS + metric in scores for kind in (_PREFIX, _LABELS))
        )
        return row | scores | named_metadata(builder, record.get("doc"))

    builder.keep("filter")
    add_records(builder, glance.records(), row_of)
    table = builder.table()
    if met and not filters and max(met.values()) == 1:
        table = replace(table, frame=table.frame.with_columns(filter=pl.lit("none")))
    read = [_as_judged(cells, table, own, described) for cells in table.frame if cells.name.startswith(_PREFIX)]
    meanings = {cells.name: meaning for cells, meaning in read}
    return replace(
        table,
        log=Log(str(label.parent / stamp) if stamp else source.name, _main_metric(meanings), own.settings),
        frame=table.frame.with_columns(cells for cells, _ in read),
        meanings=meanings,
        headlines_by="filter",
    )


def _aggregation(own: ResultsFile, task: str, metric: str) -> str:
    return own.aggregation(task, metric) or _USUAL_AGGREGATIONS.get(metric, "")


def _cells(metric: str, value: Any, aggregation: str) -> Record:
    """A sample's score and its weight in a ratio of sums, or its prediction and its label."""
    if not isinstance(value, list):
        return {_PREFIX + metric: value}
    if (answer := _answer(metric, value, aggregation)) is not None:
        return {_LABELS + metric: answer[0], _PREFIX + metric: answer[1]}
    if (ratio := _ratio(metric, value, aggregation)) is not None:
        return {_PREFIX + metric: ratio[0], _WEIGHTS + metric: ratio[1]}
    return {_PREFIX + metric: _brier_score(*value) if metric == _BRIER and len(value) == 2 else _NO_SCORE}


def _answer(metric: str, value: list[Any], aggregation: str) -> list[str | None] | None:
    """None for a task's own function, which may do anything with its pair, and for several references."""
    if metric not in _OF_PREDICTIONS or aggregation not in {"", _OF_PREDICTIONS[metric]} or len(value) != 2:
        return None
    pair = [each[0] if isinstance(each, list) and len(each) == 1 else each for each in value]
    kind = str if metric in OF_TEXTS else str | int | float
    return list(map(as_text, pair)) if all(isinstance(each, kind) for each in pair) else None


def _ratio(metric: str, value: list[Any], aggregation: str) -> tuple[float | None, float] | None:
    if metric.startswith("inst_level_") and all(each in (0, 1) for each in value):
        # IFEval lists whether each of a prompt's instructions was followed.
        return sum(value) / max(len(value), 1), len(value)
    if aggregation not in {_PER_UNIT, _BITS} or len(value) != 2 or (size := number_in(value[1])) is None:
        return None
    # A document's log-likelihood, and its words or bytes. The loss of an empty document belongs to no word.
    if (likelihood := number_in(value[0])) is None or (likelihood and not size):
        return None, size
    return -likelihood / (size or 1) / (math.log(2) if aggregation == _BITS else 1), size


def _brier_score(right: Any, printed: Any) -> float | str:
    """The harness keeps the right choice, and each choice's probability as NumPy prints an array."""
    try:
        chances = [float(each) for each in str(printed).strip("[]").replace(",", " ").split()]
    except ValueError:
        return _NO_SCORE
    if right not in range(len(chances)) or any(chance < 0 or chance > 1 for chance in chances):
        return _NO_SCORE
    return sum((chance - (place == right)) ** 2 for place, chance in enumerate(chances))


def _main_metric(meanings: dict[str, Meaning]) -> str | None:
    """A Brier score or a ratio of sums is an aside to a task's one other metric."""
    asides = {name for name, meaning in meanings.items() if meaning.weights or name == _PREFIX + _BRIER}
    others = [name for name, meaning in meanings.items() if not (meaning.corpus or meaning.statistic or name in asides)]
    return others[0] if asides and len(others) == 1 else None


def _as_judged(cells: pl.Series, table: Table, own: ResultsFile, task: str) -> tuple[pl.Series, Meaning]:
    """A metric's column as it is to be judged, and what it means."""
    metric, values = cells.name.removeprefix(_PREFIX), cells.cast(pl.Float64, strict=False)
    aggregation = _aggregation(own, task, metric)
    by_default = Direction.LOWER_IS_BETTER if metric == _BRIER else None
    meaning = Meaning(own.headlines(task, metric), own.direction(task, metric) or by_default)
    if (cells == _NO_SCORE).any():
        return cells, replace(meaning, corpus=True)
    if _LABELS + metric in table.frame:
        return cells, replace(meaning, statistic=ItemStatistic(metric), labels=_LABELS + metric)
    if _WEIGHTS + metric in table.frame:
        meaning = replace(meaning, weights=_WEIGHTS + metric, exponential=aggregation == _PER_UNIT)
        lower = aggregation in {_PER_UNIT, _BITS}
        return cells, replace(meaning, direction=Direction.LOWER_IS_BETTER) if lower else meaning
    if aggregation == "perplexity" or (metric == "perplexity" and values.count() and not (values > 0).any()):
        # Each value is a log-likelihood, and the harness reports exp(-mean).
        judged = (-values).cast(pl.String).fill_null(cells)
        return judged, replace(meaning, direction=Direction.LOWER_IS_BETTER, exponential=True)
    if (metric.isdigit() or "!= -1" in aggregation) and values.min() == -1:
        # RULER has a metric for each length of context, and gives a document -1 under all but its own.
        return cells.clear(len(cells)) if values.max() == -1 else cells, replace(meaning, has_placeholders=True)
    return cells, meaning
