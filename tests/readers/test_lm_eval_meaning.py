"""What lm-evaluation-harness's results file says of its samples. Its figures follow lm_eval/api/metrics.py, 0.4.13."""

import math
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from evalverdict.reports.content.files import files_report
from tests.helpers import close, codes, ends, means, read_scores, refusal
from tests.helpers import lm_eval_run as run
from tests.references import interval_of_mean

OLD, NEW = [-3.1, -2.4, -3.6, -2.7, -2.9], [-2.2, -1.9, -2.5, -2.0, -1.8]
PERPLEXITIES = {
    name: text
    for folder, values in (("old", OLD), ("new", NEW))
    for name, text in run(folder, "lambada", {"perplexity": values}, {"perplexity": math.exp(-fmean(values))}).items()
}


@pytest.mark.parametrize("with_results", [True, False])
def test_a_falling_perplexity_is_an_improvement(tmp_path, with_results):
    files = {name: text for name, text in PERPLEXITIES.items() if with_results or "samples" in name}
    found = read_scores(tmp_path, files)
    assert (found.comparison.verdict, found.comparison.p_value) == ("improved", close(stats.ttest_rel(OLD, NEW).pvalue))
    low, high = interval_of_mean(OLD)
    figure = found.systems[0].reported
    assert (figure.estimate, *ends(figure.interval)) == close((math.exp(2.94), math.exp(-high), math.exp(-low)))
    assert "differs_from_reported" not in codes(found)
    assert [row[1] for row in files_report(found).sections[1].grid.rows] == ["18.92", "8.00"]


def test_the_files_direction_holds_until_one_is_given(tmp_path):
    lower = {"higher_is_better": {"crows": {"bias": False}}}
    files = run("old", "crows", {"bias": [0] * 9}, **lower) | run("new", "crows", {"bias": [1] * 9}, **lower)
    assert read_scores(tmp_path, files).comparison.verdict == "regressed"
    overruled = read_scores(tmp_path, files, direction="higher_is_better")
    assert (overruled.comparison.verdict, "overruled_direction" in codes(overruled)) == ("improved", True)
    files |= run("new", "crows", {"bias": [1] * 9}, higher_is_better={"crows": {"bias": True}})
    assert refusal(read_scores, tmp_path, files).option == "direction"


@pytest.mark.parametrize(
    ("stated", "ours", "differs"),
    [(2 / 3, 2 / 3, False), (0.667, 2 / 3, False), (66.67, 200 / 3, False), (0.7, 2 / 3, True), (70, 200 / 3, True)],
)
def test_a_headline_is_reproduced_or_said_to_differ(tmp_path, stated, ours, differs):
    found = read_scores(tmp_path, run("m", "arc", {"acc": [1, 1, 0]}, {"acc": stated}))
    assert (found.systems[0].reported.estimate, found.systems[0].reported.stated) == (close(ours), stated)
    messages = [each.message for each in found.warnings if each.code == "differs_from_reported"]
    assert [f"states {stated:g} " in each and f"give {ours:.4g}" in each for each in messages] == [True] * differs


@pytest.mark.parametrize(("stated", "differs"), [(2 / 6, False), (0.5, False), (0.4, True)])
def test_a_groups_headline_checks_its_tasks_together(tmp_path, stated, differs):
    group = {"groups": {"all": {"acc,none": stated}}, "group_subtasks": {"all": ["a", "b"]}}
    files = run("m", "a", {"acc": [1, 1]}, **group) | run("m", "b", {"acc": [0] * 4}, **group)
    found = read_scores(tmp_path, files)
    assert (found.systems[0].reported.stated, "differs_from_reported" in codes(found)) == (stated, differs)


def test_a_headline_of_other_rows_is_no_check(tmp_path):
    found = read_scores(tmp_path, run("m", "arc", {"acc": [1, 1, 0]}, {"acc": 2 / 3}), where=["item=0", "item=1"])
    assert (found.systems[0].reported, "differs_from_reported" in codes(found)) == (None, False)


@pytest.mark.parametrize(
    ("metric", "pair", "aggregation"),
    [("ter", ["a b", "a c"], "ter"), ("f1", [1, 1], "def own_f1(items): ..."), ("bleu", [["a", "b"], "a"], "bleu")],
    ids=["unknown metric", "a task's own function", "several references"],
)
def test_another_corpus_metric_is_refused_with_the_metrics_that_would_do(tmp_path, metric, pair, aggregation):
    pairs = {metric: [pair] * 2}
    configs = {"t": {"metric_list": [{"metric": metric, "aggregation": aggregation}]}}
    problem = refusal(read_scores, tmp_path, run("m", "t", {"acc": [1, 0]} | pairs, configs=configs), metric=metric)
    assert ("corpus metric" in problem.detail, problem.choices) == (True, ["acc"])
    assert "only corpus metrics" in refusal(read_scores, tmp_path, run("m", "t", pairs, configs=configs)).detail


