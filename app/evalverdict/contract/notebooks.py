"""How a result shows itself in a notebook. Reports lie above the contract, so the top level says how to make one."""

from collections.abc import Callable

html_of: Callable[..., str] | None = None
