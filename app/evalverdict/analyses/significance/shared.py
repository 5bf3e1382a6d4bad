"""What the three test routes share."""

from typing import Any, Self

from evalverdict.contract.results import Interval, Result, interval_of
from evalverdict.stats.difference import DifferenceTest


class SignificanceResult(Result):
    difference: float | None
    """Candidate minus baseline, in the scores' unit."""
    interval: Interval | None
    """For the difference. It excludes zero exactly when the test is significant."""
    p_value: float | None
    """Two-sided."""
    significant: bool
    """Whether `p_value` is at most `alpha`."""

    @classmethod
    def of(cls, test: DifferenceTest, alpha: float, **others: Any) -> Self:
        interval = interval_of(test.bounds(alpha), 1 - alpha)
        return cls(
            difference=test.difference,
            interval=interval,
            p_value=test.p_value,
            significant=test.significant(alpha),
            **others,
        )


def melding_seconds(n: int) -> float:
    """The beta function slows down as its parameters grow."""
    return 0.001 if n <= 2000 else 0.002 if n <= 50_000 else 0.05
