"""How easily a short level could be a run of the odd values that its neighbour has now and then."""

import numpy as np
from scipy import special

from evalverdict.stats.numerics import Floats

LONGEST_RUN = 12
"""The mean of more points than this is near enough to normal."""
NEAREST_POINTS = 200


def chance_of_run(run: Floats, others: Floats) -> float:
    """The chance that so many draws from `others` are as high as the `run`, at its least likely point.

    The t-test takes the tails to be normal. This needs no such thing, and is Berk and Jones's (1979) statistic. It is 0
    if no other value is as high, so that a collapse counts however short the history is.
    """
    shares = 1 - np.sort(others).searchsorted(np.sort(run)) / len(others)
    # Only a majority counts, as one far value is a spike.
    as_high = np.arange(len(run), len(run) // 2, -1)
    return float(special.betainc(as_high, len(run) - as_high + 1, shares[: len(as_high)]).min())
