"""The driver: its calls, its log, and how it resumes."""

import json
import os
import shutil
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

from evalverdict import advance_queue, run_queue
from tests.drivers.training import GAINS, RULES, train
from tests.helpers import ROOT, codes, refusal

drive = partial(run_queue, hypotheses=GAINS, **RULES, progress=False)
SAMPLE = ROOT / "tests" / "drivers" / "queue-log-1.jsonl"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "queue.jsonl"


def lines_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def counting(calls, run=train):
    return lambda job, adopted: calls.append(job) or run(job, adopted)


def test_a_function_and_a_list_are_enough(capsys):
    state = run_queue(train, GAINS, "loss", "lower_is_better")
    printed = capsys.readouterr()
    assert (state.done, state.adopted) == (True, ["wider", "longer"])
    assert [each.status for each in state.hypotheses] == ["discarded", "adopted", "failed", "discarded", "adopted"]
    assert printed.out == ""
    assert "[2/5] wider: adopted. wider scores" in printed.err
    assert "huge-batch: error: MemoryError: out of memory" in printed.err
    assert printed.err.endswith(f"{state.summary}\n")


def test_the_logs_lines_can_be_posted_as_they_are(log):
    state = drive(train, log=log)
    assert advance_queue(RULES, hypotheses=list(GAINS), runs=lines_of(log)) == state
    failed = next(line for line in lines_of(log) if "terminal" in line)
    assert (failed["terminal"], "in train" in failed["traceback"]) == ("error: MemoryError: out of memory", True)


def test_a_log_that_is_cut_off_anywhere_resumes_and_loses_no_finished_run(log):
    whole, content = drive(train, log=log), log.read_bytes()
    ends = [at + 1 for at, byte in enumerate(content) if byte == ord("\n")]
    for size in sorted({0, 1, *(end + shift for end in ends for shift in (-30, -2, -1, 0))}):
        log.write_bytes(content[:size])
        calls = []
        assert drive(counting(calls), log=log) == whole
        assert len(calls) == sum(end - 1 > size for end in ends)
        assert [line["seed"] for line in lines_of(log)] == list(range(len(ends)))


def test_zeros_at_the_end_of_a_log_are_a_cut_too(log):
    whole, content = drive(train, log=log), log.read_bytes()
    for kept in (content, content[:-1], content[:-9]):
        log.write_bytes(kept + bytes(100))
        assert (drive(train, log=log), log.read_bytes()) == (whole, content)


@pytest.mark.parametrize("ending", [b"\r", b"\r\n"])
def test_a_log_with_other_line_endings_is_no_cut(log, ending):
    whole, calls = drive(train, log=log), []
    log.write_bytes(log.read_bytes().replace(b"\n", ending))
    assert (drive(counting(calls), log=log), calls) == (whole, [])


def test_ctrl_c_is_no_failed_run(log):
    def interrupted(job, adopted):
        if job.seed == 6:
            raise KeyboardInterrupt
        return train(job, adopted)

    with pytest.raises(KeyboardInterrupt):
        drive(interrupted, log=log)
    assert len(lines_of(log)) == 6
    assert drive(train, log=log) == drive(train)


def test_the_list_may_grow_between_calls(log):
    drive(train, hypotheses=list(GAINS)[:2], log=log)
    assert drive(train, log=log) == drive(train)
    assert [len(line["queue"]["hypotheses"]) for line in lines_of(log) if "queue" in line] == [2, 5]


def test_options_may_not_change_so_as_to_unsettle_a_hypothesis(log):
    whole, content = drive(train, log=log), log.read_bytes()
    for options in ({"direction": "higher_is_better"}, {"max_failures": 3}):
        problem = refusal(drive, train, log=log, **options)
        assert problem.detail.startswith(f"/{next(iter(options))}: The log was written with another")
    assert drive(train, log=log, alpha=0.049).adopted == whole.adopted
    assert log.read_bytes() == content


def test_a_wrong_metric_ends_the_queue_clearly_and_the_right_one_resumes_it(log):
    wrong = drive(train, metric="val_loss", log=log)
    assert (wrong.n_runs, codes(wrong)) == (2, {"baseline_failed"})
    assert "lacks the metric; it has 'loss'" in wrong.summary
    assert drive(train, log=log).adopted == ["wider", "longer"]


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda loss: loss,
        np.float32,
        np.array,
        lambda loss: {"loss": np.float32(loss), "curve": np.ones(2), "model": object(), "grad": float("nan")},
    ],
)
def test_a_run_may_return_a_number_or_numpys_types(wrapped, log):
    assert drive(lambda *given: wrapped(train(*given)["loss"]), log=log).adopted == ["wider", "longer"]
    assert "NaN" not in log.read_text()


@pytest.mark.parametrize("bad", [None, "3.2", float("inf"), {"other": 1}, [1, float("nan")], SystemExit(1)])
def test_a_result_that_cannot_be_used_is_a_failed_run(bad, log):
    def run(job, adopted):
        if job.hypothesis_id == "wider" and isinstance(bad, SystemExit):
            raise bad
        return bad if job.hypothesis_id == "wider" else train(job, adopted)

    state = drive(run, log=log)
    assert (state.hypotheses[1].status, state.adopted) == ("failed", ["longer"])
    assert drive(run, log=log) == state


