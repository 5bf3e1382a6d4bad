"""A plan for two systems that are right or wrong on different items."""

from evalverdict.analyses.plans.sizing import Design, PowerPlan, PowerRequest, rounded_up, solve
from evalverdict.contract.fields import Probability
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import across_fields
from evalverdict.contract.results import caveat
from evalverdict.stats import power
from evalverdict.stats.numerics import FORGIVEN


class UnpairedPlanRequest(PowerRequest):
    """A plan for two systems that are right or wrong on different items."""

    baseline_rate: Probability
    """The baseline's accuracy."""

    @across_fields
    def _check_rate(self) -> None:
        if not -FORGIVEN <= self.baseline_rate + (self.difference or 0.0) <= 1 + FORGIVEN:
            raise Refusal.at("/difference", "Takes `baseline_rate` outside 0 to 1; lower it, and give it as a fraction")


def plan_unpaired(request: UnpairedPlanRequest) -> PowerPlan:
    """The size, power or detectable difference of the two-proportion z-test."""
    rate, level, wanted = request.baseline_rate, request.level, request.power
    design = Design(
        method="z",
        formula=lambda difference: power.unpaired_size(rate, difference, level, wanted),
        size=lambda difference: max(1, rounded_up(power.unpaired_size(rate, difference, level, wanted))),
        detectable=lambda n: power.unpaired_detectable(rate, n, level, wanted),
        power=lambda difference, n: power.unpaired_power(rate, difference, n, level),
    )
    plan = solve(request, design)
    pooled = rate + (plan.difference or 0.0) / 2
    if plan.difference and plan.n * min(pooled, 1 - pooled) < 10:
        message = (
            "Under 10 successes or failures are expected in a group, where this formula is rough. Add a fifth to `n`."
        )
        plan.warnings.append(caveat("small_sample", message))
    return plan
