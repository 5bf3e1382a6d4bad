"""Small requests that would unfold into large work. benchmarks/load.py sends them at full size."""

import json

import pytest

from benchmarks.routes import ROUTES
from evalverdict import Limits
from evalverdict.api.replies import JSON
from evalverdict.api.work.jobs import Job, answer
from tests.helpers import ask, fault, hypothesis, with_peak_bytes

GUARDS = [{"name": "score", "direction": "lower_is_better", "improvement_threshold": 0.1}] * 100
LONG_ID = {"hypothesis_id": "x" * 2_000_000, "guardrails": GUARDS}


def test_an_id_counts_once_for_each_guardrail():
    side = {"scores": [1, 2], "metrics": {"score": [1, 2]}}
    assert fault("verdicts", **hypothesis([1, 2], [3, 5], **LONG_ID))[0] == "too_much_work"
    assert fault("comparisons", baseline=side, candidate=side, **LONG_ID)[0] == "too_much_work"
    shorter = hypothesis([1, 2], [3, 5], **LONG_ID | {"hypothesis_id": "x" * 200_000})
    assert len(ask("verdicts", **shorter).guardrails) == 100
    assert fault("verdicts/batch", hypotheses=[shorter] * 10)[0] == "too_much_work"


@pytest.mark.parametrize(("route", "field"), [("judge_batch", "hypotheses"), ("interval_batch", "means")])
def test_a_batch_is_counted_before_its_entries_are_checked(monkeypatch, route, field):
    monkeypatch.setattr("evalverdict.api.work.jobs.parse", lambda *_: pytest.fail("It was parsed"))
    job = Job(ROUTES[route].endpoint, json.dumps({field: [0] * 50_001}).encode(), JSON, JSON)
    assert json.loads(answer(job, Limits()).body)["code"] == "too_large"
    # Within the limit it is still too much for the event loop.
    assert answer(job._replace(body=json.dumps({field: [0] * 5000}).encode()), Limits(), 0.003).seconds > 0.003


def test_only_an_entrys_first_unknown_fields_get_a_suggestion():
    (entry,) = ask("intervals/batch", means=[{"scores": [1]} | {f"confidence{n}": 1 for n in range(20)}]).means
    assert ["`confidence`" in error.message for error in entry.problem.errors] == [True] * 3 + [False] * 17


def disjoint(system, size, columns):
    scores = [1] * size
    metrics = {f"m{column}": scores for column in range(columns)}
    return {
        "name": str(system),
        "scores": scores,
        "items": [f"{system}.{item}" for item in range(size)],
        "metrics": metrics,
    }


def test_a_leaderboard_does_not_fill_in_columns_that_it_never_reads():
    def peak(columns):
        systems = [disjoint(system, 20, columns) for system in range(60)]
        board, size = with_peak_bytes(ask, "leaderboards", systems=systems, missing="zero")
        assert board.rows[0].estimate == pytest.approx(1 / 60)
        return size

    assert peak(50) < 2 * peak(1)


@pytest.mark.parametrize("mode", ["absolute", "relative"])
def test_a_guardrail_lets_go_of_its_columns_once_it_is_measured(mode):
    def side(step):
        scores = [row * step % 7 + 1 for row in range(20_000)]
        return {"scores": scores, "replicates": list(range(20_000)), "metrics": {"cost": scores}}

    def peak(count):
        guardrail = {
            "name": "cost",
            "direction": "lower_is_better",
            "improvement_mode": mode,
            "improvement_threshold": 1,
        }
        sides = {"baseline": side(2), "candidate": side(3)}
        result, size = with_peak_bytes(
            ask, "comparisons", **sides, guardrails=[guardrail] * count, paired_replicates=True
        )
        assert len(result.guardrails) == count
        return size

    assert peak(50) < 1.5 * peak(1)


def test_filled_metrics_count_against_the_limit():
    sides = {side: disjoint(side, 1000, 100) | {"replicates": list(range(1000))} for side in ("baseline", "candidate")}
    assert fault("comparisons", **sides, missing="zero")[0] == "too_much_work"
