"""From a difference to an improvement: signed, scaled, and with the baseline's own noise in view."""

from evalverdict.contract.results import Caveat, caveat
from evalverdict.decision.criteria import ImprovementMode, MetricSpec
from evalverdict.decision.evidence import Measurement
from evalverdict.stats.numerics import ROUNDING, Bounds, at_most
from evalverdict.stats.ratio import RatioErrors

_ZERO_BASELINE = caveat(
    "zero_baseline",
    "The baseline's mean is zero, so the improvement and its threshold are absolute, not relative. "
    "Set `improvement_mode: absolute` and a threshold in the metric's unit.",
)
_ADVICE = "Read `ratio_interval` where there is one, or use `improvement_mode: absolute` or the log scale."
_NOISY_BASELINE = caveat(
    "noisy_baseline",
    "The baseline's mean has a standard error of over 5% of itself, so the relative improvement is less sure than its "
    f"interval says. {_ADVICE}",
)
_UNCERTAIN_RATIO = caveat(
    "uncertain_ratio",
    "The change is large enough for the baseline's noise to matter, and `improvement_interval` leaves that noise out. "
    + _ADVICE,
)
# An interval whose true standard error is 8% larger than it assumes covers 93% instead of 95%.
_TOLERATED_WIDENING = 1.08


class Improvement:
    __slots__ = ("bounds", "difference_bounds", "mode", "ratio_bounds", "unit", "value", "warnings")

    def __init__(self, spec: MetricSpec, measured: Measurement, alpha: float) -> None:
        level, sign = measured.baseline.tested.mean, spec.direction.sign
        self.mode, self.unit = spec.mode, 1.0
        self.warnings: list[Caveat] = []
        self.ratio_bounds: Bounds | None = None
        if self.mode is ImprovementMode.RELATIVE and abs(level) <= ROUNDING * measured.magnitude:
            self.mode, self.warnings = ImprovementMode.ABSOLUTE, [_ZERO_BASELINE]
        self.difference_bounds = measured.test.bounds(alpha)
        if self.mode is ImprovementMode.RELATIVE:
            self.unit = abs(level)
            self._allow_for_baseline_noise(measured, sign, alpha)
        self.value = sign * measured.test.difference / self.unit + 0.0
        self.bounds = _scaled(self.difference_bounds, sign * self.unit)

    def _allow_for_baseline_noise(self, measured: Measurement, sign: int, alpha: float) -> None:
        test, level = measured.test, measured.baseline.tested.mean
        errors = RatioErrors(
            measured.baseline.standard_error / self.unit,
            measured.candidate.standard_error / self.unit,
            (test.standard_error or 0.0) / self.unit,
        )
        change = test.difference / level
        if not at_most(errors.baseline, 0.05):
            self.warnings.append(_NOISY_BASELINE)
        elif self.difference_bounds and errors.delta_method(change) > _TOLERATED_WIDENING * errors.difference > 0:
            self.warnings.append(_UNCERTAIN_RATIO)
        if test.standard_error and (critical := test.critical_value(alpha)):
            self.ratio_bounds = _scaled(errors.fieller(change, critical), sign if level > 0 else -sign)


def _scaled(bounds: Bounds | None, unit: float) -> Bounds | None:
    if bounds is None:
        return None
    return (bounds[0] / unit, bounds[1] / unit) if unit > 0 else (bounds[1] / unit, bounds[0] / unit)
