"""The interquartile mean of weighted values, with the values that give its variance (Yuen 1974)."""

from collections.abc import Iterable

import numpy as np

from evalverdict.stats.numerics import Floats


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


def trimmed_mean(values: Floats, weights: Floats, cut: float) -> float:
    return float(np.average(values, weights=_kept(values, weights, cut)))


def influences(values: Floats, weights: Floats, cut: float) -> Floats:
    """The values winsorized at the cuts, and doubled, since only half of them are averaged."""
    middle = values[_kept(values, weights, cut) > 0]
    return np.asarray(2 * np.clip(values, middle.min(), middle.max()))
