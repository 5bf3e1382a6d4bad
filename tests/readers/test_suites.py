"""Tasks and weights in files. lm-evaluation-harness's figures follow its metrics.py and group.py, 0.4.13."""

import json
import math

import pytest
from scipy import stats

from evalverdict import ScoreFileOptions
from tests.helpers import close, codes, ends, lm_eval_run, means, read_runs, read_scores, refusal


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def task_means(result, system=0):
    return {task.name: pytest.approx(task.estimate) for task in result.systems[system].tasks}


ROWS = [
    (model, task, item, score)
    for model, scores in (("old", "1110" + "10"), ("new", "1111" + "00"))
    for (task, item), score in zip([*(("math", n) for n in range(4)), ("code", 0), ("code", 1)], scores, strict=True)
]


@pytest.mark.parametrize(("column", "options"), [("benchmark", {}), ("Task", {}), ("topic", {"task_column": "topic"})])
def test_a_column_of_tasks_fills_them_and_keeps_their_ids_apart(tmp_path, column, options):
    found = read_scores(tmp_path, {"s.csv": table(f"model,{column},id,score", ROWS)}, average="tasks", **options)
    assert (task_means(found), means(found)) == ({"math": 0.75, "code": 0.5}, {"old": 0.625, "new": 0.5})
    assert (found.comparison.n, [task.name for task in found.comparison.tasks]) == (6, ["math", "code"])


def test_a_column_that_groups_no_items_is_no_suite(tmp_path):
    rows = [(model, f"{task}{item}", score) for model, task, item, score in ROWS]
    assert read_scores(tmp_path, {"s.csv": table("model,task,score", rows)}, item_column="row").comparison.tasks is None
    as_clusters = read_scores(tmp_path, {"s.csv": table("model,task,id,score", ROWS)}, cluster_column="task")
    assert (as_clusters.comparison.tasks, as_clusters.systems[0].n_items) == (None, 6)


