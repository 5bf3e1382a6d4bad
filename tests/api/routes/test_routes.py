import json

import pytest

from evalverdict.api.examples import EXAMPLES
from evalverdict.api.operations import OPERATIONS
from evalverdict.api.replies import preferred_type
from tests.helpers import hypothesis


def post_example(client, operation, **headers):
    example = dict(EXAMPLES[operation.id])
    if not operation.takes_files:
        return client.post(operation.path, json=example, headers=headers)
    files = [("files", ("results.csv", content)) for content in example.pop("files")]
    return client.post(operation.path, files=files, data=example, headers=headers)


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=list(OPERATIONS))
def test_every_example_works_and_gives_the_same_bytes_twice(client, operation):
    first, again = post_example(client, operation), post_example(client, operation)
    assert first.status_code == 200
    assert first.json().keys() >= {"method", "warnings"}
    assert first.content == again.content


@pytest.mark.parametrize("name", ["judge_runs", "compare_systems", "rank_systems", "compare_files", "judge_files"])
@pytest.mark.parametrize(("kind", "start"), [("text/markdown", "**"), ("text/html", "<!doctype html>")])
def test_reports_are_negotiated(client, name, kind, start):
    answer = post_example(client, OPERATIONS[name], accept=kind)
    assert answer.headers["content-type"] == f"{kind}; charset=utf-8"
    assert answer.text.startswith(start)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("*/*", "application/json"),
        ("application/json, text/html", "application/json"),
        ("application/json;q=0.5, TEXT/Markdown", "text/markdown"),
        ("text/html;q=0", "application/json"),
        ("text/html;q=x", "application/json"),
    ],
)
def test_accept_weights(accept, expected):
    assert preferred_type(accept) == expected


@pytest.mark.parametrize(
    ("body", "status", "code", "pointer"),
    [
        (b"", 400, "malformed_json", None),
        (b'{"scores": [1,', 400, "malformed_json", None),
        (b"[" * 100_000, 400, "malformed_json", None),
        (b'{"scores": [1], "name": "\\ud800"}', 400, "malformed_json", None),
        (b'{"scores": [1], "name": "\xff"}', 400, "malformed_json", None),
        (b"[]", 422, "invalid_request", ""),
        (b'{"scores": []}', 422, "invalid_request", "/scores"),
        (b'{"scores": [1, NaN]}', 422, "invalid_request", "/scores/1"),
        (b'{"scores": [1, 1e999]}', 422, "invalid_request", "/scores/1"),
        (b'{"scores": [0, 1' + b"0" * 400 + b"]}", 422, "invalid_request", "/scores/1"),
        (b'{"scores": [1, "0.5"]}', 422, "invalid_request", "/scores/1"),
        (b'{"scores": [1], "confidence": 95}', 422, "invalid_request", "/confidence"),
        (b'{"scores": [1], "items": [true]}', 422, "invalid_request", "/items/0"),
        (b'{"scores": [1], "a/b": 1}', 422, "invalid_request", "/a~1b"),
        (b'{"scores": [1], "items": [1, 2]}', 422, "pairing_error", "/items"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_a_problem_that_points_at_it(client, body, status, code, pointer):
    answer = client.post("/v1/intervals/mean", content=body)
    problem = answer.json()
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert (problem["status"], problem["code"]) == (status, code)
    assert [error["pointer"] for error in problem["errors"]] == [pointer] * (pointer is not None)


def test_a_problem_is_short_and_never_echoes_values(client):
    answer = client.post("/v1/intervals/mean", json={f"field{n}": "private" for n in range(5000)})
    assert len(answer.json()["errors"]) == 20
    assert len(answer.content) < 3000
    assert "private" not in answer.text


def test_a_bare_nan_in_a_run_is_a_failure(client):
    answer = client.post("/v1/verdicts", content=json.dumps(hypothesis([1.0, 2.0], [float("nan"), 2.0])))
    assert answer.json()["reason"] == "candidate_failed"


def test_large_bodies_give_the_same_answer_as_small_ones(client):
    body = json.dumps(EXAMPLES["compare_systems"]).encode()
    answers = {client.post("/v1/comparisons", content=body + b" " * size).content for size in (0, 10**5, 10**6, 10**7)}
    assert [json.loads(answer)["verdict"] for answer in answers] == ["improved"]


def test_forms_must_be_forms_with_known_fields(client):
    assert client.post("/v1/files/scores", json={}).json()["errors"][0]["pointer"] == "/files"
    answer = client.post("/v1/files/scores", files={"files": b"id,score\n1,1\n"}, data={"metrc": "score"})
    assert "`metric`" in answer.json()["detail"]


def test_unknown_routes_and_methods_are_problems(client):
    assert client.get("/v1/nothing").json()["code"] == "not_found"
    assert client.get("/v1/verdicts").json()["code"] == "method_not_allowed"
