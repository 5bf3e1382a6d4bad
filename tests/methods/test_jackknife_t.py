"""Statistics with labels, in comparisons, guardrails, intervals and leaderboards."""

import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest
from scipy import stats
from sklearn import metrics

from tests.answers import answers, sides, system
from tests.helpers import ask, close, codes, comparison, ends, fault, output_of, refusal
from tests.references import STATISTICS, delong_error, jackknife_error, left_out

compare = partial(ask, "comparisons")


def error_of(found):
    """With hundreds of mistakes, t is nearly normal, and those that were not drawn add little: under 1% together."""
    return (found.interval.high - found.difference) / stats.norm.ppf(0.975)


@pytest.mark.parametrize("name", STATISTICS)
def test_every_route_gives_the_librarys_figure(name):
    labels, *given = answers(name, 80)
    expected = [STATISTICS[name](labels, each) for each in given]
    found = compare(**sides(name, labels, *given))
    assert [found.baseline_mean, found.candidate_mean] == close(expected)
    assert (found.method, found.difference) == ("jackknife_t", close(expected[1] - expected[0]))
    systems = [system(name, labels, each, name=str(place)) for place, each in enumerate(given)]
    board = ask("leaderboards", systems=systems, statistic=name, include_pairs=True)
    assert {row.name: row.estimate for row in board.rows} == close(dict(zip("01", expected, strict=True)))
    assert board.pairs[0].p_value == close(found.p_value)
    assert ask("intervals/mean", **system(name, labels, given[0]), statistic=name).estimate == close(expected[0])
    resampled = ask("intervals/bootstrap", baseline=given[0], candidate=given[1], labels=labels, statistic=name)
    assert resampled.estimate == close(found.difference)


def test_the_error_of_a_difference_of_aucs_is_delongs():
    labels, *given = answers("auc", 3000)
    assert delong_error(labels, *given) == close(error_of(compare(**sides("auc", labels, *given))), 0.01)


@pytest.mark.parametrize("paired", [True, False])
def test_the_error_is_the_jackknifes(paired):
    def f1(true, predicted):
        return 2 * (true & predicted).sum() / (true.sum() + predicted.sum())

    labels, *given = answers("f1", 2000)
    before, after = (left_out(f1, labels, each) for each in given)
    expected = jackknife_error(after - before) if paired else np.hypot(*map(jackknife_error, (before, after)))
    assert expected == close(error_of(compare(**sides("f1", labels, *given), paired=paired)), 0.01)


def test_bleu_agrees_with_sacrebleus_randomisation_test():
    references, *texts = (each.tolist() for each in answers("bleu", 300, errors=(0.3, 0.28)))
    _, theirs = PairedTest(list(zip("ab", texts, strict=True)), {"BLEU": BLEU(references=[references])}, None, "ar")()
    ours = compare(**sides("bleu", references, *texts)).p_value
    assert ours == pytest.approx(theirs["BLEU"][1].p_value, abs=0.02)


@pytest.mark.parametrize("name", ["macro_f1", "auc", "chrf"])
def test_copies_of_an_item_in_its_cluster_add_nothing(name):
    columns = answers(name, 600)
    once = compare(**sides(name, *columns))
    thrice = compare(**sides(name, *(each.repeat(3) for each in columns), clusters=np.arange(600).repeat(3)))
    assert (thrice.difference, error_of(thrice)) == (close(once.difference), close(error_of(once), 0.01))


def test_tasks_are_pooled_or_averaged_and_each_has_its_verdict():
    (labels, *given), tasks = answers("mcc", 200), np.digitize(np.arange(200), [50])
    of_tasks = [metrics.matthews_corrcoef(labels[tasks == task], given[1][tasks == task]) for task in (0, 1)]
    fields = sides("mcc", labels, *given, tasks=tasks)
    pooled = compare(**fields)
    assert pooled.candidate_mean == close(metrics.matthews_corrcoef(labels, given[1]))
    assert [task.candidate_mean for task in pooled.tasks] == close(of_tasks)
    assert compare(**fields, task_weights={"0": 3, "1": 1}).candidate_mean == close(
        np.average(of_tasks, weights=[3, 1])
    )


def test_predictions_alone_are_judged_as_right_or_wrong():
    labels, *given = answers("macro_f1", 60)
    found = compare(**sides("accuracy", labels, *given) | {"statistic": "mean"})
    plain = comparison(*(1.0 * (each == labels) for each in given))
    assert (found.method, found.p_value, found.interval) == (plain.method, plain.p_value, plain.interval)


def test_classes_may_be_words_and_one_may_be_held_against_the_rest():
    labels, *given = (np.array(["cat", "dog", "owl"])[each] for each in answers("macro_f1", 90))
    found = compare(**sides("f1", labels, *given), positive_label="owl")
    assert found.candidate_mean == close(metrics.f1_score(labels == "owl", given[1] == "owl"))
    assert fault("comparisons", **sides("f1", labels, *given)) == ("invalid_request", "/positive_label")


@pytest.mark.parametrize(("stray", "action"), [("Owl.", "stop"), ("unsure", "adopt")])
def test_a_class_that_no_label_has_is_named_and_a_misspelt_one_stops_an_adoption(stray, action):
    labels = np.array(["cat", "dog", "owl"] * 40)
    before, after = np.where(labels == "owl", stray, labels), np.append(labels[:-1], "dog")
    found = compare(**sides("macro_f1", labels, before, after))
    assert (found.baseline_mean, found.next_step.action) == (metrics.f1_score(labels, before, average="macro"), action)
    assert [stray in each.message for each in found.warnings if each.code == "unknown_classes"] == [True]
    assert "unknown_classes" in codes(ask("intervals/bootstrap", scores=before, labels=labels, statistic="macro_f1"))


