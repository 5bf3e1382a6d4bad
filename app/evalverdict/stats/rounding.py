"""The noise of rounding, which stands in for the spread of values that do not vary. A tie must not give p = 0."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from evalverdict.stats.numerics import ROUNDING, Values, smallest_gap

ROUNDING_SD = 1 / math.sqrt(12)
"""The SD of an error that is spread evenly over one step."""
_SINGLE_PRECISION = float(np.finfo(np.float32).eps)
_MOST_DENOMINATOR, _SHORT_DIGITS, _MOST_READ = 1000, 6, 100


def rounding_sd(columns: Sequence[Values], tolerance: float, *, in_logs: bool = False) -> float:
    """A side that varies shows the metric's step as its smallest gap. Constant sides show only how they are written."""
    if any(np.ptp(column) > tolerance for column in columns):
        return smallest_gap(columns, tolerance) * ROUNDING_SD
    gap = float(abs(columns[-1][0] - columns[0][0]))
    return written_sd(np.array([column[0] for column in columns]), gap * (gap > tolerance), in_logs=in_logs)


def written_sd(values: Values, gap: float, *, in_logs: bool = False) -> float:
    """The SD of rounding to the finest step in which a value is written: 0.001 for 0.812, and 10 for 70.

    The step is at most the `gap` that was measured. Without one, a whole number counts as written to its units.
    """
    distinct = np.unique(np.exp(values) if in_logs else values)
    step = min((_step(value) for value in distinct[distinct != 0][:_MOST_READ].tolist()), default=0.0)
    unit = float(distinct.mean()) if in_logs else 1.0
    return min(step / unit, abs(gap) or 1 / unit) * ROUNDING_SD


def _step(value: float) -> float:
    # 0.7 in single precision is written as 0.699999988079071.
    is_single = abs(value) < 1e38 and float(np.float32(value)) == value
    tolerance = (_SINGLE_PRECISION if is_single else ROUNDING) * abs(value)
    digits = next(count for count in range(1, 18) if abs(float(f"{value:.{count - 1}e}") - value) <= tolerance)
    fraction = Fraction(value).limit_denominator(_MOST_DENOMINATOR)
    # Two right of three has endless digits, and a step of a third.
    if digits > _SHORT_DIGITS and fraction.denominator > 1 and abs(fraction - value) <= ROUNDING * min(abs(value), 1):
        return 1 / fraction.denominator
    return float(f"1e{int(f'{value:.{digits - 1}e}'.partition('e')[2]) - digits + 1}")
