"""What all simulations take and give."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evalverdict.contract.fields import PositiveCount, Probability, Seed
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.results import Caveat, Interval, Record, caveat
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import Flags, batch_sizes
from evalverdict.stats.proportion import wilson
from evalverdict.stats.world import ItemBank

Spread = Annotated[float, Field(strict=True, ge=0, le=1000)]
Accuracies = Annotated[list[Probability], Field(min_length=1, fail_fast=True)]


class World(Request):
    """An item bank. A system is right on an item when its ability plus its interaction exceeds the difficulty."""

    difficulty_sd: Spread = 1.5
    """The SD of the items' difficulty, which all systems share."""
    interaction_sd: Spread = 0.7
    """The SD of each system's own luck with each item. The larger it is, the more often systems disagree."""

    def bank(self) -> ItemBank:
        return ItemBank(self.difficulty_sd, self.interaction_sd)

    @across_fields
    def _check_spread(self) -> None:
        if self.bank().spread < 1e-9:
            raise Refusal.at("", "With both SDs at 0 every item is the same; give one a positive value")


class InWorld(Request):
    world: World = World()
    """The item bank to draw from."""
    n_items: PositiveCount
    """Items in one evaluation."""
    seed: Seed = 0
    """Fixes the draws."""

    def bank(self) -> ItemBank:
        return self.world.bank()


class Trials(InWorld):
    trials: Annotated[PositiveCount, Field(ge=2)] = 2000
    """How many evaluations to simulate."""

    def batches(self, systems: int) -> list[int]:
        return batch_sizes(self.trials, systems * max(self.n_items, 100), 1 << 19)

    def cost(self, systems: int, per_answer: float, per_trial: float, scores: int) -> Workload:
        seconds = self.trials * ((systems + 1) * self.n_items * per_answer + systems * per_trial)
        memory = 30 * systems * self.n_items + 60 * self.trials
        return Workload(seconds, "lower `trials` or `n_items`", memory, scores=scores, systems=systems - 1)

    def caveats(self) -> list[Caveat]:
        return few_trials(self.trials)


def few_trials(trials: int) -> list[Caveat]:
    message = "Under 500 trials a rate is only known to about 5 points. Raise `trials`."
    return [caveat("few_trials", message)] if trials < 500 else []


class Rate(Record):
    """A share of trials."""

    estimate: float
    """The share in these trials."""
    interval: Interval
    """Its Monte Carlo error: Wilson's 95% interval."""


def rate_of(batches: list[Flags]) -> Rate:
    events = np.concatenate(batches)
    share = float(events.mean())
    low, high = wilson(share, len(events), z_critical(0.05))
    return Rate(estimate=share, interval=Interval(low=low, high=high, confidence=0.95))
