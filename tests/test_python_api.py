"""The top level is the Python API, and released import paths still lead to it."""

import importlib
import pickle
import sys
from pathlib import Path

import pytest

import evalverdict
from evalverdict.analyses._moved import MOVED
from tests.helpers import output_of


@pytest.mark.parametrize("name", evalverdict.__all__)
def test_every_export_has_a_docstring_of_its_own(name):
    exported = getattr(evalverdict, name)
    # A dataclass without one is given its signature.
    assert not (exported.__doc__ or f"{name}(").startswith(f"{name}(")


def test_the_packages_docstring_maps_its_folders():
    folders = {path.parent.name for path in Path(evalverdict.__file__).parent.glob("*/__init__.py")}
    mapped = {
        name
        for line in evalverdict.__doc__.splitlines()
        if line.startswith(" ")
        for name in line[:24].replace(",", " ").split()
    }
    assert mapped == folders


@pytest.mark.parametrize("module", MOVED)
def test_a_moved_name_is_the_same_object(module):
    moved = importlib.import_module(f"evalverdict.analyses.{module}")
    assert [getattr(moved, name) for name in moved.__all__] == [
        getattr(evalverdict, name) for name in MOVED[module].split()
    ]
    assert not hasattr(moved, "create_app")


def test_an_old_path_works_as_a_programs_first_import_and_loads_no_server():
    program = """if True:
        import sys
        import evalverdict.analyses.runs
        from evalverdict.analyses import plans
        from evalverdict.analyses.mean import *
        print(evalverdict.analyses.runs.judge.__name__, plans.plan_means.__name__, mean_interval.__name__)
        print(sorted({"fastapi", "polars"} & set(sys.modules)))
    """
    assert output_of(sys.executable, "-c", program).split() == ["judge", "plan_means", "mean_interval", "[]"]


def test_what_was_pickled_under_an_old_path_opens():
    assert pickle.loads(b"cevalverdict.analyses.verdict\nOutcome\n(Vnoise\ntR.") is evalverdict.Outcome.NOISE
