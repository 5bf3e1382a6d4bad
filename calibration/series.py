"""Changes in series: false alarms, power, the ranges and intervals, and what asking every night costs.

Real series are named by the environment variable LABELLED: a CSV with the columns series, a value, and change, which is
1 at each true change.
"""

import csv
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from calibration import rivals
from calibration.figures import Figure, rate
from calibration.study import seeded
from evalverdict import SeriesEntry, SeriesResult, find_changes

BESIDE_RIVALS, REAL, PLACES, HARD, STATUS, NIGHTLY = (
    "Changes in a series",
    "Changes in real series",
    "Placing and sizing a change",
    "False changes",
    "The status of a series",
    "Asking every night",
)
OURS, NEAR, POINTS = "ours", 5, 100
Noise = Callable[[np.random.Generator, int], np.ndarray]


def _correlated(correlation: float, rng: np.random.Generator, n: int) -> np.ndarray:
    """With an SD of 1, after a burn-in."""
    return signal.lfilter([(1 - correlation**2) ** 0.5], [1, -correlation], rng.normal(size=n + 100))[100:]


NOISES: dict[str, Noise] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "t(3)": lambda rng, n: rng.standard_t(3, n),
    "AR(1) 0.5": partial(_correlated, 0.5),
    "AR(1) 0.8": partial(_correlated, 0.8),
    "5% spikes of 8 SDs": lambda rng, n: rng.normal(size=n) - 8 * (rng.random(n) < 0.05),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "rounded to 2 SDs": lambda rng, n: np.round(rng.normal(size=n) / 2),
    "pass or fail, 90%": lambda rng, n: 1.0 * (rng.random(n) < 0.9),
    "4 times as noisy in the last third": lambda rng, n: rng.normal(size=n) * np.where(np.arange(n) < 2 * n / 3, 1, 4),
}
PROMISED = list(NOISES)[:3]


def judged(*series: np.ndarray) -> SeriesResult:
    entries = [{"name": f"score {place}", "values": np.ma.masked_invalid(each)} for place, each in enumerate(series)]
    return find_changes(series=entries)


def entry(values: np.ndarray) -> SeriesEntry:
    return judged(values).series[0]


def _falling(rng: np.random.Generator, noise: str, size: float, at: int, n: int = POINTS) -> np.ndarray:
    return NOISES[noise](rng, n) - size * (np.arange(n) >= at)


def _changes_by(tool: str, series: Sequence[np.ndarray]) -> list[list[int]]:
    if tool != OURS:
        return rivals.changes_by(tool, series)[0]
    return [[change.index for change in entry(values).changes] for values in series]


def false_alarms(tool: str, noise: str, share: float) -> list[Figure]:
    rng, promise = seeded("series", noise), {"most": 0.06} if tool == OURS else {}
    found = _changes_by(tool, [NOISES[noise](rng, POINTS) for _ in range(round(4000 * share))])
    return [rate(f"False alarms, {noise}", list(map(bool, found)), column=tool, **promise)]


def steps_found(tool: str, size: float, at: int, least: float, share: float) -> list[Figure]:
    rng, promise = seeded("step", size, at), {"least": least} if tool == OURS else {}
    found = _changes_by(tool, [_falling(rng, "normal", size, at) for _ in range(round(4000 * share))])
    hits = [any(abs(index - at) <= NEAR for index in each) for each in found]
    where = "in the middle" if at == POINTS // 2 else f"in the last {POINTS - at}"
    return [rate(f"Finds a step of {size:g} SD {where}", hits, column=tool, **promise)]


def labelled_file() -> Path | None:
    return Path(path) if (path := os.environ.get("LABELLED")) else None


def matches(found: Sequence[int], true: Sequence[int]) -> int:
    """The most pairs within five points of each other, with no change in two. Both lists are in order."""
    waiting, count = list(found), 0
    for index in true:
        waiting = [each for each in waiting if each >= index - NEAR]
        if waiting and waiting[0] <= index + NEAR:
            waiting, count = waiting[1:], count + 1
    return count


