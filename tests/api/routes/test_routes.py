import gzip
import json

import pytest
from fastapi import Depends

from benchmarks.routes import EXAMPLES, ROUTES, signature
from evalverdict import MeanRequest, MeanResult
from evalverdict.api.replies import preferred_type
from evalverdict.api.route import work_router
from evalverdict.contract.results import Result
from evalverdict.readers.formats import SUFFIXES
from tests.helpers import hypothesis


def post_example(client, operation, **headers):
    example = dict(EXAMPLES[operation.name])
    if not signature(operation).takes_files:
        return client.post(operation.path, json=example, headers=headers)
    files = [("files", ("results.csv", content)) for content in example.pop("files")]
    return client.post(operation.path, files=files, data=example, headers=headers)


@pytest.mark.parametrize("operation", ROUTES.values(), ids=list(ROUTES))
def test_every_example_works_and_gives_the_same_bytes_twice(client, operation):
    first, again = post_example(client, operation), post_example(client, operation)
    assert first.status_code == 200
    assert first.json().keys() >= {"method", "warnings"}
    assert first.content == again.content


@pytest.mark.parametrize(
    "name",
    [
        "judge_runs",
        "advance_queue",
        "advance_race",
        "compare_systems",
        "rank_systems",
        "rank_battles",
        "analyse_files",
        "compare_files",
        "judge_files",
        "rank_battle_files",
    ],
)
@pytest.mark.parametrize(("kind", "start"), [("text/markdown", "**"), ("text/html", "<!doctype html>")])
def test_reports_are_negotiated(client, name, kind, start):
    answer = post_example(client, ROUTES[name], accept=kind)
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
        ("text/html;q=0.1, */*", "application/json"),
        ("text/html;q=0.1, application/*;q=0.2", "application/json"),
        ("text/html, */*", "text/html"),
        ("text/html, application/json", "text/html"),
        ("text/markdown; charset=utf-8, text/html", "text/markdown"),
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "text/html"),
        ("text/plain, */*", "application/json"),
        ("text/*, */*", "text/markdown"),
        ("text/plain", "application/json"),
        ("text/html/x;;=,", "application/json"),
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


def test_every_route_is_fastapis_own_with_its_models_in_the_signature(client):
    posts = {path for path, methods in client.get("/openapi.json").json()["paths"].items() if "post" in methods}
    assert posts == {route.path for route in ROUTES.values()}
    for route in ROUTES.values():
        assert route.body_field is not None
        assert issubclass(route.response_model, Result)


def test_a_route_cannot_ask_for_what_a_worker_would_not_give():
    def with_query(request: MeanRequest, limit: int = 0) -> MeanResult: ...

    with pytest.raises(TypeError, match="one Request"):
        work_router("new").post("")(with_query)
    with pytest.raises(TypeError, match="dependencies"):
        work_router("new").post("", dependencies=[Depends(lambda: None)])(ROUTES["mean_interval"].endpoint)


@pytest.mark.parametrize("route", ROUTES.values(), ids=list(ROUTES))
def test_an_answer_that_depends_on_accept_says_so(client, route):
    differs = post_example(client, route, accept="text/html").headers["content-type"] != "application/json"
    assert post_example(client, route).headers.get("vary") == ("Accept" if differs else None)


@pytest.mark.parametrize("query", ["alpha=0.001", "x=1&paired", "Improvement-Threshold=1", "metric_spec[scale]=log"])
@pytest.mark.parametrize("name", ["judge_runs", "compare_systems", "compare_files"])
def test_an_option_in_the_query_is_refused(client, name, query):
    problem = client.post(f"{ROUTES[name].path}?{query}", json=EXAMPLES[name]).json()
    assert (problem["code"], "query" in problem["detail"]) == ("invalid_request", True)


def test_other_keys_in_the_query_are_let_be(client):
    assert client.post("/v1/verdicts?trace=7&_=1&job.name=a", json=EXAMPLES["judge_runs"]).status_code == 200


@pytest.mark.parametrize("padding", [0, 10**5, 10**7])
def test_gzip_gives_the_same_answer(client, padding):
    body = json.dumps(EXAMPLES["compare_systems"]).encode()
    members = gzip.compress(body[:9]) + gzip.compress(body[9:] + b" " * padding, compresslevel=0 if padding else 9)
    answer = client.post("/v1/comparisons", content=members, headers={"Content-Encoding": "gzip"})
    assert answer.content == client.post("/v1/comparisons", content=body).raise_for_status().content


def test_a_form_may_be_gzipped_too(client):
    form = client.build_request("POST", "/v1/files/scores", files={"files": b"id,score\n1,1\n2,0\n"})
    headers = {"Content-Type": form.headers["content-type"], "Content-Encoding": "gzip"}
    answer = client.post(form.url, content=gzip.compress(form.read()), headers=headers)
    assert answer.json()["systems"][0]["estimate"] == 0.5


@pytest.mark.parametrize(
    "body", [b"{}", gzip.compress(b"{}", mtime=0)[:-3], gzip.compress(b"{}", mtime=0)[:10] + b"\xff" * 9]
)
def test_broken_gzip_is_named(client, body):
    answer = client.post("/v1/comparisons", content=body, headers={"Content-Encoding": "gzip"})
    assert (answer.status_code, "not whole gzip" in answer.json()["detail"]) == (400, True)


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics", "/"])
def test_probes_take_head(client, path):
    assert client.head(path).status_code == 200


def test_the_page_gets_its_suffixes_from_the_list_of_formats(client):
    assert json.dumps(SUFFIXES) in client.get("/page/formats.js").text
