"""The interquartile mean of weighted values, with the values that give its variance (Yuen 1974)."""

import math
from collections.abc import Iterable

import numpy as np

from evalverdict.stats.averaging import Averaging
from evalverdict.stats.influence import Estimate
from evalverdict.stats.numerics import Floats

_FEW_STRATA, _VERY_FEW_STRATA = 20, 5


def shared_cut(sizes: Iterable[int]) -> float:
    """The part to cut from each end: a quarter of the values, rounded down, as scipy.stats.trim_mean has it.

    Samples that are compared take one part, or their sizes alone would set their means apart.
    """
    return max(size // 4 / size for size in sizes)


def _kept(values: Floats, weights: Floats, cut: float) -> Floats:
    """What is left of each value's weight. The weights sum to 1."""
    order, kept = values.argsort(), np.empty(len(values))
    kept[order] = np.diff(np.clip(weights[order].cumsum(), cut, 1 - cut), prepend=cut)
    return np.where(kept > 1e-9 * weights, kept, 0.0)


def interquartile_mean(values: Floats, averaging: Averaging, cut: float) -> Estimate:
    """The trimmed mean, with the winsorized values and the factors that give its error. For one stratum it is Yuen's.

    With few strata, whole ones lie at a cut, where winsorizing hides their noise. The cuts for the variance then move
    out by one value. The limits are those of the study "Suite of runs: interquartile mean".
    """
    weights, n, strata = averaging.weights, len(values), len(averaging.starts)
    few, kept = 1 < strata < _FEW_STRATA, max(n * (1 - 2 * cut), 2)
    middle = values[_kept(values, weights, max(cut - few / n, 0)) > 0]
    factor = math.sqrt(max(n * (n - 1) / (kept * (kept - 1)), 4 if few and cut else 1))
    degrees = (kept - 1) / max(n - 1, 1) if strata < _VERY_FEW_STRATA else 1.0
    estimate = float(np.average(values, weights=_kept(values, weights, cut)))
    return Estimate(estimate, np.clip(values, middle.min(), middle.max()), averaging, factor, degrees)
