"""What counts as equal, and the few numerical tools that every method shares."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = list[float] | Floats
Bounds: TypeAlias = tuple[float, float]
# A number, or an array with one number for each trial or pair: the same formula serves both.
Numeric: TypeAlias = Any

ROUNDING = 1e-12
FORGIVEN = 1e-9
TINIEST = math.ulp(0.0)
# Elements in one batch of resampling: small enough to stay in a core's cache.
BATCH = 1 << 16


def at_most(value: Numeric, limit: Numeric) -> Numeric:
    """Every comparison with a threshold: `value <= limit`, forgiving rounding."""
    return value <= limit + FORGIVEN * abs(limit)


def at_least(value: Numeric, limit: Numeric) -> Numeric:
    """Whether `value >= limit`, forgiving rounding."""
    return at_most(-value, -limit)


def magnitude_of(values: Floats) -> float:
    """The size of the value that is farthest from zero."""
    return float(max(values.max(), -values.min()))


def safe_unit(magnitude: float) -> float:
    """A power of two to divide by, so that squares and cubes neither overflow nor vanish."""
    return 1.0 if magnitude == 0 or 1e-30 < magnitude < 1e30 else math.ldexp(1.0, math.frexp(magnitude)[1] - 1)


def smallest_gap(columns: Sequence[Values], tolerance: float) -> float:
    """The step of a coarse metric: 0 when all values are the same up to `tolerance`."""
    gaps = np.diff(np.sort(np.concatenate(columns)))
    gaps = gaps[gaps > tolerance]
    return float(gaps.min()) if gaps.size else 0.0


def pass_mark(scores: Floats) -> float | None:
    """What a pass is worth in 0/1 scores: 1, or 100 in percent, or 0 if none passed. None for other scores."""
    top = float(scores.max())
    if top not in (0.0, 1.0, 100.0) or not ((scores == 0) | (scores == top)).all():
        return None
    return top


def shared_pass_mark(*marks: float | None) -> float | None:
    """The one unit in which all sides are 0/1 scores, if there is one."""
    passes = set(marks) - {0.0}
    if len(passes) > 1:
        return None
    return passes.pop() if passes else 1.0


def find_root(function: Callable[[float], float], low: float, high: float, tolerance: float = 1e-13) -> float:
    """The zero of a monotone function; the nearer end when rounding has put it just outside the bracket."""
    at_low, at_high = function(low), function(high)
    if (at_low > 0) == (at_high > 0):
        return low if abs(at_low) <= abs(at_high) else high
    known = {low: at_low, high: at_high}
    root = optimize.brentq(
        lambda x: known[x] if x in known else function(x), low, high, xtol=1e-300, rtol=tolerance, disp=False
    )
    return float(root)


def first_true(holds: Callable[[int], bool], start: int, limit: int, guess: int = 0) -> int | None:
    """The least integer from `start` to `limit` at which a monotone condition holds."""
    below, above = start - 1, min(max(start, guess), limit)
    while not holds(above):
        if above >= limit:
            return None
        below, above = above, min(2 * above, limit)
    while above - below > 1:
        middle = (above + below) // 2
        below, above = (below, middle) if holds(middle) else (middle, above)
    return above


def generator(seed: int) -> np.random.Generator:
    """The source of every random draw."""
    return np.random.Generator(np.random.SFC64(seed))


def random_bytes(rng: np.random.Generator, count: int) -> NDArray[np.uint8]:
    """`rng` must give 64 bits at a time, as `generator`'s and NumPy's default do."""
    return rng.bit_generator.random_raw((count + 7) // 8).view(np.uint8)[:count]


def batch_sizes(total: int, width: int, elements: int = BATCH) -> list[int]:
    """Splits `total` rows of `width` elements into batches of about `elements`."""
    rows = max(1, elements // max(1, width))
    return [min(rows, total - done) for done in range(0, total, rows)]
