"""The package outside its checkout: from a wheel, from a git URL, and by the Dockerfile's steps."""

import json
import os
import re
import shutil
import sys

import pytest

from benchmarks.routes import EXAMPLES
from benchmarks.service import running
from tests.helpers import BIN, ROOT, output_of

pytestmark = pytest.mark.system
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")


def check_serves(service):
    with service.client() as client:
        assert client.post("/v1/verdicts", json=EXAMPLES["judge_runs"]).json()["verdict"] == "improved"
        files = {"files": ("scores.csv", EXAMPLES["compare_files"]["files"][0])}
        assert "<svg" in client.post("/v1/files/scores", files=files, headers={"Accept": "text/html"}).text
        assert [client.get(path).status_code for path in ("/", "/page/results.js", "/docs")] == [200] * 3


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Made by the Dockerfile's COPY and RUN lines, with its folders moved into a clean one."""
    root = tmp_path_factory.mktemp("image")
    for line in re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE):
        for name in line.split():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, root / name)
    (step,) = re.findall(r"^RUN (.+)$", DOCKERFILE, re.MULTILINE)
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    output_of("sh", "-c", step.replace("/opt/evalverdict", str(root / "venv")), cwd=root, env=os.environ | path)
    shutil.rmtree(root / "app")
    return root / "venv" / "bin"


def test_the_dockerfile_passes_hadolint():
    assert output_of(BIN / "hadolint", ROOT / "Dockerfile") == ""


def test_the_dockerfiles_steps_give_a_healthy_service(environment, tmp_path):
    entry, command, probe = (
        json.loads(re.search(pattern + r" (\[.+\])$", DOCKERFILE, re.MULTILINE)[1])
        for pattern in ("^ENTRYPOINT", "^CMD", "^HEALTHCHECK.* CMD")
    )
    with running([environment / entry[0], *command], cwd=tmp_path) as service:
        check_serves(service)
        output_of(environment / probe[0], *(part.replace("8000", str(service.port)) for part in probe[1:]))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_serves(environment, tmp_path, source):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (target,) = tmp_path.glob("*.whl")
    output_of(environment / "pip", "uninstall", "--yes", "evalverdict")
    output_of(environment / "pip", "install", target)
    with running([environment / "evalverdict", "serve"], cwd=tmp_path) as service:
        check_serves(service)
