"""Warnings about the way that a system's items were chosen and weighed. They hold for a comparison on them too."""

import numpy as np

from evalverdict.contract import caveats
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.statistics import OF_TEXTS
from evalverdict.contract.text import listing
from evalverdict.designs.definitions import why_undefined
from evalverdict.designs.label_weaknesses import label_caveats
from evalverdict.designs.summarised import Summarised
from evalverdict.designs.system import System

FEW_CLUSTERS = 20
# Very unequal units need this much weight, and replicates this many degrees of freedom: see the studies
# "Weights: comparison" and "Example sets: comparison".
_FEW_UNEQUAL_UNITS, _FEW_REPLICATE_DEGREES = 30, 4


def _of_units(system: System) -> list[Caveat]:
    units, noun = system.n_units, "items" if system.clusters is None else "clusters"
    if system.grouped and 1 < units < FEW_CLUSTERS:
        message = f"With {units} {noun} the standard error is itself rough. Use at least {FEW_CLUSTERS}."
        return [caveat("few_clusters", message)]
    if system.plain or not system.testable:
        return []
    even = 1 / system.concentration
    if even >= max(FEW_CLUSTERS - 1e-9 if system.clusters else 0, min(_FEW_UNEQUAL_UNITS, units / 2)):
        return []
    weakness = f"that they count as {even:.1f}, and the interval may be too narrow."
    if system.even:
        fix = "Add clusters, or sample fewer items from the largest."
        return [caveat("unequal_clusters", f"The {units} clusters are so unequal {weakness} {fix}")]
    fix = "Add items to the smallest tasks." if system.item_weights is None else "Add items, or split the heaviest."
    return [caveat("unequal_weights", f"The {units:,} {noun} weigh so unequally {weakness} {fix}")]


def design_caveats(system: System) -> list[Caveat]:
    warnings = _of_units(system) + label_caveats(system)
    if system.item_set.stratified and system.item_set.tasks and system.testable:
        alone = [system.item_set.tasks.names[task] for task in np.flatnonzero(system.averaging.alone)]
        warnings += caveats.small_tasks(alone, "item" if system.clusters is None else "cluster")
    if isinstance(system, Summarised) and (lacking := system.item_set.of_tasks.keys() - system.of_tasks.keys()):
        message = f"{why_undefined(system.rules)}, so the task {listing(sorted(lacking))} has no result of its own."
        warnings.append(caveat("undefined", f"{message} Add items there."))
    if system.answers and not (isinstance(system, Summarised) and system.rules.statistic in OF_TEXTS):
        warnings += system.answers.class_caveats()
    if system.n_replicates == 1:
        message = "With one replicate the result holds for that example set alone. Use at least 3, and better 5."
        warnings.append(caveat("single_replicate", message))
    return warnings


def shared_design_caveats(systems: list[System]) -> list[Caveat]:
    """One warning of each code, which is a doubt if any system's is."""
    warnings = sorted((each for system in systems for each in design_caveats(system)), key=lambda each: each.doubt)
    return list({warning.code: warning for warning in warnings}.values())


def few_replicates(*degrees: float) -> list[Caveat]:
    """The warning for few replicates, from the degrees of each term that they add. Without any, those are infinite."""
    if not 0 < sum(each for each in degrees if each < np.inf) < _FEW_REPLICATE_DEGREES:
        return []
    message = (
        "So few replicates can agree by chance, and the interval is then too narrow. "
        "Use 5, or 3 on each side if the sides have different ones."
    )
    return [caveat("few_replicates", message)]
