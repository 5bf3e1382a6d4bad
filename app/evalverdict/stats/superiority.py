"""The chance that one sample's value beats another's (Mann and Whitney 1947), a tie counting half."""

import numpy as np

from evalverdict.stats.numerics import Floats


def placements(values: Floats, rivals: Floats) -> Floats:
    """The part of the rivals that each value beats. Their spread gives the variance (DeLong et al. 1988)."""
    ordered = np.sort(rivals)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(rivals))
