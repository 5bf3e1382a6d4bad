"""The binomial distribution over the counts that have any real chance."""

import math

import numpy as np
from scipy import special

from evalverdict.stats.numerics import Floats, Numeric


def likely_counts(fewest: int, most: int, rate: float) -> Floats:
    """The counts that have any real chance, for any number of trials from `fewest` to `most`."""
    reach = 7 * math.sqrt(most * rate * (1 - rate)) + 12
    first, last = max(0, int(fewest * rate - reach)), min(most, int(most * rate + reach))
    return np.arange(first, last + 1, dtype=float)


def chances_of(counts: Floats, n: int, rate: float) -> Numeric:
    """The binomial chances of these counts, scaled to sum to 1."""
    others = np.maximum(n - counts, 0)
    logs = special.xlogy(counts, rate) + special.xlog1py(others, -rate)
    logs -= special.gammaln(counts + 1) + special.gammaln(others + 1)
    logs[counts > n] = -np.inf
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()
