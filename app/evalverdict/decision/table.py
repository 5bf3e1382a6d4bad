"""The one decision table."""

from evalverdict.decision.verdict import Outcome
from evalverdict.stats.numerics import at_least, at_most


def decide(
    improvement: float, threshold: float, p_value: float | None, adjusted_p_value: float | None, alpha: float
) -> tuple[Outcome, str]:
    """The table's rows for runs that did not fail."""
    if not at_least(abs(improvement), threshold):
        return Outcome.NOISE, "below_threshold"
    if p_value is None:
        return Outcome.NOISE, "too_few"
    if not at_most(p_value, alpha) or improvement == 0:
        return Outcome.NOISE, "not_significant"
    if adjusted_p_value is not None and not at_most(adjusted_p_value, alpha):
        return Outcome.NOISE, "not_significant_after_correction"
    return Outcome.IMPROVED if improvement > 0 else Outcome.REGRESSED, "significant"
