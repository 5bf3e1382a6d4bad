"""A system that a model judge scored, corrected by the labels that people gave to some of its items."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalverdict.contract.scale import Scale, logs
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.labels import Labelled, judged_weights, labelled_items
from evalverdict.designs.system import System
from evalverdict.stats.influence import Estimate
from evalverdict.stats.moments import Moments, misleading_skew, moments
from evalverdict.stats.numerics import Floats, Ints, magnitude_of, pass_mark
from evalverdict.stats.prediction_powered import Corrected, Line, length_of, unseen_error

FEWEST_LABELS = 5
# Labels in fewer clusters know only as much as their clusters do: see the study "Judge on clusters: mean".
_FEW_LABELLED_CLUSTERS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Judged(System):
    """A judged system, whose `scores` are the line's values, or the labels themselves if every score has one."""

    judge: System
    """The same system by the judge's own scores."""
    labels: Floats
    labelled: Labelled
    line: Line
    unlabelled: float
    """The part of the scores that have no label."""
    whole: "Judged | None"
    """The system that this is a task of."""

    @property
    def corrected(self) -> bool:
        return self.unlabelled > 0

    def on_scale(self, scale: Scale, pointer: str) -> System:
        if scale is Scale.LINEAR:
            return self
        logs(np.nan_to_num(self.labels, nan=1.0), lambda _: pointer.removesuffix("scores") + "human_scores")
        return self._in_logs if self.whole is None else self.whole._in_logs.of_tasks[self.name or ""]

    @cached_property
    def _in_logs(self) -> "Judged":
        return judged(self.judge, np.log(self.labels), Scale.LOG)

    def scored_by(self, column: str | None) -> System:
        return self.judge.scored_by(column)

    def on_items(self, item_set: ItemSet) -> System:
        return judged(self.judge.on_items(item_set), self.labels, self.scale, self.known_mark)

    @cached_property
    def of_tasks(self) -> dict[str, System]:
        return dict(self._tasks)

    @cached_property
    def _tasks(self) -> dict[str, "Judged"]:
        """Each has a line of its own, as a judge may be lenient on one task and harsh on another."""
        tasks = zip(self.judge.of_tasks.items(), self.judge.task_rows, strict=True)
        return {name: judged(task, self.labels[rows], self.scale, self.mark, self) for (name, task), rows in tasks}

    @cached_property
    def strata(self) -> list[tuple[Ints, float, "Judged"]]:
        """What the estimate is an average of: each part's items, its weight, and the part as a system."""
        if not self.item_set.stratified:
            return [(np.arange(self.item_set.n_items), 1.0, self)]
        parts = zip(self.item_set.of_tasks.values(), self._tasks.values(), strict=True)
        return [(items, float(self.averaging.weights[items].sum()), task) for (items, _), task in parts]

    @cached_property
    def mark(self) -> float | None:
        return self.known_mark if self.corrected else super().mark

    @cached_property
    def spread(self) -> Moments:
        return moments(self.labelled.labels if self.corrected and self.n_labels else self.item_means)

    @cached_property
    def estimate(self) -> float:
        if self.corrected and self.item_set.stratified:
            return math.fsum(weight * task.estimate for _, weight, task in self.strata)
        return super().estimate if self.mark is None else min(max(super().estimate, 0.0), self.mark or 1.0)

    @property
    def n_labels(self) -> int:
        return len(self.labelled.items)

    @cached_property
    def n_labelled_units(self) -> int:
        return self.n_labels if self.clusters is None else len(np.unique(self.clusters.of_item[self.labelled.items]))

    @cached_property
    def fewest_labels(self) -> int:
        """The labelled items or clusters of the part of the estimate that has the fewest."""
        return min(part.n_labelled_units for _, weight, part in self.strata if weight)

    @property
    def testable(self) -> bool:
        return self.fewest_labels >= FEWEST_LABELS if self.corrected else super().testable

    @property
    def _independent_labels(self) -> int:
        return self.n_labelled_units if self.n_labelled_units < _FEW_LABELLED_CLUSTERS else self.n_labels

    @cached_property
    def label_degrees(self) -> Floats:
        """The labels' degrees of freedom in each stratum, and last in the whole."""
        parts = [*(part for _, _, part in self.strata), self]
        return np.array([max(part._independent_labels - 2.0, 1.0) for part in parts])

    @cached_property
    def _judged_part(self) -> tuple[float, float]:
        """The weight of the scores that the line stands for, and their mean. The rest were missing, and filled in."""
        weights = judged_weights(self.judge)
        return float(weights.sum()), float(np.average(self.judge.scores, weights=weights))

    def _own_influences(self) -> Floats:
        weight, score = self._judged_part
        fitted = self if self.corrected else replace(self.judge, scores=_on_line(self.judge, self.line))
        influences = self.averaging.residuals(fitted.item_means)
        influences[self.labelled.items] += weight * self.line.influences(score)
        # The line's two degrees of freedom are taken from the independent labels, and leverage counts all of them.
        return influences * math.sqrt((1 - 2 / self.n_labels) / (1 - 2 / self._independent_labels))

    def _own_influences_without_judge(self) -> Floats:
        influences = np.zeros(self.item_set.n_items)
        influences[self.labelled.items] = self._judged_part[0] * self.line.influences_without_judge()
        return influences

    def _over_strata(self, influences_of: Callable[["Judged"], Floats]) -> Floats:
        influences = np.zeros(self.item_set.n_items)
        for items, weight, part in self.strata:
            influences[items] = weight and weight * influences_of(part)
        return influences

    @cached_property
    def item_influences(self) -> Floats:
        """Each item's influence on the estimate. Like all that follows, it needs `FEWEST_LABELS`."""
        return self._over_strata(Judged._own_influences)

    @cached_property
    def error_without_judge(self) -> float:
        return length_of(self.averaging.of_units(self._over_strata(Judged._own_influences_without_judge)))

    @cached_property
    def unshared_error(self) -> float:
        """The error that no influence shows: of a label that alone sets the slope, and of misses that no label met."""
        hidden, sizes = [], []
        for weight, part in ((weight, part) for _, weight, part in self.strata if weight and part.corrected):
            judged_weight, score = part._judged_part
            step = part.line.rare_step() if self.mark is None else self.mark or 1.0
            hidden.append(weight * judged_weight * part.line.hidden_error(score))
            sizes.append(weight * judged_weight * step * math.sqrt(part.unlabelled) * part.line.weights)
        return math.hypot(*hidden, unseen_error(np.concatenate([[0.0], *sizes])))

    @property
    def naive_error(self) -> float:
        """The error as if there were no clusters; with too few labels, that of the labels' own mean."""
        if not self.testable:
            return self.spread.standard_error
        return math.hypot(length_of(self.item_influences), self.unshared_error)

    @cached_property
    def has_skewed_misses(self) -> bool:
        """Whether the judge's misses are too skewed for t. Where the error allows for unseen ones, they are not."""
        misses = self.line.deviations
        return self.mark is None and misleading_skew(misses, moments(misses)) and not self.line.rare_step()

    @cached_property
    def as_estimate(self) -> Estimate:
        return self.as_corrected if self.corrected else super().as_estimate

    @cached_property
    def as_corrected(self) -> Corrected:
        """The estimate with the line's influences, which it needs beside a corrected one even if it has every label."""
        enough = self.testable and self.fewest_labels >= FEWEST_LABELS
        return Corrected(
            self.estimate,
            self.labelled.labels,
            self.averaging,
            of_cells=self.averaging.of_cells(self.item_influences) if enough else np.zeros(self.averaging.n_cells),
            unshared_error=self.unshared_error if enough else 0.0,
            label_degrees=self.label_degrees,
            fewest_labels=self.fewest_labels,
            has_enough=enough,
            has_skewed_misses=enough and self.corrected and self.has_skewed_misses,
        )


