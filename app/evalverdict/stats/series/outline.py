"""The outline of a series: the steps that are too plain to be its noise, however long that noise's memory is.

Noise cannot be learnt before the steps are out of it, as they would pass for correlation. Nor can it be learnt after
all that look like steps are out, as correlation would pass for them. Schwarz's criterion chooses between the two
readings, as in Cho and Fryzlewicz's gappy Schwarz algorithm.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from evalverdict.stats.numerics import Floats
from evalverdict.stats.series.levels import SHORTEST_LEVEL, Chain, Level, Points, gain
from evalverdict.stats.series.noise import MOST_CORRELATION

# The share of Bonferroni's critical chi-squared, 2 ln(n / alpha), that each step must earn. Neighbouring places are
# nearly the same test, so the whole would be too strict.
_PENALTY = 0.85
# A window sees only part of a step's evidence, so this share of the penalty is enough for a candidate.
_CANDIDATE = 0.7
# A step that only wider windows show is too small to sway the noise.
_WIDEST = 512


def outline(points: Points, jitter: float, alpha: float) -> list[Level]:
    """The levels between the steps that pay for themselves in an AR(1) model of the whole series."""
    penalty = _PENALTY * 2 * math.log(points.n / alpha)
    cuts = _candidates(points.values, jitter * math.sqrt(_CANDIDATE * penalty))
    levels = [points.level(*edges) for edges in itertools.pairwise([0, *cuts, points.n])]
    if not cuts:
        return levels
    dropped = _dropped_cuts(points, levels, penalty, jitter)
    edges = [0, *(cut for cut in cuts if cut not in dropped), points.n]
    # A window's peak can be a few points off.
    for place in range(1, len(edges) - 1):
        edges[place] = points.best_split(points.level(edges[place - 1], edges[place + 1]))
    return [points.level(*each) for each in itertools.pairwise(edges)]


def _candidates(values: Floats, threshold: float) -> list[int]:
    """The places where the windows to the left and right differ most, for windows of 2, 4, 8 points and so on."""
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    found, width = set[int](), SHORTEST_LEVEL
    while width <= min(len(values) // 2, _WIDEST):
        windows = sums[width:] - sums[:-width]
        contrasts, least = windows[width:] - windows[:-width], threshold * math.sqrt(2 * width)
        if contrasts[contrasts.argmax()] > least:
            found.update(width + peak for peak in _peaks(contrasts, least))
        if contrasts[contrasts.argmin()] < -least:
            found.update(width + peak for peak in _peaks(-contrasts, least))
        width *= 2
    return sorted(found)


def _peaks(values: Floats, least: float) -> Iterator[int]:
    """The top of each stretch that is above `least`."""
    above = np.zeros(len(values) + 2, dtype=bool)
    np.greater(values, least, out=above[1:-1])
    edges = (above[1:] != above[:-1]).nonzero()[0].tolist()
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        yield start + int(values[start:stop].argmax())


def _dropped_cuts(points: Points, levels: list[Level], penalty: float, jitter: float) -> set[int]:
    """Merges the levels down to one, and gives the cuts that were gone when the criterion was at its best."""
    jumps, chain = points.values[1:] - points.values[:-1], Chain(levels)

    def squared_jumps(*cuts: int) -> float:
        """The sum of the squared jumps that the residuals make at these cuts."""
        steps = (
            (cut, chain.starting[cut].mean - chain.stopping[cut].mean)
            for cut in cuts
            if cut in chain.starting and cut in chain.stopping
        )
        return sum(points.weights.item(cut) * (jumps.item(cut - 1) - step) ** 2 for cut, step in steps)

    def criterion() -> float:
        correlation = min(max(1 - variation / (2 * squares), 0.0), MOST_CORRELATION)
        innovations = (1 - correlation) ** 2 * squares + correlation * max(variation, 0.0)
        return points.n * math.log(innovations) + penalty * len(chain.starting)

    terms = points.weights[1:] * jumps**2
    cuts = [level.start for level in levels[1:]]
    inside = np.ones(len(terms))
    inside[[cut - 1 for cut in cuts]] = 0
    squares, variation = sum(level.squares for level in levels) + jitter**2, float(terms.dot(inside))
    variation += squared_jumps(*cuts)
    order, scores, ends = list[int](), list[float](), tuple[int, ...]()
    for strength, before, after in chain.weakest_first(_strength):
        variation += squared_jumps(*ends)
        scores.append(criterion() if strength >= 0 else math.inf)
        order.append(after.start)
        ends = before.start, after.stop
        squares += gain(before, after)
        variation += terms.item(after.start - 1) - squared_jumps(after.start, *ends)
    scores.append(criterion())
    return set(order[: scores.index(min(scores))])


def _strength(before: Level, after: Level) -> float:
    """The gain, but below zero for a level that is too short to stand, which is merged first."""
    found = gain(before, after)
    return found if min(before.n, after.n) >= SHORTEST_LEVEL else -1 / (found + 1e-100)
