"""How Python callers give files: as Sources or paths, with options as an object, a dict or keywords."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from evalverdict.contract.calls import Answer, request_from
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.readers.options import TableOptions
from evalverdict.readers.paths import PathLike, refusing_bad_paths, sources_in
from evalverdict.readers.source import Source

Options = TypeVar("Options", bound=TableOptions, contravariant=True)


class FileAnalysis(Protocol[Options, Answer]):
    __name__: str

    def __call__(
        self,
        sources: Sequence[Source] | Sequence[PathLike] | PathLike | Mapping[str, Any] | None = None,
        options: Options | Mapping[str, Any] | None = None,
        limits: Limits | None = None,
        **fields: Any,
    ) -> Answer: ...


def takes_paths(function: Callable[[Sequence[Source], Options, Limits], Answer]) -> FileAnalysis[Options, Answer]:
    model = inspect.signature(function).parameters["options"].annotation

    @functools.wraps(function, assigned=("__module__", "__name__", "__qualname__"))
    def call(sources: Any = None, options: Any = None, limits: Limits | None = None, **fields: Any) -> Answer:
        if isinstance(sources, Mapping):
            sources, fields = None, {**sources, **fields}
        given = fields.pop("files", None) if sources is None else sources
        several = isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "columns")
        files: list[Any] = list(given) if several else [given] * (given is not None)
        settled = request_from(model, options, fields)
        if all(isinstance(file, Source) for file in files):
            return function(files, settled, limits or Limits())
        if not all(isinstance(file, str | os.PathLike) for file in files):
            raise Refusal.at("/files", "Should be paths of files or folders, or else all be Sources")
        with refusing_bad_paths():
            return function(sources_in(files), settled, limits or Limits())

    call.__doc__ = (
        f"{inspect.getdoc(function)}\n\n"
        f"Give paths or Sources, and then a {model.__name__}, a dict of its fields, or those as keywords."
    )
    return call
