import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from benchmarks.routes import ROUTES, signature
from evalverdict.api.work.signatures import Reporter
from evalverdict.contract.limits import Limits
from evalverdict.contract.refusal import Refusal
from evalverdict.contract.requests import parse
from evalverdict.readers.battles.options import BattleFileOptions
from evalverdict.readers.files import (
    analyse_files,
    compare_files,
    find_changes_in_files,
    judge_files,
    rank_battle_files,
)
from evalverdict.readers.options import RunFileOptions, ScoreFileOptions
from evalverdict.readers.source import Source

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
_BY_ROUTE = {operation.path.removeprefix("/v1/"): operation for operation in ROUTES.values()}


def ask(route, /, **fields):
    """What a route answers, without HTTP."""
    operation = _BY_ROUTE[route]
    request = parse(signature(operation).model, fields)
    Limits().admit(request.workload())
    given = {type(request): request, Limits: Limits(), Reporter: Reporter()}
    return operation.endpoint(*(given[kind] for kind in signature(operation).parameters.values()))


def refusal(function, /, *args, **fields):
    with pytest.raises(Refusal) as raised:
        function(*args, **fields)
    return raised.value.problem()


def fault(route, /, **fields):
    problem = refusal(ask, route, **fields)
    return problem.code, problem.errors[0].pointer if problem.errors else None


def codes(result):
    return {warning.code for warning in result.warnings}


def ends(interval):
    return interval.low, interval.high


def close(expected, rel=1e-9):
    """Relative only: pytest's default absolute tolerance would pass any tiny p-value."""
    return pytest.approx(expected, rel=rel, abs=0)


def runs(values, **further):
    columns = {"score": values, **further}
    return [
        {"seed": seed, "metrics": dict(zip(columns, row, strict=True))}
        for seed, row in enumerate(zip(*columns.values(), strict=True))
    ]


def hypothesis(baseline, candidate, spec=None, **fields):
    metric_spec = {"name": "score", "direction": "higher_is_better"} | (spec or {})
    return {"metric_spec": metric_spec, "baseline": runs(baseline), "candidate": runs(candidate)} | fields


def verdict(baseline, candidate, spec=None, /, **fields):
    return ask("verdicts", **hypothesis(baseline, candidate, spec) | fields)


def comparison(baseline, candidate, columns=None, **fields):
    """`columns` are those that both sides share."""
    sides = {"baseline": baseline, "candidate": candidate}
    return ask("comparisons", **{name: {"scores": side} | (columns or {}) for name, side in sides.items()}, **fields)


def saved(folder, files):
    sources = []
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        sources.append(Source(name, path))
    return sources


def lm_eval_run(folder, task, scores, stated=None, day=1, model=None, docs=None, **sections):
    """`scores` has a list for each metric, and `stated` the harness's figure for some."""
    stamp = f"2026-01-{day:02}T03-04-05.678"
    rows = [dict(zip(scores, row, strict=True)) for row in zip(*scores.values(), strict=True)]
    lines = [
        {"doc_id": doc, "doc_hash": f"{task}{doc}", "filter": "none", "metrics": list(scores)}
        | row
        | ({"doc": docs[doc]} if docs else {})
        for doc, row in enumerate(rows)
    ]
    totals = {task: {f"{name},none": value for name, value in (stated or {}).items()}}
    results = {"results": totals, "model_name": model or folder, "versions": {}} | sections
    return {
        f"{folder}/results_{stamp}.json": json.dumps(results),
        f"{folder}/samples_{task}_{stamp}.jsonl": "\n".join(map(json.dumps, lines)),
    }


def read_any(folder, files, **options):
    return analyse_files(saved(folder, files), options)


def read_scores(folder, files, limits=None, **options):
    return compare_files(saved(folder, files), parse(ScoreFileOptions, options), limits or Limits())


def read_runs(folder, files, **options):
    return judge_files(saved(folder, files), parse(RunFileOptions, options), Limits()).verdict


def read_battles(folder, files, limits=None, **options):
    return rank_battle_files(saved(folder, files), parse(BattleFileOptions, options), limits or Limits())


def means(result):
    return {system.name: pytest.approx(system.estimate) for system in result.systems}


def section(report, title):
    return next(each for each in report.sections if each.title == title)


def with_peak_bytes(function, *arguments, **keywords):
    """A call's result, and the most memory that Python and NumPy held for it."""
    tracemalloc.start()
    try:
        return function(*arguments, **keywords), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


_WOBBLE = (0.4, -0.9, 0.1, 1.1, -0.6, 0.7, -1.2, 0.3, -0.2, 0.3)


def nights(*levels):
    """A series from (length, level) pairs, with a noise whose mean over any ten nights is 0."""
    means = [mean for length, mean in levels for _ in range(length)]
    return [round(mean + _WOBBLE[night % 10], 6) for night, mean in enumerate(means)]


def history(values, **fields):
    return ask("series", series=[{"name": "accuracy", "values": values} | fields]).series[0]


def read_series(folder, files, limits=None, **options):
    return find_changes_in_files(saved(folder, files), options, limits or Limits())
