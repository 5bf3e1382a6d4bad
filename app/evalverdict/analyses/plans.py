"""How many items or seeds a question needs, or what a given number can detect."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from evalverdict.analyses.fields import MAX_COUNT, Confidence, Number, PositiveCount, Probability, ScoreList
from evalverdict.analyses.limits import Workload
from evalverdict.analyses.mcnemar import checked_table
from evalverdict.analyses.refusal import Refusal
from evalverdict.analyses.requests import Request
from evalverdict.analyses.results import Caveat, Result, caveat
from evalverdict.analyses.significance import AtAlpha
from evalverdict.stats import mcnemar_power, power
from evalverdict.stats.distributions import t_test_power, z_critical
from evalverdict.stats.numerics import FORGIVEN, at_least, at_most, first_true
from evalverdict.stats.proportion import wilson_half_width


class PrecisionPlanRequest(Request):
    """How narrow one system's interval should be."""

    half_width: Annotated[float, Field(strict=True, gt=0, lt=1)]
    """The most that the interval may reach to either side of its centre."""
    proportion: Probability = 0.5
    """The expected accuracy. 0.5 is the worst case."""
    confidence: Confidence = 0.95
    """The interval's confidence level."""


class PrecisionPlan(Result):
    """The items needed for an interval of a given width."""

    n: int
    """The fewest items at which Wilson's interval is that narrow."""
    n_formula: int
    """The textbook's z² p(1-p) / h², rounded up."""


class _PowerRequest(AtAlpha):
    difference: Number | None = None
    """The true difference to detect. Leave it out to get the smallest that `n` detects."""
    n: PositiveCount | None = None
    """The size. Leave it out to get the size that `difference` needs; give both to get the power."""
    power: Annotated[float, Field(strict=True, gt=0, le=0.999999)] = 0.8
    """The wanted chance of a significant result."""
    comparisons: PositiveCount = 1
    """How many comparisons will be made; `alpha` is divided by it."""

    @property
    def level(self) -> float:
        return self.alpha / self.comparisons


class PairedPilot(Request):
    """Two systems' 0/1 scores on the same few items."""

    baseline: ScoreList
    """The baseline's scores."""
    candidate: ScoreList
    """The candidate's, in the same order."""


class PairedPlanRequest(_PowerRequest):
    """A plan for two systems that are right or wrong on the same items."""

    discordance: Annotated[float, Field(strict=True, ge=1e-12, le=1)] | None = None
    """The share of items on which the two disagree."""
    pilot: PairedPilot | None = None
    """Scores to measure the discordance from, instead."""

    def workload(self) -> Workload:
        searches = self.n is None or self.n > 100_000
        return Workload(1.0 if searches else 0.01, scores=len(self.pilot.baseline) if self.pilot else 0)


class UnpairedPlanRequest(_PowerRequest):
    """A plan for two systems that are right or wrong on different items."""

    baseline_rate: Probability
    """The baseline's accuracy."""


class MeansPlanRequest(_PowerRequest):
    """A plan for paired seeds or continuous scores."""

    standard_deviation: Annotated[float, Field(strict=True, gt=0, le=1e100)]
    """Of the paired differences."""


class PowerPlan(Result):
    """A size, a difference, and the power that the one has for the other."""

    n: int
    """As given, or the first size that reaches the power: pairs, or items in each group."""
    n_formula: int | None
    """The textbook's size for that difference and the wanted power, rounded up."""
    difference: float | None
    """As given, or the smallest that is detectable; null if none is."""
    power: float | None
    """The power reached."""


class PairedPlan(PowerPlan):
    """A plan for the exact McNemar test."""

    discordance: float
    """As given, or as measured in the pilot."""


@dataclass(frozen=True)
class _Design:
    formula: Callable[[float], float]
    size: Callable[[float], int | None]
    detectable: Callable[[int], float | None]
    power: Callable[[float, int], float]


def _rounded_up(size: float) -> int:
    return math.ceil(min(size, 1e18) - min(size * FORGIVEN, 1e-6))


def _too_fine(pointer: str) -> Refusal:
    return Refusal.at(pointer, f"Would need more than {MAX_COUNT:,} items; raise it")


def _solve(request: _PowerRequest, design: _Design, warnings: list[Caveat]) -> dict[str, Any]:
    difference, n = request.difference, request.n
    if request.power <= request.level:
        raise Refusal.at("/power", "Is no more than `alpha`, which chance alone reaches; 0.8 is usual")
    if difference is not None and abs(difference) < 1e-300:
        raise Refusal.at("/difference", "No size detects a difference of 0; give the smallest that matters")
    if n is None:
        if difference is None:
            raise Refusal.at("/difference", "Give `difference`, `n`, or both")
        n = design.size(difference)
        if n is None or n > MAX_COUNT:
            raise _too_fine("/difference")
    difference = difference or design.detectable(n)
    if not difference:
        message = f"No difference reaches that power at a size of {n:,}. Raise `n`."
        return {
            "n": n,
            "n_formula": None,
            "difference": None,
            "power": None,
            "warnings": [*warnings, caveat("too_few", message)],
        }
    return {
        "n": n,
        "n_formula": max(1, _rounded_up(design.formula(difference))),
        "difference": difference,
        "power": design.power(difference, n),
        "warnings": warnings,
    }


