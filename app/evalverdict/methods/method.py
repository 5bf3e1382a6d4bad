"""What a method is."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from evalverdict.contract.limits import Limits
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.items import Items, Pairs
from evalverdict.designs.runs import Runs
from evalverdict.designs.traits import Trait, Traits
from evalverdict.stats.numerics import Floats

EITHER_PAIRING = Trait.PAIRED, Trait.UNPAIRED
ANY_SCORES = Trait.ZERO_ONE, Trait.BOUNDED, Trait.GROUPED


class Suits:
    """The designs that have all of the traits `needs`, any of those in `also`, and no others.

    A trait that no method names is therefore refused, and never ignored.
    """

    def __init__(self, *needs: Trait, also: Iterable[Trait] = ()) -> None:
        self.needs, self.takes = frozenset(needs), frozenset((*needs, *also))

    def __contains__(self, traits: Traits) -> bool:
        return self.needs <= traits <= self.takes


class Method:
    """A test of a difference. Its docstring gives its paper and an example."""

    name: ClassVar[str]
    """What a result's `method` says."""
    words: ClassVar[str]
    """What reports and the manual call it."""
    suits: ClassVar[tuple[Suits, ...]]

    def measure(self, design: Runs | Items) -> Measurement:
        return self.on_runs(design) if isinstance(design, Runs) else self.on_items(design)

    def on_runs(self, runs: Runs) -> Measurement:
        raise NotImplementedError(f"{self.name} suits no runs")

    def on_items(self, items: Items) -> Measurement:
        raise NotImplementedError(f"{self.name} suits no items")

    def p_values(self, pairs: Pairs, limits: Limits) -> Floats:
        """The p-value of each of a leaderboard's pairs, or NaN. A method may work them out faster all at once."""
        return np.array([self.on_items(pairs.design(pair)).test.p_value for pair in range(len(pairs.first))], float)