def on_real_series(tool: str, piece: int | None, share: float) -> list[Figure]:
    """Each series whole, or cut into pieces of so many points."""
    rows = defaultdict(list)
    for name, value, is_change in list(csv.reader(labelled_file().read_text(encoding="utf-8").splitlines()))[1:]:
        rows[name].append((float(value or "nan"), int(is_change)))
    parts = [each for own in rows.values() for each in np.split(np.array(own), len(own) // (piece or len(own)))]
    found, true = _changes_by(tool, [each[:, 0] for each in parts]), [np.flatnonzero(each[:, 1]) for each in parts]
    hits, claimed, real = sum(map(matches, found, true)), sum(map(len, found)), sum(map(len, true))
    label = (
        f"{tool[0].upper() + tool[1:] if tool == OURS else tool}, {f'pieces of {piece}' if piece else 'whole series'}"
    )
    promise = {"least": 0.65} if tool == OURS and not piece else {}
    return [
        Figure(label, 2 * hits / (claimed + real), style=".2f", column="F1", **promise),
        Figure(label, hits, style="d", column=f"found, of {real}"),
        Figure(label, claimed - hits, style="d", column="not labelled"),
    ]


def placing(noise: str, size: float, at: int, share: float) -> list[Figure]:
    """Of the series in which any change is reported, the one nearest to the true step."""
    rng = seeded("placing", noise, size, at)
    every = [entry(_falling(rng, noise, size, at)).changes for _ in range(round(4000 * share))]
    found = [min(changes, key=lambda change: abs(change.index - at)) for changes in every if changes]
    label = f"{size:g} SD at point {at}, {noise}"
    return [
        rate(label, list(map(bool, every)), column="reported"),
        rate(label, [each.earliest <= at <= each.latest for each in found], least=0.9, column="range holds it"),
        Figure(
            label,
            float(np.median([each.latest - each.earliest + 1 for each in found])),
            style=".0f",
            column="points in range",
        ),
        rate(
            label,
            [each.interval.low <= -size <= each.interval.high for each in found],
            least=0.9,
            column="interval covers",
        ),
    ]


def false_changes(noise: str, n: int, share: float) -> list[Figure]:
    rng, label = (
        seeded("false changes", noise, n),
        f"{noise[0].upper() + noise[1:] if noise != 't(3)' else noise}, {n:,} points",
    )
    alone = [entry(NOISES[noise](rng, n)) for _ in range(round(2000 * share))]
    together = [judged(*(NOISES[noise](rng, n) for _ in range(40))) for _ in range(max(5, round(500 * share)))]
    return [
        rate(label, [bool(each.changes) for each in alone], most=0.05, column="one series"),
        rate(label, [any(own.changes for own in each.series) for each in together], most=0.05, column="any of 40"),
    ]


def drift(steady_before: int, noise: str, share: float) -> list[Figure]:
    rng, level = seeded("drift", steady_before, noise), np.r_[np.zeros(steady_before), np.linspace(0, -6, 60)]
    found = [entry(level + NOISES[noise](rng, len(level))).status for _ in range(round(2000 * share))]
    label = f"A drift of 6 SDs over 60 nights{f', after {steady_before} steady ones' * bool(steady_before)}, {noise}"
    return [rate(f"{label}: `regressed`", [each == "regressed" for each in found], least=0.9)]


def status_after(label: str, levels: Sequence[tuple[int, float]], status: str, share: float) -> list[Figure]:
    rng, level = seeded("status", label), np.concatenate([np.full(n, mean) for n, mean in levels])
    found = [entry(level + rng.normal(size=len(level))).status for _ in range(round(2000 * share))]
    return [rate(f"{label}: `{status}`", [each == status for each in found])]


def level_coverage(noise: str, share: float) -> list[Figure]:
    rng = seeded("level", noise)
    found = [entry(_falling(rng, noise, 3, 70)).level.interval for _ in range(round(2000 * share))]
    label = f"30 nights after a step of 3 SDs, {noise}: the interval of `level` covers"
    return [rate(label, [each.low <= -3 <= each.high for each in found], least=0.9)]


def nightly_alarms(noise: str, share: float) -> list[Figure]:
    rng, seen = seeded("every night", noise), []
    for _ in range(max(10, round(1000 * share))):
        values = NOISES[noise](rng, POINTS)
        nights = [entry(values[:n]) for n in range(1, POINTS + 1)]
        statuses = [each.status for each in nights]
        seen.append(("regressed" in statuses, any(each.changes for each in nights), statuses.count("suspect") / POINTS))
    regressed, changed, suspect = np.array(seen, dtype=float).T
    return [
        rate(f"No change in 100 nights, {noise}: any `regressed`", regressed, most=0.1),
        rate(f"No change in 100 nights, {noise}: any change", changed),
        rate(f"No change in 100 nights, {noise}: the share of nights that are `suspect`", suspect),
    ]


def delay(size: float, share: float) -> list[Figure]:
    rng, delays, lasting = seeded("delay", size), [], []
    for _ in range(max(10, round(1000 * share))):
        values = _falling(rng, "normal", size, 50)
        delays.append(next((n - 50 for n in range(51, POINTS) if entry(values[:n]).status == "regressed"), 50))
        lasting.append(entry(values).status == "regressed")
    label = f"A fall of {size:g} SDs after 50 nights"
    return [
        Figure(f"{label}: the median of bad nights until `regressed`", float(np.median(delays)), style=".0f"),
        rate(f"{label}: still `regressed` 50 nights later", lasting),
    ]


_TOOLS = OURS, rivals.OTAVA, rivals.RUPTURES
_STEPS = (1, 50, 0.7), (2, 50, 0.97), (3, 95, 0.95)
SECTIONS = {
    BESIDE_RIVALS: [
        *(partial(false_alarms, tool, noise) for noise in PROMISED for tool in _TOOLS),
        *(partial(steps_found, tool, *step) for step in _STEPS for tool in _TOOLS),
    ],
    REAL: [partial(on_real_series, tool, piece) for piece in (None, 375) for tool in _TOOLS],
    PLACES: [
        *(partial(placing, "normal", size, 50) for size in (0.5, 0.75, 1, 2, 4)),
        *(partial(placing, "normal", size, at) for size, at in ((1, 80), (2, 95), (3, 95))),
        *(partial(placing, noise, size, 50) for noise in PROMISED[1:] for size in (1, 2)),
    ],
    HARD: [
        *(partial(false_changes, noise, POINTS) for noise in NOISES),
        *(partial(false_changes, noise, n) for n in (10, 30, 1000) for noise in PROMISED),
        *(partial(false_changes, "pass or fail, 90%", n) for n in (10, 30)),
    ],
    STATUS: [
        *(partial(drift, *setting) for setting in ((0, "normal"), (40, "normal"), (0, "t(3)"), (0, "AR(1) 0.5"))),
        *(partial(level_coverage, noise) for noise in PROMISED),
        partial(status_after, "Down 4 SDs for 20 nights, and fixed for 20", [(20, 0), (20, -4), (20, 0)], "regressed"),
        partial(
            status_after, "Down 4 SDs for 20 nights, and half fixed for 20", [(20, 0), (20, -4), (20, -2)], "regressed"
        ),
        partial(status_after, "10 nights, then 5 that are down 4 SDs", [(10, 0), (5, -4)], "regressed"),
        partial(status_after, "28 nights, then one that is down 5 SDs", [(28, 0), (1, -5)], "suspect"),
    ],
    NIGHTLY: [*(partial(nightly_alarms, noise) for noise in PROMISED), *(partial(delay, size) for size in (2, 3))],
}
