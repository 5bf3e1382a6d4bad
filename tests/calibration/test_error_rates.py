"""Quick versions of the measurements in docs/calibration.md, within their Monte Carlo error."""

import math
import shutil
import subprocess
import sys

import numpy as np
import pytest

from calibration import hanna, races, rivals, series
from calibration.counts import paired, proportion
from calibration.page import page_text
from calibration.study import Answer, Outcomes, tally
from calibration.suite import SECTIONS, STUDIES, lacking
from calibration.tables import tables_text
from tests.helpers import ROOT, close, output_of

TRIALS = 400


def has_unseen_tail(setting):
    """The kind of setting that docs/calibration-tables.md lists as a miss that no warning catches."""
    return setting.get("metric") == "one side skewed" or setting.get("times") == 20


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.slow
def test_a_method_covers_or_warns(name):
    study = STUDIES[name]
    settings = [each for each in study.settings if not has_unseen_tail(each) and each.get("items", 0) <= 300]
    slack = 0.0 if study.count else 3 * math.sqrt(0.93 * 0.07 / TRIALS)
    if name == "Proportion: Wilson":
        # Enumerated with statsmodels on the same grid: these sizes dip to between 92.4% and 93%, and no others do.
        dips = {each["items"] for each in settings if not study.covers_or_warns(study.measure(each))}
        assert dips == {21, 26, 31}
        slack = 0.006
    for setting in settings[:: 1 if name.startswith("Proportion") else max(1, len(settings) // 3)]:
        assert study.covers_or_warns(study.measure(setting, TRIALS / study.trials), slack), setting


# Their other tasks promise nothing, and tests/calibration/test_loops.py checks what the docs say of them.
FIRST_TASKS = {"An expensive loop": 3, "Changes to the loop": 0, "Where the loop loses": 0, "Unequal groups": 0}
FIRST_TASKS |= {"One change that does nothing": 3, hanna.TITLE: 0, series.REAL: 0}
FIRST_TASKS |= {"Other queues": 0, "False verdicts in a queue": 3, "Cross-validation": 3, "False positives of BLEU": 1}
FIRST_TASKS |= dict.fromkeys(races.NEED_TABLES, 0)
TASKS = [
    (title, task)
    for title, tasks in SECTIONS.items()
    for task in tasks[: FIRST_TASKS.get(title)]
    if not any(tool in getattr(task, "args", ()) for tool in (rivals.OTAVA, rivals.RUPTURES))
]
# The misses that docs/series.md lists, which must not grow.
SERIES_SHORTFALLS = {
    (series.HARD, "4 times as noisy in the last third"): 0.06,
    (series.HARD, "AR(1) 0.8"): 0.03,
    (series.NIGHTLY, "AR(1) 0.5"): 0.12,
    (series.STATUS, "AR(1) 0.5"): 0.05,
}


@pytest.mark.parametrize(("title", "task"), TASKS, ids=[title for title, _ in TASKS])
@pytest.mark.slow
def test_a_promise_holds(title, task):
    arguments = getattr(task, "args", ())
    figures = task(0.1)
    if "one side skewed" in arguments or "unpaired" in arguments:
        # Known shortfalls, which must not grow.
        figures = [figure._replace(least=figure.least - 0.03, most=figure.most + 0.08) for figure in figures]
    if "rare, unbounded" in arguments:
        # Nothing has hinted at the outlier when 30 items lack it, which has the chance 0.95 ** 30.
        figures = [figure._replace(most=figure.most + 0.95**30) for figure in figures]
    if shortfall := next(
        (size for (where, noise), size in SERIES_SHORTFALLS.items() if where == title and noise in arguments), 0
    ):
        figures = [figure._replace(least=figure.least - shortfall, most=figure.most + shortfall) for figure in figures]
    assert [figure for figure in figures if not figure.holds(errors=2.5)] == []


@pytest.mark.slow
def test_the_measurement_sees_a_textbook_method_fail():
    # Wald's interval has no width when all 30 are right, which has the chance 0.99 ** 30.
    assert tally({}, proportion("wilson", 30, 0.99)).textbook.coverage == pytest.approx(1 - 0.99**30, abs=1e-3)
    assert tally({}, paired(30, 0.02, 1)).textbook.coverage == pytest.approx(1 - 0.98**30, abs=1e-3)
    (plain_looks,) = SECTIONS["Repeated looks"][0](0.2)
    assert plain_looks.value == pytest.approx(0.26, abs=0.06)


def test_a_warning_excuses_only_its_own_trial():
    answers = [Answer(1, 0.5, 2, False, 0, 0), Answer(3, 2, 4, True, 0, 0), Answer(3, 2, 4, False, 0, 0)]
    cell = tally({}, Outcomes(np.array(answers), np.array([0.7, 0.2, 0.1]), 1.0))
    assert (cell.ours.coverage, cell.covered_or_warned, cell.warned) == close((0.7, 0.9, 0.2))


@pytest.mark.system
def test_the_page_is_written(tmp_path):
    output_of(sys.executable, "-m", "calibration", "--share", "0.02", "--output", tmp_path, cwd=ROOT)
    page = (tmp_path / "calibration.md").read_text() + (tmp_path / "calibration-tables.md").read_text()
    assert all(name in page for name in {*STUDIES, *SECTIONS} - lacking().keys())
    assert "nan" not in page.split()
    assert (tmp_path / "calibration.png").stat().st_size > 10_000


def test_the_page_explains_every_interval_that_is_too_wide():
    assert "unexplained" not in tables_text(ROOT / "docs")


@pytest.mark.parametrize(
    ("name", "setting", "power"),
    [
        ("Example sets: comparison", {"sets": 3, "set_sd": 0.05, "accuracy": 0.7, "better": True}, 0.8),
        ("Clusters: comparison", {"clusters": 20, "equal": True, "accuracy": 0.7, "better": True}, 0.7),
    ],
)
@pytest.mark.slow
def test_a_gain_of_ten_points_on_200_items_is_found_without_a_warning(name, setting, power):
    cell = STUDIES[name].measure(setting, 0.5)
    assert (cell.ours.excludes_zero >= power, cell.ours.coverage >= 0.93, cell.warned) == (True, True, 0)


def test_the_page_says_what_the_saved_results_say():
    assert (ROOT / "docs" / "calibration.md").read_text() == page_text(ROOT / "docs")
    assert (ROOT / "docs" / "calibration-tables.md").read_text() == tables_text(ROOT / "docs")


@pytest.mark.slow
def test_only_the_named_studies_are_run_again(tmp_path):
    saved = shutil.copytree(ROOT / "docs" / "calibration", tmp_path / "calibration")
    before = {path.stem: path.read_text() for path in saved.iterdir()}
    command = [sys.executable, "-m", "calibration", "--share", "0.01", "--output", tmp_path]
    output_of(*command, "seeds-welch", "Where the loop loses", cwd=ROOT)
    changed = {path.stem for path in saved.iterdir() if path.read_text() != before[path.stem]}
    assert changed == {"seeds-welch", "where-the-loop-loses"}
    assert (tmp_path / "calibration.md").read_text() == page_text(tmp_path) != page_text(ROOT / "docs")
    misspelt = subprocess.run([*command, "seeds-welsh"], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (misspelt.returncode, "seeds-welch" in misspelt.stderr) == (2, True)


def test_a_warning_does_not_make_a_miss_a_pass():
    # Wilson's interval for one failure in 16 ends at 0.9889 (statsmodels), so only a clean sheet covers 0.99.
    study = STUDIES["Proportion: Wilson"]
    cell = study.measure({"items": 16, "accuracy": 0.99})
    assert cell.ours.coverage == pytest.approx(0.99**16, abs=1e-6)
    assert (study.meets_bar(cell), study.covers_or_warns(cell)) == (False, True)
