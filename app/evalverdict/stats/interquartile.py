"""The interquartile mean of weighted values, with the values that give its variance (Yuen 1974)."""

import numpy as np

from evalverdict.stats.numerics import Floats


def _kept(values: Floats, weights: Floats) -> Floats:
    """Each value's weight after the cut: a quarter of their number, rounded down, as scipy.stats.trim_mean has it."""
    order, cut = values.argsort(), len(values) // 4 / len(values)
    kept = np.empty(len(values))
    kept[order] = np.diff(np.clip(weights[order].cumsum() / weights.sum(), cut, 1 - cut), prepend=cut)
    return np.where(kept > 1e-9 * weights / weights.sum(), kept, 0.0)


def interquartile_mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values, weights=_kept(values, weights)))


def influences(values: Floats, weights: Floats) -> Floats:
    """The values winsorized at the quartiles, and doubled, since only half of them are averaged."""
    middle = values[_kept(values, weights) > 0]
    return np.asarray(2 * np.clip(values, middle.min(), middle.max()))
