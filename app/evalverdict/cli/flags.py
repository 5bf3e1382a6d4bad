"""The flags for a file command's options. Their values are checked by the route's own model."""

import json
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

# Loading the models themselves would make --help wait for SciPy.
TABLE = Path(__file__).with_name("flags.json")
JSON_OR_FILE = "JSON_OR_FILE"
_TYPES = {"switch": bool | None, "one": str | None, "several": list[str] | None}


def flags_of(command: str) -> dict[str, dict[str, Any]]:
    """Each option's flag as `flag_table` wrote it, by the option's name."""
    # A new command has none until `make generate` has run, which loads the commands too.
    flags: dict[str, dict[str, Any]] = json.loads(TABLE.read_bytes()).get(command, {})
    return flags


def as_parameter(name: str, names: list[str], takes: str, **shown: Any) -> Parameter:
    """One of those flags as Typer takes it."""
    kind = Annotated[_TYPES[takes], Option(*names, show_default=False, **shown)]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def spelt(option: str) -> str:
    return f"--{option.replace('_', '-')}"
