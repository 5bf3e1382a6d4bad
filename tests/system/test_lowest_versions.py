"""The oldest version of each dependency that pyproject.toml allows."""

import sys
import tomllib

import pytest

from tests.helpers import ROOT, output_of

pytestmark = pytest.mark.system


def test_it_works_at_the_lowest_versions(tmp_path):
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(">=" in each for each in allowed)
    python = tmp_path / "bin" / "python"
    output_of(sys.executable, "-m", "venv", tmp_path)
    lowest = [each.replace(">=", "==") for each in allowed]
    output_of(
        python, "-m", "pip", "install", ROOT, *lowest, "httpx", "hypothesis", "pytest", "scikit-learn", "statsmodels"
    )
    # The other tests need more tools, or hold the spec's wording to the pinned versions.
    api = ["api/routes", "api/test_guards.py", "api/test_lifecycle.py", "api/test_protocol.py", "api/work/test_pool.py"]
    tests = [ROOT / "tests" / name for name in (*api, "cli", "contract", "decision", "readers", "reports", "methods")]
    output_of(python, "-m", "pytest", "-p", "no:cacheprovider", "-m", "not system", *tests, cwd=ROOT)
