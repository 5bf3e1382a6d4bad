"""The top system of many, whose score luck has helped."""

import numpy as np

from evalverdict.analyses.mean import bounds_of
from evalverdict.contract.results import Interval, Record, interval_of
from evalverdict.designs.judged import Judged
from evalverdict.designs.system import System
from evalverdict.stats.numerics import ROUNDING, Floats, generator
from evalverdict.stats.selection import corrected_best, order_by_content


class Winner(Record):
    """The top system, allowing for its having been picked."""

    name: str
    """Its name."""
    estimate: float
    """Its score, which luck has inflated."""
    corrected_estimate: float | None
    """What the system picked on half of the items scores on the other half; null for one item or cluster, or folds."""
    interval: Interval | None
    """The favourable end is the usual one; the other uses alpha over the number of systems."""


def _residuals(system: System) -> Floats:
    if isinstance(system, Judged) and system.corrected and system.testable:
        return np.asarray(system.item_influences - system.item_influences.mean())
    return system.averaging.residuals(system.item_means)


def _corrected_estimate(systems: list[System], sign: int, seed: int) -> float:
    by_name = sorted(systems, key=lambda system: system.name or "")
    averaging, n_items = by_name[0].averaging, by_name[0].item_set.n_items
    if all(system.even and not system.corrected for system in systems):
        totals = np.array([averaging.of_units(each.item_means) for each in by_name])
        sizes = averaging.of_units(np.ones(n_items))
    else:
        # A half moves each estimate by its own residuals, so that its mix of tasks and weights plays no part.
        sizes = np.full(systems[0].n_units, 1 / systems[0].n_units)
        moves = (averaging.of_units(_residuals(each)) for each in by_name)
        totals = np.array([each.estimate * sizes + move for each, move in zip(by_name, moves, strict=True)])
    order = order_by_content(totals, sizes)
    for row in totals:
        row[:] = sign * row[order]
    tolerance = ROUNDING * systems[0].summary.magnitude
    corrected = sign * float(corrected_best(totals, sizes[order], tolerance, generator(seed)))
    ends = [end for each in systems for end in (each.spread.low, each.spread.high, each.estimate)]
    low, high = systems[0].limits
    return min(max(corrected, min(ends), low), max(ends), high)


def winner_of(systems: list[System], sign: int, alpha: float, seed: int) -> Winner:
    """The systems come best first, and `sign` is that of a gain."""
    top = systems[0]
    corrected = _corrected_estimate(systems, sign, seed) if top.testable and not top.item_set.folds else None
    usual, strict = bounds_of(top, alpha), bounds_of(top, alpha / len(systems))
    bounds = usual and strict and ((strict[0], usual[1]) if sign > 0 else (usual[0], strict[1]))
    return Winner(
        name=top.name or "",
        estimate=top.estimate,
        corrected_estimate=corrected,
        interval=interval_of(bounds, 1 - alpha),
    )
