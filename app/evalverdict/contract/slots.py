"""A batch's slots. A bad entry gets a problem of its own, and never sinks the rest."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler

from evalverdict.contract.limits import Workload, combined
from evalverdict.contract.refusal import Problem, Refusal
from evalverdict.contract.requests import AnyRequest, Request, refusal_for
from evalverdict.contract.results import Record

Answer = TypeVar("Answer")


def keep_error(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Leaves an entry's error in its place, to be reported there."""
    try:
        return validate(value)
    except ValidationError as error:
        return error.with_traceback(None)


def answer_each(
    name: str, entries: Sequence[AnyRequest], analyse: Callable[[AnyRequest], Answer]
) -> list[Answer | Problem]:
    answers: list[Answer | Problem] = []
    for index, entry in enumerate(entries):
        try:
            if isinstance(entry, ValidationError):
                raise refusal_for(entry)
            answers.append(analyse(entry))
        except Refusal as refusal:
            answers.append(refusal.under(f"/{name}/{index}").problem())
    return answers


def slot(answer: object) -> dict[str, Any]:
    return {"problem" if isinstance(answer, Problem) else "result": answer}


def batch_workload(entries: Sequence[Request]) -> Workload:
    parts = (entry.workload() if isinstance(entry, Request) else Workload(3e-4) for entry in entries)
    total = combined(parts, "send fewer entries at once", len(entries))
    return total._replace(seconds=total.seconds + 3e-5 * len(entries))


class Entry(Record):
    model_config = Record.model_config | {"json_schema_extra": None}

    problem: Problem | None = Field(default=None, exclude_if=lambda problem: problem is None)
    """Why this entry was refused; absent when there is a result."""
