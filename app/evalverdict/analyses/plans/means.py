"""A plan for paired seeds or continuous scores."""

import math
from typing import Annotated

from pydantic import Field

from evalverdict.analyses.plans.sizing import PowerPlan, PowerRequest, Sizing, solve
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import MAX_COUNT
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import across_fields
from evalverdict.stats import power
from evalverdict.stats.distributions import t_test_power
from evalverdict.stats.numerics import at_least, first_true


class MeansPlanRequest(PowerRequest):
    """A plan for paired seeds or continuous scores."""

    standard_deviation: Annotated[float, Field(strict=True, gt=0, le=1e100)]
    """The standard deviation of the paired differences."""

    @across_fields
    def _check_pairs(self) -> None:
        if self.n == 1:
            raise Refusal.at("/n", "A t-test needs at least 2 pairs")


@takes_fields
def plan_means(request: MeansPlanRequest) -> PowerPlan:
    """The size, power or detectable difference of a paired t-test."""
    sd, level, wanted = request.standard_deviation, request.level, request.power

    def power_of(difference: float, n: int) -> float:
        return t_test_power(abs(difference) / sd * math.sqrt(n), n - 1, level)

    sizing = Sizing(
        method="paired_t",
        formula=lambda difference: power.means_size(abs(difference) / sd, level, wanted),
        size=lambda difference: first_true(lambda n: at_least(power_of(difference, n), wanted), 2, MAX_COUNT),
        detectable=lambda n: power.detectable_noncentrality(n - 1, level, wanted) * sd / math.sqrt(n),
        power=power_of,
    )
    return solve(request, sizing)
