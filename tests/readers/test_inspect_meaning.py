"""Inspect's reducers, inputs, shards and retries. The reducers follow inspect_ai/scorer/_reducer, 0.3.298."""

import itertools
import json
from statistics import fmean

import pytest
from scipy import stats

from tests.helpers import close, codes, means, read_scores, refusal


def log(model, scores, ids=None, questions=None, status="success", invalid=(), **spec):
    """A score is one value, or a list with one for each epoch."""
    ids = ids or range(len(scores))
    samples = [
        {"id": item, "epoch": epoch, "input": f"question {question}"}
        | {"scores": None if value is None else {"match": {"value": value}}}
        | ({"invalidation": {"reason": "leak"}} if item in invalid else {})
        for item, question, score in zip(ids, questions or ids, scores, strict=True)
        for epoch, value in enumerate(score if isinstance(score, list) else [score], 1)
    ]
    return json.dumps({"status": status, "eval": {"task": "quiz", "model": model} | spec, "samples": samples})


def reduced_by(name):
    return {"config": {"epochs_reducer": [name]}}


EPOCHS = [[1, 1, 1, 0], [0, 1, 1, 0.5], [0, 0, 0, 1], [1, 1, 1, 1]]


def drawn(k, rule):
    return fmean(rule(score >= 1 for score in draw) for row in EPOCHS for draw in itertools.combinations(row, k))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mean", 10.5 / 16),
        ("median", 2.75 / 4),
        ("mode", 3 / 4),
        ("max", 1),
        ("min", 1 / 4),
        ("at_least_3", 2 / 4),
        *((f"pass_at_{k}", drawn(k, any)) for k in (1, 2, 4)),
        *((f"pass_k_{k}", drawn(k, all)) for k in (1, 2, 4)),
    ],
)
def test_epochs_are_reduced_as_the_log_or_the_option_says(tmp_path, name, expected):
    assert means(read_scores(tmp_path, {"a": log("m", EPOCHS, **reduced_by(name))})) == {"m": expected}
    assert means(read_scores(tmp_path, {"a": log("m", EPOCHS, **reduced_by("max"))}, reducer=name)) == {"m": expected}


def test_without_a_majority_or_enough_epochs_a_sample_has_no_score(tmp_path):
    assert means(read_scores(tmp_path, {"a": log("m", EPOCHS)}, reducer="majority", missing="drop")) == {"m": 2 / 3}
    assert refusal(read_scores, tmp_path, {"a": log("m", EPOCHS)}, reducer="pass_at_5").option == "reducer"


def test_an_errored_epoch_follows_missing(tmp_path):
    files = {"a": log("m", [["C", None], ["C", "C"]], **reduced_by("min"))}
    assert refusal(read_scores, tmp_path, files).option == "missing"
    assert [means(read_scores(tmp_path, files, missing=each)) for each in ("drop", "zero")] == [{"m": 1}, {"m": 0.5}]


def test_a_reducer_is_never_seemingly_obeyed(tmp_path):
    assert refusal(read_scores, tmp_path, {"a": log("m", EPOCHS, **reduced_by("best_two"))}).option == "reducer"
    assert refusal(read_scores, tmp_path, {"a": log("m", EPOCHS)}, reducer="best").errors[0].pointer == "/reducer"
    unlike = {"a": log("a", EPOCHS), "b": log("b", EPOCHS, **reduced_by("max"))}
    assert refusal(read_scores, tmp_path, unlike).choices == ["mean", "max"]


def test_naming_the_epochs_keeps_them_apart(tmp_path):
    files = {"a": log("m", EPOCHS, **reduced_by("max"))}
    assert read_scores(tmp_path, files, replicate_column="epoch").systems[0].n_scores == 16


OLD = log("old", [1, 1, 1, 0, 0, 0, 0, 0])


def test_ids_after_a_shuffle_give_way_to_the_inputs(tmp_path):
    shuffled = log("new", [0, 1, 1, 1, 1, 1, 1, 1], questions=range(7, -1, -1))
    found = read_scores(tmp_path, {"a": OLD, "b": shuffled})
    assert (found.comparison.counts.baseline_only, found.comparison.p_value) == (0, close(stats.binomtest(0, 4).pvalue))
    assert codes(found) & {"paired_by_input", "different_documents"} == {"paired_by_input"}


@pytest.mark.parametrize("questions", [range(10, 18), [1, 0, 2, 3, 4, 5, 6, 6]])
def test_inputs_that_do_not_match_one_to_one_are_paired_only_on_request(tmp_path, questions):
    files = {"a": OLD, "b": log("new", [1] * 8, questions=questions)}
    assert refusal(read_scores, tmp_path, files).code == "pairing_error"
    assert read_scores(tmp_path, files, paired=False).comparison.method == "exact_two_proportions"
    found = read_scores(tmp_path, files, item_column="id")
    assert codes(found) & {"paired_by_input", "different_documents"} == {"different_documents"}


