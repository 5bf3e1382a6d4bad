"""The programs in examples/, and the examples in the docs."""

import os
import re
from typing import get_args

import pytest

from evalverdict.contract.codes import WarningCode
from evalverdict.settings import Settings
from examples import orchestrator
from tests.helpers import BIN, ROOT, output_of

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
LONG_FLOAT = re.compile(r"\d+\.\d{9,}")


def test_the_race_picks_a_model_that_is_nearly_the_best_and_prints_what_it_saved(capsys):
    from examples import race

    state, printed = race.main(), capsys.readouterr().out
    saved, everything = (int(each.replace(",", "")) for each in re.search(r"saved (\S+) of (\S+)", printed).groups())
    pick, best = map(float, re.search(r"pick scores (.*)%, and the best (.*)%", printed).groups())
    assert (saved == everything - state.spent >= 0.9 * everything, best - pick < 1) == (True, True)
    assert state.comparison.verdict == "improved"


def test_the_orchestrator_settles_its_queue_and_counts_its_runs(service, capsys, monkeypatch):
    seeds, train = [], orchestrator.train
    monkeypatch.setattr(orchestrator, "train", lambda seed, **settings: seeds.append(seed) or train(seed, **settings))
    orchestrator.work_through(service.url)
    printed = capsys.readouterr().out
    statuses = dict(re.findall(r"^(\S+) is (\w+) \(runs: \d+\)", printed, re.MULTILINE))
    assert statuses == dict.fromkeys(orchestrator.QUEUE, "discarded") | {
        "train-longer": "adopted",
        "huge-learning-rate": "failed",
    }
    assert re.search(r"wider-and-longer.*guardrail parameters is breached", printed)
    assert f"After {len(seeds)} runs" in printed
    assert len(set(seeds)) == len(seeds) <= 2.4 * len(statuses)


def test_the_curl_example(service):
    printed = output_of("sh", ROOT / "examples" / "curl.sh", service.url)
    assert re.search(r'"verdict":"improved".*\*\*Improved.*"code":"pairing_error"', printed, re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCKS.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_in_the_docs(page, service, tmp_path, monkeypatch):
    """A `python` block runs. In a `console` block each `$` command prints what follows it; ... is anything."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for kind, block in BLOCKS.findall(page.read_text()):
        if kind == "python":
            exec(block, {})
            continue
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            # A command goes on over its indented lines.
            command, shown = re.fullmatch(r"(.*\n(?: +.*\n)*)((?s:.*))", example).groups()
            command = command.replace("http://127.0.0.1:8000", service.url)
            printed = " ".join(output_of("sh", "-c", command, cwd=tmp_path, env=environment).split())
            printed = without_last_digits(printed)
            parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.fullmatch(".*".join(parts), printed), printed


def without_last_digits(text):
    """A float's last digits differ between processors, which can turn 0.125 into 0.12499999999999999."""
    return LONG_FLOAT.sub(lambda found: repr(float(f"{float(found[0]):.11g}")), text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_shows_a_floats_last_digits(page):
    assert LONG_FLOAT.findall(page.read_text()) == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), (path, anchor)


def test_every_source_of_a_method_has_a_full_citation():
    text, references = (ROOT / "docs" / "methods.md").read_text().split("## References")
    named = set(re.findall(r"([A-Z][\w-]+)(?:'s| et al\.)?\s\(?((?:19|20)\d\d)\b", text))
    entries = [" ".join(entry.split()) for entry in references.split("\n- ")]
    assert len(named) > 25
    assert {(name, year) for name, year in named if not any(name in e and f"({year})" in e for e in entries)} == set()


def test_every_setting_and_warning_is_documented():
    settings, warnings = ((ROOT / "docs" / name).read_text() for name in ("operations.md", "warnings.md"))
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in settings] == []
    assert [code for code in get_args(WarningCode) if f"`{code}`" not in warnings] == []
