"""Many series beside Apache Otava and ruptures, and a long series beside a shorter one."""

from functools import partial

import httpx
import numpy as np

from benchmarks.timing import median_seconds, poster, report, report_at_most, taking_turns
from calibration import rivals

_SERIES, _NIGHTS = 1000, 365


def _timer(client: httpx.Client, series: np.ndarray):
    entries = [
        {"name": str(place), "direction": "lower_is_better", "values": each} for place, each in enumerate(series)
    ]
    return partial(median_seconds, poster(client, "/v1/series", {"series": entries}), 1)


def many(client: httpx.Client, rng: np.random.Generator) -> None:
    """Every other series has a step of 3 SDs."""
    series = rng.normal(100, 1, (_SERIES, _NIGHTS)).round(3)
    series[::2] += 3 * (np.arange(_NIGHTS) >= rng.integers(20, _NIGHTS - 20, (_SERIES // 2, 1)))
    work = f"{_SERIES:,} series of {_NIGHTS} points, against"
    ours, fastest = taking_turns(
        _timer(client, series), lambda: rivals.changes_by(rivals.RUPTURES, series)[1], rounds=5
    )
    for rival in (rivals.OTAVA, rivals.RUPTURES_PELT):
        report(f"{work} {rival}", ours, rivals.changes_by(rival, series)[1], 1)
    report(f"{work} ruptures' KernelCPD", ours, fastest, 1)


def long(client: httpx.Client, rng: np.random.Generator) -> None:
    for kind, size in (("steady", 0), ("with a step every 500", 3)):
        lengths = (rng.normal(100, 1, (1, n)).round(3) + size * (np.arange(n) // 500 % 2) for n in (10_000, 100_000))
        short, longer = taking_turns(*(_timer(client, each) for each in lengths), rounds=15)
        report_at_most(f"a series of 100,000 points, {kind}, against 10,000", longer, short, 15)


def both(client: httpx.Client, rng: np.random.Generator) -> None:
    many(client, rng)
    long(client, rng)
