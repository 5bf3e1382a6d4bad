"""The trusted labels of one system, item by item."""

from typing import NamedTuple

import numpy as np

from evalverdict.designs.system import System
from evalverdict.stats.numerics import Flags, Floats, Ints


class Labelled(NamedTuple):
    """The items that have a label and a weight. An item with several samples has the means of its labelled ones."""

    items: Ints
    scores: Floats
    labels: Floats
    weights: Floats


def labelled_items(judge: System, labels: Floats) -> Labelled:
    weights = np.ones(judge.n_scores) if judge.weights is None else judge.weights
    rows = np.flatnonzero(~np.isnan(labels) & (weights > 0))
    if judge.item_of is None or not len(rows):
        return Labelled(rows, judge.scores[rows], labels[rows], weights[rows])
    items, item_of, counts = np.unique(judge.item_of[rows], return_inverse=True, return_counts=True)
    totals = np.bincount(item_of, weights[rows])
    parts = weights[rows] / totals[item_of]
    scores, means = (np.asarray(np.bincount(item_of, parts * each[rows]), float) for each in (judge.scores, labels))
    return Labelled(items, scores, means, totals / counts)


def judged_weights(system: System) -> Floats:
    """Each score's weight in the average over items, or 0 for one that was missing and filled in."""
    weights = np.ones(system.n_scores) if system.weights is None else system.weights
    if system.item_of is not None:
        weights = weights / np.bincount(system.item_of)[system.item_of]
    return np.asarray(weights / weights.sum() * (1 if system.filled is None else ~system.filled))


def could_be_labelled(judge: System) -> Flags:
    """The items that a label would count for."""
    weights = judged_weights(judge)
    return (weights if judge.item_of is None else np.bincount(judge.item_of, weights)) > 0
