"""What every design has, whatever its unit."""

import itertools
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from evalverdict.contract.scale import Scale
from evalverdict.decision.criteria import Direction, MetricSpec
from evalverdict.designs.traits import Trait, Traits

_PLAIN_SCORE = MetricSpec(name="score", direction=Direction.HIGHER_IS_BETTER)
_ASKED = Trait.PAIRED, Trait.UNPAIRED, Trait.SEQUENTIAL, Trait.POOLED, Trait.NOISE, Trait.TARGET


@dataclass(kw_only=True)
class Design(ABC):
    """Two sides' values of one metric, and what the caller asks of their test."""

    spec: MetricSpec = field(default_factory=lambda: _PLAIN_SCORE)
    paired: bool = True
    sequential: bool = False
    pooled: bool = False

    @property
    def in_logs(self) -> bool:
        return self.spec.scale is Scale.LOG

    @abstractmethod
    def data_traits(self) -> set[Trait]:
        """The traits that come from the data, and not from an option."""

    def traits(self) -> Traits:
        return asked_traits(self.spec, self.paired, self.pooled, self.sequential) | self.data_traits()


def asked_traits(spec: MetricSpec, paired: bool, pooled: bool, sequential: bool = False) -> Traits:
    """The traits that come from a request's options."""
    holding = paired, not paired, sequential, pooled, spec.noise, spec.target is not None
    return frozenset(itertools.compress(_ASKED, holding))
