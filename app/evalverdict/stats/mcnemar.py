"""Paired 0/1 scores: McNemar's test, exact or by score, each with the interval that inverts it."""

import math

import numpy as np
from scipy import special

from evalverdict.stats import mcnemar_power
from evalverdict.stats.counts import CountTest, score_low_end
from evalverdict.stats.detectable import POWER
from evalverdict.stats.distributions import z_p_value
from evalverdict.stats.melded import Beta, product_quantile
from evalverdict.stats.numerics import Numeric, at_most


def exact_p_value(wins: Numeric, losses: Numeric) -> Numeric:
    """Twice the smaller binomial tail. `betainc` stays right at millions of pairs, where `bdtr` does not."""
    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    return np.where(more - fewer <= 1, 1.0, 2 * special.betainc(np.maximum(more, 1), fewer + 1, 0.5))


def score_p_value(wins: int, losses: int) -> float:
    """The p-value of McNemar's test by the normal curve, without a continuity correction."""
    return float(z_p_value((wins - losses) / math.sqrt(max(wins + losses, 1))))


class _McNemar(CountTest):
    def __init__(self, wins: int, losses: int, n: int, unit: float = 1.0) -> None:
        self.wins, self.losses, self.n, self.unit = wins, losses, n, unit
        self.difference = unit * (wins - losses) / n
        self.standard_error = unit * math.sqrt(wins + losses - (wins - losses) ** 2 / n) / n

    def _sides(self, swapped: bool) -> tuple[int, int]:
        return (self.losses, self.wins) if swapped else (self.wins, self.losses)


class ExactMcNemar(_McNemar):
    """The exact McNemar test, with the melded interval of Fay and Lumbard (2021)."""

    rests_on_disagreements = True

    def __init__(self, wins: int, losses: int, n: int, unit: float = 1.0) -> None:
        super().__init__(wins, losses, n, unit)
        self.p_value = float(exact_p_value(wins, losses))

    def _low_end(self, alpha: float, *, swapped: bool) -> float:
        wins, losses = self._sides(swapped)
        discordant, concordant = wins + losses, self.n - wins - losses
        share = Beta(wins, losses + 1)
        ahead = share.quantile(alpha / 2) > 0.5
        size = Beta(discordant, concordant + 1) if ahead else Beta(discordant + 1, concordant)
        return product_quantile(size, share, alpha / 2)

    def could_be_significant(self, growth: float, alpha: float) -> bool:
        return bool(at_most(exact_p_value(self.n * growth, 0), alpha))

    def detectable_difference(self, alpha: float) -> float | None:
        discordance = (self.wins + self.losses) / self.n
        share = mcnemar_power.detectable_difference(self.n, discordance, alpha, POWER) if discordance else None
        return share and share * self.unit


class ScoreMcNemar(_McNemar):
    """McNemar's score test, with the interval of Tango (1998)."""

    def __init__(self, wins: int, losses: int, n: int, unit: float = 1.0) -> None:
        super().__init__(wins, losses, n, unit)
        self.p_value = score_p_value(wins, losses)

    def _low_end(self, alpha: float, *, swapped: bool) -> float:
        wins, losses = self._sides(swapped)
        n = self.n

        def variance_at(difference: float) -> float:
            linear = (2 * n - wins + losses) * difference - wins - losses
            discriminant = linear**2 + 8 * n * losses * difference * (1 - difference)
            loss_rate = (math.sqrt(max(discriminant, 0.0)) - linear) / (4 * n)
            return (2 * loss_rate + difference * (1 - difference)) / n

        return score_low_end((wins - losses) / n, variance_at, alpha)