def test_thousands_of_tasks_are_pooled_with_a_warning_unless_they_are_asked_for(tmp_path):
    files = {"s.csv": table("task,id,score", [(n // 2, n % 2, n % 3) for n in range(2002)])}
    found = read_scores(tmp_path, files)
    assert (found.systems[0].tasks, found.systems[0].n_items, "unused_column" in codes(found)) == (None, 2002, True)
    assert len(read_scores(tmp_path, files, task_column="task").systems[0].tasks) == 1001


def test_a_key_of_the_metadata_slices_logs_of_several_tasks(tmp_path):
    docs = [{"level": "easy"}, {"level": "hard"}]
    files = lm_eval_run("m", "a", {"acc": [1, 0]}, docs=docs) | lm_eval_run("m", "b", {"acc": [1, 1]}, docs=docs)
    found = read_scores(tmp_path, files, task_column="level")
    assert (task_means(found), found.systems[0].n_items) == ({"easy": 1, "hard": 0.5}, 4)


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_weight_column_makes_a_ratio_of_sums(tmp_path, layout):
    files = {"s.csv": table("id,wer,words", [("a", 1, 2), ("b", 0.1, 10), ("c", 0.2, 20), ("d", 0.05, 40)])}
    found = read_scores(tmp_path, files, weight_column="words", layout=layout)
    assert (found.systems[0].estimate, "corpus_metric" in codes(found)) == (close(9 / 72), False)


@pytest.mark.parametrize("cell", ["", "-3"])
def test_a_score_without_a_usable_weight_is_refused_by_its_line(tmp_path, cell):
    files = {"s.csv": table("id,wer,words", [("a", 1, 2), ("b", 0.1, cell)])}
    assert "Line 3 has no weight" in refusal(read_scores, tmp_path, files, weight_column="words").detail


DOCUMENTS = [[-310.5, 100], [-20.25, 10], [-1400.0, 500], [-95.0, 30]]


@pytest.mark.parametrize(
    ("metric", "aggregation", "stated"),
    [
        ("word_perplexity", None, math.exp(1825.75 / 640)),
        ("bits_per_byte", None, 1825.75 / 640 / math.log(2)),
        ("own_name", "weighted_perplexity", math.exp(1825.75 / 640)),
    ],
)
def test_a_loss_over_words_or_bytes_reproduces_the_harness(tmp_path, metric, aggregation, stated):
    configs = {"wiki": {"metric_list": [{"metric": metric, "aggregation": aggregation}]}}
    worse = [[1.1 * likelihood - place, size] for place, (likelihood, size) in enumerate(DOCUMENTS)]
    files = lm_eval_run("old", "wiki", {metric: DOCUMENTS}, {metric: stated}, configs=configs)
    found = read_scores(tmp_path, files | lm_eval_run("new", "wiki", {metric: worse}, configs=configs))
    assert (found.systems[0].reported.estimate, "differs_from_reported" in codes(found)) == (close(stated), False)
    assert (found.method, found.comparison.improvement < 0) == ("weighted_t", True)


IFEVAL = {
    "prompt_level_strict_acc": [True, False, False],
    "inst_level_strict_acc": [[True], [True, False, True], [False] * 2],
}


def test_ifeval_counts_instructions_when_that_metric_is_named(tmp_path):
    files = lm_eval_run("m", "ifeval", IFEVAL, {"inst_level_strict_acc": 0.5})
    found = read_scores(tmp_path, files, metric="inst_level_strict_acc")
    assert (means(found), "differs_from_reported" in codes(found)) == ({"m": 0.5}, False)
    assert means(read_scores(tmp_path, files)) == {"m": 1 / 3}


def test_a_task_with_only_ratios_does_not_make_a_folder_ambiguous(tmp_path):
    files = lm_eval_run("m", "arc", {"acc": [1, 0]}) | lm_eval_run("m", "wiki", {"bits_per_byte": DOCUMENTS})
    found = read_scores(tmp_path, files)
    assert (means(found), "skipped_file" in codes(found)) == ({"m": 0.5}, True)


def group(stated, metric="acc"):
    return {"groups": {"all": {f"{metric},none": stated}}, "group_subtasks": {"all": ["a", "b"]}}


@pytest.mark.parametrize(("stated", "method"), [(3 / 6, "wilson"), (0.625, "stratified_t")])
def test_the_default_average_is_the_one_that_gives_the_groups_figure(tmp_path, stated, method):
    files = lm_eval_run("m", "a", {"acc": [1, 1]}, **group(stated))
    files |= lm_eval_run("m", "b", {"acc": [1, 0, 0, 0]}, **group(stated))
    found = read_scores(tmp_path, files)
    assert (means(found), found.method, "differs_from_reported" in codes(found)) == ({"m": stated}, method, False)
    assert means(read_scores(tmp_path, files, average="items")) == {"m": 0.5}


def test_a_group_of_ratios_may_count_its_tasks_by_their_documents(tmp_path):
    metric, stated = "inst_level_strict_acc", (3 * 0.5 + 2 * 0.8) / 5
    files = lm_eval_run("m", "a", {metric: IFEVAL[metric]}, **group(stated, metric))
    files |= lm_eval_run("m", "b", {metric: [[True] * 4, [False]]}, **group(stated, metric))
    assert means(read_scores(tmp_path, files)) == {"m": stated}


def filtered(files, scores):
    """The samples again under each filter, with that filter's scores."""
    return {
        name: "\n".join(
            json.dumps(json.loads(line) | {"filter": kind, "em": own[doc]})
            for kind, own in scores.items()
            for doc, line in enumerate(text.splitlines())
        )
        if "samples" in name
        else text
        for name, text in files.items()
    }


def test_each_task_takes_the_first_metric_and_filter_that_it_has(tmp_path):
    files = lm_eval_run("m", "arc", {"acc": [0, 0], "acc_norm": [1, 0]}) | lm_eval_run("m", "boolq", {"acc": [1, 1]})
    files |= filtered(lm_eval_run("m", "gsm", {"em": [0] * 4}), {"flexible": [1] * 4, "strict": [1, 0, 0, 0]})
    files |= filtered(lm_eval_run("m", "bbh", {"em": [0] * 4}), {"raw": [0] * 4, "answer": [1, 1, 1, 0]})
    found = read_scores(tmp_path, files, metric="acc_norm, acc,em", filter=["answer", "strict", "flexible"])
    assert task_means(found) == {"arc": 0.5, "boolq": 1, "gsm": 0.25, "bbh": 0.75}
    assert (found.metric, codes(found) & {"skipped_file", "unused_option"}) == ("acc_norm,acc,em", set())
    assert ScoreFileOptions.from_text({"metric": ["acc_norm", "em"]}).metric == "acc_norm,em"


def test_a_tables_tasks_each_take_the_first_metric_that_has_values(tmp_path):
    files = {"s.csv": table("task,id,acc,em", [("a", 0, 1, 0), ("a", 1, 0, 0), ("b", 0, "", 1), ("b", 1, "", 1)])}
    found = read_scores(tmp_path, files, metric="acc,em,typo")
    assert (task_means(found), found.metric, "unused_option" in codes(found)) == ({"a": 0.5, "b": 1}, "acc,em", True)


def test_a_name_with_a_comma_is_still_one_name(tmp_path):
    assert means(read_scores(tmp_path, {"s.csv": 'id,"acc,none",acc\na,1,0\nb,1,0'}, metric="acc,none")) == {"s": 1}


def test_a_list_never_holds_unlike_metrics_against_each_other(tmp_path):
    files = lm_eval_run("old", "arc", {"acc": [1, 0], "acc_norm": [1, 1]}) | lm_eval_run("new", "arc", {"acc": [1, 0]})
    assert "different metrics" in refusal(read_scores, tmp_path, files, metric="acc_norm,acc").detail
    files = lm_eval_run("m", "arc", {"acc": [1, 0]}) | lm_eval_run("m", "wiki", {"bits_per_byte": DOCUMENTS})
    assert "no average" in refusal(read_scores, tmp_path, files, metric="acc,bits_per_byte").detail


SCORES = {
    ("old", "maze"): [4, 5, 7],
    ("new", "maze"): [6, 9, 8],
    ("old", "pong"): [10, 30, 20],
    ("new", "pong"): [50, 40, 70],
}
RUNS = table(
    "method,game,seed,score", [(*key, seed, score) for key, own in SCORES.items() for seed, score in enumerate(own)]
)
RUN_OPTIONS = {"direction": "higher_is_better", "baseline_name": "old"}


def test_a_table_of_runs_is_a_suite_by_its_task_column(tmp_path):
    references = {"maze": {"low": 0, "high": 10}, "pong": {"low": 0, "high": 100}}
    found = read_runs(tmp_path, {"r.csv": RUNS}, task_column="game", references=references, **RUN_OPTIONS)
    assert ends(found.interval) == close(stats.ttest_1samp([0.3, 0.25, 0.3], 0).confidence_interval())
    assert (found.probability_of_improvement.estimate, found.tasks[1].name) == (close((8 / 9 + 1) / 2), "pong")


def test_runs_on_several_tasks_point_to_the_task_column(tmp_path):
    assert "`task_column`" in refusal(read_runs, tmp_path, {"r.csv": RUNS}, **RUN_OPTIONS).detail
    options = RUN_OPTIONS | {"where": ["game=maze"], "aggregate": "interquartile_mean"}
    assert "`task_column`" in refusal(read_runs, tmp_path, {"r.csv": RUNS}, **options).detail
    rerun = refusal(read_runs, tmp_path, {"r.csv": RUNS + "\nnew,pong,2,1"}, task_column="game", **RUN_OPTIONS)
    assert (rerun.code, "seed '2' on 'pong'" in rerun.detail) == ("ambiguous_file", True)
