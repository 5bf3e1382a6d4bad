import os
import shutil
import sys

import pytest

from tests.helpers import BIN, ROOT, output_of

pytestmark = pytest.mark.system
# Six discordant pairs, all one way: p = 2 / 2**6.
EXPECTED = ["improved adopt", "exact_mcnemar 0.03125", "422 pairing_error"]


def test_a_generated_typescript_client(service, tmp_path):
    folder = tmp_path / "examples" / "typescript"
    shutil.copytree(ROOT / "examples" / "typescript", folder, ignore=shutil.ignore_patterns("node_modules", "build"))
    shutil.copytree(ROOT / "openapi", tmp_path / "openapi")
    output_of("npm", "install", "--no-audit", "--no-fund", cwd=folder)
    output_of("npm", "run", "build", cwd=folder)
    assert output_of("npm", "--silent", "start", service.url, cwd=folder).splitlines() == EXPECTED


def test_a_generated_python_client(service, tmp_path):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(tmp_path)}
    options = ["--path", ROOT / "openapi" / "openapi.json", "--meta", "none", "--output-path", "evalverdict_client"]
    output_of(BIN / "openapi-python-client", "generate", *options, cwd=tmp_path, env=environment)
    example = ROOT / "examples" / "generated_client.py"
    assert output_of(sys.executable, example, service.url, env=environment).splitlines() == EXPECTED
    output_of(BIN / "mypy", "--strict", "--follow-imports=silent", example, cwd=tmp_path)
