"""The example sets, wordings or orders that one system's scores were made under."""

from functools import cached_property

import numpy as np

from evalverdict.stats.numerics import Floats, Ints


class Replicates:
    """Worked out once, and shared by the system's scores and all its further columns."""

    def __init__(self, ids: list[str], of_score: Ints, item_of: Ints) -> None:
        used, self.of_score = np.unique(of_score, return_inverse=True)
        self.ids = [ids[code] for code in used.tolist()]
        # As for the estimate, an item counts once in a replicate however many samples it has there.
        cells = self.of_score * (item_of.max() + 1) + item_of
        _, cell_of, samples = np.unique(cells, return_inverse=True, return_counts=True)
        self._weights = 1 / samples[cell_of]
        self._sizes = np.bincount(self.of_score, self._weights)

    def means(self, scores: Floats, weights: Floats | None = None) -> Floats:
        """`weights` are the samples' own. A replicate that has none of the weight gets the mean of all."""
        if weights is None:
            return np.bincount(self.of_score, self._weights * scores) / self._sizes
        weights = self._weights * weights
        totals, sizes = np.bincount(self.of_score, weights * scores), np.bincount(self.of_score, weights)
        means = np.full(len(sizes), totals.sum() / sizes.sum())
        np.divide(totals, sizes, out=means, where=sizes > 0)
        return means

    @cached_property
    def by_id(self) -> Ints:
        """The order that lines these replicates up with another system's of the same ids."""
        return np.array(sorted(range(len(self.ids)), key=self.ids.__getitem__))

    @cached_property
    def sorted_ids(self) -> list[str]:
        return sorted(self.ids)
