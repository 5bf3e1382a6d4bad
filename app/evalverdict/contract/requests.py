"""The base of all requests, and how plain data becomes one."""

import difflib
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from evalverdict.contract.fields import Alpha
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import MOST_ERRORS, Refusal, pointer_to


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    def workload(self) -> Workload:
        return Workload()


AnyRequest = TypeVar("AnyRequest", bound=Request)


def parse(model: type[AnyRequest], data: Any) -> AnyRequest:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise refusal_for(error) from None


def refusal_for(error: ValidationError) -> Refusal:
    if error.error_count() > 10_000:
        return Refusal.at("", f"{error.error_count():,} fields are unknown or wrong; see /docs for this route's fields")
    found = error.errors(include_url=False, include_input=False)[:MOST_ERRORS]
    errors = [(_pointer(details), _message(details)) for details in found]
    more = f" ({error.error_count() - 1:,} more in `errors`)" if len(errors) > 1 else ""
    return Refusal("invalid_request", f"{errors[0][0] or 'The body'}: {errors[0][1]}{more}", errors)


def _pointer(details: ErrorDetails) -> str:
    index = details.get("ctx", {}).get("index")
    return pointer_to(*details["loc"], *([] if index is None else [index]))


def _message(details: ErrorDetails) -> str:
    bounds = details.get("ctx", {})
    if details["type"] == "extra_forbidden":
        name = str(details["loc"][-1])[:80]
        similar = difflib.get_close_matches(name, sorted(set(_field_names(Request))), n=1, cutoff=0.8)
        return "Unknown field; " + (f"is it `{similar[0]}`?" if similar and similar != [name] else "remove it")
    if details["type"] in {"model_type", "dict_type"}:
        return "Input should be a JSON object"
    if 0.99 < bounds.get("lt", bounds.get("le", 0)) <= 1:
        return f"{details['msg']}; give a fraction, not a percentage"
    for name, words in (("ge", "at least"), ("le", "at most")):
        if name in bounds:
            return f"Input should be {words} {bounds[name]:g}"
    return details["msg"]


def _field_names(model: type[Request]) -> Iterator[str]:
    yield from model.model_fields
    for subclass in model.__subclasses__():
        yield from _field_names(subclass)


class AtAlpha(Request):
    alpha: Alpha = 0.05
    """The two-sided significance level. Intervals are at 1 - alpha."""
