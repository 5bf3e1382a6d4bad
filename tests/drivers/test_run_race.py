"""The race's driver: its calls, its failures, its log, and how it resumes."""

import json
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

from evalverdict import Refusal, advance_race, run_queue, run_race
from tests.drivers.training import GAINS, PROMPTS, RULES, grade, train
from tests.helpers import ROOT, codes, refusal

RACE = {"systems": list(PROMPTS), "items": list(range(60)), "budget": 150, "baseline_name": "plain"}
drive = partial(run_race, **RACE, progress=False)
SAMPLE = ROOT / "tests" / "drivers" / "race-log-1.jsonl"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "race.jsonl"


def lines_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def cells_in(log):
    return [(line["system"], line["item"]) for line in lines_of(log)]


def counting(calls, score=grade):
    return lambda *cell: calls.append(cell) or score(*cell)


def failing(system, item):
    return 1 / 0 if system == "terse" else grade(system, item)


def test_a_function_names_ids_and_a_budget_are_enough(capsys):
    calls = []
    state = run_race(counting(calls), np.array(list(PROMPTS)), np.arange(60), 150)
    printed = capsys.readouterr()
    assert (state.done, state.winners, state.spent) == (True, ["expert"], len(set(calls)))
    assert (printed.out, printed.err.startswith("Round 1, 5 racing: 15 scores")) == ("", True)
    assert printed.err.endswith(f"{state.summary}\n")


def test_the_route_gives_the_same_from_the_log(log):
    state = drive(grade, log=log)
    columns = {f"{name}s": [line[name] for line in lines_of(log)] for name in ("system", "item", "score")}
    assert advance_race(RACE, results=columns) == state
    assert state.comparison.n == 15


def test_a_log_that_is_cut_off_anywhere_resumes_and_pays_for_nothing_twice(log):
    whole, content, cells = drive(grade, log=log), log.read_bytes(), cells_in(log)
    ends = [at + 1 for at, byte in enumerate(content) if byte == ord("\n")]
    for size in (0, 1, *(end + shift for end in [*ends[::23], ends[-1]] for shift in (-9, -1, 0))):
        log.write_bytes(content[:size])
        calls = []
        assert drive(counting(calls), log=log) == whole
        assert (calls, cells_in(log)) == (cells[sum(end - 1 <= size for end in ends) :], cells)


@pytest.mark.parametrize("bad", [None, "1", float("nan"), float("inf"), 1e200, [1], {"score": 1}, SystemExit(1)])
def test_a_call_that_fails_once_is_made_again(bad):
    calls = Counter()

    def flaky(*cell):
        calls[cell] += 1
        if calls[cell] == 1 and isinstance(bad, SystemExit):
            raise bad
        return bad if calls[cell] == 1 else grade(*cell)

    assert (drive(flaky), set(calls.values())) == (drive(grade), {2})


@pytest.mark.parametrize("wrapped", [np.bool_, np.float32, np.array, int])
def test_a_score_may_be_of_numpys_types(wrapped, log):
    assert drive(lambda *cell: wrapped(grade(*cell)), log=log) == drive(grade)


def test_a_call_that_fails_twice_stops_the_race_which_then_resumes(log):
    calls = []
    with pytest.raises(Refusal, match=r"Failed twice for 'terse' on item '\d+' .*ZeroDivisionError") as raised:
        drive(counting(calls, failing), log=log)
    assert (type(raised.value.__cause__), raised.value.choices) == (ZeroDivisionError, ["drop", "zero"])
    assert cells_in(log) == calls[:-2] != []
    later = []
    assert drive(counting(later), log=log) == drive(grade)
    assert not set(later) & set(calls[:-2])


@pytest.mark.parametrize(("missing", "estimate"), [("drop", None), ("zero", 0)])
def test_a_call_that_fails_twice_follows_missing_and_is_not_made_a_third_time(missing, estimate, log):
    calls = []
    state = drive(counting(calls, failing), log=log, missing=missing)
    assert drive(counting(calls), log=log, missing=missing) == state
    assert all(count == 1 + (system == "terse") for (system, _), count in Counter(calls).items())
    terse = next(row for row in state.rows if row.name == "terse")
    assert (terse.status, terse.estimate, codes(state)) == (
        "dropped",
        pytest.approx(estimate, abs=0.1),
        {"missing_items"},
    )
    failed = next(line for line in lines_of(log) if line["score"] is None)
    assert (failed["terminal"], "in failing" in failed["traceback"]) == (
        "error: ZeroDivisionError: division by zero",
        True,
    )


