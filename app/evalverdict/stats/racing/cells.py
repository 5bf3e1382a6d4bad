"""The scored cells of a table of systems and items, and what they say of each system."""

from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import ROUNDING, Flags, Floats, Ints, magnitude_of


class Cells(NamedTuple):
    """Scores, each with its system and its item."""

    systems: Ints
    items: Ints
    scores: Floats

    @classmethod
    def none(cls) -> "Cells":
        return cls(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    def where(self, kept: Flags | Ints) -> "Cells":
        return Cells(self.systems[kept], self.items[kept], self.scores[kept])

    def joined(self, other: "Cells") -> "Cells":
        return Cells(*(np.append(*pair) for pair in zip(self, other, strict=True)))

    def item_means(self) -> Floats:
        """Each item's mean score, up to the last item that has one. It is 0 for an item that has none."""
        return np.bincount(self.items, self.scores) / np.maximum(np.bincount(self.items), 1)

    def residuals(self) -> tuple[Floats, float]:
        """How far each score is from its item's mean, and the unit that keeps those within 1."""
        residuals = self.scores - self.item_means()[self.items]
        residuals[np.abs(residuals) <= ROUNDING * np.abs(self.scores)] = 0
        unit = (len(residuals) and magnitude_of(residuals)) or 1.0
        return residuals / unit, unit


class Standings(NamedTuple):
    """Systems from the best to the worst, with the sum of each one's residuals and of their squares."""

    systems: Ints
    totals: Floats
    squares: Floats
    span: float
    """From the lowest score to the highest, in the residuals' unit."""


def standings(systems: Ints, cells: Cells) -> Standings:
    """Ranks the systems whose cells these are. Ties go to the lower number, and one without a score comes last.

    An item's difficulty cancels in the residuals. A cell that has no score counts as its item's mean.
    """
    (residuals, unit), size = cells.residuals(), int(systems.max()) + 1
    totals, squares = (np.bincount(cells.systems, each, size).astype(float) for each in (residuals, residuals**2))
    # Totals that differ only by rounding are ties.
    totals, counts = totals.round(9), np.bincount(cells.systems, minlength=size)
    totals[counts == 0] = totals.min()
    ranked = systems[np.lexsort((systems, -totals[systems], counts[systems] == 0))]
    span = float(np.ptp(cells.scores)) / unit if len(residuals) else 0.0
    return Standings(ranked, totals[ranked], squares[ranked], span)


def final_order(systems: Ints, cells: Cells) -> Ints:
    """The systems from the best to the worst. The better half is ranked again by itself, and so on.

    Else a system would gain on a rival by beating weaker ones on the items that the rival has no score for.
    """
    ranked = standings(systems, cells).systems
    if len(ranked) <= 2:
        return ranked
    better, worse = np.array_split(ranked, 2)
    return np.append(final_order(better, cells.where(np.isin(cells.systems, better))), worse)


def estimated_means(cells: Cells, n_systems: int) -> Floats:
    """Each system's mean over all items up to the last that it has a score for; NaN if it has none.

    A system's own items are mostly those on which others disagreed, so their plain mean would mislead. An item that it
    skipped counts as the item's mean, plus the system's usual lead in proportion to the item's variance.
    """
    means = np.full(n_systems, np.nan)
    if not len(cells.scores):
        return means
    (residuals, unit), counts = cells.residuals(), np.bincount(cells.items)
    variances = np.bincount(cells.items, residuals**2) / np.maximum(counts, 1)
    last = np.full(n_systems, -1)
    np.maximum.at(last, cells.systems, cells.items)
    own = np.bincount(cells.systems, variances[cells.items], n_systems)
    leads = np.bincount(cells.systems, residuals, n_systems) * variances.cumsum()[last] / np.where(own > 0, own, 1)
    means = (cells.item_means().cumsum()[last] + unit * leads) / np.maximum((counts > 0).cumsum()[last], 1)
    return np.where(last < 0, np.nan, means.clip(cells.scores.min(), cells.scores.max()))
