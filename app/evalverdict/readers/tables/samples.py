"""From tables to one long list of samples: a system, an item and a score in each row."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from evalverdict.contract.fields import MAX_MAGNITUDE
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, quoted
from evalverdict.readers.options import Layout, ScoreFileOptions
from evalverdict.readers.source import path_of, unreadable
from evalverdict.readers.tables import names, roles
from evalverdict.readers.tables.cells import mostly_numbers
from evalverdict.readers.tables.numeric import numbers
from evalverdict.readers.tables.table import Table
from evalverdict.scores.scores import MAX_METRICS
from evalverdict.stats.numerics import Floats

BY_ROW = "row"
_LOG_COSTS = ("tokens", "seconds", "latency_ms", "cost")


@dataclass
class Part:
    """One system's samples in one file."""

    name: str
    table: Table
    ids: pl.DataFrame
    """The columns task and item, and cluster and replicate where options ask for them."""
    scores: Floats
    metrics: dict[str, Floats] = field(default_factory=dict)
    named_after_file: bool = False
    left_out: list[str] = field(default_factory=list)
    """Further columns past the limit."""


class Sheet:
    """A table whose columns have been given their parts."""

    def __init__(self, table: Table, options: ScoreFileOptions) -> None:
        self.options, self.warnings, self.left_out = options, list[Caveat](), list[str]()
        self.cluster, self.replicate = (
            roles.role_column(table, options, option, ()) for option in ("cluster_column", "replicate_column")
        )
        self.item = self._item_column(table)
        self.system = self._system_column(table)
        if self.item is None and self.system is None and options.item_column is None:
            self.item = self._row_labels(table)
        tasks = (
            name for name in table.frame.columns if (name == "task" if table.log else names.plain(name) in names.TASK)
        )
        self.tasks = [column for column in tasks if column not in {self.system, self.item, self.replicate}]
        labelled = bool(self.item or self.system or self.tasks or options.where)
        self.table = roles.with_gaps(roles.without_summaries(table, self.system, self.item), labelled=labelled)
        self.taken = {self.system, self.item, self.cluster, self.replicate, *self.tasks}
        selectors = [column for name in options.conditions() for column in names.matching(name, table.frame.columns)]
        self.candidates = roles.score_columns(self.table, {*self.taken, *selectors})
        several = options.metric is None and len(self.candidates) > 1
        self.wide = not table.log and (
            options.layout is Layout.WIDE or (not options.layout and not self.system and several)
        )

    def _item_column(self, table: Table) -> str | None:
        given = self.options.item_column
        if given == BY_ROW and not names.matching(given, table.columns):
            return None
        if table.log and not given:
            return "item"
        taken = {self.cluster, self.replicate, *names.matching(self.options.system_column or "", table.columns)}
        found = roles.role_column(table, self.options, "item_column", names.ITEM, taken)
        return found or roles.role_column(table, self.options, "item_column", names.ITEM_OTHERWISE, taken)

    def _row_labels(self, table: Table) -> str | None:
        """A first column of distinct words names the rows, whatever its title."""
        cells = table.frame.to_series()
        labels = cells.name not in {self.cluster, self.replicate} and not mostly_numbers(cells)
        return cells.name if labels and cells.n_unique() == len(cells) > 1 else None

    def _system_column(self, table: Table) -> str | None:
        if self.options.layout is Layout.WIDE and not table.log:
            return None
        if table.log and not self.options.system_column:
            return "system"
        prompts = [column for column in table.frame.columns if names.plain(column) == "prompt"]
        # A column of prompts that follows the items holds the questions, not the systems.
        questions = [column for column in prompts if self.item and _follows(table.frame, column, self.item)]
        taken = {self.item, self.cluster, self.replicate, *questions}
        return roles.role_column(table, self.options, "system_column", names.SYSTEM, taken)

    def metric_names(self) -> list[str]:
        if self.table.log and self.table.log.default_metric:
            return [self.table.log.default_metric]
        return [] if self.wide else [self._short_name(column) for column in self.candidates]

    def _short_name(self, column: str) -> str:
        brief = names.unprefixed(column)
        return brief if names.matching(brief, self.table.frame.columns) == [column] else column

    def parts(self, metric: str) -> list[Part]:
        ids, table = self._ids(), self.table
        for column in table.columns:
            if (
                (option := names.DESIGN.get(names.plain(column)))
                and not getattr(self.options, option)
                and not table.log
            ):
                message = f"The column {quoted(column)} was not used, so intervals may be too narrow. Set `{option}`."
                self.warnings.append(caveat("unused_column", message))
        if self.wide:
            return self._wide_parts(ids)
        column = roles.named_column(table, metric, "metric", list(map(self._short_name, self.candidates)))
        scores, further = self._scores(column), self._further(column)
        stem = path_of(table.file).stem
        systems = roles.system_names(table, self.system) if self.system else pl.repeat(stem, len(scores), eager=True)
        groups = pl.DataFrame({"name": systems}).with_row_index().group_by("name", maintain_order=True).agg("index")
        parts = []
        for name, indices in zip(groups["name"], groups["index"], strict=True):
            rows = indices.to_numpy()
            metrics = {key: values[rows] for key, values in further.items()}
            parts.append(Part(name, table, ids[rows], scores[rows], metrics, not self.system, self.left_out))
        return parts

    def unused_columns(self, metric: str) -> list[str]:
        used = {*self.taken, *names.matching(metric, self.table.columns)} - set(self.tasks)
        return [
            name
            for name in roles.offered(self.table)
            if name not in used and names.plain(name) not in {*names.COUNTERS, *names.SEED}
        ]

    def _ids(self) -> pl.DataFrame:
        frame = self.table.frame
        blank = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        tasks = pl.DataFrame([frame[column] for column in self.tasks] or [blank])
        given = {"item": self.item, "cluster": self.cluster, "replicate": self.replicate}
        ids = {role: roles.filled(self.table, column) for role, column in given.items() if column}
        task = tasks.select(pl.concat_str(pl.all(), separator="/", ignore_nulls=True)).to_series()
        return pl.DataFrame({"task": task, "item": blank} | ids)

    def _scores(self, column: str) -> Floats:
        scores = numbers(self.table, column, self.options.decimal)
        if (huge := np.abs(scores) > MAX_MAGNITUDE).any():
            cause = f"has an infinite or huge value in column {quoted(column)}. Empty it if the sample errored"
            raise self.table.fault_at(pl.Series(huge), cause)
        return scores

    def _further(self, metric: str) -> dict[str, Floats]:
        guarded = {
            each.name: roles.named_column(self.table, each.name, "guardrails") for each in self.options.guardrails
        }
        further = {name: self._scores(column) for name, column in guarded.items()}
        others = [column for column in _LOG_COSTS if column in self.table.frame] if self.table.log else self.candidates
        free = (column for column in others if column != metric and column not in guarded.values())
        for column in free:
            if len(further) >= MAX_METRICS:
                self.left_out.append(names.unprefixed(column))
                continue
            try:
                values = self._scores(column)
            except Refusal as refusal:
                self.warnings.append(caveat("ignored_columns", f"Left out a further column. {refusal.detail}"))
                continue
            # A harness writes 0 for a cost that it did not measure.
            if not self.table.log or np.nan_to_num(values).any():
                further[self._short_name(column)] = values
        return further

    def _wide_parts(self, ids: pl.DataFrame) -> list[Part]:
        if not self.candidates:
            raise unreadable(self.table.file, "It has no column of scores. Check that the scores are numbers")
        if self.options.layout is None:
            message = (
                f"Each of {listing(self.candidates)} was read as a system. Confirm with `layout`, or set `metric`."
            )
            self.warnings.append(caveat("assumed_wide", message))
        idle = (column for column in roles.offered(self.table) if column not in {*self.taken, *self.candidates})
        if ignored := [column for column in idle if names.plain(column) not in names.NEVER_SCORES]:
            message = f"Left out {listing(ignored)}, which are not mostly numbers. Mend any that is a system."
            self.warnings.append(caveat("ignored_columns", message))
        return [Part(column.strip(), self.table, ids, self._scores(column)) for column in self.candidates]


def _follows(frame: pl.DataFrame, column: str, item: str) -> bool:
    items = frame[item].n_unique()
    return (
        2 * frame[column].n_unique() > max(items, 4) and pl.DataFrame([frame[column], frame[item]]).n_unique() == items
    )
