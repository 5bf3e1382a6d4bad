"""Predictions in tables, and the corpus metrics of lm-eval's samples."""

import csv
import io

import numpy as np
import pytest
from sklearn import metrics

from tests.answers import answers, sides
from tests.helpers import ask, close, codes, means, read_scores, refusal
from tests.helpers import lm_eval_run as run
from tests.references import STATISTICS


def table(**columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return {"a.csv": text.getvalue()}


def pairs(labels, given):
    return list(zip(labels.tolist(), given.tolist(), strict=True))


@pytest.mark.parametrize("name", ["f1", "mcc", "bleu", "chrf"])
def test_lm_evals_corpus_metric_reproduces_its_own_figure(tmp_path, name):
    (labels, *given), files = answers(name, 60), {}
    stated = {model: STATISTICS[name](labels, each) for model, each in zip(("old", "new"), given, strict=True)}
    for (model, figure), each in zip(stated.items(), given, strict=True):
        files |= run(model, "t", {name: pairs(labels, each)}, {name: figure})
    found = read_scores(tmp_path, files)
    assert {each.name: each.reported.estimate for each in found.systems} == close(stated)
    assert found.comparison.p_value == close(ask("comparisons", **sides(name, labels, *given)).p_value)
    assert "differs_from_reported" not in codes(found)


def test_a_figure_that_the_samples_do_not_give_is_said_to_differ(tmp_path):
    labels, given, _ = answers("f1", 60)
    assert "differs_from_reported" in codes(
        read_scores(tmp_path, run("m", "t", {"f1": pairs(labels, given)}, {"f1": 0.1}))
    )


def test_texts_in_a_log_keep_their_spaces_and_may_be_empty(tmp_path):
    references, texts, _ = answers("bleu", 20)
    texts[:4] = ["", "null", " NA\n", "1.0"]
    found = read_scores(
        tmp_path, run("m", "wmt", {"bleu": [[[one], [other]] for one, other in pairs(references, texts)]})
    )
    assert (means(found), found.systems[0].n_items) == ({"m": STATISTICS["bleu"](references, texts)}, 20)


def test_accuracy_stays_the_metric_of_a_task_that_has_f1_too(tmp_path):
    labels, given, _ = answers("f1", 60)
    files = run("m", "mrpc", {"acc": (1.0 * (labels == given)).tolist(), "f1": pairs(labels, given)})
    assert means(read_scores(tmp_path, files)) == {"m": metrics.accuracy_score(labels, given)}
    assert means(read_scores(tmp_path, files, metric="f1")) == {"m": metrics.f1_score(labels, given)}


@pytest.mark.parametrize("weights", [(1, 1), (30, 90)])
def test_a_groups_statistic_is_the_average_of_its_tasks_that_the_log_took(tmp_path, weights):
    tasks = {"a": answers("f1", 30, 1, (0.7,)), "b": answers("f1", 90, 2, (0.1,))}
    stated = np.average([metrics.f1_score(*each) for each in tasks.values()], weights=weights)
    group = {"groups": {"all": {"f1,none": stated}}, "group_subtasks": {"all": list(tasks)}}
    first, second = (run("m", task, {"f1": pairs(*each)}, **group) for task, each in tasks.items())
    found = read_scores(tmp_path, first | second)
    assert (means(found), "differs_from_reported" in codes(found)) == ({"m": stated}, False)


@pytest.mark.parametrize("name", ["macro_f1", "auc", "chrf"])
def test_a_wide_and_a_long_table_give_the_same_verdict(tmp_path, name):
    labels, old, new = answers(name, 50)
    wide = table(id=range(50), truth=labels, old=old, new=new)
    long = table(model=["old"] * 50 + ["new"] * 50, id=[*range(50)] * 2, truth=[*labels] * 2, given=[*old, *new])
    expected = ask("comparisons", **sides(name, labels, old, new))
    for files in (wide, long):
        found = read_scores(tmp_path, files, statistic=name, label_column="truth").comparison
        assert (found.difference, found.p_value) == close((expected.difference, expected.p_value))


def test_one_class_may_be_written_in_several_ways(tmp_path):
    labels, old, new = answers("f1", 50)
    files = table(
        id=range(50),
        truth=[f"{each:.18e}" for each in labels],
        old=old.astype(float),
        new=np.where(new, "TRUE", "FALSE"),
    )
    found = read_scores(tmp_path, files, statistic="f1", label_column="truth")
    assert means(found) == {"old": metrics.f1_score(labels, old), "new": metrics.f1_score(labels, new)}


def test_na_is_a_gap_among_numbers_and_a_class_among_words(tmp_path):
    options = {"statistic": "macro_f1", "label_column": "truth"}
    files = table(id=range(5), truth=[1, 0, 1, 0, 1], m=[1, 0, 1, 0, "NA"])
    assert "`missing`" in refusal(read_scores, tmp_path, files, **options).detail
    assert read_scores(tmp_path, files, missing="drop", **options).systems[0].estimate == 1
    files = table(id=range(3), truth=["born_in", "NA", "NA"], m=["born_in", "NA", "born_in"])
    assert read_scores(tmp_path, files, **options).systems[0].estimate == close(2 / 3)


@pytest.mark.parametrize("gap", ["", "NaN"])
def test_a_table_needs_its_labels_named_and_filled(tmp_path, gap):
    files = table(id=range(4), truth=[1, 0, gap, 0], old=[1, 0, 0, 0], new=[1, 1, 0, 0])
    assert "'truth'" in refusal(read_scores, tmp_path, files, statistic="f1", label_column="truth").detail
    files = table(model=["m"] * 4, id=range(4), score=[1, 0, 0, 1])
    assert "label_column" in refusal(read_scores, tmp_path, files, statistic="f1").detail
