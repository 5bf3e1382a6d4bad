"""Adjusted p-values for a family of tests, which lies along the last axis."""

import numpy as np

from evalverdict.stats.numerics import Floats, Ints


def bonferroni(p_values: Floats) -> Floats:
    """Each p-value times the number of tests."""
    return np.asarray(np.minimum(p_values * p_values.shape[-1], 1.0))


def holm(p_values: Floats) -> Floats:
    """The step-down adjustment of Holm (1979)."""
    order = np.argsort(p_values, axis=-1)
    scaled = np.take_along_axis(p_values, order, -1) * np.arange(p_values.shape[-1], 0, -1)
    return _in_given_order(np.maximum.accumulate(scaled, axis=-1), order)


def benjamini_hochberg(p_values: Floats) -> Floats:
    """The step-up adjustment of Benjamini and Hochberg (1995)."""
    count = p_values.shape[-1]
    order = np.argsort(-p_values, axis=-1)
    scaled = np.take_along_axis(p_values, order, -1) * (count / np.arange(count, 0, -1))
    return _in_given_order(np.minimum.accumulate(scaled, axis=-1), order)


def lond_level(alpha: float, position: int, discoveries: int) -> float:
    """The level for one test of an endless queue (Javanmard and Montanari 2015). The weights sum to 1."""
    return alpha * (discoveries + 1) * 50 / ((position + 49) * (position + 50))


def _in_given_order(adjusted: Floats, order: Ints) -> Floats:
    restored = np.empty_like(adjusted)
    np.put_along_axis(restored, order, np.minimum(adjusted, 1.0), -1)
    return restored
