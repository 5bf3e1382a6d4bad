"""One system's samples in one file."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from evalverdict.readers.tables.meaning import Meaning
from evalverdict.readers.tables.table import Table
from evalverdict.stats.numerics import Flags, Floats

# Columns of ids: the value under `task_column`, and the metric that a row took from a list of them.
SLICE, METRIC = "slice", "metric"
# Further columns of text, named after the fields of Scores that they fill.
LABELS, PREDICTIONS = "labels", "predictions"


@dataclass(eq=False)
class Part:
    name: str
    table: Table
    ids: pl.DataFrame
    """The columns task and item; cluster, replicate and those named above if asked for; DOCUMENT if known."""
    scores: Floats
    metrics: dict[str, Floats] = field(default_factory=dict)
    named_after_file: bool = False
    left_out: list[str] = field(default_factory=list)
    """Further columns past the limit."""
    meaning: Meaning = field(default_factory=Meaning)
    """What the scores mean, with the headlines that cover just these rows."""
    settled: bool = False
    """Whether its name is final, so that another part with its name and task is a repeat."""
    weights: Floats | None = None
    human_scores: Floats | None = None

    @cached_property
    def tasks(self) -> set[str]:
        return set(self.ids["task"].unique()) - {None}

    def keeping(self, rows: Flags) -> "Part":
        metrics = {name: values[rows] for name, values in self.metrics.items()}
        weights, human = (None if column is None else column[rows] for column in (self.weights, self.human_scores))
        kept = replace(self, ids=self.ids.filter(rows), scores=self.scores[rows], metrics=metrics)
        return replace(kept, weights=weights, human_scores=human)


Systems = dict[str, list[Part]]
"""By name, in the order met."""


def all_parts(systems: Systems) -> list[Part]:
    return [part for parts in systems.values() for part in parts]
