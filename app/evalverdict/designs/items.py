"""A design whose unit is an item, or a cluster of items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evalverdict.contract import caveats
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import counted, counted_apart, listing
from evalverdict.decision.evidence import Measurement, Side
from evalverdict.designs.design import Design
from evalverdict.designs.paired_table import PairedTable, paired_table
from evalverdict.designs.system import System, average_of, pass_mark_of
from evalverdict.designs.traits import Trait
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.moments import Moments, moments
from evalverdict.stats.numerics import Floats, Ints

_FEWEST_ZERO_ONE_UNITS = 6
# A forecast that takes any gain as equally likely sees too little in a few items: see the study "Giving up on items".
_PATIENCE = 0.25
_CLUSTERS_ALIKE = (
    "This test weighs every cluster alike, whatever its size, and so do the verdict's means. "
    "A paired test with `sequential: false` weighs every item alike."
)


@dataclass
class Items(Design):
    """Two aligned systems, on the scale to test."""

    baseline: System
    candidate: System
    own: Sequence[System] = ()
    """The systems in the metric's own unit, if they are not the tested ones."""
    paired_replicates: bool = False
    bounds_known: bool = True
    """Whether scores that lie from 0 to 1 can be taken to stay there. A guardrail, such as a cost, may not."""
    may_wait: bool = True
    """Whether a sequential test may hold its first verdict back."""
    dropped: int = 0
    simulated: bool = False

    def __post_init__(self) -> None:
        if not self.paired_replicates or self.baseline.shares_replicates(self.candidate):
            return
        first, second = self.baseline.replicates, self.candidate.replicates
        if first is None or second is None:
            raise Refusal.at("/paired_replicates", "Needs `replicates` on both sides; give them, or leave it out")
        message = f"Only one side has replicate {listing(sorted({*first.ids} ^ {*second.ids}))}; use the same on both"
        raise Refusal.at("/paired_replicates", message, "pairing_error")

    @property
    def sides(self) -> tuple[System, System]:
        return self.baseline, self.candidate

    @cached_property
    def magnitude(self) -> float:
        return max(side.magnitude for side in self.sides)

    @cached_property
    def pass_mark(self) -> float | None:
        """What a pass is worth, when both sides are 0/1 scores as they stand."""
        return None if self.baseline.corrected or self.candidate.corrected else pass_mark_of(self.sides)

    @property
    def fewest_units(self) -> int:
        """The independent items or clusters that a t-test takes."""
        return _FEWEST_ZERO_ONE_UNITS if self.paired and self.pass_mark else 2

    @cached_property
    def table(self) -> PairedTable | None:
        """The 2x2 table, if it says all that there is to say of the scores."""
        plain = self.paired and self.pass_mark and not (self.baseline.traits or self.candidate.traits)
        return paired_table(self.baseline.scores, self.candidate.scores) if plain else None

    def data_traits(self) -> set[Trait]:
        traits = {Trait.ITEMS, *self.baseline.traits, *self.candidate.traits}
        if not self.sequential and min(side.n_units for side in self.sides) < self.fewest_units:
            # With no error of the items to add to, replicates play no part.
            traits.discard(Trait.REPLICATES)
        if self.pass_mark:
            traits.add(Trait.ZERO_ONE)
        elif self.sequential and self.bounds_known and all(side.bounded for side in self.sides):
            traits.add(Trait.BOUNDED)
        return traits

    def units_to_grow(self) -> list[float]:
        """The size of each side that has noise, as more data would grow it."""
        return [1 / side.concentration for side in self.sides]

    def needed(self, fewest_units: int) -> str:
        """What a p-value takes, in words."""
        return f"{fewest_units} independent items or clusters" + ", and 2 in some task" * self.baseline.stratified

    def measured(
        self,
        method: str,
        test: DifferenceTest,
        *,
        fewest_units: int = 2,
        needed: str = "",
        warnings: Sequence[Caveat] = (),
        by_cluster: bool = False,
    ) -> Measurement:
        """The measurement that a test makes of these systems. It is `by_cluster` if every cluster weighs alike."""
        by_cluster = by_cluster and any(side.has_unequal_clusters for side in self.sides)
        own, tested, noun = self.own or self.sides, self.shown_sides(), "simulated " * self.simulated + "item"

        def summary(side: System) -> Moments:
            return moments(side.unit_means) if by_cluster else side.weighed

        baseline, candidate = (Side(*map(summary, pair)) for pair in zip(own, tested, strict=True))
        before, after = (baseline.tested, candidate.tested) if by_cluster else tested
        sizes = self.baseline.summary.n, self.candidate.summary.n
        low, high = self.baseline.limits
        test.limit = high - low
        of_test = caveats.of_test(test, needed or self.needed(fewest_units))
        return Measurement(
            test,
            method,
            baseline,
            candidate,
            (before.standard_error, after.standard_error),
            self.magnitude,
            min(sizes),
            "paired item" if self.paired else "unpaired item",
            [*of_test, *warnings, *self._weighing_caveats(test, by_cluster)],
            fewest=math.ceil(max(fewest_units, 3) * min(sizes) / min(side.n_units for side in self.sides)),
            dropped=self.dropped,
            sides=None if self.paired else sizes,
            sequential=self.sequential,
            patience=_PATIENCE,
            average=average_of(own),
            corrected=self.baseline.corrected or self.candidate.corrected,
            pass_mark=None if self.in_logs else pass_mark_of(own),
            data=counted(sizes[0], noun) if self.paired else counted_apart(*sizes, noun),
        )

    def shown_sides(self) -> Sequence[System]:
        """The systems whose means a verdict gives as the tested ones."""
        return self.sides

    def _weighing_caveats(self, test: DifferenceTest, by_cluster: bool) -> list[Caveat]:
        """A test that weighs clusters alike is in doubt if the items show a harm that it rules out."""
        if not by_cluster:
            return []
        sign, bounds = self.spec.direction.sign, test.bounds(self.spec.significance_threshold)
        gain = sign * (self.candidate.estimate - self.baseline.estimate)
        doubt = bounds is not None and gain <= 0 and gain < min(sign * end for end in bounds)
        return [caveat("clusters_weigh_alike", _CLUSTERS_ALIKE, doubt=doubt)]


class Pairs(NamedTuple):
    """Pairs of systems on the same items, by their places in one list. All have one method and one pass mark."""

    systems: Sequence[System]
    first: Ints
    second: Ints
    differences: Floats

    def design(self, pair: int) -> Items:
        return Items(self.systems[self.first[pair]], self.systems[self.second[pair]])
