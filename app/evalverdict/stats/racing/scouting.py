"""Which scores a round pays for. A few scouts try an item first, and the rest follow only if those disagree."""

import numpy as np

from evalverdict.stats.numerics import Floats, Ints
from evalverdict.stats.racing.cells import Cells

SCOUTS = 6
# Where scouts agree on fewer items than this, as on continuous scores, they would only put off the others' scores.
_LEAST_AGREEMENT = 0.1


class Scouting:
    """What has been asked of each item, and whether its scores differ.

    Systems stand in a ring. Each item goes round it from a place of its own, so two numbers tell who has had the item.
    """

    def __init__(self, n_systems: int, n_items: int) -> None:
        self._n_systems, self._turn = n_systems, 0
        self._start, self._reach, self._asked = (np.zeros(n_items, np.intp) for _ in range(3))
        self._lowest, self._highest = np.full(n_items, np.inf), np.full(n_items, -np.inf)
        self._agreed = self._first_new = 0
        self.n_opened = 0
        """How many items have been asked of anyone. They are the first ones."""

    def ask(self, survivors: Ints, allowance: float, most: int, *, whole_items: bool) -> tuple[Ints, Ints]:
        """The systems and items of about `allowance` cells, and never over `most`.

        Items whose scores differ come first, then new ones, and then those on which the fewest have agreed.
        """
        size = len(survivors)
        ring = np.sort(np.concatenate([survivors, survivors + self._n_systems]))
        first = ring.searchsorted(self._start + self._reach)
        lacking = ring.searchsorted(self._start + self._n_systems) - first
        split = self._highest > self._lowest
        worthwhile = not whole_items and self._agreed >= _LEAST_AGREEMENT * self.n_opened
        wanted = np.where(split | (not worthwhile), lacking, np.minimum(lacking, SCOUTS))
        items = np.flatnonzero(wanted)
        items = items[np.where(split, -1, self._asked)[items].argsort(kind="stable")]
        costs = wanted[items].cumsum()
        items = items[: min(costs.searchsorted(allowance) + 1, costs.searchsorted(most, "right"))]
        # Survivors take turns to scout, so that each has the same share of new items.
        new = items[self._asked[items] == 0]
        first[new] = (self._turn + wanted[new].cumsum() - wanted[new]) % size
        self._start[new], self._turn = ring[first[new]], self._turn + int(wanted[new].sum())
        self._first_new, self.n_opened = self.n_opened, self.n_opened + len(new)
        first, wanted = first[items], wanted[items]
        self._reach[items] = ring[first + wanted - 1] + 1 - self._start[items]
        self._asked[items] += wanted
        places = np.arange(wanted.sum()) + np.repeat(first - (wanted.cumsum() - wanted), wanted)
        return ring[places] % self._n_systems, np.repeat(items, wanted)

    def record(self, cells: Cells) -> None:
        """Takes the scores of the cells that were last asked, in that order. NaN is a score that is missing."""
        starts = np.flatnonzero(np.diff(cells.items, prepend=-1))
        items = cells.items[starts]
        self._lowest[items] = np.fmin(self._lowest[items], np.fmin.reduceat(cells.scores, starts))
        self._highest[items] = np.fmax(self._highest[items], np.fmax.reduceat(cells.scores, starts))
        new = items >= self._first_new
        self._agreed += _agreeing(cells.scores, starts[new], np.diff(starts, append=len(cells.items))[new])


def _agreeing(scores: Floats, starts: Ints, sizes: Ints) -> int:
    """How many of these stretches of scores have only one value among their first `SCOUTS`."""
    firsts = scores[starts[:, None] + np.minimum(np.arange(SCOUTS), sizes[:, None] - 1)]
    return int((np.fmin.reduce(firsts, axis=1) == np.fmax.reduce(firsts, axis=1)).sum())