def plan_precision(request: PrecisionPlanRequest) -> PrecisionPlan:
    rate, half_width, critical = request.proportion, request.half_width, z_critical(1 - request.confidence)
    n = first_true(lambda n: wilson_half_width(rate, n, critical) <= half_width * (1 + 1e-14), 1, MAX_COUNT)
    if n is None:
        raise _too_fine("/half_width")
    formula = (critical * math.sqrt(rate * (1 - rate)) / half_width) ** 2
    return PrecisionPlan(method="wilson", warnings=[], n=n, n_formula=_rounded_up(formula))


def _discordance(request: PairedPlanRequest) -> tuple[float, list[Caveat]]:
    if request.pilot is None and request.discordance is not None:
        return request.discordance, []
    if request.pilot is None or request.discordance is not None:
        raise Refusal.at("/discordance", "Give either `discordance` or `pilot`")
    table, _ = checked_table(request.pilot.baseline, request.pilot.candidate, "/pilot")
    discordant = table.candidate_only + table.baseline_only
    if not discordant:
        raise Refusal.at("/pilot", "The systems never disagree in it; run a larger pilot, or give `discordance`")
    message = f"The pilot has only {discordant} disagreements, so the plan is rough. Run it until there are 10 or more."
    return discordant / len(request.pilot.baseline), [caveat("small_sample", message)] if discordant < 10 else []


def plan_paired(request: PairedPlanRequest) -> PairedPlan:
    discordance, warnings = _discordance(request)
    if not at_most(abs(request.difference or 0.0), discordance):
        message = f"Is more than the discordance of {discordance:g}, but systems differ only where they disagree"
        raise Refusal.at("/difference", f"{message}; lower it, and give it as a fraction")
    level, wanted = request.level, request.power
    design = _Design(
        formula=lambda difference: mcnemar_power.connor_size(difference, discordance, level, wanted),
        size=lambda difference: mcnemar_power.required_size(difference, discordance, level, wanted, MAX_COUNT),
        detectable=lambda n: mcnemar_power.detectable_difference(n, discordance, level, wanted),
        power=lambda difference, n: mcnemar_power.power_curve(n, discordance, level)(difference),
    )
    return PairedPlan(method="exact_mcnemar", discordance=discordance, **_solve(request, design, warnings))


def plan_unpaired(request: UnpairedPlanRequest) -> PowerPlan:
    rate, level, wanted = request.baseline_rate, request.level, request.power
    if not -FORGIVEN <= rate + (request.difference or 0.0) <= 1 + FORGIVEN:
        raise Refusal.at("/difference", "Takes `baseline_rate` outside 0 to 1; lower it, and give it as a fraction")
    design = _Design(
        formula=lambda difference: power.unpaired_size(rate, difference, level, wanted),
        size=lambda difference: max(1, _rounded_up(power.unpaired_size(rate, difference, level, wanted))),
        detectable=lambda n: power.unpaired_detectable(rate, n, level, wanted),
        power=lambda difference, n: power.unpaired_power(rate, difference, n, level),
    )
    plan = PowerPlan(method="z", **_solve(request, design, []))
    pooled = rate + (plan.difference or 0.0) / 2
    if plan.difference and plan.n * min(pooled, 1 - pooled) < 10:
        message = (
            "Under 10 successes or failures are expected in a group, where this formula is rough. Add a fifth to `n`."
        )
        plan.warnings.append(caveat("small_sample", message))
    return plan


def plan_means(request: MeansPlanRequest) -> PowerPlan:
    sd, level, wanted = request.standard_deviation, request.level, request.power
    if request.n == 1:
        raise Refusal.at("/n", "A t-test needs at least 2 pairs")

    def power_of(difference: float, n: int) -> float:
        return t_test_power(abs(difference) / sd * math.sqrt(n), n - 1, level)

    design = _Design(
        formula=lambda difference: power.means_size(abs(difference) / sd, level, wanted),
        size=lambda difference: first_true(lambda n: at_least(power_of(difference, n), wanted), 2, MAX_COUNT),
        detectable=lambda n: power.detectable_noncentrality(n - 1, level, wanted) * sd / math.sqrt(n),
        power=power_of,
    )
    return PowerPlan(method="paired_t", **_solve(request, design, []))