def _on_line(judge: System, line: Line) -> Floats:
    fitted = line.at(judge.scores)
    return fitted if judge.filled is None else np.where(judge.filled, judge.scores, fitted)


def label_mark(labels: Floats) -> float | None:
    return pass_mark(labels[~np.isnan(labels)])


def judged(
    judge: System, labels: Floats, scale: Scale = Scale.LINEAR, mark: float | None = None, whole: Judged | None = None
) -> Judged:
    """`mark` is what a pass is worth in 0/1 labels. A task with too few labels takes the line of its `whole`."""
    labelled, known = labelled_items(judge, labels), ~np.isnan(labels)
    if whole is not None and len(labelled.items) < FEWEST_LABELS:
        line = whole.line
    else:
        line = Line(
            labelled.scores,
            labelled.labels,
            labelled.weights,
            magnitude_of(judge.scores),
            None if whole is None else whole.line,
        )
    filled = np.zeros(len(labels), bool) if judge.filled is None else judge.filled
    unlabelled = int((~known & ~filled).sum()) / (int((~filled).sum()) or 1)
    scores = _on_line(judge, line) if unlabelled else np.where(filled, judge.scores, labels)
    own = replace(judge, scores=scores, labels=labels, scale=scale, known_mark=mark)
    return Judged(**vars(own), judge=judge, labelled=labelled, line=line, unlabelled=unlabelled, whole=whole)
