"""From tests of pairs to the ranks that they support, for leaderboards and for battles."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import with_config

from evalverdict.analyses.corrections import Correction, adjust
from evalverdict.contract.results import Caveat, Interval, Record, caveat, interval_of
from evalverdict.stats.numerics import Bounds, Floats, Ints, Numeric, at_most


# A plain dataclass, as a thousand systems have half a million pairs.
@with_config(Record.model_config)
@dataclass(slots=True)
class Pair:
    """The test of one pair of systems."""

    baseline_name: str
    """The worse of the two, or the named baseline."""
    candidate_name: str
    """The other."""
    difference: float
    """Candidate minus baseline."""
    p_value: float | None
    """On items, as /v1/comparisons gives it. Null with too few items or clusters."""
    adjusted_p_value: float | None
    """After the correction."""
    significant: bool
    """Whether the adjusted p-value is at most `alpha`."""


class Gap(Record):
    """How far a system is from the named baseline."""

    difference: float
    """This system minus the baseline."""
    interval: Interval | None
    """For the difference, at 1 - alpha. It is for this pair alone, with no correction for the others."""
    adjusted_p_value: float | None
    """After the correction; null with too little data."""
    significant: bool
    """Whether the adjusted p-value is at most `alpha`."""


def ranks_of(gains: Floats, tolerances: Numeric) -> Ints:
    """Ties share the best. `tolerances` is a number, or one for each pair."""
    return np.asarray(1 + (gains[None, :] - gains[:, None] > tolerances).sum(axis=1))


def pair_count(systems: int, *, against_one: bool) -> int:
    return systems if against_one else systems * (systems - 1) // 2


def pair_bytes(longest_name: int) -> int:
    return 500 + 6 * longest_name


class Family:
    """The pairs to test among systems that come best first: all of them, or each against a named baseline."""

    def __init__(self, names: list[str], baseline_name: str | None) -> None:
        self.names, self.ranged = names, baseline_name is None
        if baseline_name is None:
            self.candidates, self.baselines = np.triu_indices(len(names), 1)
        else:
            row = names.index(baseline_name)
            self.baselines, self.candidates = np.full(len(names) - 1, row), np.delete(np.arange(len(names)), row)


class Standings:
    """A family after its tests. A p-value is NaN where there is none."""

    def __init__(self, family: Family, differences: Floats, p_values: Floats, correction: Correction, alpha: float):
        self._family, self._differences, self._p_values, self._correction = family, differences, p_values, correction
        self._alpha = alpha
        self._adjusted = adjust(p_values, correction)
        self._significant = at_most(self._adjusted, alpha) & ~np.isnan(p_values)
        self.n_pairs, self.n_significant = len(p_values), int(self._significant.sum())

    def ranges(self) -> list[tuple[int | None, int | None]]:
        """The best and the worst place that each system could have."""
        family, count = self._family, len(self._family.names)
        if not family.ranged:
            return [(None, None)] * count
        sides = family.baselines, family.candidates
        beaten_by, beats = (np.bincount(rows[self._significant], minlength=count) for rows in sides)
        return list(zip((1 + beaten_by).tolist(), (count - beats).tolist(), strict=True))

    def pairs(self) -> list[Pair]:
        family, untested = self._family, np.isnan(self._p_values)
        names = ([family.names[row] for row in side.tolist()] for side in (family.baselines, family.candidates))
        p_values = (np.where(untested, np.array(None), each).tolist() for each in (self._p_values, self._adjusted))
        return list(map(Pair, *names, self._differences.tolist(), *p_values, self._significant.tolist()))

    def gaps(self, bounds: Iterable[Bounds | None]) -> dict[str, Gap]:
        """Against a named baseline, by each other system's name. `bounds` has each pair's, and is read only then."""
        if self._family.ranged:
            return {}
        return {
            pair.candidate_name: Gap(
                difference=pair.difference,
                interval=interval_of(own, 1 - self._alpha),
                adjusted_p_value=pair.adjusted_p_value,
                significant=pair.significant,
            )
            for pair, own in zip(self.pairs(), bounds, strict=True)
        }

    def caveats(self) -> list[Caveat]:
        if not self._family.ranged or len(self._family.names) == 2 or self._correction in {"holm", "bonferroni"}:
            return []
        message = "The rank ranges hold together only under a family-wise correction. Use `holm`."
        return [caveat("ranks_not_simultaneous", message)]
