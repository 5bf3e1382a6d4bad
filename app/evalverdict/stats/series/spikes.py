"""Spikes: points that leave a series and come back. Far ones are set aside, and near ones are drawn in."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # It loads ndimage on first use, which spares the processes that never need it.

from evalverdict.stats.distributions import t_critical, z_critical
from evalverdict.stats.numerics import ROUNDING, Floats, Ints, magnitude_of

FEWEST_POINTS = 5
"""The length of the shortest running median."""
# The most points in a row that can be taken for spikes.
_LONGEST_BURST = 7
# The median size of the difference between two standard normal values.
_MEDIAN_JUMP = math.sqrt(2) * z_critical(0.5)
# A median of sizes tells the SD about as well as a variance from this share of the values.
_EFFICIENCY = 0.4
_FALSE_SPIKES = 0.05
_CLIPPED_SHARE = 0.01
_LOCAL_WINDOW = 21
# The noisiest window around a point is typically this much noisier than the series, by chance alone.
_LOCAL_ALLOWANCE = 1.25


class Despiked(NamedTuple):
    """The points of a series that are no spikes."""

    places: Ints
    values: Floats
    roughness: Floats
    """How many times the series' usual noise there is around each point; at least 1."""
    jitter: float
    """The SD that the jumps from point to point suggest, which neither steps nor spikes can sway."""
    coarse: bool
    """Whether most points tie with the one before, so that rounding may hide their noise."""


def despike(values: Floats, alpha: float) -> Despiked:
    """Hampel's filter, with a window so long that spikes pass for a level well under `alpha` of the time."""
    n, reach = len(values), FEWEST_POINTS // 2
    centre = _running_median(values, reach)
    tolerance = ROUNDING * magnitude_of(centre)
    jumps, residuals = np.abs(values[1:] - values[:-1]), values - centre
    ordered = np.sort(jumps)
    moves = ordered[ordered.searchsorted(tolerance, "right") :]
    coarse = 2 * len(moves) <= len(jumps)
    jitter = max(_jitter_of_ties(residuals, tolerance) if coarse else _typical(moves, n - 1) / _MEDIAN_JUMP, tolerance)
    roughness = _roughness(jumps, jitter)
    degrees = _EFFICIENCY * n
    far = t_critical(_FALSE_SPIKES / n, degrees) * jitter * roughness
    near = t_critical(_CLIPPED_SHARE, degrees) * jitter * roughness
    if (is_far := np.abs(residuals) > far).any():
        reach = _reach_for(residuals[:-reach][is_far[:-reach]], n, alpha)
        if reach > FEWEST_POINTS // 2:
            centre = _running_median(values, reach)
        # The last points may be the start of a level, and have had no time to show that they are not.
        ending = values[-reach:] - centre[-reach:]
        if (ending > far[-reach:]).all() or (ending < -far[-reach:]).all():
            centre[-reach:] = values[-reach:][np.abs(ending).argmin()]
        is_far = np.abs(values - centre) > far
    places = (~is_far).nonzero()[0]
    clipped = np.minimum(np.maximum(values, centre - near), centre + near)
    return Despiked(places, clipped[places], roughness[places], jitter, coarse)


def _running_median(values: Floats, reach: int) -> Floats:
    centre: Floats = scipy.ndimage.median_filter(values, 2 * reach + 1)
    centre[:reach], centre[-reach:] = centre[reach], centre[-reach - 1]
    return centre


def _typical(ordered: Floats, among: int) -> float:
    """The median of some sizes, scaled down as a root mean square is by the zeros that they lie among."""
    count = len(ordered)
    return (ordered.item(count // 2) + ordered.item((count - 1) // 2)) / 2 * math.sqrt(count / among) if count else 0.0


def _jitter_of_ties(residuals: Floats, tolerance: float) -> float:
    """Where most points tie, the jumps may all be steps. Only points that come back show noise, and one is a spike."""
    returns = np.sort(np.abs(residuals[:-2]))
    return _typical(returns[returns > tolerance][:-1], len(residuals))


def _roughness(jumps: Floats, jitter: float) -> Floats:
    """The noise of the noisiest window that holds each point, so that a noisy spell is known up to its edges."""
    roughness = np.ones(len(jumps) + 1)
    if len(jumps) > _LOCAL_WINDOW and jitter:
        medians, usual = scipy.ndimage.median_filter(jumps, _LOCAL_WINDOW), _LOCAL_ALLOWANCE * _MEDIAN_JUMP * jitter
        # A window that is cut off by an end is less sure, and counts only where it shows twice the noise.
        for end in (medians[: _LOCAL_WINDOW // 2], medians[-(_LOCAL_WINDOW // 2) :]):
            end[end < 2 * usual] = 0
        local = scipy.ndimage.maximum_filter1d(medians, _LOCAL_WINDOW)
        roughness[1:] = np.minimum(np.maximum(local, usual), usual / ROUNDING) / usual
        roughness[0] = roughness[1]
    return roughness


def _reach_for(spikes: Floats, n: int, alpha: float) -> int:
    """Half the window of a running median in which spikes of one sign are unlikely ever to be the majority."""
    upward = int(np.count_nonzero(spikes > 0))
    # One spike says little of their rate. It is doubled because real ones come in bursts.
    rate = 2 * max(upward - 1, len(spikes) - upward - 1, 0) / n
    reach = FEWEST_POINTS // 2
    while reach < min(_LONGEST_BURST, n // 4) and n * math.comb(2 * reach, reach) * rate ** (reach + 1) > alpha / 10:
        reach += 1
    return reach
