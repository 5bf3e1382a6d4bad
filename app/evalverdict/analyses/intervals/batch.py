"""Many intervals in one request."""

from typing import Annotated

from pydantic import Field, WrapValidator

from evalverdict.analyses.intervals.mean import MeanRequest, mean_interval
from evalverdict.analyses.intervals.proportion import ProportionRequest, ProportionResult, proportion_interval
from evalverdict.analyses.mean import MeanResult
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.results import Result
from evalverdict.contract.slots import Batch, Entry, answer_each, keep_error, slot


class ProportionEntry(Entry):
    """A result or a problem."""

    result: ProportionResult | None = Field(default=None, exclude_if=lambda result: result is None)
    """The proportion's interval; absent when there is a problem."""


class MeanEntry(Entry):
    """A result or a problem."""

    result: MeanResult | None = Field(default=None, exclude_if=lambda result: result is None)
    """The mean's interval; absent when there is a problem."""


class IntervalBatchRequest(Batch):
    """A dashboard's error bars."""

    proportions: list[Annotated[ProportionRequest, WrapValidator(keep_error)]] = Field(default_factory=list)
    """Requests as for /v1/intervals/proportion."""
    means: list[Annotated[MeanRequest, WrapValidator(keep_error)]] = Field(default_factory=list)
    """Requests as for /v1/intervals/mean."""


class IntervalBatch(Result):
    """Answers in the order asked."""

    proportions: list[ProportionEntry]
    """One for each of `proportions`."""
    means: list[MeanEntry]
    """One for each of `means`."""


@takes_fields
def interval_batch(request: IntervalBatchRequest) -> IntervalBatch:
    """An interval for each entry, or the problem with that entry."""
    proportions = answer_each("proportions", request.proportions, ProportionRequest, proportion_interval)
    means = answer_each("means", request.means, MeanRequest, mean_interval)
    return IntervalBatch(
        method="batch",
        warnings=[],
        proportions=[ProportionEntry(**slot(answer)) for answer in proportions],
        means=[MeanEntry(**slot(answer)) for answer in means],
    )
