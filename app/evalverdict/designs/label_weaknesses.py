"""Warnings about the labels that correct a judge."""

import numpy as np
from scipy import special

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import counted, quoted
from evalverdict.designs.judged import FEWEST_LABELS, Judged
from evalverdict.designs.labels import could_be_labelled
from evalverdict.designs.system import System
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.prediction_powered import length_of

_FEW_LABELS = 20
# A leaderboard checks every system's labels, so the level is far under the usual one.
_CHANCE_OF_A_FALSE_ALARM = 1e-4
# Where tasks expect about one label each, the deviance runs this much above its degrees of freedom.
_SPARSE_DEVIANCE = 1.2


def labels_needed(system: System) -> str:
    where = " in as many clusters" * (system.clusters is not None) + " in every task" * system.item_set.stratified
    return f"{FEWEST_LABELS} labelled items{where}"


def label_caveats(system: System) -> list[Caveat]:
    if not isinstance(system, Judged) or not system.corrected or not system.testable:
        return []
    warnings, whose = [], f" of {quoted(system.name)}" if system.name else ""
    if system.n_labels < _FEW_LABELS:
        message = f"With {counted(system.n_labels, 'label')}{whose} the correction of the judge is itself rough."
        warnings.append(caveat("small_sample", f"{message} Label at least {_FEW_LABELS} items."))
    elif system.n_labelled_units < _FEW_LABELS <= system.n_units:
        message = f"The labels{whose} lie in {system.n_labelled_units} clusters, so the standard error is itself rough."
        warnings.append(caveat("few_clusters", f"{message} Spread them over at least {_FEW_LABELS}."))
    if sign := _sign_of_picking(system):
        message = f"The labelled items{whose} do not look like a random sample: {sign}. The result may be biased."
        warnings.append(caveat("unrepresentative_labels", f"{message} Draw the items to label at random.", doubt=True))
    return warnings


def _sign_of_picking(system: Judged) -> str | None:
    """An average over tasks has a line for each, so its tasks may be labelled at different rates."""
    parts = [part for _, weight, part in system.strata if weight]
    critical = z_critical(_CHANCE_OF_A_FALSE_ALARM / len(parts))
    if any(_excess_of_ranks(part) > critical for part in parts):
        return "the judge scored them unlike the rest"
    if not system.item_set.stratified and _chance_of_tasks(system) < _CHANCE_OF_A_FALSE_ALARM:
        return "some tasks have more than their part, which only `average: tasks` allows for"
    return None


def _excess_of_ranks(system: Judged) -> float:
    """The labelled items' ranks by the judge, in standard errors from a random draw of items or of whole clusters."""
    eligible = could_be_labelled(system.judge)
    _, places, counts = np.unique(system.judge.item_means[eligible], return_inverse=True, return_counts=True)
    centred, rate = np.zeros(len(eligible)), system.n_labels / len(places)
    centred[eligible] = (counts.cumsum() - counts / 2)[places] - len(places) / 2
    spread = max(length_of(centred), length_of(system.averaging.of_units(centred))) * (rate * (1 - rate)) ** 0.5
    # One item's worth is forgiven: a rare score is drawn whole or not at all.
    excess = abs(centred[system.labelled.items].sum()) - np.abs(centred).max()
    return float(excess / spread) if spread else 0.0


def _chance_of_tasks(system: Judged) -> float:
    """The chance that a random draw falls as unevenly on the tasks, by the G-test."""
    if (tasks := system.item_set.tasks) is None or tasks.groups.count == 1:
        return 1.0
    sizes = tasks.groups.totals(could_be_labelled(system.judge).astype(float))
    chosen = np.bincount(tasks.groups.of_item[system.labelled.items], minlength=len(sizes))
    # With clusters, a task's labels may come a cluster at a time.
    draws = system.n_labelled_units
    deviance = 2 * draws * special.rel_entr(chosen / chosen.sum(), sizes / sizes.sum()).sum()
    return float(special.chdtrc(len(sizes) - 1, max(deviance, 0) / _SPARSE_DEVIANCE))
