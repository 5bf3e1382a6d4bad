"""The exact power of the exact McNemar test, and the sizes and differences that reach a given power."""

import functools
import math
from collections.abc import Callable

import numpy as np
from scipy import special

from evalverdict.stats.binomial import chances_of, likely_counts
from evalverdict.stats.distributions import z_critical
from evalverdict.stats.numerics import Floats, Numeric, at_least, at_most, find_root, first_true

# Past this many discordant pairs the saddlepoint tail is within 1e-6 of the exact one, and 50 times faster.
_EXACT_UP_TO = 20_000
_SCAN_UP_TO = 200_000


def _upper_tail(wins: Floats, pairs: Floats, share: float) -> Numeric:
    """P(Binomial(pairs, share) >= wins), for wins of at least 1."""
    if pairs[0] > _EXACT_UP_TO and 0.25 < share < 0.75:
        edge = wins - 0.5
        deviance = special.kl_div(edge, pairs * share) + special.kl_div(pairs - edge, pairs * (1 - share))
        return special.ndtr(np.sign(pairs * share - edge) * np.sqrt(2 * np.maximum(deviance, 0)))
    return np.where(wins > pairs, 0.0, special.betainc(wins, np.maximum(pairs - wins + 1, 1), share))


def _critical_wins(pairs: Floats, alpha: float) -> Floats:
    """The fewest wins that are significant, for each number of discordant pairs."""
    wins = np.minimum(np.ceil((pairs + 1 + z_critical(alpha) * np.sqrt(pairs)) / 2), pairs + 1)
    while (
        spare := (wins - 1 > pairs / 2) & at_most(2 * _upper_tail(np.maximum(wins - 1, 1), pairs, 0.5), alpha)
    ).any():
        wins -= spare
    while (short := ~at_most(2 * _upper_tail(wins, pairs, 0.5), alpha)).any():
        wins += short
    return wins


def _rejection(wins: Floats, pairs: Floats, difference: float, discordance: float) -> Numeric:
    share = min(1.0, (1 + abs(difference) / discordance) / 2)
    return _upper_tail(wins, pairs, share) + _upper_tail(wins, pairs, 1 - share)


def power_curve(n: int, discordance: float, alpha: float) -> Callable[[float], float]:
    """Power as a function of the true difference, averaged over the number of discordant pairs."""
    pairs = likely_counts(n, n, discordance)
    wins, weights = _critical_wins(pairs, alpha), chances_of(pairs, n, discordance)
    return lambda difference: min(1.0, float((weights * _rejection(wins, pairs, difference, discordance)).sum()))


def detectable_difference(n: int, discordance: float, alpha: float, power: float) -> float | None:
    """The smallest difference that reaches `power`; None if even winning every discordant pair would not."""
    curve = functools.cache(power_curve(n, discordance, alpha))
    if not at_least(curve(discordance), power):
        return None
    # The curve is flat far from the normal approximation's answer, so a bracket around that saves half of the steps.
    guess = (z_critical(alpha) + float(special.ndtri(power))) * math.sqrt(discordance / n)
    near = 0 < 1.1 * guess < discordance and curve(0.95 * guess) < power < curve(1.1 * guess)
    low, high = (0.95 * guess, 1.1 * guess) if near else (0.0, discordance)
    return find_root(lambda difference: curve(difference) - power, low, high, 1e-10)


def connor_size(difference: float, discordance: float, alpha: float, power: float) -> float:
    """Connor (1987)."""
    spread = math.sqrt(max(discordance - difference**2, 0.0))
    root = max(z_critical(alpha) * math.sqrt(discordance) + float(special.ndtri(power)) * spread, 0.0) / abs(difference)
    return root * root


def required_size(difference: float, discordance: float, alpha: float, power: float, limit: int) -> int | None:
    """The fewest pairs with which the exact McNemar test reaches `power`; None if that is over `limit`."""
    guess = int(min(connor_size(difference, discordance, alpha, power), limit))
    size = first_true(lambda n: at_least(power_curve(n, discordance, alpha)(difference), power), 1, limit, guess)
    if size is None or size > _SCAN_UP_TO:
        return size
    # When most pairs are discordant, power rises in a sawtooth, and an earlier tooth may already reach the target.
    first = max(1, size - 12 - int(6 * math.sqrt(size * discordance) * discordance**2))
    pairs = likely_counts(first, size, discordance)
    rejection = _rejection(_critical_wins(pairs, alpha), pairs, difference, discordance)
    reaching = (n for n in range(first, size) if at_least(chances_of(pairs, n, discordance) @ rejection, power))
    return next(reaching, size)
