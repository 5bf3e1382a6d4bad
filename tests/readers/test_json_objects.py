"""Results inside a JSON object, and files that list only some items. The layouts are those of the tools named."""

import json

import pytest
from scipy import stats

from evalverdict.contract.limits import Limits
from tests.helpers import close, codes, means, read_scores, refusal

SCORES = {"old": [1, 1, 1, 0, 0, 0, 0, 0, 0, 0], "new": [1, 1, 1, 1, 1, 1, 1, 1, 0, 0]}


def by_item(scores, value):
    return {f"t{n}": value(bool(score)) for n, score in enumerate(scores)}


def listed(scores, wanted):
    return [f"t{n}" for n, score in enumerate(scores) if score == wanted]


def deepeval(name, scores):
    cases = [{"input": f"q{n}", "success": bool(score), "order": n} for n, score in enumerate(scores)]
    return {"testCases": cases, "testPassed": sum(scores), "testFailed": scores.count(0), "runDuration": 9.5}


def terminal_bench(name, scores):
    rows = [{"id": f"{name}-{n}", "task_id": f"t{n}", "is_resolved": bool(each)} for n, each in enumerate(scores)]
    return {"id": name, "results": rows[:: 1 if name == "old" else -1], "accuracy": sum(scores) / 10}


def evalplus(name, scores):
    # Passing the plus tests counts only with the base tests.
    statuses = by_item(scores, lambda ok: [{"base_status": "pass" if ok else "fail", "plus_status": "pass"}])
    return {"date": "2026", "hash": "h", "eval": statuses}


def helm(name, scores):
    return [
        {"instance_id": f"t{n}", "train_trial_index": 0, "stats": [{"name": {"name": stat}, "mean": value}]}
        for n, score in enumerate(scores)
        for stat, value in (("exact_match", score), ("num_tokens", 9))
    ]


def bfcl(name, scores):
    totals = {"accuracy": sum(scores) / 10, "correct_count": sum(scores), "total_count": 10}
    return "\n".join(
        map(json.dumps, [totals, *({"id": n, "model_name": name, "valid": False} for n in listed(scores, 0))])
    )


LAYOUTS = {
    "deepeval": (deepeval, {}),
    "Terminal-Bench": (terminal_bench, {}),
    "EvalPlus": (evalplus, {"metric": "plus_status"}),
    "HELM": (helm, {"metric": "exact_match"}),
    "BFCL": (bfcl, {}),
    "SWE-bench by instance": (lambda _, scores: by_item(scores, lambda ok: {"resolved": ok}), {}),
    "SWE-bench's successes": (lambda _, scores: {"no_logs": [], "resolved": listed(scores, 1)}, {"n_items": 10}),
    "SWE-bench's report": (lambda _, scores: {"total_instances": 10, "resolved_ids": listed(scores, 1)}, {}),
    "a list of successes": (lambda _, scores: listed(scores, 1), {"n_items": 10}),
    "a table of successes": (lambda _, scores: "\n".join(["item", *listed(scores, 1)]), {"n_items": 10}),
    "deep inside": (lambda name, scores: {"v": 2, "data": {"run": terminal_bench(name, scores)}}, {}),
    "a map of scores": (lambda _, scores: {"scores": by_item(scores, int)}, {"records": "scores"}),
}


def written(layout):
    contents = {f"{name}.json": layout(name, scores) for name, scores in SCORES.items()}
    return {name: each if isinstance(each, str) else json.dumps(each, indent=1) for name, each in contents.items()}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_pairs(tmp_path, name):
    layout, options = LAYOUTS[name]
    found = read_scores(tmp_path, written(layout), **options)
    assert (means(found), found.comparison.n) == ({"old": 0.3, "new": 0.8}, 10)
    assert found.comparison.p_value == close(stats.binomtest(0, 5).pvalue)
    assert not codes(found) & {"differs_from_reported", "paired_by_position", "assumed_wide"}


@pytest.mark.parametrize("layout", [deepeval, terminal_bench, bfcl])
def test_totals_are_a_check_and_never_systems(tmp_path, layout):
    assert [each.reported.stated for each in read_scores(tmp_path, written(layout)).systems] == [0.3, 0.8]


def test_several_sets_of_records_are_asked_between(tmp_path):
    splits = {name: [{"id": n, "score": each} for n, each in enumerate(scores)] for name, scores in SCORES.items()}
    files = {"r.json": json.dumps({"data": splits})}
    problem = refusal(read_scores, tmp_path, files)
    assert (problem.code, problem.option, problem.choices) == ("ambiguous_file", "records", ["data.old", "data.new"])
    assert means(read_scores(tmp_path, files, records="data.new")) == {"r": 0.8}


def test_successes_need_a_denominator_that_can_hold_them(tmp_path):
    files = written(LAYOUTS["SWE-bench's successes"][0])
    assert [refusal(read_scores, tmp_path, files, **each).option for each in ({}, {"n_items": 7})] == ["n_items"] * 2
    assert refusal(read_scores, tmp_path, files, n_items=10**7).code == "too_large"
    nothing = read_scores(tmp_path, files | {"old.json": '{"resolved": []}'}, n_items=10)
    assert (means(nothing), nothing.comparison.counts.candidate_only) == ({"old": 0, "new": 0.8}, 8)


def test_runs_of_different_sizes_are_not_paired(tmp_path):
    files = {f"{total}.json": json.dumps({"total_instances": total, "resolved_ids": ["a"]}) for total in (4, 5)}
    assert refusal(read_scores, tmp_path, files).option == "paired"
    assert means(read_scores(tmp_path, files, paired=False)) == {"4": 0.25, "5": 0.2}


def test_totals_alone_are_no_systems(tmp_path):
    assert "only totals" in refusal(read_scores, tmp_path, {"a.json": '{"passed": 3, "failed": 7}'}).detail


@pytest.mark.parametrize("between", [",", ",\n"])
def test_a_document_is_never_held_whole_however_its_lines_break(tmp_path, between):
    records = (json.dumps({"id": n, "score": n % 2, "answer": "x" * 5000}) for n in range(1000))
    files = {"a.json": '{"v": 1, "data": {"results": [' + between.join(records) + "]}}"}
    assert means(read_scores(tmp_path, files, Limits(max_json_bytes=1_000_000))) == {"a": 0.5}
