"""What a route's function may ask for in its signature: one request, and perhaps the limits and a reporter."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, ParamSpec, get_type_hints

import fastapi

from evalverdict.contract.limits import Limits
from evalverdict.contract.requests import Request
from evalverdict.contract.results import Result
from evalverdict.reports.content.report import Report

Endpoint = Callable[..., Result]
Arguments = ParamSpec("Arguments")


class Reporter:
    """Takes the way to make a report, which is made only if the Accept header asks for one."""

    def __init__(self) -> None:
        self.make: Callable[[], Report] | None = None

    def offer(self, make: Callable[Arguments, Report], *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        self.make = functools.partial(make, *args, **kwargs)


def _limits(request: fastapi.Request) -> Limits:
    limits: Limits = request.app.state.lanes.limits
    return limits


Reports = Annotated[Reporter, fastapi.Depends()]
ServiceLimits = Annotated[Limits, fastapi.Depends(_limits)]


class Signature(NamedTuple):
    model: type[Request]
    parameters: dict[str, type]
    takes_files: bool
    has_report: bool


@functools.cache
def signature_of(endpoint: Endpoint) -> Signature:
    parameters: dict[str, Any] = {name: kind for name, kind in get_type_hints(endpoint).items() if name != "return"}
    models = [kind for kind in parameters.values() if kind not in {Limits, Reporter}]
    if len(models) != 1 or not issubclass(models[0], Request):
        raise TypeError(f"{endpoint} runs in a worker: it can take one Request, ServiceLimits and Reports, and no more")
    return Signature(models[0], parameters, "files" in models[0].model_fields, Reporter in parameters.values())
