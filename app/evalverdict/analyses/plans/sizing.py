"""What the power plans share: given two of size, difference and power, find the third."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from evalverdict.contract.fields import MAX_COUNT, LargeCount, Number, PositiveCount
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import AtAlpha, across_fields
from evalverdict.contract.results import Result, caveat
from evalverdict.stats.numerics import FORGIVEN


class PowerRequest(AtAlpha):
    difference: Number | None = None
    """The true difference to detect. Leave it out to get the smallest that `n` detects."""
    n: PositiveCount | None = None
    """The size. Leave it out to get the size that `difference` needs; give both to get the power."""
    power: Annotated[float, Field(strict=True, gt=0, le=0.999999)] = 0.8
    """The wanted chance of a significant result."""
    comparisons: PositiveCount = 1
    """How many comparisons will be made; `alpha` is divided by it."""

    @property
    def level(self) -> float:
        return self.alpha / self.comparisons

    @across_fields
    def _check_question(self) -> None:
        if self.power <= self.level:
            raise Refusal.at("/power", "Is no more than `alpha`, which chance alone reaches; 0.8 is usual")
        if self.difference is None and self.n is None:
            raise Refusal.at("/difference", "Give `difference`, `n`, or both")
        if self.difference is not None and abs(self.difference) < 1e-300:
            raise Refusal.at("/difference", "No size detects a difference of 0; give the smallest that matters")


class PowerPlan(Result):
    """A size, a difference, and the power that the one has for the other."""

    n: int
    """As given, or the first size that reaches the power: pairs, or items in each group."""
    n_formula: LargeCount | None
    """The textbook's size for that difference and the wanted power, rounded up."""
    difference: float | None
    """As given, or the smallest that is detectable; null if none is."""
    power: float | None
    """The power reached."""


@dataclass(frozen=True)
class Sizing:
    method: str
    formula: Callable[[float], float]
    size: Callable[[float], int | None]
    detectable: Callable[[int], float | None]
    power: Callable[[float, int], float]


def rounded_up(size: float) -> int:
    return math.ceil(min(size, 1e18) - min(size * FORGIVEN, 1e-6))


def too_fine(pointer: str) -> Refusal:
    return Refusal.at(pointer, f"Would need more than {MAX_COUNT:,} items; raise it")


def solve(request: PowerRequest, sizing: Sizing) -> PowerPlan:
    difference, n = request.difference, request.n
    if n is None and difference is not None:
        n = sizing.size(difference)
    if n is None or n > MAX_COUNT:
        raise too_fine("/difference")
    difference = difference or sizing.detectable(n)
    if not difference:
        message = f"No difference reaches that power at a size of {n:,}. Raise `n`."
        warnings = [caveat("too_few", message)]
        return PowerPlan(method=sizing.method, warnings=warnings, n=n, n_formula=None, difference=None, power=None)
    return PowerPlan(
        method=sizing.method,
        warnings=[],
        n=n,
        n_formula=max(1, rounded_up(sizing.formula(difference))),
        difference=difference,
        power=sizing.power(difference, n),
    )
