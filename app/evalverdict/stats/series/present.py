"""Where a series stands now: its last level against the earlier ones, and its last points against that level."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from evalverdict.stats.distributions import t_critical
from evalverdict.stats.numerics import ROUNDING, Floats
from evalverdict.stats.series.levels import Level
from evalverdict.stats.series.segmentation import Segmentation

# However lax alpha is, a point that is far out is one in a thousand.
_FAR = 0.001
_FEWEST_DEGREES = 2
# By then a collapse is significant, even after three points and among thousands of series.
_LONGEST_DEPARTURE = 40


class Departure(NamedTuple):
    """The last points of a series, which are far from its level but too few to make a new one."""

    n: int
    level: Level
    """The level without them."""


def better_levels(found: Segmentation, sign: int, since: int) -> Iterator[Level]:
    """The levels that reach point `since` and are significantly better than the last. `sign` is 1 if higher is."""
    *earlier, last = found.levels
    rivals = [level for level in earlier if level.stop > since]
    for level in rivals:
        if sign * (level.mean - last.mean) > 0:
            test = found.test(level, last)
            # The levels are known by now, so there is only the choice among them to allow for.
            if min(test.p_value, len(rivals) * test.fixed_p_value) <= found.alpha:
                yield level


def departure(found: Segmentation, values: Floats, sign: int) -> Departure | None:
    """The last points if they are far out on the bad side, or on either side of a history that never varied."""
    *earlier, last = found.levels
    squares, rough = sum(level.squares for level in earlier), found.points.roughness.item(-1)
    level, nearest = found.value_of(last.mean), values.item(-1)
    side, longest = math.copysign(1, nearest - level), None
    for n in range(1, min(_LONGEST_DEPARTURE, len(values) - _FEWEST_DEGREES) + 1):
        stop = int(found.kept.searchsorted(len(values) - n))
        degrees = stop - len(found.levels)
        if side * (values.item(-n) - level) <= 0 or stop <= last.start or degrees < _FEWEST_DEGREES:
            break
        history = found.points.level(last.start, stop)
        nearest = side * min(side * nearest, side * values.item(-n))
        sd = max(math.sqrt((squares + history.squares) / degrees), ROUNDING)
        is_constant = sd == ROUNDING and history.n == len(values) - n - found.kept.item(last.start)
        reach = t_critical(min(found.alpha, _FAR), degrees) * sd * math.sqrt(rough**2 + 1 / history.weight)
        if (side != sign or is_constant) and side * (nearest - found.value_of(history.mean)) > reach * found.unit:
            longest = Departure(n, history)
    return longest
