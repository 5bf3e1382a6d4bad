"""Unbiased estimates, item by item, from k of each item's samples (Chen et al. 2021)."""

import numpy as np

from evalverdict.stats.numerics import Floats, Ints


def log_chance_all(hits: Ints, samples: Ints, k: int) -> Floats:
    """log C(hits, k) / C(samples, k): that k samples drawn without replacement are all hits."""
    logs = np.full(len(hits), -np.inf)
    for n in np.unique(samples).tolist():
        # Each hit fewer multiplies the chance by (hits - k) / hits.
        by_misses = np.concatenate([[0.0], np.log1p(-k / np.arange(n, k, -1)).cumsum()])
        chosen = (samples == n) & (hits >= k)
        logs[chosen] = by_misses[n - hits[chosen]]
    return logs


def pass_any(passes: Ints, samples: Ints, k: int) -> Floats:
    """The chance that at least one of k samples passes."""
    return 0.0 - np.expm1(log_chance_all(samples - passes, samples, k))


def pass_all(passes: Ints, samples: Ints, k: int) -> Floats:
    """The chance that all of k samples pass."""
    return np.exp(log_chance_all(passes, samples, k))
