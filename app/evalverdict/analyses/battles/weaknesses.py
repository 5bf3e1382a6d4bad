"""Warnings about battles and the ratings that they give."""

import numpy as np

from evalverdict.analyses.battles.table import Battles
from evalverdict.contract import caveats
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import listing, p_label, percent
from evalverdict.stats.bradley_terry import FEW_CLUSTERS, BradleyTerry
from evalverdict.stats.numerics import Flags, at_most

_FEW_VOTES = 10


def _named(battles: Battles, chosen: Flags) -> str:
    return listing(battles.names[row] for row in np.flatnonzero(chosen))


def prior_caveats(battles: Battles, fit: BradleyTerry) -> list[Caveat]:
    fix = "A weak prior stands in, so the size of the gap is a guess."
    if not fit.settled:
        message = f"The ratings and covariates can foretell some votes without fail. {fix} Add battles."
        return [caveat("undefeated", message)]
    if not fit.group_of.any():
        return []
    schedule, sizes = battles.schedule, np.bincount(fit.group_of)
    won, lost = (schedule.by_system(each, 1 - each) for each in (battles.outcomes, 1 - battles.outcomes))
    cause = f"{_named(battles, (won == 0) | (lost == 0))} never lost or never won"
    if won.all() and lost.all():
        cause = f"{_named(battles, fit.group_of != sizes.argmax())} always won or always lost against other systems"
    return [caveat("undefeated", f"{cause}. {fix} Add battles with closer rivals.")]


def size_caveats(battles: Battles, fit: BradleyTerry) -> list[Caveat]:
    if fit.n_units < 2:
        return [caveats.too_few("2 battles" if battles.cluster_of is None else "2 clusters")]
    warnings, decided = [], (battles.outcomes != 0.5).astype(float)
    if (few := battles.schedule.by_system(decided, decided) < _FEW_VOTES).any():
        message = f"{_named(battles, few)} has under {_FEW_VOTES} battles that were not ties, so the ratings are rough."
        warnings.append(caveat("small_sample", f"{message} Add battles."))
    if battles.cluster_of is not None and (few := fit.units[: len(battles.names)] < FEW_CLUSTERS).any():
        cause = f"With {fit.n_units} clusters" if fit.n_units < FEW_CLUSTERS else f"For {_named(battles, few)}"
        message = f"{cause} the standard errors are themselves rough. Give every system {FEW_CLUSTERS} prompts or more."
        warnings.append(caveat("few_clusters", message))
    return warnings


def position_caveats(battles: Battles, p_value: float, alpha: float, *, adjusted: bool) -> list[Caveat]:
    if not at_most(p_value, alpha):
        return []
    message = (
        f"The place of an answer sways the votes beyond what the ratings explain ({p_label(p_value)}): the first won "
        f"{percent(float(battles.outcomes.mean()))} of them. Show each pair in both orders equally often"
    )
    fix = ": the ratings allow for it, but a win rate does not." if adjusted else ", or set `adjust_position`."
    return [caveat("position_bias", message + fix)]
