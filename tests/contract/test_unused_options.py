"""An option that cannot be obeyed is refused, on every route and in the same way."""

import pytest

from tests.helpers import ask, hypothesis, lm_eval_run, read_battles, read_runs, read_scores, refusal

FOR_A_PAIR = [
    {"scale": "log"},
    {"max_n": 50},
    {"sequential": True},
    {"paired": False},
    {"paired_replicates": True},
    {"hypothesis_id": "h"},
    {"improvement_threshold": 0.1},
    {"improvement_mode": "relative"},
    {"stream": {"position": 2, "discoveries": 0}},
]
FOR_OTHER_FILES = [{"sheet": "results"}, {"records": "data"}]
RUNS = "system,seed,loss\nold,1,3\nold,2,4\nnew,1,2\nnew,2,2\n"
BATTLES = "model_a,model_b,winner\na,b,model_a\nb,c,model_a\nc,a,tie\n"


def table(systems):
    return {"t.csv": "system,item,score\n" + "".join(f"{name},{i},{i + 1}\n" for name in systems for i in range(4))}


def check_refused(function, *arguments, option, **others):
    problem = refusal(function, *arguments, **option, **others)
    assert (problem.code, problem.errors[0].pointer) == ("invalid_request", f"/{next(iter(option))}")
    assert problem.errors[0].message.startswith("Applies to ")
    assert problem.detail.endswith("leave it out")


@pytest.mark.parametrize("systems", ["a", "abc"])
@pytest.mark.parametrize("option", FOR_A_PAIR, ids=str)
def test_an_option_for_two_systems(tmp_path, systems, option):
    check_refused(read_scores, tmp_path, table(systems), option=option)


@pytest.mark.parametrize("option", [*FOR_OTHER_FILES, {"reducer": "max"}, {"n_items": 9}, {"seed": 3}], ids=str)
def test_an_option_for_other_files_of_scores(tmp_path, option):
    check_refused(read_scores, tmp_path, table("ab"), option=option)


def test_a_layout_for_logs(tmp_path):
    check_refused(read_scores, tmp_path, lm_eval_run("m", "gsm", {"acc": [1, 0]}), option={"layout": "wide"})


@pytest.mark.parametrize("option", [*FOR_OTHER_FILES, {"aggregate": "interquartile_mean"}], ids=str)
def test_an_option_for_other_runs(tmp_path, option):
    check_refused(read_runs, tmp_path, {"t.csv": RUNS}, option=option, baseline_name="old")


@pytest.mark.parametrize("option", [*FOR_OTHER_FILES, {"max_n": 9}, {"improvement_threshold": 0.1}], ids=str)
def test_an_option_for_other_battles(tmp_path, option):
    check_refused(read_battles, tmp_path, {"t.csv": BATTLES}, option=option)


def test_a_default_asks_for_nothing(tmp_path):
    defaults = {"scale": "linear", "sequential": False, "paired": True, "guardrails": [], "improvement_threshold": 0}
    assert read_scores(tmp_path, table("abc"), **defaults) == read_scores(tmp_path, table("abc"))


def test_an_option_applies_if_any_file_takes_it(tmp_path):
    files = table("a") | {"b.json": '{"data": [{"system": "b", "item": 0, "score": 2}]}'}
    assert len(read_scores(tmp_path, files, records="data", missing="drop").systems) == 2


def test_paired_replicates_need_replicates_whatever_the_scores():
    sides = {"baseline": {"scores": [0, 1]}, "candidate": {"scores": [1, 1]}}
    assert refusal(ask, "comparisons", **sides, paired_replicates=True).errors[0].pointer == "/paired_replicates"


@pytest.mark.parametrize(
    ("route", "fields", "meant"),
    [
        ("verdicts", hypothesis([1], [2], alpha=0.1), "metric_spec.significance_threshold"),
        ("verdicts", hypothesis([1], [2], significance_threshold=0.1), "metric_spec.significance_threshold"),
        ("verdicts", hypothesis([1], [2], {"alpha": 0.1}), "significance_threshold"),
        ("comparisons", {"significance_threshold": 0.1}, "alpha"),
        ("comparisons", {"guardrails": [{"alpha": 0.1}]}, "significance_threshold"),
        ("leaderboards", {"significance_threshold": 0.1}, "alpha"),
        ("battles", {"significance_threshold": 0.1}, "alpha"),
    ],
)
def test_the_other_spelling_of_the_level_is_named(route, fields, meant):
    assert f"Unknown field; here it is `{meant}`" in [error.message for error in refusal(ask, route, **fields).errors]


def test_it_is_named_in_a_batch_too():
    (entry,) = ask("verdicts/batch", hypotheses=[hypothesis([1], [2], {"alpha": 0.1})]).results
    assert entry.problem.detail.endswith("here it is `significance_threshold`")