def test_a_question_that_a_data_set_repeats_is_no_disagreement(tmp_path):
    files = {name: log(name, [1, 0, 1], questions=[0, 0, 1]) for name in "ab"}
    found = read_scores(tmp_path, files)
    assert (found.comparison.n, codes(found) & {"paired_by_input", "different_documents"}) == (3, set())


def test_invalidated_samples_are_missing(tmp_path):
    files = {"a": log("m", [1, 1, 1, 0], invalid=(0, 1))}
    problem = refusal(read_scores, tmp_path, files)
    assert (problem.code, problem.choices, "2 invalidated samples" in problem.detail) == (
        "pairing_error",
        ["drop"],
        True,
    )
    assert means(read_scores(tmp_path, files, missing="drop")) == {"m": 0.5}


def test_letter_grades_are_shown_and_can_be_given_values(tmp_path):
    files = {"a": log("m", ["A", "B", "C", "A"])}
    problem = refusal(read_scores, tmp_path, files)
    assert (problem.option, "'A', 'B', 'C'" in problem.detail) == ("score_values", True)
    assert means(read_scores(tmp_path, files, score_values=["A=1,B=0.5,C=0"])) == {"m": 2.5 / 4}


def shards(folder, score):
    return {
        f"{folder}/run.shards/{part}/{folder}{part}.json": log("m", [score] * 2, ids, config={"sample_id": ids})
        for part, ids in enumerate(([1, 2], [3, 4]))
    }


@pytest.mark.parametrize("merged", [True, False])
def test_shards_are_parts_of_one_system(tmp_path, merged):
    files = shards("old", 0) | shards("new", 1)
    for folder, score in (("old", 0), ("new", 1)) if merged else ():
        ledger = [{"log": f"{folder}{part}.json"} for part in (0, 1)]
        files[f"{folder}/run.json"] = log("m", [score] * 4, [1, 2, 3, 4], shards={"ledger": ledger})
    found = read_scores(tmp_path, files)
    assert [(each.estimate, each.n_scores) for each in found.systems] == [(0, 4), (1, 4)]


@pytest.mark.parametrize("task_ids", [("t", "t"), ("t", "u")])
def test_a_failed_attempt_gives_way_to_its_rerun(tmp_path, task_ids):
    files = {
        "logs/1.json": log("old", [0, 1]),
        "logs/2.json": log("new", [0], status="error", task_id=task_ids[0]),
        "logs/3.json": log("new", [1, 1], task_id=task_ids[1]),
    }
    found = read_scores(tmp_path, files)
    assert (means(found), "skipped_file" in codes(found)) == ({"old": 0.5, "new": 1}, True)


@pytest.mark.parametrize("models", ["ab", "ba"])
def test_a_random_file_id_never_picks_the_baseline(tmp_path, models):
    files = {
        f"logs/2026-01-02T03-04-05-00-00_quiz_{letter * 22}.json": log(model, [0, 1], run_id="r")
        for letter, model in zip("XY", models, strict=True)
    }
    found = read_scores(tmp_path, files)
    assert (found.comparison.baseline.name, "assumed_baseline" in codes(found)) == ("a", True)
    assert "assumed_baseline" not in codes(read_scores(tmp_path, files, baseline_name="b"))


@pytest.mark.parametrize("reducer", ["at_least_2", "best_two"])
def test_a_logs_own_reductions_stand_unless_another_reducer_is_asked_for(tmp_path, reducer):
    samples = [{"sample_id": item, "value": value} for item, value in enumerate([0, 0, 0, 1])]
    own = {"reductions": [{"scorer": "match", "reducer": reducer, "samples": samples}]}
    files = {"a": json.dumps(json.loads(log("m", EPOCHS, **reduced_by(reducer))) | own)}
    assert [means(read_scores(tmp_path, files, **given)) for given in ({}, {"reducer": "max"})] == [
        {"m": 0.25},
        {"m": 1},
    ]


@pytest.mark.parametrize(("metric", "weights"), [("perplexity_per_seq", None), ("perplexity_per_token", [1, 2, 3, 9])])
def test_a_perplexity_scorer_gives_a_loss_per_token(tmp_path, metric, weights):
    def with_tokens(model, losses):
        whole = json.loads(
            log(model, losses, scorers=[{"name": "match", "metrics": [{"name": f"inspect_ai/{metric}"}]}])
        )
        for sample, tokens in zip(whole["samples"], [1, 2, 3, 9], strict=True):
            sample["scores"]["match"]["metadata"] = {"num_tokens": tokens, "sum_log_probs": -1}
        return json.dumps(whole)

    old, new = [3.0, 2.9, 3.2, 3.1], [2.0, 1.91, 2.22, 2.1]
    found = read_scores(tmp_path, {"a": with_tokens("old", old), "b": with_tokens("new", new)})
    assert (found.comparison.verdict, found.comparison.baseline_mean) == ("improved", close(fmean(old, weights)))
