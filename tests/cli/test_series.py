"""The command `series`."""

import json

import pytest
from typer.testing import CliRunner

from evalverdict.cli import app
from tests.helpers import nights

FALL, RISE = nights((20, 70), (10, 64)), nights((20, 70), (10, 76))


@pytest.fixture
def run(tmp_path):
    def invoke(values, *flags, by="night"):
        rows = (f"{night if by == 'night' else f'c{night}'},{value}\n" for night, value in enumerate(values))
        (tmp_path / "a.csv").write_text(f"{by},accuracy\n{''.join(rows)}")
        return CliRunner().invoke(app, ["series", str(tmp_path / "a.csv"), *flags], catch_exceptions=False)

    return invoke


@pytest.mark.parametrize(
    ("values", "status"), [(nights((30, 70)), 0), (RISE, 0), (FALL, 1), ([1] * 7 + [0], 3), ([100, 0], 3)]
)
def test_the_gate_follows_the_status(run, values, status):
    assert (run(values, "--gate").exit_code, run(values).exit_code) == (status, 0)


def test_the_gate_passes_an_accepted_regression(run):
    assert run(FALL, "--gate", "--accepted-at", "20").exit_code == 0
    assert run(FALL, "--gate", "--per-series", '{"accuracy": {"accepted_at": 20}}').exit_code == 0


def test_the_gate_passes_no_gain_that_rests_on_a_guess_of_the_order(run):
    assert [run(values, "--gate", by="commit").exit_code for values in (nights((30, 70)), FALL, RISE)] == [0, 1, 2]
    assert "--order" in run(RISE, "--gate", by="commit").stderr
    orders = "oldest_first", "newest_first"
    assert [run(RISE, "--gate", "--order", order, by="commit").exit_code for order in orders] == [0, 1]


def test_json_is_what_both_routes_answer(run, client, tmp_path):
    printed = json.loads(run(FALL, "--improvement-threshold", "2", "--json").stdout)
    files = {"files": (tmp_path / "a.csv").read_bytes()}
    form = {"per_series": '{"accuracy": {"improvement_threshold": 2}}'}
    assert printed == client.post("/v1/files/series", files=files, data=form).json()
    body = {"series": [{"name": "accuracy", "values": FALL}], "labels": list(map(str, range(30)))}
    assert printed == client.post("/v1/series", json=body).json()
