"""The smallest true difference that a finished test had a fair chance of finding."""

import math

from scipy import special

POWER = 0.8


def clearing(half_width: float, standard_error: float) -> float | None:
    """For a test without a power curve: the difference that clears its interval's half-width that often."""
    needed = half_width + float(special.ndtri(POWER)) * standard_error
    return needed if needed < math.inf else None