@pytest.mark.parametrize(
    ("chances", "expected"),
    [([0.25, 0.75], 2 * 0.25**2), ([1.0, 0.0], 2), ([1e-12, 1.0], 0), ([1 / 77] * 77, 76 / 77)],
)
def test_a_brier_score_comes_from_probabilities_as_numpy_prints_them(tmp_path, chances, expected):
    files = run("m", "t", {"brier_score": [[1, str(np.array(chances))]] * 2}, {"brier_score": expected})
    found = read_scores(tmp_path, files)
    assert found.systems[0].estimate == pytest.approx(expected, abs=1e-7)
    assert "differs_from_reported" not in codes(found)


def test_a_brier_score_comes_from_probabilities_in_a_json_list(tmp_path):
    files = run("m", "t", {"brier_score": [[0, [0.5, 0.5]], [1, [0.25, 0.75]]]})
    assert means(read_scores(tmp_path, files)) == {"m": (0.5 + 0.125) / 2}


@pytest.mark.parametrize("pair", [[2, "[0.5 0.5]"], [[0, 1], "[0.5 0.5]"], [0, "[0.1 ... 0.1]"], [0, "[1e200 0.]"]])
def test_no_brier_score_is_made_up_from_other_pairs(tmp_path, pair):
    files = run("m", "t", {"acc": [1, 0], "brier_score": [pair] * 2})
    assert refusal(read_scores, tmp_path, files, metric="brier_score").choices == ["acc"]


def test_a_brier_score_beside_one_other_metric_is_judged_only_when_named(tmp_path):
    def files(folder, chances):
        return run(folder, "t", {"acc": [1] * 4, "brier_score": [[0, str(np.array([p, 1 - p]))] for p in chances]})

    both = files("old", [0.6, 0.62, 0.58, 0.61]) | files("new", [0.9, 0.91, 0.88, 0.92])
    assert read_scores(tmp_path, both).metric == "acc"
    assert read_scores(tmp_path, both, metric="brier_score").comparison.verdict == "improved"


@pytest.mark.parametrize(("metric", "stated"), [("4096", None), ("acc", 0.5)])
def test_minus_one_is_no_score_where_the_harness_leaves_it_out(tmp_path, metric, stated):
    found = read_scores(tmp_path, run("m", "niah", {metric: [1, 0, -1, -1]}, stated and {metric: stated}))
    assert (means(found), codes(found) & {"skipped_rows", "differs_from_reported"}) == ({"m": 0.5}, {"skipped_rows"})


def test_minus_one_counts_where_the_harness_counts_it(tmp_path):
    found = read_scores(tmp_path, run("m", "t", {"gain": [1, 0, -1, -1]}, {"gain": -0.25}))
    assert (means(found), codes(found) & {"skipped_rows", "placeholder_score"}) == ({"m": -0.25}, set())


def checkpoints(*runs):
    files = {}
    for day, (arguments, task, score) in enumerate(runs, 1):
        files |= run("out", task, {"acc": [score] * 2}, day=day, model="org/m", config={"model_args": arguments})
    return files


@pytest.mark.parametrize("key", ["revision", "peft", "dtype"])
def test_settings_tell_apart_the_systems_of_one_folder(tmp_path, key):
    runs = [(f"pretrained=m,{key}={step},token=s{step}", task, step) for task in ("arc", "piqa") for step in (0, 1)]
    assert means(read_scores(tmp_path, checkpoints(*runs))) == {f"org/m ({key}=0)": 0, f"org/m ({key}=1)": 1}


def test_other_weights_are_another_system_but_other_settings_need_not_be(tmp_path):
    merged = checkpoints(("revision=main,max_length=9", "arc", 0), ("max_length=99", "piqa", 1))
    assert means(read_scores(tmp_path, merged)) == {"org/m": 0.5}
    apart = checkpoints(("revision=a", "arc", 0), ("revision=b", "piqa", 1))
    assert "none is shared" in refusal(read_scores, tmp_path, apart, paired=False).detail


def test_single_runs_can_still_be_named_by_their_files(tmp_path):
    files = checkpoints(*((f"revision={step}", task, step) for task in ("arc", "piqa") for step in (0, 1)))
    old, new = (f"org/m ({name})" for name in files if "samples_arc" in name)
    assert read_scores(tmp_path, files, baseline_name=old, candidate_name=new).comparison.n == 2


def test_following_the_choice_of_a_metric_leads_to_an_answer(tmp_path):
    files = run("m", "arc", {"acc": [1, 0]}) | run("m", "gsm8k", {"exact_match": [1, 1]}, day=2)
    found = [read_scores(tmp_path, files, metric=name) for name in refusal(read_scores, tmp_path, files).choices]
    assert [(means(each), "skipped_file" in codes(each)) for each in found] == [
        ({"m": 0.75}, False),
        ({"m": 0.5}, True),
        ({"m": 1}, True),
    ]


def test_only_metrics_that_both_logs_have_are_offered(tmp_path):
    files = run("old", "arc", {"acc": [1], "own": [1]}) | run("new", "arc", {"acc": [1], "other": [1]})
    assert refusal(read_scores, tmp_path, files, metric="own").choices == ["acc"]
