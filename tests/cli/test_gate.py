import json
import re

import pytest
from typer.testing import CliRunner

from evalverdict.cli import app

SIZE = {"name": "size", "direction": "lower_is_better", "improvement_threshold": 0.1}
GUARDRAIL = ["--guardrails", json.dumps(SIZE | {"noise": {"standard_deviation": 0}})]
BETTER, SAME, WORSE, UNCLEAR = [2.0, 2.11, 2.2], [3.0, 3.101, 3.199], [4.0, 4.11, 4.2], [2.0, 3.9, 3.0]


@pytest.fixture
def judge(tmp_path):
    def judge(losses, *flags, size=100):
        rows = [f"old,{seed},{loss},100" for seed, loss in enumerate([3.0, 3.1, 3.2])]
        rows += [f"new,{seed},{loss},{size}" for seed, loss in enumerate(losses)]
        (tmp_path / "r.csv").write_text("\n".join(["model,seed,loss,size", *rows]))
        usual = ["--metric", "loss", "--direction", "lower_is_better", "--baseline-name", "old"]
        return CliRunner().invoke(app, ["judge", str(tmp_path / "r.csv"), *usual, *flags], catch_exceptions=False)

    return judge


@pytest.fixture
def compare(tmp_path):
    def compare(systems, *flags):
        rows = (f"{system},{item},{int(item > place)}" for place, system in enumerate(systems) for item in range(300))
        (tmp_path / "s.csv").write_text("\n".join(["system,item,score", *rows]))
        return CliRunner().invoke(app, ["compare", str(tmp_path / "s.csv"), *flags], catch_exceptions=False)

    return compare


@pytest.mark.parametrize(
    ("losses", "flags", "status"),
    [
        (BETTER, [], 0),
        (WORSE, [], 1),
        (SAME, [], 1),
        ([2, "", 2], [], 1),
        (UNCLEAR, [], 3),
        (UNCLEAR, ["--max-n", "3"], 3),
        (SAME, ["--goal", "no_worse", "--improvement-threshold", "0.01"], 0),
        (SAME, ["--goal", "no_worse"], 2),
        ([2.0], ["--no-paired", "--pooled"], 0),
        ([3.2], ["--no-paired", "--sequential", "--noise", "0.1", "--max-n", "10"], 3),
        ([3.2], ["--no-paired", "--sequential", "--noise", "0.1", "--max-n", "10", "--futility", "0.1"], 1),
        (BETTER, ["--target", "1.5"], 1),
        (UNCLEAR, ["--fail-on", "noise"], 1),
    ],
)
def test_the_gate_follows_the_action(judge, losses, flags, status):
    assert judge(losses, "--gate", *flags).exit_code == status


@pytest.mark.parametrize("flags", [["--gate"], ["--fail-on", "breached"], ["--fail-on", "discard,rerun"]])
def test_a_breached_guardrail_fails(judge, flags):
    assert [judge(BETTER, *GUARDRAIL, *flags, size=size).exit_code for size in (108, 111)] == [0, 1]


def test_a_regressed_guardrail_is_a_regression(judge):
    assert [judge(BETTER, *GUARDRAIL, "--fail-on", "regressed", size=size).exit_code for size in (108, 111)] == [0, 1]


@pytest.mark.parametrize(("flags", "status"), [([], 3), (["--baseline-name", "b"], 1), (["--baseline-name", "a"], 0)])
def test_a_gain_over_a_guessed_baseline_does_not_pass_for_no_regression(tmp_path, flags, status):
    for score, name in enumerate("ab"):
        (tmp_path / f"{name}.csv").write_text("item,score\n" + "".join(f"{item},{score}\n" for item in range(9)))
    assert CliRunner().invoke(app, ["compare", str(tmp_path), "--fail-on", "regressed", *flags]).exit_code == status


def test_under_no_worse_the_metric_itself_can_be_breached(judge):
    no_worse = ["--goal", "no_worse", "--improvement-threshold", "0.01"]
    assert [judge(WORSE, "--fail-on", "breached", *goal).exit_code for goal in ([], no_worse)] == [0, 1]


def test_a_warning_can_fail_also_from_a_guardrail_or_without_a_verdict(judge, compare):
    assert [judge(BETTER, "--fail-on", "cannot_settle", "--max-n", n).exit_code for n in "93"] == [0, 1]
    assert judge(BETTER, "--guardrails", json.dumps(SIZE), "--fail-on", "zero_variance").exit_code == 1
    assert [compare("abc", "--fail-on", code).exit_code for code in ("near_boundary", "skewed", "adopt")] == [1, 0, 2]