@pytest.mark.parametrize("name", ["f1", "macro_f1", "mcc", "balanced_accuracy"])
@pytest.mark.parametrize("mended", range(6))
def test_a_few_mended_mistakes_are_no_gain(name, mended):
    # The exact sign test on five disagreements gives p = 0.0625.
    labels = np.arange(200) % 2
    found = compare(**sides(name, labels, np.where(np.arange(200) < mended, 1 - labels, labels), labels))
    assert (found.verdict, found.interval.low < 0 < found.interval.high) == ("noise", True)


@pytest.mark.parametrize("name", ["bleu", "chrf"])
def test_poor_systems_that_agree_on_every_line_could_differ_on_the_next(name):
    # One line in 25 is mended, which 50 lines miss 13% of the time.
    references, poor = answers(name, 1000, errors=(0.7,))
    gain = STATISTICS[name](references, np.where(np.arange(1000) % 25, poor, references)) - STATISTICS[name](
        references, poor
    )
    assert compare(**sides(name, references[:50], poor[:50], poor[:50])).interval.high > gain


def test_a_perfect_system_on_few_positives_is_not_known_to_be_perfect():
    labels = 1 * (np.arange(200) < 20)
    found = ask("intervals/mean", predictions=labels, labels=labels, statistic="recall")
    assert ends(found.interval) == (pytest.approx(stats.binomtest(20, 20).proportion_ci().low, abs=0.02), 1)


def test_a_class_with_two_items_has_no_interval_and_asks_for_more():
    labels = 1 * (np.arange(60) < 2)
    found = compare(**sides("recall", labels, 1 - labels, labels))
    assert (found.difference, found.interval, found.next_step.action) == (1, None, "run_more")
    assert "too_few" in codes(found)


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [
        ("auc", 1, "1' and another"),
        ("f1", 0, "set `positive_label`"),
        ("mcc", 1, "two classes"),
        ("bleu", " ", "some text"),
    ],
)
def test_an_undefined_statistic_is_refused_with_its_reason(name, labels, cause):
    problem = refusal(compare, **sides(name, [labels] * 8, [0, 1] * 4, [1, 0] * 4))
    assert (problem.errors[0].pointer, cause in problem.detail) == ("/baseline/labels", True)


def test_a_task_without_the_class_is_left_out_of_the_list_and_stops_an_average():
    labels, *given = answers("auc", 90)
    fields = sides("auc", labels, *given, tasks=np.where((labels == 0) & (np.arange(90) < 30), "none", "some"))
    assert [task.name for task in compare(**fields).tasks] == ["some"]
    assert "task 'none'" in refusal(compare, **fields, average="tasks").detail


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"candidate": {"predictions": [0, 1] * 6, "labels": [1, 0] * 6}}, ("pairing_error", "/candidate/labels/0")),
        (
            {"candidate": {"predictions": ["n", "y"] * 6, "labels": [0, 1] * 6}},
            ("invalid_request", "/candidate/predictions"),
        ),
        ({"candidate": {"scores": [0, 1] * 6}}, ("invalid_request", "/candidate/predictions")),
        ({"statistic": "auc"}, ("invalid_request", "/baseline/predictions")),
        ({"scale": "log"}, ("invalid_request", "/scale")),
        ({"missing": "zero"}, ("invalid_request", "/missing")),
        ({"folds": 5}, ("invalid_request", "/folds")),
    ],
)
def test_columns_and_options_that_do_not_fit_are_refused(change, expected):
    assert fault("comparisons", **sides("f1", *[[0, 1] * 6] * 3) | change) == expected


def test_a_guardrail_on_recall_stops_a_gain_in_accuracy():
    labels = 1 * (np.arange(1000) < 100)
    eager, timid = (1 * (np.arange(1000) < flagged) for flagged in (300, 50))
    recall = {"name": "recall", "statistic": "recall", "direction": "higher_is_better", "improvement_threshold": 0.05}
    found = compare(**sides("accuracy", labels, eager, timid), guardrails=[recall])
    assert (found.difference, found.guardrails[0].difference) == close((0.15, -0.5))
    assert (found.guardrails[0].status, found.next_step.action) == ("breached", "discard")


@given(st.sampled_from(list(STATISTICS)), st.integers(0, 99), st.booleans())
def test_swapping_the_sides_mirrors_the_answer_in_any_order_of_the_rows(name, seed, paired):
    (labels, before, after), order = answers(name, 40, seed), np.random.default_rng(seed).permutation(40)
    found = compare(**sides(name, labels, before, after), paired=paired)
    mirrored = compare(**sides(name, labels[order], after[order], before[order]), paired=paired)
    assert [-end for end in ends(mirrored.interval)[::-1]] == pytest.approx(ends(found.interval), abs=1e-9)
    assert (found.p_value < 0.05) != (found.interval.low <= 0 <= found.interval.high)


def test_sacrebleu_is_loaded_only_for_texts():
    program = """
import sys, evalverdict
evalverdict.create_app()
for name in ("f1", "bleu"):
    evalverdict.mean_interval(predictions=["1", "0"], labels=["1", "0"], statistic=name)
    print("sacrebleu" in sys.modules)
"""
    assert output_of(sys.executable, "-c", program).split() == ["False", "True"]
