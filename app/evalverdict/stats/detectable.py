"""The smallest true difference that a finished test had a fair chance of finding."""

import math

from scipy import special

from evalverdict.stats import mcnemar_power
from evalverdict.stats.difference import DifferenceTest
from evalverdict.stats.mcnemar import ExactMcNemar
from evalverdict.stats.power import detectable_noncentrality
from evalverdict.stats.sequential import MixtureT
from evalverdict.stats.ttest import TTest

POWER = 0.8


def detectable_difference(test: DifferenceTest, alpha: float) -> float | None:
    if isinstance(test, ExactMcNemar):
        discordance = (test.wins + test.losses) / test.n
        share = mcnemar_power.detectable_difference(test.n, discordance, alpha, POWER) if discordance else None
        return share and share * test.unit
    if test.p_value is None or (isinstance(test, TTest) and not test.standard_error):
        return None
    if isinstance(test, TTest) and not isinstance(test, MixtureT):
        return detectable_noncentrality(test.degrees_of_freedom, alpha, POWER) * test.forecast_error()
    # The true difference must clear the interval's half-width by z(0.8) standard errors.
    needed = test.half_width_after(1.0, alpha) + float(special.ndtri(POWER)) * test.forecast_error()
    return needed if needed < math.inf else None
