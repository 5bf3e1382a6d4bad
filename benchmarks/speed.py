"""Each headline job beside its baseline, in one run. Ours is timed over HTTP, with one worker and default settings."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from scipy import stats

from benchmarks import battles, item_statistics, series, suites
from benchmarks.routes import EXAMPLES
from benchmarks.service import Service, running
from benchmarks.timing import duration, heading, median_seconds, post, poster, report, report_at_most, row, taking_turns
from benchmarks.workloads import queue_of, race_of
from evalverdict.stats.world import ItemBank

_BASELINES = (sys.executable, "-m", "uvicorn", "benchmarks.baselines:app", "--no-access-log")
_EVALSTATS = """
import sys, time, evalstats
data = evalstats.load_from(sys.argv[1], metric_cols="pass1", col_map={"example_id": "item"})
start = time.perf_counter()
evalstats.compare(data, factors="model")
print(time.perf_counter() - start)
"""
_SIZE, _LOG_SECONDS = 10_000, 2


def seconds_a_request(url: str, script: Path) -> float:
    command = ["wrk", "--threads=1", "--connections=16", "--duration=1s", f"--script={script}", url]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in output or "Socket errors" in output:
        raise RuntimeError(output)
    return 1 / float(re.findall(r"Requests/sec:\s*(\S+)", output)[0])


def verdicts(ours: Service, plain: Service, folder: Path) -> None:
    script = folder / "post.lua"
    body = json.dumps(EXAMPLES["judge_runs"])
    script.write_text(f'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\nwrk.body = [[{body}]]')
    urls = f"{ours.url}/v1/verdicts", f"{plain.url}/ttest", f"{plain.url}/empty"
    verdict, ttest, empty = taking_turns(*(partial(seconds_a_request, url, script) for url in urls), rounds=15)
    for name, baseline, target in (("`ttest_rel` in FastAPI", ttest, 2), ("an empty FastAPI route", empty, None)):
        report(f"five-seed verdicts, against {name}", verdict, baseline, target, lambda each: f"{1 / each:,.0f}/s")


def bad_entries(client: httpx.Client) -> None:
    good = [{"successes": 4, "n": 9}] * 2000
    bad = [entry | {f"confidence_{index}_{name}": 1 for name in "abcdefghij"} for index, entry in enumerate(good)]
    posters = (poster(client, "/v1/intervals/batch", {"proportions": entries}) for entries in (bad, good))
    ours, baseline = taking_turns(*(partial(median_seconds, each, 1) for each in posters), rounds=7)
    report_at_most("a batch of 2,000 entries with ten unknown fields each, against good ones", ours, baseline, 8)


def against_scipy(ours, resample) -> list[float]:
    """Finds SciPy's best batch size on a tenth of the resamples, then times all of them."""
    batch = min(
        (2, 5, 10, 30, 100, 1000),
        key=lambda size: median_seconds(partial(resample, batch=size, n_resamples=_SIZE // 10), 3, warm=False),
    )
    scipy = partial(median_seconds, partial(resample, batch=batch, n_resamples=_SIZE), 1, warm=False)
    return taking_turns(partial(median_seconds, ours, 3), scipy, rounds=7)


def resampling(client: httpx.Client, rng: np.random.Generator) -> None:
    zero_one, first, second = (rng.random(_SIZE) < 0.7).astype(int), rng.normal(size=_SIZE), rng.normal(size=_SIZE)
    for name, scores, target in (("0/1", zero_one, 100), ("continuous", first, 3)):
        scipy = partial(stats.bootstrap, (scores.astype(float),), np.mean, method="percentile", rng=rng)
        ours = poster(client, "/v1/intervals/bootstrap", {"scores": scores, "method": "percentile"})
        report(f"bootstrap of a mean, 10,000 {name} scores x 10,000", *against_scipy(ours, scipy), target)
    # One sample of differences is SciPy's faster way to flip signs.
    scipy = partial(stats.permutation_test, (second - first,), np.mean, permutation_type="samples", rng=rng)
    request = {"baseline": first, "candidate": second, "method": "permutation"}
    ours = poster(client, "/v1/tests/means", request)
    report("sign-flip test, 10,000 pairs x 10,000", *against_scipy(ours, scipy), 50)


def simulated_table(path: Path, rng: np.random.Generator) -> Path:
    right = ItemBank(1.5, 0.7).answers(np.linspace(0.3, 0.75, 59).tolist(), 1, 378, rng)[0]
    rows = (
        {"model": f"model {system}", "example_id": f"item {item}", "pass1": int(score)}
        for (system, item), score in np.ndenumerate(right)
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def leaderboard(client: httpx.Client, table: Path) -> None:
    systems = defaultdict(lambda: {"scores": [], "items": []})
    for record in map(json.loads, table.read_text().splitlines()):
        systems[record["model"]]["scores"].append(record["pass1"])
        systems[record["model"]]["items"].append(record["example_id"])
    request = {"systems": [{"name": name, **columns} for name, columns in systems.items()]}
    as_json = median_seconds(poster(client, "/v1/leaderboards", request), 9)
    as_file = median_seconds(
        partial(post, client, "/v1/files/scores", files={"files": (table.name, table.read_bytes())}), 9
    )
    command = ["build/evalstats/bin/python", "-c", _EVALSTATS, table]
    evalstats = float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])
    report(f"leaderboard of {table.name}, as JSON", as_json, evalstats, 500)
    report("the same from the file (the baseline's time leaves reading out)", as_file, evalstats, None)


def million(plain: Service, rng: np.random.Generator) -> None:
    for name, scores in (("continuous", rng.random((2, 10**6))), ("0/1", rng.integers(2, size=(2, 10**6)))):
        request = {"baseline": {"scores": scores[0]}, "candidate": {"scores": scores[1]}}
        with running() as fresh, fresh.client() as client, plain.client() as parser:
            idle = sum(fresh.memory().values())
            before = fresh.memory("VmHWM")
            posters = poster(client, "/v1/comparisons", request), poster(parser, "/parse", request)
            ours, parsing = taking_turns(*(partial(median_seconds, each, 1) for each in posters), rounds=7)
            after = fresh.memory("VmHWM")
        report(f"comparison of 1,000,000 paired {name} scores", ours, parsing, 2)
        # Requests take turns, so one process is at its peak at a time; but each keeps what it has grown to.
        peak = idle + sum(after[pid] - before[pid] for pid in before)
        row(
            "its memory, all processes at their peaks",
            f"{peak:.0f} MB",
            "",
            "",
            f"500 MB, {'met' if peak < 500 else 'MISSED'}",
        )


def _report_within(work: str, seconds: float) -> None:
    row(work, duration(seconds), "", "", f"{_LOG_SECONDS} s, {'met' if seconds <= _LOG_SECONDS else 'MISSED'}")


def queue(client: httpx.Client) -> None:
    requests = queue_of(1000), queue_of(10_000)
    turns = (partial(median_seconds, poster(client, "/v1/queues", each), 1, warm=False) for each in requests)
    short, long = taking_turns(*turns, rounds=9)
    _report_within(f"a queue's log of {len(requests[1]['runs']):,} runs", long)
    report_at_most("the same, against a log of 1,000", long, short, 12)


def race(client: httpx.Client) -> None:
    """The last round is the slowest, as it replays all the others."""
    for kind in ("0/1", "continuous"):
        requests = [race_of(1000, items, passes=kind == "0/1") for items in (1000, 10_000)]
        turns = (partial(median_seconds, poster(client, "/v1/races", each), 1, warm=False) for each in requests)
        short, long = taking_turns(*turns, rounds=7)
        scores = f"{len(requests[1]['results']['scores']):,} {kind} scores"
        _report_within(f"the last round of a race of 1,000 systems on 10,000 items, with {scores}", long)
        report_at_most("the same, against 1,000 items", long, short, 12)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
    parser.add_argument("--table", type=Path, help="JSON Lines with model, example_id and pass1; else a simulated one")
    parser.add_argument("--runs", type=Path, help="CSV with task, method, seed and score; else a simulated one")
    parser.add_argument("--references", type=Path, help="JSON with the low and the high score of each task of --runs")
    parser.add_argument("--battles", type=Path, help="CSV with prompt, left, right and winner; else a simulated one")
    parser.add_argument("--translations", type=Path, help="folder with reference.txt and two systems' .txt files")
    parser.add_argument(
        "--only",
        nargs="*",
        default=[
            "verdicts",
            "batches",
            "resampling",
            "leaderboard",
            "suites",
            "million",
            "battles",
            "queue",
            "race",
            "statistics",
            "series",
        ],
    )
    options, rng = parser.parse_args(), np.random.default_rng(0)
    with (
        tempfile.TemporaryDirectory() as name,
        running() as ours,
        running(_BASELINES) as plain,
        ours.client() as client,
    ):
        folder = Path(name)
        parts = {
            "verdicts": lambda: verdicts(ours, plain, folder),
            "batches": lambda: bad_entries(client),
            "resampling": lambda: resampling(client, rng),
            "leaderboard": lambda: leaderboard(
                client, options.table or simulated_table(folder / "simulated.jsonl", rng)
            ),
            "suites": lambda: suites.both(client, options.runs, options.references, rng),
            "million": lambda: million(plain, rng),
            "battles": lambda: battles.both(client, options.battles, rng),
            "queue": lambda: queue(client),
            "race": lambda: race(client),
            "statistics": lambda: item_statistics.everything(client, options.translations, rng),
            "series": lambda: series.both(client, rng),
        }
        heading("Speed", "work", "ours", "baseline", "ratio", "target")
        for part in options.only:
            parts[part]()


if __name__ == "__main__":
    main()
