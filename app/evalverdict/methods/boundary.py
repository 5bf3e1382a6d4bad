"""A term for the variance of a difference of 0/1 scores, which near 100% is often estimated as nearly zero.

It stands for the item or cluster unlike the others that may not have been drawn, and fades as such ones are seen.
"""

import math
from collections.abc import Sequence

import numpy as np

from evalverdict.designs.system import System
from evalverdict.stats.influence import by_side
from evalverdict.stats.numerics import Floats, Ints


def _passes(system: System) -> Floats:
    """The passes of each cluster or item, rounded so that equal totals are equal."""
    totals = system.averaging.of_units(system.item_means) / (system.mark or 1.0)
    return totals if system.item_of is None else np.round(totals, 9)


def _effective_items(system: System) -> float:
    return system.effective_size(system.item_error.standard_error)


def paired_guards(systems: Sequence[System], first: Ints, second: Ints, *, constant: bool = False) -> Floats:
    """The term of each pair, as an error. Differences that are `constant` have shown no noise, so nothing fades."""
    totals = np.array(list(map(_passes, systems)))
    # Most totals are a few whole passes, and bytes compare many times faster.
    if len(first) > 1 and totals.max() < 256 and ((small := totals.astype(np.uint8)) == totals).all():
        totals = small
    guards, sides = np.zeros((2, len(first)))
    for own, pairs, others in by_side([system.as_estimate for system in systems], first, second):
        averaging, differing = systems[own].averaging, totals[others] != totals[own]
        guards[pairs] += averaging.concentration * averaging.fading(differing & False if constant else differing)
        sides[pairs] += 1
    sizes = np.array(list(map(_effective_items, systems)))
    return np.asarray(np.sqrt(2 * guards / sides / np.minimum(sizes[first], sizes[second])))


def unpaired_guard(system: System) -> float:
    """One side's own term, as an error. A unit counts as seen when it has the rarer outcome."""
    rarer = system.item_means != (system.mark if system.rate > 0.5 else 0)
    seen = system.averaging.of_units(rarer.astype(float)) > 0
    fading = system.averaging.fading(seen & (not seen.all()))
    return math.sqrt(2 * system.concentration * fading / _effective_items(system))
