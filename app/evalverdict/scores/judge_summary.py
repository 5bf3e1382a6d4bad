"""What a result says of a model judge and its labels."""

import numpy as np
from scipy import special

from evalverdict.contract.results import Caveat, Record, caveat
from evalverdict.contract.text import counted, quoted
from evalverdict.scores.judged import FEWEST_LABELS, Judged
from evalverdict.scores.system import System
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.moments import correlation, moments
from evalverdict.stats.numerics import ROUNDING, Floats
from evalverdict.stats.prediction_powered import length_of

_FEW_LABELS = 20
# A leaderboard checks every system's labels, so the level is far under the usual one.
_CHANCE_OF_A_FALSE_ALARM = 1e-4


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
        by_task=system.layout.stratified,
    )


def _effective_labels(system: Judged) -> float | None:
    if not system.corrected:
        return system.n_labels
    if not system.testable or min(system.standard_error, system.spread.sd) <= ROUNDING * system.spread.magnitude:
        return None
    return min(system.n_labels * (system.error_without_judge / system.standard_error) ** 2, system.n_scores)


def labels_needed(system: System) -> str:
    where = " in as many clusters" * (system.clusters is not None) + " in every task" * system.layout.stratified
    return f"{FEWEST_LABELS} labelled items{where}"


def label_caveats(system: System) -> list[Caveat]:
    if not isinstance(system, Judged) or not system.corrected or not system.testable:
        return []
    warnings, whose = [], f" of {quoted(system.name)}" if system.name else ""
    if system.n_labels < _FEW_LABELS:
        message = f"With {counted(system.n_labels, 'label')}{whose} the correction of the judge is itself rough."
        warnings.append(caveat("small_sample", f"{message} Label at least {_FEW_LABELS} items."))
    elif system.n_labelled_units < min(_FEW_LABELS, system.n_units):
        message = f"The labels{whose} lie in {system.n_labelled_units} clusters, so the standard error is itself rough."
        warnings.append(caveat("few_clusters", f"{message} Spread them over at least {_FEW_LABELS}."))
    if sign := _sign_of_picking(system):
        message = f"The labelled items{whose} do not look like a random sample: {sign}. The result may be biased."
        warnings.append(caveat("unrepresentative_labels", f"{message} Draw the items to label at random."))
    return warnings


def _sign_of_picking(system: Judged) -> str | None:
    """An average over tasks has a line for each, so its tasks may be labelled at different rates."""
    parts = [part for _, weight, part in system.strata if weight]
    critical = z_critical(_CHANCE_OF_A_FALSE_ALARM / len(parts))
    if any(abs(_standard_excess(part, _ranks(part.judge.item_means))) > critical for part in parts):
        return "the judge scored them unlike the rest"
    if (tasks := system.layout.tasks) is None or system.layout.stratified or tasks.groups.count == 1:
        return None
    sizes, chosen = tasks.groups.sizes, np.bincount(tasks.groups.of_item[system.labelled.items], None, len(tasks.names))
    # With clusters, a task's labels may come a cluster at a time.
    draws = system.n_labelled_units / system.n_labels
    expected = system.n_labels * sizes / sizes.sum()
    deviance = 2 * draws * special.rel_entr(chosen, expected).sum()
    # Where tasks expect about one label each, the deviance runs up to a fifth above its degrees of freedom.
    uneven = special.chdtrc(len(sizes) - 1, deviance / 1.2) < _CHANCE_OF_A_FALSE_ALARM
    return "some tasks have more than their part, which only `average: tasks` allows for" if uneven else None


def _ranks(values: Floats) -> Floats:
    """Midranks, so that a judge's long tail raises no false alarm."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[places])


def _standard_excess(system: Judged, values: Floats) -> float:
    """The labelled items' total, in standard errors from what a random draw of items, or of whole clusters, gives."""
    centred, rate = values - values.mean(), system.n_labels / len(values)
    spread = max(length_of(centred), length_of(system.averaging.of_units(centred))) * (rate * (1 - rate)) ** 0.5
    # One item's worth is forgiven: a rare score is drawn whole or not at all.
    excess = abs(centred[system.labelled.items].sum()) - np.abs(centred).max()
    return float(max(excess, 0) / spread) if spread else 0.0
