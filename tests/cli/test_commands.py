import json
import os
import pty
import subprocess
import sys

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from evalverdict.cli import app, flag_table
from evalverdict.readers.battles.options import BattleFileOptions
from evalverdict.readers.options import RunFileOptions, ScoreFileOptions

TABLE = "system,item,score\n" + "".join(f"old,{item},1\nnew,{item},{int(item > 7)}\n" for item in range(10))


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_json_is_what_the_route_answers(table, client):
    answer = client.post("/v1/files/scores", files={"files": ("t.csv", TABLE)}, data={"alpha": "0.1"})
    assert json.loads(run("compare", table.parent, "--json", "--alpha", 0.1).stdout) == answer.json()


@pytest.mark.parametrize(("gate", "status"), [("regressed,failed", 1), ("improved", 0), ("regresed", 2)])
def test_fail_on_sets_the_exit_status(table, gate, status):
    assert run("compare", table, "--fail-on", gate).exit_code == status


def test_judge_writes_markdown_and_html(table, tmp_path):
    flags = ["--direction", "lower_is_better", "--baseline-name", "old", "--seed-column", "item"]
    done = run("judge", table, *flags, "--markdown", "--html", tmp_path / "out.html")
    assert done.stdout.startswith("**Improved**")
    assert "<svg" in (tmp_path / "out.html").read_text()


def test_one_run_writes_json_and_markdown(table, tmp_path):
    done = run("compare", table, "--json-file", tmp_path / "out.json", "--markdown-file", tmp_path / "out.md")
    assert (tmp_path / "out.json").read_text() == run("compare", table, "--json").stdout
    assert (tmp_path / "out.md").read_text() == run("compare", table, "--markdown").stdout
    assert done.stdout.startswith("Regressed: new scores 20.0% against old's 100.0% on 10 items")


@pytest.mark.parametrize("flag", ["--json-file", "--markdown-file", "--html"])
def test_an_input_is_never_written_over(table, flag):
    assert (run("compare", table, flag, table).exit_code, table.read_text()) == (2, TABLE)


def test_bad_input_exits_2_and_names_the_flag(table):
    done = run("compare", table, "--baseline-name", "older")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "--baseline-name to one of 'old', 'new'" in done.stderr
    assert "Check the path" in run("compare", table.with_name("absent.csv")).stderr


@pytest.mark.parametrize(
    ("command", "options"), [("compare", ScoreFileOptions), ("judge", RunFileOptions), ("battles", BattleFileOptions)]
)
def test_every_option_of_a_route_is_a_flag(command, options):
    assert {flag.name for flag in get_command(app).commands[command].params} >= set(options.model_fields)


def test_the_flags_are_those_that_the_models_give():
    assert flag_table.TABLE.read_text() == flag_table.table_text(), "Run `make generate`."


@pytest.mark.parametrize(
    ("command", "given", "meant"),
    [("judge", "--alpha", "--significance-threshold"), ("compare", "--significance-threshold", "--alpha")],
)
def test_the_other_spelling_of_the_level_is_named(table, command, given, meant):
    done = run(command, table, given, 0.1)
    assert (done.exit_code, done.stderr) == (2, f"error: {given}: Unknown field; here it is {meant}\n")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "evalverdict", "compare", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"scipy", "polars", "numpy", "fastapi"}


def test_a_long_read_shows_progress_on_a_terminal(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_text("".join(json.dumps({"id": n, "score": n % 2, "text": "x" * 22_000}) + "\n" for n in range(1000)))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "evalverdict", "compare", path, "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    assert json.loads(done.stdout)["systems"][0]["estimate"] == 0.5
    assert b"Reading" in os.read(screen, 1 << 16)
    for descriptor in (screen, terminal):
        os.close(descriptor)


def in_shell(redirection, *arguments, **options):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "evalverdict", *arguments]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


@pytest.mark.parametrize("flag", ["--json", "--markdown", "--paired", "--help"])
def test_a_closed_pipe_is_not_a_failed_gate(table, flag):
    reader, writer = os.pipe()
    os.close(reader)
    done = in_shell("", "compare", table, flag, "--fail-on", "regressed", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"error: Cannot write to the output: Broken pipe.\n")


@pytest.mark.parametrize(
    ("redirection", "flags"),
    [
        (">/dev/full", []),
        (">/dev/full 2>&1", ["--json"]),
        (">/dev/full", ["--json", "--metric", "absent"]),
        ("2>/dev/full", ["--metric", "absent"]),
        ("2>/dev/full", ["--no-such-flag"]),
        (">&-", []),
        ("", ["--html", "/dev/full"]),
    ],
)
def test_output_that_cannot_be_written_exits_2(table, redirection, flags):
    done = in_shell(redirection, "compare", table, *flags)
    assert (done.returncode, b"Traceback" in done.stderr) == (2, False)


def test_a_console_that_lacks_a_character_still_gets_the_report(table):
    table.write_text(TABLE.replace("new", "\u65b0\u00e9"), encoding="utf-8")
    done = in_shell("", "compare", table, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, b"\\u65b0\xe9" in done.stdout) == (0, True)


def test_a_crash_is_not_a_failed_gate(table, monkeypatch):
    monkeypatch.setattr("evalverdict.cli.commands.load_settings", lambda: 1 / 0)
    done = run("compare", table)
    assert (done.exit_code, "ZeroDivisionError" in done.stderr) == (2, True)
