"""The vocabulary that all results share."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from evalverdict.contract import notebooks
from evalverdict.contract.brief import brief
from evalverdict.contract.codes import WarningCode
from evalverdict.stats.numerics import Bounds


def _always_sent(schema: dict[str, Any]) -> None:
    schema["required"] = list(schema["properties"])


class Record(BaseModel):
    # A NaN or an infinity in a result is a fault here; it must not pass for a null.
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True, json_schema_extra=_always_sent)


class Interval(Record):
    """A two-sided confidence interval."""

    low: float
    """The low end."""
    high: float
    """The high end."""
    confidence: float
    """The share of such intervals that hold the truth."""


class Caveat(Record):
    """A weakness of the evidence."""

    code: str
    """A stable name, such as `small_sample` or `few_clusters`. More may be added."""
    message: str
    """What is weak, and what would fix it."""
    doubt: bool = False
    """Whether it is a sign that the verdict answers another question than was meant. Nothing is adopted then."""


class Result(Record):
    method: str
    """The method that really ran. More may be added."""
    warnings: list[Caveat]
    """Weaknesses of the evidence, and the reason for anything undefined."""

    def __repr__(self) -> str:
        return brief(self)

    __str__ = __repr__

    def _repr_html_(self) -> str | None:
        return notebooks.html_of(self) if notebooks.html_of else None


def interval_of(bounds: Bounds | None, confidence: float) -> Interval | None:
    return None if bounds is None else Interval(low=bounds[0] + 0.0, high=bounds[1] + 0.0, confidence=confidence)


def bounds_in(interval: Interval | None) -> Bounds | None:
    return None if interval is None else (interval.low, interval.high)


def caveat(code: WarningCode, message: str, *, doubt: bool = False) -> Caveat:
    return Caveat(code=code, message=message, doubt=doubt)
