import json

import pytest

from tests.compatibility import Specs
from tests.helpers import ROOT, output_of

TEXT = (ROOT / "openapi" / "openapi.json").read_text()
# Each has its upgrade step in CHANGELOG.md.
ANNOUNCED = (
    " ratio_interval is gone",
    " sequential has another default than False",
    " direction has another default than higher_is_better",
    "/v1/intervals/bootstrap method has another default than percentile",
    "/v1/simulations/items 200 systems changed its required fields",
)


def breaks_after(change):
    new = json.loads(TEXT)
    change(new["components"]["schemas"], new["paths"])
    return " | ".join(Specs(json.loads(TEXT), new).breaks())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda types, paths: paths.pop("/v1/corrections"), "gone or renamed"),
        (lambda types, paths: types["Verdict"]["properties"].pop("p_value"), "p_value is gone"),
        (lambda types, paths: types["Run"]["properties"].pop("terminal"), "terminal is gone"),
        (lambda types, paths: types["Verdict"]["required"].remove("verdict"), "required"),
        (lambda types, paths: types["MetricSpec"]["required"].append("scale"), "required"),
        (lambda types, paths: types["Outcome"]["enum"].append("maybe"), "values"),
        (lambda types, paths: types["Missing"]["enum"].pop(), "values"),
        (lambda types, paths: types["Interval"]["properties"]["low"].update(type="string"), "type"),
        (lambda types, paths: types["VerdictRequest"]["properties"]["baseline"].update(minItems=2), "limit"),
        (lambda types, paths: types["VerdictRequest"]["properties"]["paired"].update({"x-default": False}), "default"),
        (lambda types, paths: types["VerdictRequest"]["properties"]["paired"].update(type=["boolean", "null"]), "null"),
    ],
)
def test_a_breaking_change_is_found(change, message):
    assert message in breaks_after(change)


def test_additions_break_nothing():
    def add(types, _):
        types["Verdict"]["properties"]["extra"] = types["Run"]["properties"]["extra"] = {"type": "string"}
        types["Verdict"]["required"].append("extra")
        types["Missing"]["enum"].append("mean")

    assert breaks_after(add) == ""


@pytest.mark.system
def test_no_release_is_broken():
    """Whatever lands on main is released, so the releases are the spec's history."""
    commits = output_of("git", "log", "--format=%H", "--", "openapi/openapi.json", cwd=ROOT).split()
    assert commits
    for commit in commits:
        released = json.loads(output_of("git", "show", f"{commit}:openapi/openapi.json", cwd=ROOT))
        breaks = Specs(released, json.loads(TEXT)).breaks()
        assert [each for each in breaks if not each.endswith(ANNOUNCED)] == [], commit
