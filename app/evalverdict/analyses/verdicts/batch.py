"""Many hypotheses, judged as one family."""

from typing import Annotated

from pydantic import AfterValidator, Field, WrapValidator

from evalverdict.analyses.corrections import Correction, adjust
from evalverdict.analyses.verdicts.runs import VerdictRequest, measure_runs
from evalverdict.contract.calls import takes_fields
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Problem, Refusal
from evalverdict.contract.requests import as_validator
from evalverdict.contract.results import Result
from evalverdict.contract.slots import Batch, Entry, answer_each, keep_error, slot
from evalverdict.decision.ruling import rule_on
from evalverdict.decision.verdict import Verdict


def _check_no_stream(request: VerdictRequest) -> None:
    if request.stream is not None:
        raise Refusal.at("/stream", "A batch makes its own correction; leave `stream` out")


_Hypothesis = Annotated[VerdictRequest, AfterValidator(as_validator(_check_no_stream)), WrapValidator(keep_error)]


class VerdictEntry(Entry):
    """A result or a problem."""

    result: Verdict | None = Field(default=None, exclude_if=lambda result: result is None)
    """The verdict; absent when there is a problem."""


class VerdictBatchRequest(Batch):
    """Hypotheses to judge as one family."""

    hypotheses: Annotated[list[_Hypothesis], Field(min_length=1)]
    """Requests as for /v1/verdicts, without `stream`."""
    correction: Correction = Correction.HOLM
    """The correction for judging many. `none` suits a sweep of thresholds over one hypothesis."""

    def workload(self) -> Workload:
        total = super().workload()
        guardrails = sum(len(entry.guardrails) for entry in self.hypotheses if isinstance(entry, VerdictRequest))
        return total._replace(memory=total.memory + 10_000 * (total.entries + guardrails))


class VerdictBatch(Result):
    """Verdicts in the order asked, each decided on its adjusted p-value."""

    results: list[VerdictEntry]
    """One for each hypothesis."""


@takes_fields
def judge_batch(request: VerdictBatchRequest) -> VerdictBatch:
    """A verdict for each hypothesis, decided on its adjusted p-value. A bad entry counts as p = 1."""
    cases = answer_each("hypotheses", request.hypotheses, VerdictRequest, measure_runs)
    p_values = [None if isinstance(case, Problem) else case.p_value for case in cases]
    adjusted = adjust(p_values, request.correction).tolist()
    family_size = 1 if request.correction is Correction.NONE else len(cases)
    answers = (
        case if isinstance(case, Problem) else rule_on(case, p_value, family_size)
        for case, p_value in zip(cases, adjusted, strict=True)
    )
    return VerdictBatch(
        method=request.correction, warnings=[], results=[VerdictEntry(**slot(answer)) for answer in answers]
    )
