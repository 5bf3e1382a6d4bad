"""From each system's parts to the fields of its Scores."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import polars as pl

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing
from evalverdict.designs.scores import MAX_METRICS
from evalverdict.readers.samples.answers import with_answers
from evalverdict.readers.samples.part import Systems, all_parts
from evalverdict.readers.samples.tasks import TaskColumn
from evalverdict.stats.numerics import Floats


def further_names(systems: Systems, guarded: Iterable[str]) -> tuple[list[str], list[Caveat]]:
    """The further columns to compare: those of guardrails, then the first met, up to the limit."""
    parts = all_parts(systems)
    met = list(dict.fromkeys([*guarded, *(name for part in parts for name in (*part.metrics, *part.left_out))]))
    if len(met) <= MAX_METRICS:
        return met, []
    message = f"Left out {listing(met[MAX_METRICS:])}: only {MAX_METRICS} further columns are compared. Send fewer."
    return met[:MAX_METRICS], [caveat("ignored_columns", message)]


def as_scores(systems: Systems, further: Collection[str], tasks: TaskColumn) -> list[dict[str, Any]]:
    """The fields of each system's Scores."""
    listed: dict[tuple[int, ...], dict[str, Any]] = {}
    fields = []
    for name, parts in systems.items():
        # A wide table's systems share their ids.
        key = tuple(id(part.ids) for part in parts)
        if key not in listed:
            listed[key] = tasks.id_lists(pl.concat([part.ids for part in parts], how="diagonal"))
        columns = dict.fromkeys(column for part in parts for column in part.metrics if column in further)
        metrics = {
            column: _joined([part.metrics.get(column, part.scores * np.nan) for part in parts]) for column in columns
        }
        scores = _joined([part.scores for part in parts])
        fields.append({"name": name, "scores": scores, "metrics": metrics or None, **listed[key]})
        if any(part.weights is not None for part in parts):
            weights = [np.ones(len(part.scores)) if part.weights is None else part.weights for part in parts]
            fields[-1]["weights"] = _joined(weights)
        if labels := [part.human_scores for part in parts if part.human_scores is not None]:
            fields[-1]["human_scores"] = _joined(labels)
        fields[-1] = with_answers(fields[-1], parts)
    return fields


def _joined(columns: list[Floats]) -> Any:
    values = np.concatenate(columns)
    return np.ma.MaskedArray(values, np.isnan(values))
