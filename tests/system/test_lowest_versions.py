"""The oldest version of each dependency that pyproject.toml allows."""

import sys
import tomllib

import pytest

from tests.helpers import ROOT, output_of

pytestmark = pytest.mark.system
# Newer versions may word the generated spec differently, so the committed one is held to the pinned versions only.
SKIPPED = ["--ignore=tests/api/test_openapi.py", "--ignore=tests/api/work/test_caps.py"]


def test_the_service_readers_and_commands_work_at_the_lowest_versions(tmp_path):
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(">=" in each for each in allowed)
    python = tmp_path / "bin" / "python"
    output_of(sys.executable, "-m", "venv", tmp_path)
    lowest = [each.replace(">=", "==") for each in allowed]
    output_of(python, "-m", "pip", "install", "--no-compile", ROOT, *lowest, "httpx", "hypothesis", "pytest")
    folders = ["tests/api", "tests/cli", "tests/contract", "tests/readers", "tests/reports"]
    output_of(python, "-m", "pytest", "-p", "no:cacheprovider", *SKIPPED, *folders, cwd=ROOT)
