"""Many requests in one. A bad entry gets a problem of its own, and never sinks the rest."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from evalverdict.analyses.corrections import ADJUST, Correction
from evalverdict.analyses.decision import rule_on
from evalverdict.analyses.evidence import Case
from evalverdict.analyses.limits import Workload, combined
from evalverdict.analyses.mean import MeanRequest, MeanResult, mean_interval
from evalverdict.analyses.proportion import ProportionRequest, ProportionResult, proportion_interval
from evalverdict.analyses.refusal import Problem, Refusal
from evalverdict.analyses.requests import AnyRequest, Request, refusal_for
from evalverdict.analyses.results import Record, Result
from evalverdict.analyses.runs import VerdictRequest, measure_runs
from evalverdict.analyses.verdict import Verdict

Answer = TypeVar("Answer")


def _keep_error(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Leaves an entry's error in its place, to be reported there."""
    try:
        return validate(value)
    except ValidationError as error:
        return error.with_traceback(None)


def _each(name: str, entries: Sequence[AnyRequest], analyse: Callable[[AnyRequest], Answer]) -> list[Answer | Problem]:
    answers: list[Answer | Problem] = []
    for index, entry in enumerate(entries):
        try:
            if isinstance(entry, ValidationError):
                raise refusal_for(entry)
            answers.append(analyse(entry))
        except Refusal as refusal:
            answers.append(refusal.under(f"/{name}/{index}").problem())
    return answers


def _slot(answer: object) -> dict[str, Any]:
    return {"problem" if isinstance(answer, Problem) else "result": answer}


def _workload(entries: Sequence[Request]) -> Workload:
    parts = (entry.workload() if isinstance(entry, Request) else Workload(3e-4) for entry in entries)
    total = combined(parts, "send fewer entries at once", len(entries))
    return total._replace(seconds=total.seconds + 3e-5 * len(entries))


class _Entry(Record):
    model_config = Record.model_config | {"json_schema_extra": None}

    problem: Problem | None = Field(default=None, exclude_if=lambda problem: problem is None)
    """Why this entry was refused; absent when there is a result."""


class ProportionEntry(_Entry):
    """A result or a problem."""

    result: ProportionResult | None = Field(default=None, exclude_if=lambda result: result is None)
    """The proportion's interval; absent when there is a problem."""


class MeanEntry(_Entry):
    """A result or a problem."""

    result: MeanResult | None = Field(default=None, exclude_if=lambda result: result is None)
    """The mean's interval; absent when there is a problem."""


class VerdictEntry(_Entry):
    """A result or a problem."""

    result: Verdict | None = Field(default=None, exclude_if=lambda result: result is None)
    """The verdict; absent when there is a problem."""


class IntervalBatchRequest(Request):
    """A dashboard's error bars."""

    proportions: list[Annotated[ProportionRequest, WrapValidator(_keep_error)]] = Field(default_factory=list)
    """Requests as for /v1/intervals/proportion."""
    means: list[Annotated[MeanRequest, WrapValidator(_keep_error)]] = Field(default_factory=list)
    """Requests as for /v1/intervals/mean."""

    def workload(self) -> Workload:
        return _workload([*self.proportions, *self.means])


class IntervalBatch(Result):
    """Answers in the order asked."""

    proportions: list[ProportionEntry]
    """One for each of `proportions`."""
    means: list[MeanEntry]
    """One for each of `means`."""


class VerdictBatchRequest(Request):
    """Hypotheses to judge as one family."""

    hypotheses: Annotated[list[Annotated[VerdictRequest, WrapValidator(_keep_error)]], Field(min_length=1)]
    """Requests as for /v1/verdicts, without `stream`."""
    correction: Correction = Correction.HOLM
    """The correction for judging many. `none` suits a sweep of thresholds over one hypothesis."""

    def workload(self) -> Workload:
        total = _workload(self.hypotheses)
        guardrails = sum(len(entry.guardrails) for entry in self.hypotheses if isinstance(entry, VerdictRequest))
        return total._replace(memory=10_000 * (total.entries + guardrails))


class VerdictBatch(Result):
    """Verdicts in the order asked, each decided on its adjusted p-value."""

    results: list[VerdictEntry]
    """One for each hypothesis."""


def interval_batch(request: IntervalBatchRequest) -> IntervalBatch:
    proportions = _each("proportions", request.proportions, proportion_interval)
    means = _each("means", request.means, mean_interval)
    return IntervalBatch(
        method="batch",
        warnings=[],
        proportions=[ProportionEntry(**_slot(answer)) for answer in proportions],
        means=[MeanEntry(**_slot(answer)) for answer in means],
    )


def _measure_in_batch(request: VerdictRequest) -> Case:
    if request.stream is not None:
        raise Refusal.at("/stream", "A batch makes its own correction; leave `stream` out")
    return measure_runs(request)


def judge_batch(request: VerdictBatchRequest) -> VerdictBatch:
    cases = _each("hypotheses", request.hypotheses, _measure_in_batch)
    p_values = [1.0 if isinstance(case, Problem) or case.p_value is None else case.p_value for case in cases]
    adjusted = ADJUST[request.correction](np.array(p_values)).tolist()
    answers = (
        case if isinstance(case, Problem) else Verdict.model_validate(rule_on(case, p_value))
        for case, p_value in zip(cases, adjusted, strict=True)
    )
    return VerdictBatch(
        method=request.correction, warnings=[], results=[VerdictEntry(**_slot(answer)) for answer in answers]
    )
