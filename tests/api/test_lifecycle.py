"""Logs, metrics and shutdown of a real server."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urljoin

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.service import SERVE, running

pytestmark = pytest.mark.slow


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_logs_are_json_with_the_request_id_and_without_scores(service, client):
    answer = client.post(
        "/v1/intervals/mean?x=0.987654", json={"scores": [0.987654]}, headers={"X-Request-ID": "job-7"}
    )
    assert answer.headers["x-request-id"] == "job-7"
    log = until(lambda: "job-7" in (text := service.log.read_text()) and text)
    (line,) = (entry for entry in map(json.loads, log.splitlines()) if entry.get("request_id") == "job-7")
    assert (line["route"], line["status"]) == ("/v1/intervals/mean", 200)
    assert "0.987654" not in log


def test_an_unusable_request_id_is_replaced(client):
    assert '"' not in client.get("/healthz", headers={"X-Request-ID": 'a" b'}).headers["x-request-id"]


def test_metrics_add_up_across_workers_with_bounded_labels():
    with running([*SERVE, "--workers", "2"], pool_size=1) as service, service.client() as client:
        until(lambda: service.log.read_text().count("startup complete") == 2)
        client.headers["Connection"] = "close"
        workers, sent = set(), 0
        while len(workers) < 2 or sent < 20:
            workers.add(client.get(f"/nothing/{sent}").headers["x-request-id"].partition("-")[0])
            sent += 1
            assert sent < 5000

        def counts():
            families = text_string_to_metric_families(client.get("/metrics").text)
            samples = (sample for family in families for sample in family.samples)
            return {each.labels["route"]: each.value for each in samples if each.labels.get("status") == "404"}

        until(lambda: counts() == {"other": sent})


def test_sigterm_turns_readiness_first_and_finishes_requests_in_flight():
    body = json.dumps({"scores": list(range(3000)), "statistic": "median"}).encode()
    with running(shutdown_delay_seconds=2, pool_size=1) as service, service.client() as client:
        in_flight = http.client.HTTPConnection("127.0.0.1", service.port, timeout=60)
        in_flight.request("POST", "/v1/intervals/bootstrap", body[:100], {"Content-Length": len(body)})
        os.killpg(service.process.pid, signal.SIGTERM)
        until(lambda: client.get("/readyz").status_code == 503)
        assert client.get("/healthz").status_code == 200
        until(lambda: "Shutting down" in service.log.read_text())
        in_flight.send(body[100:])
        assert json.load(in_flight.getresponse())["estimate"] == 1499.5
        in_flight.close()
        assert service.process.wait(30) in {0, -signal.SIGTERM}


def test_a_replys_head_never_arrives_without_its_body(service):
    with socket.create_connection(("127.0.0.1", service.port)) as connection:
        for _ in range(300):
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")
            assert connection.recv(4096).endswith(b'{"status":"ok"}')


def test_an_unread_log_costs_lines_and_never_requests():
    # `sleep` holds the pipe open and reads nothing.
    command = ["bash", "-c", 'exec "$@" 2> >(sleep 600)', "bash", *SERVE]
    with running(command, pool_size=1) as service:
        connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
        for _ in range(2000):
            connection.request("GET", "/healthz", headers={"X-Request-ID": "a" * 128})
            assert connection.getresponse().read() == b'{"status":"ok"}'
        connection.close()
        service.process.terminate()
        assert service.process.wait(30) in {0, -signal.SIGTERM}


def test_dropped_log_lines_are_counted():
    program = """if True:
        import sys
        from evalverdict.api.logs import LOG
        for _ in range(30_000):
            LOG.write(message="line")
        print(flush=True)
        for _ in sys.stdin:
            LOG.flush()
        LOG.write(message="line")
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        process.stdout.readline()
        lines = list(map(json.loads, process.communicate(b"\n")[1].splitlines()))
    dropped = sum(line.get("count", 0) for line in lines)
    assert dropped > 0
    assert dropped + sum(line["message"] == "line" for line in lines) == 30_001


def test_killing_every_process_leaves_no_upload_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    table = b"item,score\n" + b"".join(b"%d,1\n" % item for item in range(900_000))

    def holders():
        """The processes that have a file open in the temporary folder."""
        found = set()
        for pid in service.pids():
            with contextlib.suppress(OSError):
                found |= {pid for link in Path(f"/proc/{pid}/fd").iterdir() if link.readlink().parent == tmp_path}
        return found

    with running(pool_size=1) as service, service.client() as client, ThreadPoolExecutor(1) as thread:
        sending = thread.submit(client.post, "/v1/files/scores", files={"files": table})
        until(lambda: len(holders()) == 2)
        os.killpg(service.process.pid, signal.SIGKILL)
        assert sending.exception()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_trailing_slash_keeps_the_address_that_the_client_used(client):
    moved = client.post("/v1/intervals/mean/?a=b", json={"scores": [1]}, headers={"Host": "inner:8000"})
    assert moved.status_code == 307
    outside = urljoin("https://outer/prefix/v1/intervals/mean/?a=b", moved.headers["location"])
    assert outside == "https://outer/prefix/v1/intervals/mean?a=b"
    assert client.post("/v1/intervals/mean/", json={"scores": [1]}, follow_redirects=True).json()["estimate"] == 1
    assert [client.get(path).status_code for path in ("/nothing/", "/page")] == [404, 404]
