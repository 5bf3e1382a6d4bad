"""A batch's slots. A bad entry gets a problem of its own, and never sinks the rest."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler

from evalverdict.contract.limits import Workload, combined
from evalverdict.contract.refusal import MOST_ERRORS, Problem, Refusal
from evalverdict.contract.requests import MOST_SUGGESTIONS, AnyRequest, Request, refusal_for
from evalverdict.contract.results import Record

Answer = TypeVar("Answer")
_ADVICE = "send fewer entries at once"


def keep_error(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Leaves an entry's error in its place, to be reported there."""
    try:
        return validate(value)
    except ValidationError as error:
        return error.with_traceback(None)


def answer_each(
    name: str, entries: Sequence[AnyRequest], model: type[AnyRequest], analyse: Callable[[AnyRequest], Answer]
) -> list[Answer | Problem]:
    answers: list[Answer | Problem] = []
    for index, entry in enumerate(entries):
        try:
            if isinstance(entry, ValidationError):
                raise refusal_for(entry, model)
            answers.append(analyse(entry))
        except Refusal as refusal:
            answers.append(refusal.under(f"/{name}/{index}").problem())
    return answers


def slot(answer: object) -> dict[str, Any]:
    return {"problem" if isinstance(answer, Problem) else "result": answer}


def _entry_workload(entry: Request | ValidationError) -> Workload:
    if isinstance(entry, Request):
        return entry.workload()
    count = entry.error_count()
    seconds = 1e-4 * min(count, MOST_SUGGESTIONS) + 1e-5 * min(count, MOST_ERRORS) + 1e-6 * count
    return Workload(seconds, memory=1000 * min(count, MOST_ERRORS))


class Batch(Request):
    """A request whose lists are its entries."""

    @classmethod
    def parsing_workload(cls, data: Any) -> Workload:
        # Each bad entry keeps an error, which is hundreds of times the size of a short one.
        lists = [data.get(name) for name in cls.model_fields] if isinstance(data, dict) else []
        count = sum(len(entries) for entries in lists if isinstance(entries, list))
        return Workload(1e-5 * count, _ADVICE, entries=count)

    def workload(self) -> Workload:
        entries = [entry for _, value in self if isinstance(value, list) for entry in value]
        total = combined(map(_entry_workload, entries), _ADVICE, len(entries))
        return total._replace(seconds=total.seconds + 3e-5 * len(entries))


class Entry(Record):
    model_config = Record.model_config | {"json_schema_extra": None}

    problem: Problem | None = Field(default=None, exclude_if=lambda problem: problem is None)
    """Why this entry was refused; absent when there is a result."""
