"""The sequential form of any t-test."""

import math
from dataclasses import replace
from typing import ClassVar

from evalverdict.contract.text import counted
from evalverdict.decision.evidence import Measurement
from evalverdict.designs.item_set import ItemSet
from evalverdict.designs.items import Items
from evalverdict.designs.runs import Runs
from evalverdict.designs.system import System
from evalverdict.designs.traits import Trait
from evalverdict.methods.influence_t import InfluenceT
from evalverdict.methods.jackknife_t import JackknifeT
from evalverdict.methods.known_noise import with_known_noise
from evalverdict.methods.method import ANY_SCORES, EITHER_PAIRING, Method, Suits
from evalverdict.methods.prediction_powered import PredictionPowered
from evalverdict.stats.influence import Estimate
from evalverdict.stats.numerics import at_least
from evalverdict.stats.sequential import MixtureT
from evalverdict.stats.ttest import TTest, Untested

# Values that are not normal need this many units, and the allowance for skew: see the study "Looks at any design".
# Bounded scores need fewer, as their error allows for an item unlike those seen. The first trait that holds decides.
_FEWEST_UNITS = {Trait.ZERO_ONE: 10, Trait.BOUNDED: 10, Trait.SUITE: 20, Trait.ITEMS: 30}
# An estimate that is less skewed gains nothing from the allowance.
_SLIGHT_SKEW = 0.1
_ANY_AVERAGE = Trait.WEIGHTS, Trait.STRATA, Trait.LABELS, Trait.STATISTIC


class SequentialT(Method):
    """A t-test, mixed over the true difference (Lai 1976; Wang and Ramdas 2025).

    That is exact for normal values. Scores on items may be anything, so their first verdict is held back until the
    estimate is nearly normal, and what skew is left widens the interval (Hall 1992).

    >>> for pairs in (10, 20):
    ...     found = compare(baseline=[10, 10] * pairs, candidate=[11, 13] * pairs, max_n=100)
    ...     print(found.n, found.next_step.action, found.next_step.n_needed)
    20 run_more 30
    40 adopt None
    """

    name = "sequential_t"
    words = "Gaussian-mixture t-test, valid however often you look"
    suits: ClassVar[tuple[Suits, ...]] = (
        Suits(Trait.RUNS, Trait.PAIRED, Trait.SEQUENTIAL, also=[Trait.NOISE, Trait.TARGET]),
        Suits(Trait.RUNS, Trait.UNPAIRED, Trait.SEQUENTIAL, Trait.TARGET, also=[Trait.NOISE, Trait.POOLED]),
        Suits(Trait.ITEMS, Trait.SEQUENTIAL, also=EITHER_PAIRING + ANY_SCORES + _ANY_AVERAGE),
        Suits(Trait.SUITE, Trait.UNPAIRED, Trait.SEQUENTIAL, also=[Trait.TARGET]),
    )

    def on_runs(self, runs: Runs) -> Measurement:
        test, warnings = with_known_noise(runs)
        return runs.measured(self.name, MixtureT(test) if isinstance(test, TTest) else test, warnings)

    def on_items(self, items: Items) -> Measurement:
        traits = items.traits()
        fixed = (
            PredictionPowered()
            if Trait.LABELS in traits
            else JackknifeT()
            if Trait.STATISTIC in traits
            else InfluenceT()
        )
        # Bets weigh clusters alike, and so does this where only the scores' range keeps bets out.
        by_cluster = items.paired and traits.isdisjoint(_ANY_AVERAGE)
        tested = Items(_of_units(items.baseline), _of_units(items.candidate), spec=items.spec) if by_cluster else items
        test = fixed.item_test(tested)
        if test.standard_error is None:
            return fixed.measured(self.name, items, test)
        if Trait.BOUNDED in traits:
            # One item unlike those seen could move a side's estimate this far.
            test = test.guarded(max(side.concentration for side in items.sides))
        fewest = next(units for trait, units in _FEWEST_UNITS.items() if trait in traits)
        if items.may_wait and not at_least(test.degrees_of_freedom + 1, fewest):
            return self._held_back(items, test, fewest, by_cluster)
        mixture = MixtureT(test, _skewness(list(map(fixed.estimate_of, tested.sides)), test, paired=items.paired))
        return items.measured(self.name, mixture, by_cluster=by_cluster)

    def _held_back(self, items: Items, test: TTest, fewest: int, by_cluster: bool) -> Measurement:
        measured, degrees = items.measured(self.name, test, by_cluster=by_cluster), test.degrees_of_freedom
        # The degrees grow with the units, less the one that each mean takes.
        growth = min(fewest / (degrees + 1), (1 + (measured.n - 1) * (fewest - 1) / degrees) / measured.n)
        size = max(math.ceil(measured.n * growth - 1e-6), measured.n + 1)
        amount = counted(size, measured.noun) + ", labelled at this rate," * measured.corrected
        needed = f"{amount} before a sequential verdict, as a few can hide a long tail"
        waiting = items.measured(self.name, Untested(test.difference, growth), needed=needed, by_cluster=by_cluster)
        return replace(waiting, fewest=size)


def _of_units(system: System) -> System:
    if system.clusters is None:
        return system
    return System(system.name, system.unit_means, ItemSet(system.n_units), scale=system.scale)


def _skewness(sides: list[Estimate], test: TTest, *, paired: bool) -> float:
    """The skewness of the difference, from the cubes of the independent units' influences."""
    if test.constant or not test.standard_error:
        return 0.0
    baseline, candidate = sides
    if paired:
        terms = [(candidate, candidate.minus(baseline)[1])]
    else:
        terms = [(baseline, -baseline.influences()), (candidate, candidate.influences())]
    cubes = sum(((side.averaging.unit_influences(own) / test.standard_error) ** 3).sum() for side, own in terms)
    return float(cubes) if abs(cubes) > _SLIGHT_SKEW else 0.0
