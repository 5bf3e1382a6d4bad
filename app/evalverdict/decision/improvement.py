"""From a difference to an improvement: signed, scaled, and with the baseline's own noise in view."""

import math

from evalverdict.contract.results import Caveat, caveat
from evalverdict.decision.criteria import ImprovementMode, MetricSpec
from evalverdict.decision.evidence import Measurement
from evalverdict.stats.clusters import effective_size
from evalverdict.stats.numerics import ROUNDING, Bounds
from evalverdict.stats.proportion import wilson
from evalverdict.stats.ratio import Ratio, correlation_with_baseline

_ZERO_BASELINE = caveat(
    "zero_baseline",
    "The baseline's mean is zero, so the improvement is absolute, and any share of that mean is a threshold of 0. "
    "Set `improvement_mode: absolute` and a threshold in the metric's unit.",
)
_UNBOUNDED = caveat(
    "too_few",
    "The baseline's mean cannot be told from zero, so the relative improvement has no interval. Add data, or use "
    "`improvement_mode: absolute` or the log scale.",
)


class Improvement:
    __slots__ = ("_ratio", "bounds", "difference_bounds", "mode", "range", "threshold", "unit", "value", "warnings")

    def __init__(self, spec: MetricSpec, measured: Measurement, alpha: float) -> None:
        level, sign = measured.baseline.tested.mean, spec.direction.sign
        self.mode, self.unit, self.threshold = spec.mode, 1.0, spec.improvement_threshold
        self.warnings: list[Caveat] = []
        if self.mode is ImprovementMode.RELATIVE and abs(level) <= ROUNDING * measured.magnitude:
            self.mode, self.threshold, self.warnings = ImprovementMode.ABSOLUTE, 0.0, [_ZERO_BASELINE]
        elif self.mode is ImprovementMode.RELATIVE:
            self.unit = abs(level)
        self.value = sign * measured.test.difference / self.unit + 0.0
        self.difference_bounds = measured.test.bounds(alpha)
        self.bounds = _scaled(self.difference_bounds, sign * self.unit)
        self.range = self.bounds or (-math.inf, math.inf)
        """The improvements that are not ruled out. A ratio without an interval may still have a known sign."""
        self._ratio: Ratio | None = None
        if self.bounds is not None and self.mode is ImprovementMode.RELATIVE:
            self._allow_for_baseline_noise(measured, self.bounds, sign, alpha)

    def _allow_for_baseline_noise(self, measured: Measurement, bounds: Bounds, sign: int, alpha: float) -> None:
        test, baseline, (low, high) = measured.test, measured.baseline, bounds
        critical = test.critical_value(alpha) or (high - low) / 2 * self.unit / test.forecast_error()
        errors = *measured.side_errors, test.standard_error or 0.0
        correlation = correlation_with_baseline(*errors) * (sign if baseline.tested.mean > 0 else -sign)
        reach = self.value - low, high - self.value
        self._ratio = Ratio(self.value, reach, _baseline_reach(measured, errors[0], critical), correlation)
        self.bounds = self._ratio.bounds()
        if self.bounds is not None and measured.pass_mark:
            # A rate can fall by all of itself at most.
            low, high = self.bounds
            self.bounds = (max(low, -1.0), high) if sign > 0 else (low, min(high, 1.0))
        self.range = self.bounds or (0.0 if low >= 0 else -math.inf, 0.0 if high <= 0 else math.inf)
        self.warnings += [_UNBOUNDED] * (self.bounds is None)

    def widening(self, improvement: float) -> float:
        """How many times the difference's own half-width it takes to rule this improvement out."""
        return 1.0 if self._ratio is None else self._ratio.widening(improvement)


def _baseline_reach(measured: Measurement, error: float, critical: float) -> Bounds:
    """How far the baseline's interval reaches towards zero and away from it, as parts of its mean."""
    mean, mark = measured.baseline.tested.mean, measured.pass_mark
    if not mark or measured.corrected:
        return (critical * error / abs(mean),) * 2
    rate, n = min(mean / mark, 1.0), measured.baseline.tested.n
    low, high = wilson(rate, effective_size(rate, error / mark, math.inf, n), critical)
    return 1 - float(low) / rate, float(high) / rate - 1


def _scaled(bounds: Bounds | None, unit: float) -> Bounds | None:
    if bounds is None:
        return None
    return (bounds[0] / unit, bounds[1] / unit) if unit > 0 else (bounds[1] / unit, bounds[0] / unit)