def test_alternatives_are_not_stacked():
    seen = []
    state = drive(
        lambda job, adopted: seen.append((job.hypothesis_id, adopted)) or train(job, adopted),
        cumulative=False,
        confirm_runs=2,
    )
    assert state.adopted == ["wider", "longer"]
    assert all(adopted == [] for hypothesis, adopted in seen if hypothesis)
    assert seen[-1] == (None, ["longer"])


@pytest.mark.parametrize(
    "content",
    ["model,score\nold,1", '{"learning_rate": 0.1}', '{"metrics": {"loss": 1\n', "[1]\n", '{"seed": 0}{"seed": 1}'],
)
def test_another_file_is_refused_and_left_alone(content, log):
    log.write_text(content)
    problem = refusal(drive, train, log=log)
    assert (problem.code, "Line 1" in problem.detail, log.read_text()) == ("unreadable_file", True, content)


@pytest.mark.parametrize(
    "options",
    [{"log": "no/such/folder/log"}, {"slots": 2}, {"hypotheses": "abc"}, {"max_runs": 3}, {"direction": "down"}],
)
def test_a_bad_option_is_refused_before_any_run(options):
    calls = []
    assert refusal(drive, counting(calls), **options).status == 422
    assert calls == []


def test_an_executor_runs_four_jobs_at_once():
    running, most = set(), []

    def slow(job, adopted):
        running.add(job.seed)
        # The first jobs wait for each other.
        deadline = time.monotonic() + 30
        while job.seed < 4 and 4 not in most and time.monotonic() < deadline:
            most.append(len(running))
            time.sleep(0.001)
        most.append(len(running))
        running.remove(job.seed)
        return train(job, adopted)

    with ThreadPoolExecutor(8) as executor:
        assert set(drive(slow, executor=executor).adopted) == {"wider", "longer"}
    assert max(most) == 4


def test_a_process_pool_works_through_the_queue(log, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        state = drive(train, executor=pool, slots=3, log=log)
    assert (set(state.adopted), state.hypotheses[2].status) == ({"wider", "longer"}, "failed")
    assert os.getpid() not in {line["metrics"]["pid"] for line in lines_of(log) if "metrics" in line}
    assert advance_queue(RULES, hypotheses=list(GAINS), runs=lines_of(log), slots=3) == state


def test_a_broken_executor_is_raised_and_fails_no_hypothesis(log):
    def breaking(job, adopted):
        if job.hypothesis_id:
            raise BrokenExecutor
        return train(job, adopted)

    with ThreadPoolExecutor(1) as executor, pytest.raises(BrokenExecutor):
        drive(breaking, executor=executor, log=log)
    assert [line["hypothesis_id"] for line in lines_of(log)] == [None] * 4


def test_a_log_of_format_1_resumes_whole(log):
    """The sample stands for the logs that users have kept, so it must never be written again."""
    shutil.copy(SAMPLE, log)
    calls, logged = [], lines_of(log)[0]["queue"]
    state = drive(counting(calls), log=log, **{name: logged[name] for name in ("guardrails", "confirm_runs")})
    assert (calls, state.n_runs, state.adopted) == ([], len(lines_of(SAMPLE)), ["wider", "longer"])
    assert [each.status for each in state.hypotheses] == ["discarded", "adopted", "failed", "discarded", "adopted"]


def test_the_close_calls_of_a_log_of_format_1_go_the_same_way(log):
    """Later runs build on a log's adoptions, so new rules must still make those of format 1, or it cannot open."""
    shutil.copy(SAMPLE.with_stem("queue-log-1-close-calls"), log)
    calls, runs = [], lines_of(log)
    state = drive(counting(calls), hypotheses=runs[0]["queue"]["hypotheses"], log=log)
    assert (calls, state.n_runs) == ([], len(runs))
    assert state.adopted == list(dict.fromkeys(run["base"] for run in runs if run["base"]))


def test_a_later_format_is_refused(log):
    log.write_text(SAMPLE.read_text().replace('"log_version": 1', '"log_version": 2'))
    assert "Upgrade evalverdict" in refusal(drive, train, log=log).detail


def test_curves_are_logged_whole_and_resumed(log):
    def run(job, adopted):
        return {"loss": np.array([9, train(job, adopted)["loss"], 8])}

    state = drive(run, log=log, reduce="best")
    assert (state.adopted, len(lines_of(log)[0]["metrics"]["loss"])) == (["wider", "longer"], 3)
    assert drive(pytest.fail, log=log, reduce="best") == state


def test_a_stored_log_of_curves_still_opens(log):
    shutil.copy(SAMPLE.with_stem("queue-log-1-curves"), log)
    state = drive(pytest.fail, hypotheses=["no-warmup", "wider"], log=log, reduce="best")
    assert (state.adopted, state.values) == (["wider"], [run["metrics"]["loss"][1] for run in lines_of(log)])


def test_a_list_that_an_earlier_release_logged_as_failed_stays_failed(log):
    first, *others = lines_of(SAMPLE)
    failed = {"hypothesis_id": None, "base": None, "seed": 99, "metrics": {"loss": [1, 2]}, "terminal": "error: a list"}
    log.write_text("".join(json.dumps(line) + "\n" for line in (first, failed, *others)))
    assert drive(train, log=log).adopted == ["wider", "longer"]
