"""A plan for two systems that are right or wrong on different items."""

from evalverdict.analyses.plans.sizing import PowerPlan, PowerRequest, Sizing, rounded_up, solve
from evalverdict.analyses.significance.two_proportions import TwoProportionsMethod
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import MAX_COUNT, Probability
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import across_fields
from evalverdict.contract.results import caveat
from evalverdict.stats import fisher_power, power
from evalverdict.stats.numerics import FORGIVEN


class UnpairedPlanRequest(PowerRequest):
    """A plan for two systems that are right or wrong on different items."""

    baseline_rate: Probability
    """The baseline's accuracy."""
    method: TwoProportionsMethod = TwoProportionsMethod.Z
    """The test to plan for. `exact` is the one that /v1/comparisons runs on different items."""

    @across_fields
    def _check_rate(self) -> None:
        if not -FORGIVEN <= self.baseline_rate + (self.difference or 0.0) <= 1 + FORGIVEN:
            raise Refusal.at("/difference", "Takes `baseline_rate` outside 0 to 1; lower it, and give it as a fraction")

    def workload(self) -> Workload:
        return Workload(2.0 if self.method is TwoProportionsMethod.EXACT else 0.0)


@takes_fields
def plan_unpaired(request: UnpairedPlanRequest) -> PowerPlan:
    """The size, power or detectable difference of the two-proportion z-test, or of Fisher's exact test."""
    rate, level, wanted = request.baseline_rate, request.level, request.power
    exact = request.method is TwoProportionsMethod.EXACT
    power_at = fisher_power.power_at if exact else power.unpaired_power

    def size(difference: float) -> int | None:
        if exact:
            return fisher_power.required_size(rate, difference, level, wanted, MAX_COUNT)
        return max(1, rounded_up(power.unpaired_size(rate, difference, level, wanted)))

    sizing = Sizing(
        method=request.method.value,
        formula=lambda difference: power.unpaired_size(rate, difference, level, wanted),
        size=size,
        detectable=lambda n: power.unpaired_detectable(rate, lambda change: power_at(rate, change, n, level), wanted),
        power=lambda difference, n: power_at(rate, difference, n, level),
    )
    plan = solve(request, sizing)
    pooled = rate + (plan.difference or 0.0) / 2
    if not exact and plan.difference and plan.n * min(pooled, 1 - pooled) < 10:
        message = (
            "Under 10 successes or failures are expected in a group, where this formula is rough. Use `method: exact`."
        )
        plan.warnings.append(caveat("small_sample", message))
    return plan
