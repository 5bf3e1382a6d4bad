"""A term for the variance of a difference of 0/1 scores, which near 100% is often estimated as nearly zero.

It stands for the item or cluster unlike the others that may not have been drawn, and fades as such ones are seen.
"""

import numpy as np

from evalverdict.scores.system import System
from evalverdict.stats.numerics import Floats


def outcomes(system: System, unit: float) -> Floats:
    """The passes of each cluster or item, rounded so that equal totals are equal."""
    totals = system.averaging.of_units(system.item_means) / unit
    return totals if system.item_of is None else np.round(totals, 9)


def item_size(system: System) -> float:
    return system.effective_size(system.item_error.standard_error)


def paired_guard(baseline: System, candidate: System, unit: float, *, constant: bool) -> float:
    """Differences that are `constant` have shown no noise, however many of them there are, so nothing fades."""
    differing = (outcomes(baseline, unit) != outcomes(candidate, unit)) & (not constant)
    halves = (side.concentration * side.averaging.fading(differing) for side in (baseline, candidate))
    return float(sum(halves) / min(item_size(baseline), item_size(candidate)))


def unpaired_guard(system: System) -> float:
    """One side's own term, for which a unit counts as seen when it has the rarer outcome."""
    rarer = system.item_means != (system.mark if system.rate > 0.5 else 0)
    seen = system.averaging.of_units(rarer.astype(float)) > 0
    return float(2 * system.concentration * system.averaging.fading(seen & (not seen.all())) / item_size(system))
