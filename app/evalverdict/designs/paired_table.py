"""The 2x2 table of two systems that are right or wrong on the same items."""

import numpy as np

from evalverdict.contract.checks import same_length, zero_one_unit
from evalverdict.contract.results import Record
from evalverdict.stats.numerics import Floats


class PairedTable(Record):
    """The 2x2 table of paired 0/1 scores."""

    candidate_only: int
    """Items on which only the candidate scored 1."""
    baseline_only: int
    """Items on which only the baseline scored 1."""
    both: int | None = None
    """Items on which both scored 1; null when only counts were given."""
    neither: int | None = None
    """Items on which both scored 0; null when only counts were given."""
    n: int | None
    """All items."""


def paired_table(baseline: Floats, candidate: Floats) -> PairedTable:
    first, second = baseline != 0, candidate != 0
    both = int(np.count_nonzero(first & second))
    wins, losses = int(np.count_nonzero(second)) - both, int(np.count_nonzero(first)) - both
    n = len(baseline)
    return PairedTable(candidate_only=wins, baseline_only=losses, both=both, neither=n - both - wins - losses, n=n)


def pass_unit(baseline: Floats, candidate: Floats) -> float:
    """What a pass is worth. Refuses two lists that are not 0/1 scores on the same items."""
    same_length("/candidate", candidate, "baseline", baseline)
    return zero_one_unit({"/baseline": baseline, "/candidate": candidate})
