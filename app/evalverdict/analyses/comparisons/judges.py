"""What a comparison says when a model judge's scores were corrected by labels."""

from collections.abc import Callable

import numpy as np

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import digits_to_tell_apart, number, quoted
from evalverdict.decision.verdict import Outcome, Verdict
from evalverdict.designs.judged import Judged
from evalverdict.designs.system import System
from evalverdict.stats.moments import correlation, moments


def judge_caveats(
    systems: list[System], verdict: Verdict, outcome_of: Callable[[list[System]], Outcome]
) -> list[Caveat]:
    judges = [system.judge for system in systems if isinstance(system, Judged)]
    if not judges or (verdict.scale is Scale.LOG and any(judge.scores.min() <= 0 for judge in judges)):
        return []
    if (own := outcome_of(judges)) is verdict.verdict:
        return []
    before, after = (judge.estimate for judge in judges)
    digits = digits_to_tell_apart(before, after)
    message = (
        f"The judge's scores alone ({number(before, digits)} -> {number(after, digits)}) would give the verdict "
        f"{quoted(own)}. Go by the corrected verdict, and label more items if it is not settled."
    )
    return [caveat("judge_disagrees", message)]


def correlation_between(baseline: System, candidate: System) -> float | None:
    """The correlation of the item means; for a corrected judge, that of the labels on the items that have both."""
    columns = [baseline.item_means, candidate.item_means]
    if not (isinstance(baseline, Judged) and isinstance(candidate, Judged)):
        return correlation((columns[0], baseline.summary), (columns[1], candidate.summary))
    _, *places = np.intersect1d(baseline.labelled.items, candidate.labelled.items, return_indices=True)
    columns = [side.labelled.labels[own] for side, own in zip((baseline, candidate), places, strict=True)]
    return correlation(*((column, moments(column)) for column in columns)) if len(columns[0]) > 2 else None
