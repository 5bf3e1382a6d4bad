"""What a result says of a model judge."""

from evalverdict.contract.results import Record
from evalverdict.designs.judged import Judged
from evalverdict.designs.system import System
from evalverdict.stats.moments import correlation, moments
from evalverdict.stats.numerics import ROUNDING


class JudgeSummary(Record):
    """The judge by itself, and what it was worth."""

    estimate: float
    """The mean of the judge's own scores, on its own scale."""
    n_labelled: int
    """Items with a label."""
    correlation: float | None
    """Between the judge's scores and the labels; null under 3 labels, or when either does not vary."""
    effective_labels: float | None
    """How many labels would be as precise without the judge; null without an interval, or if they do not vary."""
    by_task: bool
    """Whether the estimate is an average over tasks, each corrected by its own labels."""


def judge_summary(system: System) -> JudgeSummary | None:
    if not isinstance(system, Judged):
        return None
    _, scores, labels, _ = system.labelled
    return JudgeSummary(
        estimate=system.judge.estimate,
        n_labelled=system.n_labels,
        correlation=correlation((scores, moments(scores)), (labels, moments(labels))) if len(labels) > 2 else None,
        effective_labels=_effective_labels(system),
        by_task=system.item_set.stratified,
    )


def _effective_labels(system: Judged) -> float | None:
    if not system.corrected:
        return system.n_labels
    if not system.testable or min(system.standard_error, system.spread.sd) <= ROUNDING * system.spread.magnitude:
        return None
    return min(system.n_labels * (system.error_without_judge / system.standard_error) ** 2, system.n_scores)
