"""An error for the mistakes that were not drawn. A statistic of few mistakes would otherwise seem to have no noise."""

from typing import NamedTuple

import numpy as np

from evalverdict.stats.numerics import TINIEST, Numeric

# With these, the interval for a Poisson count covers over 93.5% at every rate: see the study "Classifiers: comparison".
_MISTAKES, _HALF_LIFE = 3.0, 8.0


class Mistakes(NamedTuple):
    """The mistakes that a system could make. Each field may have a number for each of many pairs."""

    step: Numeric
    """How far the statistic moves with as many rows as usually go wrong together."""
    room: Numeric
    """How many such steps a cluster or an item holds."""

    def unseen_error(self, seen_error: Numeric, differing: Numeric = 0, units: int = 1) -> Numeric:
        """The error of three mistakes, fading as mistakes are seen, or as texts are seen `differing` in the `units`."""
        seen = np.maximum((seen_error / np.maximum(self.step, 1e-9 * seen_error + TINIEST)) ** 2, differing / 2)
        return self.step * np.sqrt(_MISTAKES * self.room * _HALF_LIFE / (_HALF_LIFE + seen) * (1 - differing / units))
