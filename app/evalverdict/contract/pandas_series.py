"""pandas' Series, known by their methods so that pandas need not be installed."""

from collections.abc import Iterator, Mapping
from typing import Any

from evalverdict.contract.refusal import Refusal, pointer_to

_DEEPEST = 4


def is_series(values: Any) -> bool:
    return hasattr(values, "isna") and hasattr(values, "index") and values.ndim == 1


def check_order(data: Mapping[str, Any]) -> None:
    """Lists pair by position, and pandas by its index. Where the two differ, either could be what was meant."""
    met: list[tuple[str, Any]] = []
    for pointer, index in _indexes(data, "") if data.get("paired") is not False else ():
        if any(index.equals(other) for _, other in met):
            continue
        for place, other in met:
            if len(index) == len(other) and index.isin(other).all():
                fix = "sort both with sort_index(), or give each one's index as its `items`"
                raise Refusal.at(pointer, f"Has the index of {place} in another order; {fix}", "pairing_error")
        met.append((pointer, index))


def _indexes(value: Any, pointer: str) -> Iterator[tuple[str, Any]]:
    """The indexes of the Series that no `items` pair."""
    if is_series(value):
        yield pointer, value.index
    elif pointer.count("/") < _DEEPEST and isinstance(value, Mapping) and value.get("items") is None:
        for name, inner in value.items():
            yield from _indexes(inner, pointer + pointer_to(name))
    elif pointer == "/systems" and isinstance(value, list | tuple):
        for place, inner in enumerate(value):
            yield from _indexes(inner, pointer + pointer_to(place))
