"""What a caller posts to a race: its systems, its items, its budget and the scores so far."""

from typing import Annotated

from pydantic import Field

from evalverdict.analyses.comparisons.rules import check_zero_is_worst
from evalverdict.contract.checks import repeats_in, same_length
from evalverdict.contract.fields import Count, Ids, IdsSoFar, Name, PositiveCount, ScoresSoFar, Seed
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, Request, across_fields
from evalverdict.contract.text import counted, listing
from evalverdict.decision.criteria import Direction
from evalverdict.designs.scores import Missing
from evalverdict.stats.racing.race import FIRST_SHARE


class RaceOptions(AtAlpha):
    systems: Annotated[list[Name], Field(min_length=1, fail_fast=True)]
    """The names of the prompts or models that race."""
    items: Ids
    """The ids of the items that they can be scored on."""
    budget: PositiveCount
    """The most scores to pay for, in all. The test on held-out items is paid for from it too."""
    keep: PositiveCount = 1
    """How many winners are wanted."""
    direction: Direction = Direction.HIGHER_IS_BETTER
    """Which way is better."""
    missing: Missing = Missing.ERROR
    """What becomes of a null score. `drop` leaves out that score alone, and `zero` counts it as 0."""
    seed: Seed = 0
    """Shuffles the items, picks those that are held out, and breaks ties."""
    baseline_name: Name | None = None
    """The system to beat, which is one of `systems`. The best system is tested against it at the end."""
    holdout: Count | None = None
    """The number of items that are kept out of the race for that test. Each costs two scores.

    If not given, what a fifth of the budget buys, and at most half of the items; 0 without a baseline.
    """

    @property
    def held_out(self) -> int:
        """The number of items in the test, whether or not it was given."""
        if self.holdout is not None or self.baseline_name is None:
            return self.holdout or 0
        return min(self.budget // 10, len(self.items) // 2, (self.budget - len(self.systems)) // 2)

    @across_fields
    def _check_names(self) -> None:
        for field, names in (("systems", self.systems), ("items", map(str, self.items))):
            if repeated := listing(repeats_in(names)):
                raise Refusal.at(f"/{field}", f"Has {repeated} more than once; list each once")
        if self.baseline_name is None:
            self.refuse_unused(["holdout"] * bool(self.holdout), "a test against a baseline", "give `baseline_name`")
        elif self.baseline_name not in self.systems:
            raise Refusal.at("/baseline_name", f"Is not one of `systems`, which has {listing(self.systems)}; add it")

    @across_fields
    def _check_sizes(self) -> None:
        check_zero_is_worst(self.missing, self.direction)
        systems, holdout = len(self.systems), self.holdout or 0
        if self.keep > systems:
            raise Refusal.at("/keep", f"Is more than the {counted(systems, 'system')}; lower it")
        if holdout >= len(self.items):
            raise Refusal.at("/holdout", f"Leaves none of the {counted(len(self.items), 'item')} to race on; lower it")
        if self.budget < systems + 2 * holdout:
            needs = "one item for each system" + " and two scores for each item of `holdout`" * bool(holdout)
            raise Refusal.at("/budget", f"Is too small for {needs}; raise it to at least {systems + 2 * holdout:,}")


class RaceResults(Request):
    """The scores so far, as lists of one length, in any order."""

    systems: IdsSoFar
    """Each score's system."""
    items: IdsSoFar
    """Each score's item."""
    scores: ScoresSoFar
    """A number, a boolean, or null for a call that failed. A system has one score for an item."""

    @across_fields
    def _check_lengths(self) -> None:
        same_length("/systems", self.systems, "scores", self.scores)
        same_length("/items", self.items, "scores", self.scores)


class RaceRequest(RaceOptions):
    """A race's systems, items and budget, and all its scores so far."""

    results: RaceResults | None = None
    """What has been scored. A round may be partly done."""

    def workload(self) -> Workload:
        scored, items = len(self.results.scores) if self.results else 0, len(self.items)
        cells = scored + FIRST_SHARE * min(self.budget, len(self.systems) * items)
        seconds = 0.02 + 1.5e-6 * cells + 6e-6 * items
        advice = "lower `budget`, or race on fewer items"
        return Workload(seconds, advice, 160 * cells + 300 * items, scores=items, systems=len(self.systems))
