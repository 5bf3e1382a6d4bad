"""What every design has, whatever its unit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from evalverdict.contract.scale import Scale
from evalverdict.decision.criteria import Direction, MetricSpec
from evalverdict.designs.traits import Trait, Traits

_PLAIN_SCORE = MetricSpec(name="score", direction=Direction.HIGHER_IS_BETTER)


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
        asked = asked_traits(self.spec, paired=self.paired, pooled=self.pooled, sequential=self.sequential)
        return frozenset(self.data_traits().union(asked))


def asked_traits(spec: MetricSpec, *, paired: bool, pooled: bool, sequential: bool = False) -> list[Trait]:
    """The traits that come from a request's options."""
    asked = {
        Trait.PAIRED if paired else Trait.UNPAIRED: True,
        Trait.SEQUENTIAL: sequential,
        Trait.POOLED: pooled,
        Trait.NOISE: spec.noise,
        Trait.TARGET: spec.target is not None,
    }
    return [trait for trait, holds in asked.items() if holds]
