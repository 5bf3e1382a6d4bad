"""A plan for two systems that are right or wrong on the same items."""

from typing import Annotated

from pydantic import Field

from evalverdict.analyses.plans.sizing import PowerPlan, PowerRequest, Sizing, solve
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import MAX_COUNT, ScoreList
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.results import caveat
from evalverdict.designs.paired_table import paired_table, pass_unit
from evalverdict.stats import mcnemar_power
from evalverdict.stats.numerics import at_most


class PairedPilot(Request):
    """Two systems' 0/1 scores on the same few items."""

    baseline: ScoreList
    """The baseline's scores."""
    candidate: ScoreList
    """The candidate's, in the same order."""

    def disagreements(self) -> int:
        table = paired_table(self.baseline, self.candidate)
        return table.candidate_only + table.baseline_only

    @across_fields
    def _check_scores(self) -> None:
        pass_unit(self.baseline, self.candidate)
        if not self.disagreements():
            raise Refusal.at("", "The systems never disagree in it; run a larger pilot, or give `discordance`")


class PairedPlanRequest(PowerRequest):
    """A plan for two systems that are right or wrong on the same items."""

    discordance: Annotated[float, Field(strict=True, ge=1e-12, le=1)] | None = None
    """The share of items on which the two disagree."""
    pilot: PairedPilot | None = None
    """Scores to measure the discordance from, instead."""

    def known_discordance(self) -> float:
        if self.pilot is not None:
            return self.pilot.disagreements() / len(self.pilot.baseline)
        assert self.discordance is not None
        return self.discordance

    @across_fields
    def _check_discordance(self) -> None:
        if (self.pilot is None) == (self.discordance is None):
            raise Refusal.at("/discordance", "Give either `discordance` or `pilot`")
        if not at_most(abs(self.difference or 0.0), discordance := self.known_discordance()):
            message = f"Is more than the discordance of {discordance:g}, but systems differ only where they disagree"
            raise Refusal.at("/difference", f"{message}; lower it, and give it as a fraction")

    def workload(self) -> Workload:
        searches = self.n is None or self.n > 100_000
        return Workload(1.0 if searches else 0.01, scores=len(self.pilot.baseline) if self.pilot else 0)


class PairedPlan(PowerPlan):
    """A plan for the exact McNemar test."""

    discordance: float
    """As given, or as measured in the pilot."""


@takes_fields
def plan_paired(request: PairedPlanRequest) -> PairedPlan:
    """The size, power or detectable difference of the exact McNemar test."""
    discordance = request.known_discordance()
    level, wanted = request.level, request.power
    sizing = Sizing(
        method="exact_mcnemar",
        formula=lambda difference: mcnemar_power.connor_size(difference, discordance, level, wanted),
        size=lambda difference: mcnemar_power.required_size(difference, discordance, level, wanted, MAX_COUNT),
        detectable=lambda n: mcnemar_power.detectable_difference(n, discordance, level, wanted),
        power=lambda difference, n: mcnemar_power.power_curve(n, discordance, level)(difference),
    )
    plan = solve(request, sizing)
    if request.pilot and (count := request.pilot.disagreements()) < 10:
        message = f"The pilot has only {count} disagreements, so the plan is rough. Run it until there are 10 or more."
        plan.warnings.insert(0, caveat("small_sample", message))
    return PairedPlan(**dict(plan), discordance=discordance)
