"""How many items an interval of a given width needs."""

import math
from typing import Annotated

from pydantic import Field

from evalverdict.analyses.plans.sizing import rounded_up, too_fine
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import MAX_COUNT, Confidence, LargeCount, Probability
from evalverdict.contract.requests import Request
from evalverdict.contract.results import Result
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import first_true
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
    n_formula: LargeCount
    """The textbook's z² p(1-p) / h², rounded up."""


@takes_fields
def plan_precision(request: PrecisionPlanRequest) -> PrecisionPlan:
    """The fewest items at which Wilson's interval is as narrow as asked."""
    rate, half_width, critical = request.proportion, request.half_width, z_critical(1 - request.confidence)
    n = first_true(lambda n: wilson_half_width(rate, n, critical) <= half_width * (1 + 1e-14), 1, MAX_COUNT)
    if n is None:
        raise too_fine("/half_width")
    formula = (critical * math.sqrt(rate * (1 - rate)) / half_width) ** 2
    return PrecisionPlan(method="wilson", warnings=[], n=n, n_formula=rounded_up(formula))
