"""Permutation tests of a difference in means."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import BATCH, ROUNDING, Floats, batch_sizes, magnitude_of, random_bytes

# Row k holds, for each byte, the sign that its bit k stands for.
_SIGNS = 1.0 - 2.0 * (np.arange(256) >> np.arange(8)[:, None] & 1)


class Permuted(NamedTuple):
    """A permutation test's p-value, whether it tried every arrangement, and the least that it could be."""

    p_value: float
    exhaustive: bool
    smallest_p_value: float


def _tally(null_sums: Floats, observed: float, tolerance: float, exhaustive: bool, symmetric: bool) -> Permuted:
    hits = int(np.count_nonzero(np.abs(null_sums) >= abs(observed) - tolerance))
    if exhaustive:
        return Permuted(hits / len(null_sums), True, (1 + symmetric) / len(null_sums))
    # Phipson and Smyth (2010): the observed arrangement counts too, so p is never 0.
    return Permuted((hits + 1) / (len(null_sums) + 1), False, 1 / (len(null_sums) + 1))


def flipped_sums(differences: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """Sums under random signs. One random byte picks one of the 256 signed sums of eight differences."""
    octets = np.concatenate([differences, np.zeros(-len(differences) % 8)]).reshape(-1, 8)
    sums = np.zeros(resamples)
    step = max(1, BATCH // max(resamples, 256))
    for start in range(0, len(octets), step):
        tables = np.einsum("ok,kb->ob", octets[start : start + step], _SIGNS)
        picks = random_bytes(rng, len(tables) * resamples).reshape(len(tables), resamples).astype(np.intp)
        picks += 256 * np.arange(len(tables))[:, None]
        sums += tables.take(picks, mode="wrap").sum(axis=0)
    return sums


def sign_flip_test(baseline: Floats, candidate: Floats, resamples: int, rng: np.random.Generator) -> Permuted:
    """The paired test, which flips the signs of the differences."""
    differences = candidate - baseline
    n = len(differences)
    exhaustive = n < resamples.bit_length()
    if exhaustive:
        sums = np.zeros(1)
        for difference in differences:
            sums = np.concatenate([sums + difference, sums - difference])
    else:
        sums = flipped_sums(differences[differences != 0], resamples, rng)
    tolerance = ROUNDING * max(magnitude_of(baseline), magnitude_of(candidate)) * n
    return _tally(sums, float(differences.sum()), tolerance, exhaustive, symmetric=True)


def shuffle_test(baseline: Floats, candidate: Floats, resamples: int, rng: np.random.Generator) -> Permuted:
    """The unpaired test, which deals the scores out to the two groups again."""
    pooled = np.concatenate(sorted([baseline, candidate], key=len))
    n, smaller = len(pooled), min(len(baseline), len(candidate))
    tolerance = ROUNDING * magnitude_of(pooled) * smaller
    # Once the scores are centred, one group's sum is proportional to the difference in means.
    pooled -= pooled.mean()
    exhaustive = smaller < resamples.bit_length() and math.comb(n, smaller) <= resamples
    if exhaustive:
        sums = pooled[np.array(list(itertools.combinations(range(n), smaller)))].sum(axis=1)
    else:
        batches = (np.tile(pooled, (size, 1)) for size in batch_sizes(resamples, n))
        sums = np.concatenate([rng.permuted(rows, axis=1, out=rows)[:, :smaller].sum(axis=1) for rows in batches])
    return _tally(sums, float(pooled[:smaller].sum()), tolerance, exhaustive, symmetric=2 * smaller == n)
