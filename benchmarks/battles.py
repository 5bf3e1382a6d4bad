"""Ratings with intervals beside evalica's bootstrap, and the memory that a million battles take."""

import csv
import io
from functools import partial
from pathlib import Path

import evalica
import httpx
import numpy as np
from scipy import special

from benchmarks.service import running
from benchmarks.timing import duration, median_seconds, post, poster, report, row

_SHARES = {"left": 1.0, "tie": 0.5, "right": 0.0}
_WINNERS = {"left": evalica.Winner.X, "tie": evalica.Winner.Draw, "right": evalica.Winner.Y}
_MOST_MB = 1000


def simulated(rng: np.random.Generator, battles: int, systems: int, prompts: int) -> str:
    left = rng.integers(systems, size=battles)
    right = (left + rng.integers(1, systems, battles)) % systems
    strengths = rng.normal(0, 0.5, systems)
    won = np.where(rng.random(battles) < special.expit(strengths[left] - strengths[right]), "left", "right")
    columns = rng.integers(prompts, size=battles), left, right, np.where(rng.random(battles) < 0.3, "tie", won)
    lines = map("{},model {},model {},{}".format, *(column.tolist() for column in columns))
    return "\n".join(["prompt,left,right,winner", *lines])


def _columns(table: str) -> dict[str, tuple[str, ...]]:
    return {name: tuple(cells) for name, *cells in zip(*csv.reader(io.StringIO(table)), strict=True)}


def _request(columns: dict[str, tuple[str, ...]]) -> dict:
    outcomes = [_SHARES[winner] for winner in columns["winner"]]
    return {"first": columns["left"], "second": columns["right"], "outcomes": outcomes, "clusters": columns["prompt"]}


def _uploader(client: httpx.Client, table: str):
    return partial(post, client, "/v1/files/battles", files={"files": ("battles.csv", table.encode())})


def ratings(client: httpx.Client, table: str, name: str) -> None:
    columns = _columns(table)
    votes = list(columns["left"]), list(columns["right"]), [_WINNERS[winner] for winner in columns["winner"]]
    rounds = partial(evalica.bootstrap, evalica.bradley_terry, *votes, bootstrap_method="percentile", random_state=0)
    baseline, as_json = median_seconds(rounds, 3), poster(client, "/v1/battles", _request(columns))
    report(f"ratings of {name} with intervals, as JSON, against evalica", median_seconds(as_json, 9), baseline, 20)
    report("the same from the file", median_seconds(_uploader(client, table), 9), baseline, 20)
    theirs = 400 * np.log10(evalica.bradley_terry(*votes, tolerance=1e-10, limit=10_000).scores)
    gap = max(abs(each["rating"] - 1000 - theirs[each["name"]] + theirs.mean()) for each in as_json().json()["rows"])
    row("their largest gap from evalica's", f"{gap:.0e} points", "", "", f"0.01, {'met' if gap < 0.01 else 'MISSED'}")


def million(rng: np.random.Generator) -> None:
    table = simulated(rng, 10**6, 300, 100_000)
    senders = {"as JSON": partial(poster, path="/v1/battles", request=_request(_columns(table)))}
    for form, sender in (senders | {"from a file": partial(_uploader, table=table)}).items():
        with running() as fresh, fresh.client() as client:
            idle, before = sum(fresh.memory().values()), fresh.memory("VmHWM")
            seconds = median_seconds(sender(client), 1, warm=False)
            after = fresh.memory("VmHWM")
        peak = idle + sum(after[pid] - before[pid] for pid in before)
        target = f"{_MOST_MB:,} MB, {'met' if peak < _MOST_MB else 'MISSED'}"
        row(f"1,000,000 battles of 300 systems, {form}", f"{duration(seconds)}, {peak:.0f} MB", "", "", target)


def both(client: httpx.Client, path: Path | None, rng: np.random.Generator) -> None:
    table = path.read_text(encoding="utf-8") if path else simulated(rng, 8931, 59, 13)
    ratings(client, table, path.name if path else "8,931 simulated battles")
    million(rng)
