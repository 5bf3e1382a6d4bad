"""The Python API as it is used by hand: loose arguments in, and a short repr and a report out."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evalverdict as ev
from benchmarks.routes import EXAMPLES, ROUTES, signature
from tests.helpers import hypothesis, refusal, saved

_RENAMED = {"judge_runs": "judge", "compare_systems": "compare", "correct_p_values": "correct"}
OLD, NEW = [0] * 8 + [1] * 12, [1] * 20


def fields_of(name, folder):
    fields = EXAMPLES[name] | ({"trials": 100} if name == "plan_loop" else {})
    if "files" in fields:
        fields["files"] = [saved(folder, {"results.csv": fields["files"][0]})[0].path]
    return fields


@pytest.mark.parametrize("name", ROUTES)
def test_every_function_takes_a_request_a_dict_or_keywords(name, tmp_path):
    function, fields = getattr(ev, _RENAMED.get(name, name)), fields_of(name, tmp_path)
    answers = [function(fields), function(**fields)]
    if files := fields.pop("files", None):
        options = ev.parse(getattr(ev, signature(ROUTES[name]).model.__name__), fields)
        answers += [function(files[0], **fields), function([ev.Source("results.csv", files[0])], options, ev.Limits())]
    else:
        request = ev.parse(signature(ROUTES[name]).model, fields)
        answers += [function(request), function(request=request)]
    results = [each.verdict for each in answers] if name == "judge_files" else answers
    assert len({result.model_dump_json() for result in results}) == 1


@pytest.mark.parametrize("name", ROUTES)
def test_every_result_is_short_and_has_a_report(name, tmp_path):
    result = getattr(ev, _RENAMED.get(name, name))(fields_of(name, tmp_path))
    assert max(len(repr(result)), len(str(result))) < 350
    assert 'class="lead' in result._repr_html_()
    assert pickle.loads(pickle.dumps(result))._repr_html_() == result._repr_html_()


@pytest.mark.parametrize("name", ROUTES)
def test_a_result_has_no_hidden_state(name, tmp_path):
    result = getattr(ev, _RENAMED.get(name, name))(fields_of(name, tmp_path))
    check_round_trip(result.verdict if name == "judge_files" else result)


def check_round_trip(result):
    again = type(result).model_validate_json(result.model_dump_json())
    assert (again, ev.report_html(again)) == (result, ev.report_html(result))
    return ev.report_markdown(again)


def test_what_a_report_needs_survives_json():
    assert "40.0 points better" in check_round_trip(ev.compare(baseline=OLD, candidate=NEW))
    assert "against target" in check_round_trip(ev.judge(hypothesis([], [3, 4, 5], {"target": 1})))
    doubted = ev.rank_battles(first=["x", "y"] * 10, second=["y", "x"] * 10, outcomes=[0, 1] * 10)
    assert "nothing is adopted until the warning assumed_baseline" in check_round_trip(doubted)


def test_a_repr_has_the_verdict_the_summary_and_the_warnings():
    found = ev.judge(hypothesis([1, 2, 3], [2.5, 1.5, 3.5]))
    assert (
        repr(found)
        == f"Verdict(verdict='noise', summary={found.summary!r}, warnings={[w.code for w in found.warnings]})"
    )
    # Wilson's interval for 43 of 50, from statsmodels.
    assert "low=0.7381, high=0.9305" in repr(ev.proportion_interval(successes=43, n=50))


@pytest.mark.parametrize(
    "column",
    [list, tuple, np.array, pd.Series, pl.Series]
    + [lambda values, kind=kind: pd.Series(values).astype(kind) for kind in ("bool", "float32", "Int64", "boolean")]
    + [lambda values: list(np.float32(values)), lambda values: list(np.array(values, bool))],
)
def test_any_column_of_numbers_is_scores(column):
    # Eight discordant pairs, all one way: p = 2 / 2**8.
    assert ev.compare(baseline=column(OLD), candidate={"scores": column(NEW)}).p_value == pytest.approx(2**-7)


@pytest.mark.parametrize(
    "gap", [pd.Series([1.0, None, 0.0]), pd.Series([1, None, 0], dtype="Int64"), pl.Series([1, None, 0])]
)
def test_a_gap_in_a_series_is_a_missing_score(gap):
    assert refusal(ev.mean_interval, scores=gap).code == "pairing_error"
    assert ev.mean_interval(scores=gap, missing="drop").estimate == 0.5


def test_numpys_scalars_are_numbers():
    found = ev.judge(hypothesis(np.float32([1, 2, 3]), np.int64([2, 4, 6])), paired=np.True_, max_n=np.int64(9))
    assert (found.difference, found.method) == (2, "sequential_t")
    assert ev.judge(hypothesis(np.float32([1, 2]), np.float32([1, np.nan]))).verdict == "failed"
    assert ev.proportion_interval(successes=np.int32(1), n=2, confidence=np.float32(0.5)).interval.confidence == 0.5


def test_series_in_different_orders_are_not_paired_in_silence():
    old, new = pd.Series(OLD), pd.Series(OLD)[::-1]
    assert refusal(ev.compare, baseline=old, candidate=new).code == "pairing_error"
    assert refusal(ev.rank_systems, systems={"a": old, "b": new}).code == "pairing_error"
    assert refusal(ev.means_test, baseline=old, candidate=new).code == "pairing_error"
    sides = [{"scores": side, "items": side.index} for side in (old, new)]
    assert ev.compare(baseline=sides[0], candidate=sides[1]).counts.baseline_only == 0
    assert ev.compare(baseline=old, candidate=new, paired=False).difference == 0
    # Two slices of one long table share no labels, so only their order can pair them.
    assert ev.compare(baseline=old, candidate=pd.Series(NEW, index=range(20, 40))).verdict == "improved"


def test_a_data_frame_is_a_leaderboards_systems():
    board = ev.rank_systems(systems=pd.DataFrame({"old": OLD, "new": NEW}))
    assert [(row.name, row.estimate) for row in board.rows] == [("new", 1), ("old", 0.6)]


def test_keywords_are_laid_over_a_request():
    request = ev.parse(ev.ComparisonRequest, {"baseline": {"scores": OLD}, "candidate": {"scores": NEW}})
    assert (ev.compare(request, alpha=0.001).verdict, ev.compare(request).verdict) == ("noise", "improved")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ev.compare(OLD, NEW), "give a ComparisonRequest"),
        (lambda: ev.compare(baseline=OLD, candidate=NEW, alpah=0.1), "is it `alpha`"),
        (lambda: ev.mean_interval(scores=np.ones((2, 2))), "should be a number"),
        (lambda: ev.mean_interval(scores=pd.DataFrame({"a": OLD})), "should be a number"),
        (lambda: ev.compare_files("no-such-file.csv"), "Check the path"),
        (lambda: ev.compare_files(pd.DataFrame({"a": OLD})), "paths of files"),
        (lambda: ev.compare_files(), "at least one file"),
    ],
)
def test_a_wrong_call_is_refused_in_words(call, words):
    assert words in refusal(call).detail
