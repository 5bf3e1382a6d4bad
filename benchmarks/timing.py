"""Timing and printing, shared by the benchmarks."""

import json
import os
import platform
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx


def median_seconds(work: Callable[[], object], repeats: int = 5, *, warm: bool = True) -> float:
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def taking_turns(*measures: Callable[[], float], rounds: int) -> list[float]:
    """Each measure's median. They alternate, so that a machine whose speed drifts slows them all alike."""
    found = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*found, strict=True)]


def encoded(request: dict[str, Any]) -> bytes:
    return json.dumps(request, default=lambda array: array.tolist(), separators=(",", ":")).encode()


def post(client: httpx.Client, path: str, **sent: Any) -> httpx.Response:
    return client.post(path, **sent).raise_for_status()


def poster(client: httpx.Client, path: str, request: dict[str, Any]) -> Callable[[], httpx.Response]:
    """Encodes the body once, so that only the service is timed."""
    return partial(post, client, path, content=encoded(request), headers={"Content-Type": "application/json"})


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *cells: str) -> None:
    print(f"# {title}\n\nThe benchmark writes this file. [Performance](../performance.md) explains it.")
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    row(*cells)
    print("|" + "---|" * len(cells))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def report(work: str, ours: float, baseline: float, target: float | None, show=duration) -> None:
    ratio = baseline / ours
    met = "" if target is None else f"{target}x, {'met' if ratio >= target else 'MISSED'}"
    row(work, show(ours), show(baseline), f"{ratio:.{2 if ratio < 1 else 1}f}x", met)


def report_at_most(work: str, ours: float, baseline: float, times: float, of: str = "the time", show=duration) -> None:
    met = f"at most {times}x {of}, {'met' if ours <= times * baseline else 'MISSED'}"
    row(work, show(ours), show(baseline), f"{ours / baseline:.1f}x {of}", met)
