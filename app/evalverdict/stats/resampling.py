"""Drawing bootstrap resamples in batches, so that memory does not grow with resamples x units."""

import itertools
from collections.abc import Iterator

import numpy as np

from evalverdict.stats.numerics import Floats, Ints, batch_sizes, random_bytes

# A binomial draw costs about as much as this many look-ups of a unit.
FEW_VALUES = 48
_BLOCK = 256
# Look-ups in a batch: few enough that their buffers leave the table of pairs in a cache of 1 MiB.
_LOOK_UPS = 1 << 14


def distinct_units(columns: Floats) -> tuple[Floats, Ints]:
    """The distinct units of `columns` (quantities x units), and how often each occurs."""
    if len(columns) == 1:
        values, counts = np.unique(columns[0], return_counts=True)
        return values[None, :], counts
    places, counts = distinct_places(columns)
    return columns[:, places], counts


def distinct_places(columns: Floats) -> tuple[Ints, Ints]:
    """The place of one of each distinct unit, in the order of their content, and how often each occurs."""
    order = np.lexsort(columns)
    ordered = columns[:, order]
    starts = np.flatnonzero(np.concatenate([[True], (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)]))
    return order[starts], np.diff(starts, append=columns.shape[1])


def count_batches(occurrences: Ints, resamples: int, width: int, rng: np.random.Generator) -> Iterator[Ints]:
    """How often each distinct unit is drawn in each resample, in batches sized for `width` elements a resample."""
    kinds, n = len(occurrences), int(occurrences.sum())
    if kinds * 16 <= n:
        for size in batch_sizes(resamples, width):
            yield rng.multinomial(n, occurrences / n, size)
        return
    kind_of = np.repeat(np.arange(kinds), occurrences)
    for size in batch_sizes(resamples, max(n, width)):
        drawn = rng.integers(0, n, (size, n))
        drawn = (drawn if kinds == n else kind_of[drawn]) + kinds * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * kinds).reshape(size, kinds)


def resampled_totals(columns: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """Each quantity's total in each resample: quantities x resamples.

    A resample is a multinomial split of its draws among groups of units, then uniform draws within each group. The
    groups are the distinct values where those are few, and otherwise blocks that a random byte can index.
    """
    n = columns.shape[1]
    totals = np.zeros((len(columns), resamples))
    distinct, occurrences = distinct_units(columns)
    if len(occurrences) <= max(2, n // FEW_VALUES):
        for unit, draws in zip(distinct.T, _split(occurrences.tolist(), resamples, rng), strict=True):
            totals += unit[:, None] * draws
        return totals
    blocks = [columns[:, start : start + _BLOCK] for start in range(0, n, _BLOCK)]
    summer = _UniformSums(rng)
    pairs = np.empty((len(columns), _BLOCK, _BLOCK))
    for block, draws in zip(blocks, _split([block.shape[1] for block in blocks], resamples, rng), strict=True):
        if block.shape[1] < _BLOCK or resamples < 1000:
            totals += summer.sums(block, draws)
        else:
            # One look-up in the table of all 65,536 sums of two units makes two draws.
            np.add(block[:, :, None], block[:, None, :], out=pairs)
            totals += summer.sums(pairs.reshape(len(block), -1), draws // 2)
            totals += block[:, random_bytes(rng, resamples)] * (draws % 2)
    return totals


def _split(sizes: list[int], resamples: int, rng: np.random.Generator) -> Iterator[Ints]:
    units_left = sum(sizes)
    draws_left = np.full(resamples, units_left)
    for size in sizes[:-1]:
        draws = rng.binomial(draws_left, size / units_left)
        yield draws
        draws_left, units_left = draws_left - draws, units_left - size
    yield draws_left


class _UniformSums:
    """Keeps its buffers: fresh ones cost as much in page faults as all the look-ups do."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._picks, self._picked = rng, np.empty(0, np.intp), np.empty(0)

    def sums(self, table: Floats, draws: Ints) -> Floats:
        """For each resample, the sum of its number of uniform draws from the table."""
        drawing = np.flatnonzero(draws)
        starts = np.concatenate([[0], draws[drawing].cumsum()])
        drawn = np.empty((len(table), len(drawing)))
        edges = itertools.accumulate(batch_sizes(len(drawing), int(draws.mean()) + 1, _LOOK_UPS), initial=0)
        for start, stop in itertools.pairwise(edges):
            offsets = starts[start : stop + 1] - starts[start]
            picks = self._pick(table.shape[1], offsets.item(-1))
            for quantity in range(len(table)):
                picked = table[quantity].take(picks, mode="wrap", out=self._picked[: len(picks)])
                np.add.reduceat(picked, offsets[:-1], out=drawn[quantity, start:stop])
        sums = np.zeros((len(table), len(draws)))
        sums[:, drawing] = drawn
        return sums

    def _pick(self, choices: int, count: int) -> Ints:
        if count > len(self._picks):
            self._picks, self._picked = np.empty(2 * count, np.intp), np.empty(2 * count)
        if choices != 1 << 16:
            return self._rng.integers(0, choices, count, dtype=np.intp)
        self._picks[:count] = random_bytes(self._rng, 2 * count).view(np.uint16)
        return self._picks[:count]
