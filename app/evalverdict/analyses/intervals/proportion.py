"""An interval for a count of successes."""

from enum import StrEnum

from evalverdict.contract import caveats
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Confidence, Count
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import Request, across_fields
from evalverdict.contract.results import Interval, Result, caveat
from evalverdict.stats import proportion
from evalverdict.stats.distributions import z_critical


class ProportionMethod(StrEnum):
    """`wilson` is right for most uses; `clopper_pearson` never covers less than it says; `wald` is the textbook's."""

    WILSON = "wilson"
    WALD = "wald"
    CLOPPER_PEARSON = "clopper_pearson"


class Tally(Request):
    """How many of some independent items were right."""

    successes: Count
    """How many items were right."""
    n: Count
    """How many items there were."""

    @across_fields
    def _check_successes(self) -> None:
        if self.successes > self.n:
            raise Refusal.at("/successes", "Is more than `n`; count each item once")


class ProportionRequest(Tally):
    """A count of successes to put an interval on."""

    method: ProportionMethod = ProportionMethod.WILSON
    """Which interval to give."""
    confidence: Confidence = 0.95
    """The interval's confidence level."""


class ProportionResult(Result):
    """A proportion with its interval."""

    estimate: float | None
    """`successes` over `n`; null without items."""
    standard_error: float | None
    """sqrt(p(1-p)/n); null without items."""
    interval: Interval
    """Where the true proportion lies."""


@takes_fields
def proportion_interval(request: ProportionRequest) -> ProportionResult:
    """An interval for a count of successes among independent items."""
    successes, n, alpha = request.successes, request.n, 1 - request.confidence
    rate = successes / n if n else None
    warnings = []
    if rate is None:
        low, high = 0.0, 1.0
        warnings.append(caveat("too_few", "There are no items, so the proportion could be anything. Score some."))
    elif request.method is ProportionMethod.CLOPPER_PEARSON:
        low, high = proportion.clopper_pearson(successes, n, alpha)
    elif request.method is ProportionMethod.WILSON:
        low, high = proportion.wilson(rate, n, z_critical(alpha))
        if min(successes, n - successes) < caveats.FEWEST_OUTCOMES:
            warnings.append(caveats.FEW_OUTCOMES)
    else:
        low, high = proportion.wald(rate, n, z_critical(alpha))
        if min(successes, n - successes) < 10:
            message = "Wald's interval is too narrow below 10 successes or 10 failures. Use `wilson`."
            warnings.append(caveat("small_sample", message))
    return ProportionResult(
        method=request.method,
        warnings=warnings,
        estimate=rate,
        standard_error=None if rate is None else proportion.standard_error(rate, n),
        interval=Interval(low=low, high=high, confidence=request.confidence),
    )
