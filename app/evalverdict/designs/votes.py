"""A design whose unit is a battle between two systems, or a prompt's battles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from evalverdict.decision.evidence import Measurement
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.items import Items
from evalverdict.designs.system import System
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.numerics import Floats, Ints


class DirectBattles(Items):
    """Battles as paired items, in which each side scores its share of the vote."""

    @classmethod
    def of(cls, shares: Floats, cluster_of: Ints | None, **asked: Any) -> Self:
        """`shares` are the candidate's."""
        items = ItemSet(len(shares), None if cluster_of is None else Clusters(cluster_of))
        own = [System(None, scores, items) for scores in (1 - shares, shares)]
        # With ties as no one's win, whole votes are 0/1 scores, and the exact McNemar test is the sign test.
        baseline, candidate = (System(None, np.maximum(2 * side.scores - 1, 0), items) for side in own)
        return cls(baseline, candidate, own, **asked)

    def shown_sides(self) -> Sequence[System]:
        return self.own

    def measured(self, method: str, test: DifferenceTest, **details: Any) -> Measurement:
        return replace(super().measured(method, test, **details), magnitude=1.0, noun="battle", pass_mark=1.0, data="")
