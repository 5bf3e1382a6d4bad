"""A run's metric as a curve, and the one number that is taken of it. Its points are never runs of their own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evalverdict.contract.fields import MAX_MAGNITUDE, plain_number
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import counted, number, short
from evalverdict.decision.criteria import MetricSpec, Reduction
from evalverdict.stats.numerics import Floats


class Curve(NamedTuple):
    """The points that count: those up to `at_step` that are finite."""

    steps: Floats
    values: Floats
    ending: str | None
    """What it ends in, if that is no number."""
    n_not_finite: int
    last_step: float
    """Where it ended, before any cut."""
    ends_in_gap: bool

    def smoothed(self, window: int) -> tuple[Floats, Floats]:
        """The mean of each `window` neighbouring points, at the step of the last of them."""
        if window == 1:
            return self.steps, self.values
        # Summed from the end, so that a huge first loss does not take the digits of the later ones.
        totals = np.append(self.values[::-1].cumsum()[::-1], 0.0)
        return self.steps[window - 1 :], (totals[:-window] - totals[window:]) / window

    def falls_short(self, spec: MetricSpec) -> bool:
        """Whether it ends before the step that was asked for. Early stopping leaves a run's best point in place."""
        return spec.at_step is not None and self.last_step < spec.at_step and spec.reduce is not Reduction.BEST

    def reduced(self, spec: MetricSpec, pointer: str) -> float:
        if len(self.values) < spec.window:
            cause = f"Has {counted(len(self.values), 'point')}" + " up to `at_step`" * (spec.at_step is not None)
            fix = "lower `window`" if len(self.values) else "raise `at_step`"
            raise Refusal.at(pointer, f"{cause}, and needs {spec.window:,}; {fix}")
        _, values = self.smoothed(spec.window)
        if spec.reduce is Reduction.BEST:
            return float(values[(spec.direction.sign * values).argmax()])
        return float(values[-1] if spec.reduce is Reduction.LAST else values.mean())


def is_curve(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _numbers(given: Any, pointer: str) -> tuple[Floats, list[Any]]:
    listed = given.tolist() if hasattr(given, "tolist") else list(given)
    if not set(map(type, listed)) <= {float, type(None)}:
        for index, value in enumerate(map(plain_number, listed)):
            if value is not None and not (
                isinstance(value, float) or (isinstance(value, int) and abs(value) <= MAX_MAGNITUDE)
            ):
                raise Refusal.at(f"{pointer}/{index}", "Input should be a number of at most 1e100 in size")
    return np.array(listed, float), listed


def read_curve(points: Any, steps: Any, spec: MetricSpec, run: str) -> Curve:
    """`run` is the pointer to the run that has these `points` and `steps`."""
    values, listed = _numbers(points, run + pointer_to("metrics", spec.name))
    given = np.not_equal(np.array(listed, object), np.array(None)) if None in listed else np.ones(len(values), bool)
    at = _steps(steps, len(values), spec, f"{run}/steps")
    kept = given if spec.at_step is None else given & (at <= spec.at_step)
    # A loss beyond every limit has diverged, as an infinite one has.
    finite = kept & (np.abs(values) <= MAX_MAGNITUDE)
    last = int(np.flatnonzero(kept)[-1]) if kept.any() else None
    ending = "null" if not given.any() else None if last is None or finite[last] else f"{values[last]:g}"
    last_step = float(at[given].max(initial=-np.inf))
    return Curve(at[finite], values[finite], ending, int((kept & ~finite).sum()), last_step, not given[-1:].all())


def _steps(given: Any, count: int, spec: MetricSpec, pointer: str) -> Floats:
    # A runner's own `steps` is often the length of its training, which matters only to a cut.
    if given is None or not (is_curve(given) or spec.at_step is not None):
        return np.arange(float(count))
    steps = _numbers(given, pointer)[0] if is_curve(given) else np.empty(0)
    if len(steps) != count:
        raise Refusal.at(
            pointer,
            f"Should list a step for each of the {count:,} points of {short(spec.name)}; fill a curve's gaps with null",
        )
    if not ((np.abs(steps) <= MAX_MAGNITUDE).all() and (np.diff(steps) >= 0).all()):
        raise Refusal.at(pointer, "Should be finite numbers that never fall; sort the points by their steps")
    return steps


def curve_caveats(curves: Sequence[Curve], spec: MetricSpec) -> list[Caveat]:
    warnings, name = [], short(spec.name)
    if count := sum(curve.n_not_finite for curve in curves):
        message = (
            f"Skipped {counted(count, 'point')} of {name} that were NaN or infinite. Check that those runs recovered."
        )
        warnings.append(caveat("incomplete_metrics", message))
    ends = [curve.last_step if spec.at_step is None else min(curve.last_step, spec.at_step) for curve in curves]
    if min(ends) < (longest := max(ends)):
        message = f"The curves of {name} end at steps from {number(min(ends), 12)} to {number(longest, 12)}."
        # JavaScript writes NaN as null, so a curve that alone trails off in nulls may have diverged.
        shorter = (curve for curve, end in zip(curves, ends, strict=True) if end < longest)
        doubt = any(curve.ends_in_gap or curve.falls_short(spec) for curve in shorter)
        warnings.append(
            caveat("unequal_curves", f"{message} To compare equal training, set `at_step` to the lowest.", doubt=doubt)
        )
    return warnings
