"""How Python callers give a request: as itself, as a dict, or as keywords."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, Protocol, TypeVar, overload

from evalverdict.contract.pandas_series import check_order
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AnyRequest, Request, parse

Given = TypeVar("Given", bound=Request, contravariant=True)
Answer = TypeVar("Answer", covariant=True)


class Analysis(Protocol[Given, Answer]):
    __name__: str

    @overload
    def __call__(self, request: Given | Mapping[str, Any], *further: Any, **fields: Any) -> Answer: ...

    @overload
    def __call__(self, **fields: Any) -> Answer: ...


def request_from(model: type[AnyRequest], given: object, fields: Mapping[str, Any]) -> AnyRequest:
    """Keywords are laid over what was given."""
    if isinstance(given, model):
        if not fields:
            return given
        given = {name: getattr(given, name) for name in given.model_fields_set & model.model_fields.keys()}
    if not isinstance(given, Mapping | None):
        raise Refusal.at("", f"Is a {type(given).__name__}; give a {model.__name__}, a dict of its fields, or keywords")
    data = model.spelt_out({**(given or {}), **fields})
    check_order(data)
    return parse(model, data)


def takes_fields(function: Callable[Concatenate[AnyRequest, ...], Answer]) -> Analysis[AnyRequest, Answer]:
    """Lets a function's first parameter, a request, be given as a dict or as keywords. The others pass through."""
    first, *others = inspect.signature(function).parameters.values()

    @functools.wraps(function)
    def call(request: object = None, *further: Any, **fields: Any) -> Answer:
        own = {each.name: fields.pop(each.name) for each in others if each.name in fields}
        return function(request_from(first.annotation, request, fields), *further, **own)

    call.__doc__ = (
        f"{inspect.getdoc(function)}\n\nGive a {first.annotation.__name__}, a dict of its fields, or those as keywords."
    )
    return call
