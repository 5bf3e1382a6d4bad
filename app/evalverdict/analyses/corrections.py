"""Adjusting a family of p-values."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Annotated

import numpy as np
from pydantic import Field

from evalverdict.contract.calls import takes_fields
from evalverdict.contract.fields import Probability
from evalverdict.contract.limits import Workload
from evalverdict.contract.requests import AtAlpha
from evalverdict.contract.results import Result
from evalverdict.stats import corrections
from evalverdict.stats.numerics import Floats, at_most


class CorrectionMethod(StrEnum):
    """`holm` and `bonferroni` limit the chance of any false result; `benjamini_hochberg`, their expected share."""

    HOLM = "holm"
    BONFERRONI = "bonferroni"
    BENJAMINI_HOCHBERG = "benjamini_hochberg"


class Correction(StrEnum):
    """A correction for making many tests, or `none`."""

    HOLM = "holm"
    BONFERRONI = "bonferroni"
    BENJAMINI_HOCHBERG = "benjamini_hochberg"
    NONE = "none"


_ADJUST: dict[str, Callable[[Floats], Floats]] = {
    Correction.HOLM: corrections.holm,
    Correction.BONFERRONI: corrections.bonferroni,
    Correction.BENJAMINI_HOCHBERG: corrections.benjamini_hochberg,
    Correction.NONE: lambda p_values: p_values,
}


def adjust(p_values: Floats | Sequence[float | None], correction: Correction | CorrectionMethod) -> Floats:
    """The adjusted p-values of a family along the last axis. A test that has none, as None or NaN, counts as p = 1."""
    return _ADJUST[correction](np.nan_to_num(np.asarray(p_values, float), nan=1.0))


class CorrectionsRequest(AtAlpha):
    """The p-values of every test that was made."""

    p_values: Annotated[list[Probability], Field(min_length=1, fail_fast=True)]
    """One for each test, including those that came to nothing."""
    method: CorrectionMethod = CorrectionMethod.HOLM
    """Which correction to make."""

    def workload(self) -> Workload:
        return Workload(5e-7 * len(self.p_values), scores=len(self.p_values))


class CorrectionsResult(Result):
    """Adjusted p-values, in the order given."""

    adjusted_p_values: list[float]
    """Each can be compared with `alpha` directly."""
    significant: list[bool]
    """Whether each adjusted p-value is at most `alpha`."""


@takes_fields
def correct(request: CorrectionsRequest) -> CorrectionsResult:
    """Adjusts a family of p-values for their number."""
    adjusted = adjust(request.p_values, request.method)
    return CorrectionsResult(
        method=request.method,
        warnings=[],
        adjusted_p_values=adjusted.tolist(),
        significant=at_most(adjusted, request.alpha).tolist(),
    )
