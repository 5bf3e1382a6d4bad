"""The course of a race, replayed from its scores: the rounds, the pick, and then the test on held-out items."""

import numpy as np

from evalverdict.analyses.races.request import RaceOptions, RaceResults
from evalverdict.analyses.races.sheet import Sheet
from evalverdict.contract.refusal import Refusal
from evalverdict.stats.numerics import Ints
from evalverdict.stats.racing.cells import Cells, final_order
from evalverdict.stats.racing.race import Race


class Course:
    """Systems and items have the numbers that `sheet` gives them."""

    def __init__(self, options: RaceOptions) -> None:
        self.options, self.sheet = options, Sheet(options)
        systems = self.sheet.systems
        self.baseline = None if options.baseline_name is None else systems.index(options.baseline_name)
        self.race = Race(len(systems), self.sheet.n_raced, options.budget - 2 * options.held_out, options.keep)
        self.winners: list[int] = []
        """The best first; empty until the race is decided."""
        self.wanted = self.race.asked
        """The systems and the items of the cells to score next."""
        self.cut_short = False
        """Whether scores that were not asked for have used up budget that a round or the test needed."""

    def add(self, results: RaceResults) -> None:
        """Goes on through every round whose scores are all there."""
        sheet, race = self.sheet, self.race
        sheet.add(results)
        while len(race.asked[0]):
            found, scores = sheet.find(*race.asked)
            if not found.all():
                break
            race.record(self.options.direction.sign * sheet.usable(scores))
        if race.rounds and np.isnan(sheet.cells.scores).all():
            raise Refusal.at("/results/scores", "Are all null; fix what fails, and leave them out")
        self.wanted = self._lacking(race.asked, reserved=self._test_reserve())
        if not len(self.wanted[0]):
            self.winners = self._pick()
            self.wanted = self._lacking(self.test_cells(), reserved=0)

    def test_cells(self) -> tuple[Ints, Ints]:
        """The baseline and the best system on each held-out item in turn; none if there is no such test."""
        tested = self.winners and self.baseline not in (None, self.winners[0])
        pair = np.array([self.baseline, self.winners[0]] if tested else [], np.intp)
        items = np.arange(self.sheet.n_raced, len(self.sheet.items))
        return np.tile(pair, len(items)), items.repeat(len(pair))

    def _test_reserve(self) -> int:
        """The most that the test may yet cost, whoever wins."""
        cells = self.sheet.cells
        paid = (cells.items >= self.sheet.n_raced) & (cells.systems == self.baseline)
        return 2 * self.options.held_out - int(paid.sum())

    def _lacking(self, cells: tuple[Ints, Ints], reserved: int) -> tuple[Ints, Ints]:
        """The cells among these that have no score, as far as the budget goes."""
        room = max(self.options.budget - len(self.sheet.cells.scores) - reserved, 0)
        rows = np.flatnonzero(~self.sheet.find(*cells)[0])
        self.cut_short |= len(rows) > room
        return cells[0][rows[:room]], cells[1][rows[:room]]

    def _pick(self) -> list[int]:
        """The best survivors. Scores that were not asked for count too, where they compare like with like."""
        cells, size = self.sheet.raced(), len(self.sheet.systems)
        counts = np.bincount(cells.systems, minlength=size)
        finalists = np.union1d(self.race.survivors, np.flatnonzero(counts == self.sheet.n_raced))
        finalists = finalists[counts[finalists] > 0]
        if not len(finalists):
            raise Refusal.at("/budget", "Is used up, and no system has a score to be picked by; raise it")
        cells = cells.where(np.isin(cells.systems, finalists))
        shared = (cells.items < self.race.n_opened) | (np.bincount(cells.items)[cells.items] == len(finalists))
        own = Cells(cells.systems, cells.items, self.options.direction.sign * cells.scores).where(shared)
        return [int(each) for each in final_order(finalists, own)[: self.options.keep]]