def test_a_function_that_never_works_spoils_no_log(log):
    assert "every call of the first round" in refusal(drive, lambda *_: {}["key"], log=log, missing="zero").detail
    assert drive(grade, log=log, missing="zero") == drive(grade, missing="zero")


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ZeroDivisionError])
def test_calls_in_flight_are_logged_when_the_race_stops(stop, log):
    paid, started = [], threading.Event()

    def slow(system, item):
        if system == "plain":
            started.wait(30)
            raise stop
        started.set()
        time.sleep(0.05)
        return counting(paid)(system, item)

    with ThreadPoolExecutor(4) as executor, pytest.raises((KeyboardInterrupt, Refusal)):
        drive(slow, executor=executor, log=log)
    assert sorted(cells_in(log)) == sorted(paid) != []


def test_an_executor_runs_a_rounds_calls_at_once():
    first_round, calls = threading.Barrier(10, timeout=30), iter(range(1000))

    def together(*cell):
        if next(calls) < 10:
            first_round.wait()
        return grade(*cell)

    with ThreadPoolExecutor(10) as executor:
        assert drive(together, executor=executor) == drive(grade)
    assert not first_round.broken


def test_a_process_pool_runs_the_same_race(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert drive(grade, executor=pool) == drive(grade)


def test_a_larger_budget_reuses_the_scores_and_the_held_out_items(log):
    calls = []
    first, second = drive(counting(calls), log=log), drive(counting(calls), log=log, budget=250)
    assert len(set(calls)) == len(calls) == second.spent > first.spent
    assert first.holdout == second.holdout == second.comparison.n


@pytest.mark.parametrize(
    "options",
    [{"seed": 1}, {"holdout": 9}, {"baseline_name": "terse"}, {"direction": "lower_is_better"}, {"items": range(61)}],
)
def test_what_the_test_rests_on_may_not_change(options, log):
    drive(grade, log=log)
    content, problem = log.read_bytes(), refusal(drive, pytest.fail, log=log, **options)
    assert problem.detail.startswith(f"/{next(iter(options))}: The log was written with another")
    assert log.read_bytes() == content


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"system": "other", "item": 1, "score": 1}', "Line 2, system: Is 'other'"),
        ('{"system": "plain", "item": 0, "score": 0}', "Line 2, score: Is a second score"),
        ('{"system": "plain", "item": 1, "score": "A"}', "Line 2, score: Input should be a number"),
        ('{"system": "plain", "item": 1}', "Line 2 lacks 'score'"),
        ("plain,1,1", "Line 2 is not a JSON object"),
    ],
)
def test_a_bad_line_is_named_and_left_alone(line, cause, log):
    log.write_text(content := f'{{"system": "plain", "item": 0, "score": 1}}\n{line}\n')
    problem = refusal(drive, pytest.fail, log=log)
    assert (problem.code, cause in problem.detail, log.read_text()) == ("unreadable_file", True, content)


def test_neither_driver_takes_the_others_log(log):
    shutil.copy(SAMPLE, log)
    assert "Line 1" in refusal(run_queue, train, GAINS, **RULES, log=log).detail
    shutil.copy(SAMPLE.with_stem("queue-log-1"), log)
    assert "Line 1" in refusal(drive, grade, log=log).detail


@pytest.mark.parametrize("options", [{"log": "no/such/folder/log"}, {"systems": "abc"}, {"budget": 4}, {"slots": 3}])
def test_a_bad_option_is_refused_before_any_call(options):
    assert refusal(drive, pytest.fail, **options).status == 422


def test_a_log_of_format_1_resumes_whole(log):
    """The sample stands for the logs that users have kept, so it must never be written again.

    Its race must stay over, with the same winner: the held-out items were paid for to test that one.
    """
    shutil.copy(SAMPLE, log)
    options = {name: value for name, value in lines_of(log)[0]["race"].items() if name != "log_version"}
    state = run_race(pytest.fail, **options, log=log, progress=False)
    assert (state.spent, state.winners) == (len(lines_of(SAMPLE)), [lines_of(SAMPLE)[-1]["system"]])
    assert (codes(state), log.read_bytes()) == ({"missing_items"}, SAMPLE.read_bytes())
    log.write_text(SAMPLE.read_text().replace('"log_version": 1', '"log_version": 2'))
    assert "Upgrade evalverdict" in refusal(run_race, pytest.fail, **options, log=log).detail
