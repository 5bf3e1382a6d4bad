"""A race, round by round. Its course depends on nothing but the scores that it asks for."""

import numpy as np

from evalverdict.stats.numerics import Floats, Ints
from evalverdict.stats.racing.cells import Cells, standings
from evalverdict.stats.racing.rejects import affordable, is_beaten
from evalverdict.stats.racing.scouting import Scouting

MOST_ROUNDS = 24
FIRST_SHARE = 2 / MOST_ROUNDS


class Race:
    """Systems and items are numbered in a random order. `budget` buys at least one item for each system."""

    def __init__(self, n_systems: int, n_items: int, budget: int, keep: int) -> None:
        self._n_items, self._keep, self._left = n_items, keep, min(budget, n_systems * n_items)
        self._scouting = Scouting(n_systems, min(n_items, budget))
        self._cells, self._paid = Cells.none(), np.zeros(n_systems, np.intp)
        self.rounds = 0
        """How many rounds are over."""
        self.survivors = np.arange(n_systems)
        """The systems that are still in, the best first."""
        self.last_round = np.zeros(n_systems, np.intp)
        """For each system, the last round that it has been through."""
        self.asked = self._ask(FIRST_SHARE * self._left)
        """The systems and the items of the present round's cells; none once the race is over."""

    @property
    def n_opened(self) -> int:
        """How many items the race has come to."""
        return self._scouting.n_opened

    def record(self, scores: Floats) -> None:
        """Ends the round with the scores of the cells in `asked`. NaN is a score that is missing."""
        new = Cells(*self.asked, scores)
        self._scouting.record(new)
        self._paid += np.bincount(new.systems, minlength=len(self._paid))
        self._left, self.rounds = self._left - len(scores), self.rounds + 1
        self.last_round[self.survivors] = self.rounds
        cells = self._cells.joined(new.where(~np.isnan(scores)))
        ranked, allowance = standings(self.survivors, cells), self._left / max(MOST_ROUNDS - self.rounds, 1)
        size, depth = len(ranked.systems), float(self._paid[self.survivors].mean())
        count = affordable(
            ranked, self._keep, depth=depth, step=allowance / size / 2, n_items=self._n_items, left=self._left
        )
        self.survivors = ranked.systems[:count][~is_beaten(ranked, self._keep - 1)[:count]]
        self._cells = cells.where(np.isin(cells.systems, self.survivors))
        # Several winners go on until it is known which of them is the best.
        settled = len(self.survivors) == self._keep and is_beaten(ranked, 0)[1 : self._keep].all()
        over = settled or self.rounds == MOST_ROUNDS
        self.asked = (new.systems[:0], new.items[:0]) if over else self._ask(allowance)

    def _ask(self, allowance: float) -> tuple[Ints, Ints]:
        # The first round must score every system, and the last has no later one in which to follow its scouts.
        whole_items = self.rounds in (0, MOST_ROUNDS - 1)
        allowance = max(allowance, len(self.survivors))
        return self._scouting.ask(self.survivors, allowance, self._left, whole_items=whole_items)