def test_a_gate_on_items_needs_a_named_baseline_and_two_systems(compare):
    no_worse = ["--gate", "--goal", "no_worse", "--improvement-threshold"]
    unnamed = compare("ab", *no_worse, "0.03")
    assert (unnamed.exit_code, "--baseline-name" in unnamed.stderr) == (2, True)
    assert [compare("ab", *no_worse, harm, "--baseline-name", "a").exit_code for harm in ("0.03", "0.01")] == [0, 3]
    assert compare("abc", "--gate", "--baseline-name", "a").exit_code == 2


def test_a_regressed_task_is_a_regression(tmp_path):
    rows = (f"{name},{item // 20},{item},{int((item < 20) == (name == 'a'))}" for name in "ab" for item in range(40))
    (tmp_path / "s.csv").write_text("\n".join(["system,task,item,score", *rows]))
    done = (
        CliRunner().invoke(app, ["compare", str(tmp_path / "s.csv"), "--fail-on", name])
        for name in ("failed", "regressed", "task_regressed")
    )
    assert [each.exit_code for each in done] == [0, 1, 1]


def test_references_come_as_json_or_from_a_file(judge, tmp_path):
    references = json.dumps({"100": {"low": 0, "high": 10}})
    (tmp_path / "references.json").write_text(references, encoding="utf-8-sig")
    typed, saved, absent = (
        judge(BETTER, "--task-column", "size", "--json", "--references", str(given))
        for given in (references, tmp_path / "references.json", tmp_path / "absent.json")
    )
    assert (json.loads(typed.stdout)["baseline_mean"], saved.stdout) == (pytest.approx(0.31), typed.stdout)
    assert (absent.exit_code, "cannot be read" in absent.stderr) == (2, True)


@pytest.mark.parametrize(
    ("winners", "flags", "status"),
    [
        (["new"] * 9, ["--baseline-name", "old"], 0),
        (["old"] * 9, ["--baseline-name", "old"], 1),
        (["old", "new", "tie"], ["--baseline-name", "old"], 3),
        (["new"] * 9, [], 2),
    ],
)
def test_battles_pass_a_gate_by_their_verdict(tmp_path, winners, flags, status):
    (tmp_path / "votes.csv").write_text("\n".join(["left,right,winner", *(f"old,new,{name}" for name in winners)]))
    assert CliRunner().invoke(app, ["battles", str(tmp_path / "votes.csv"), "--gate", *flags]).exit_code == status


@pytest.mark.parametrize("name", ["::error::x", "::stop-commands::x", "a ##[error]x", "##vso[task.complete]"])
@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"], ["--candidate-name", "absent"]], ids=str)
@pytest.mark.parametrize("command", ["compare", "battles"])
def test_a_name_is_never_a_command_to_a_ci_runner(tmp_path, command, flags, name):
    tables = {
        "compare": f"system,item,score\nold,1,0\n{name},1,1\n",
        "battles": f"left,right,winner\nold,{name},left\n",
    }
    (tmp_path / "t.csv").write_text(tables[command])
    printed = CliRunner().invoke(app, [command, str(tmp_path / "t.csv"), *flags], catch_exceptions=False).output
    assert "old" in printed
    assert not re.search(r"^\s*::|##(vso)?\[", printed, re.MULTILINE)
    assert flags != ["--json"] or name in str(json.loads(printed))


@pytest.mark.parametrize(("column", "status"), [("better", 0), ("worse", 1)])
def test_a_gate_on_f1_and_the_tail_of_latency(tmp_path, column, status):
    wrong = {"old": 4, "better": 20, "worse": 2}
    rows = (
        f"{model},{item},{item % 2},{(item + (item // 2 % wrong[model] == 0)) % 2},{100 + item / 100}"
        for model in ("old", column)
        for item in range(400)
    )
    (tmp_path / "p.csv").write_text("\n".join(["model,item,truth,guess,ms", *rows]))
    tail = {"name": "ms", "direction": "lower_is_better", "improvement_threshold": 5}
    flags = ["--statistic", "f1", "--label-column", "truth", "--baseline-name", "old", "--gate"]
    flags += ["--guardrails", json.dumps(tail | {"statistic": "quantile", "quantile": 0.95})]
    done = CliRunner().invoke(app, ["compare", str(tmp_path / "p.csv"), *flags], catch_exceptions=False)
    assert (done.exit_code, "F1" in done.output, "p95" in done.output) == (status, True, True)
