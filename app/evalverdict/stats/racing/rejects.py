"""Who stays in a race: successive rejects (Audibert and Bubeck 2010), planned afresh from each round's standings."""

import numpy as np

from evalverdict.stats.numerics import Flags, first_true
from evalverdict.stats.racing.cells import Standings

# A system that is z standard errors behind gets exp(-z² / 10) of its share. `the-best-of-many` measures the gain.
_HASTE = 0.1
# Between equal systems such a lead has a chance under exp(-4² / 2), whatever the scores' distribution (Efron 1969).
_SETTLED = 4.0
# A small, steady lead can be undone by rare disasters. If they are that common, 95% of races have met one by then.
_UNSEEN_DISASTERS = 3


def is_beaten(ranked: Standings, place: int) -> Flags:
    """Whether each system is so far behind the one at `place` that no more scores need be spent on the pair."""
    spreads = np.sqrt(ranked.squares)
    # The sum of two spreads is at least the root of the sum of the pair's squared differences.
    needed = np.maximum(_SETTLED * (spreads[place] + spreads), _UNSEEN_DISASTERS * ranked.span)
    beaten: Flags = ranked.totals[place] - ranked.totals > needed
    return beaten


def affordable(ranked: Standings, keep: int, *, depth: float, step: float, n_items: int, left: int) -> int:
    """How many of the best systems the budget that is `left` takes further.

    Rejects gives the system of rank r scores in proportion to 1 / r, up to all `n_items`. Each has `depth` of them now,
    and one whose share is under `depth + step` has had its turn.
    """
    size = len(ranked.systems)
    if size <= keep + 1:
        return size
    typical = ranked.squares.sum() / (size - 1)
    # A lead that rests on one wild score is no more than one standard error.
    variance = typical + max(typical, ranked.squares[keep - 1]) or 1.0
    behind = (ranked.totals[keep - 1] - np.minimum(ranked.totals, ranked.totals[keep])) ** 2 / variance
    log_shares = -np.log(np.maximum(np.arange(1, size + 1), keep + 1)) - _HASTE * behind

    def is_too_dear(place: int) -> bool:
        log_depths = np.minimum(np.log(depth + step) + log_shares - log_shares[place], np.log(n_items))
        return bool(np.maximum(np.exp(log_depths) - depth, 0).sum() > left + 0.5)

    return first_true(is_too_dear, keep + 1, size - 1) or size
