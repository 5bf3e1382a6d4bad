"""Which test suits two systems on the same items. Comparisons and leaderboards both ask here."""

from typing import NamedTuple

from evalverdict.scores import judged
from evalverdict.scores.system import System
from evalverdict.stats.numerics import shared_pass_mark

_FEWEST_ZERO_ONE_UNITS = 6


def uneven_method(system: System) -> str | None:
    """The method's name where items do not weigh alike, for a mean and a comparison alike."""
    return None if system.even else "stratified_t" if system.layout.stratified else "weighted_t"


class Kind(NamedTuple):
    """All that the choice needs to know of a system."""

    mark: float | None
    grouped: bool
    replicated: bool
    n_units: int
    uneven: str | None
    corrected: bool = False

    @classmethod
    def of(cls, system: System) -> "Kind":
        replicated = system.n_replicates > 1
        return cls(system.mark, system.grouped, replicated, system.n_units, uneven_method(system), system.corrected)


class Choice(NamedTuple):
    method: str
    unit: float | None
    """What a pass is worth, when both sides are 0/1 scores."""
    fewest_units: int = 2
    """Below this many independent items or clusters there is no p-value."""

    @property
    def exact(self) -> bool:
        return self.method == "exact_mcnemar"

    @property
    def corrected(self) -> bool:
        return self.method == judged.METHOD


def choose_paired(baseline: Kind, candidate: Kind) -> Choice:
    if baseline.corrected or candidate.corrected:
        return Choice(judged.METHOD, None)
    unit = shared_pass_mark(baseline.mark, candidate.mark)
    uneven = baseline.uneven or candidate.uneven
    if not (baseline.grouped or candidate.grouped or uneven):
        return Choice("paired_t", None) if unit is None else Choice("exact_mcnemar", unit)
    fewest = 2 if unit is None else _FEWEST_ZERO_ONE_UNITS
    replicated = (baseline.replicated or candidate.replicated) and baseline.n_units >= fewest
    return Choice(uneven or ("replicate_t" if replicated else "clustered_t"), unit, fewest)
