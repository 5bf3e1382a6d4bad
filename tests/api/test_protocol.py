"""HTTP as clients really speak it, and clients that stop halfway."""

import contextlib
import http.client
import json
import signal
import socket

import pytest

from benchmarks.service import running

BODY = b'{"successes": 1, "n": 4}'
START = b"POST /v1/intervals/proportion HTTP/1.1\r\nHost: x\r\n"
WHOLE = START + b"Content-Length: 24\r\n\r\n" + BODY
# As Java's HttpClient and `curl --http2` send it.
OFFER = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\n"


@pytest.fixture(scope="module")
def impatient():
    with running(body_timeout_seconds=1, pool_size=1) as started:
        yield started


@pytest.fixture
def connection(impatient):
    with socket.create_connection(("127.0.0.1", impatient.port), timeout=30) as opened:
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield opened


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


@pytest.mark.parametrize(
    "framed",
    [b"Content-Length: 24\r\n\r\n" + BODY, b"Transfer-Encoding: chunked\r\n\r\n18\r\n" + BODY + b"\r\n0\r\n\r\n"],
)
@pytest.mark.parametrize("piece", [10_000, 7])
def test_an_offer_to_upgrade_is_declined_and_the_body_kept(connection, framed, piece):
    for offer in (OFFER, b"", OFFER, b"Connection: Upgrade, close\r\nUpgrade: websocket\r\n"):
        request = START + offer + framed
        for start in range(0, len(request), piece):
            connection.sendall(request[start : start + piece])
        status, result = answer(connection)
        assert (status, result["estimate"]) == (200, 0.25)


def test_the_body_of_a_request_that_offers_an_upgrade_is_never_taken_for_a_request(connection):
    connection.sendall(START + OFFER + b"Content-Length: %d\r\n\r\n" % len(WHOLE) + WHOLE)
    assert answer(connection)[1]["code"] == "malformed_json"
    connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
    assert answer(connection) == (200, {"status": "ok"})


def test_a_length_may_have_leading_zeros(connection):
    connection.sendall(WHOLE.replace(b": 24", b": " + b"0" * 5000 + b"24"))
    assert answer(connection)[0] == 200


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (START + b"X-Long: " + b"a" * 60_000 + b"\r\n", 200),
        (START + b"X-Long: " + b"a" * 66_000 + b"\r\n", 431),
        (START + b"X-Long: " + b"a" * 5_000_000 + b"\r\n", 431),
        (START + b"X: a\r\n" * 20_000, 431),
        (START.replace(b" HTTP", b"?" + b"a" * 70_000 + b" HTTP"), 431),
    ],
    ids=["within", "long", "huge", "many", "url"],
)
def test_a_head_has_a_size_limit(connection, head, status):
    for request, expected in ((WHOLE, 200), (WHOLE.replace(START, head), status)):
        connection.sendall(request)
        assert answer(connection)[0] == expected


def test_endless_trailers_close_the_connection(connection):
    def send_on():
        connection.sendall(START + b"Transfer-Encoding: chunked\r\n\r\n18\r\n" + BODY + b"\r\n0\r\n")
        for _ in range(100):
            connection.sendall(b"X: a\r\n" * 100_000)

    with pytest.raises(ConnectionError):
        send_on()


@pytest.mark.parametrize("begun", [START, b"\r\n"])
def test_a_head_has_a_time_limit_on_every_request(connection, begun):
    connection.sendall(WHOLE)
    assert answer(connection)[0] == 200
    connection.sendall(begun)
    assert answer(connection)[1]["code"] == "request_timeout"


def test_dripping_does_not_extend_the_time_limit(connection):
    connection.sendall(START + b"X-Slow: ")
    connection.settimeout(0.1)
    for _ in range(300):
        connection.sendall(b"a")
        with contextlib.suppress(TimeoutError):
            assert connection.recv(100).startswith(b"HTTP/1.1 408")
            return
    pytest.fail("It was never cut off")


def test_a_connection_that_says_nothing_is_closed(connection):
    assert connection.recv(100) == b""


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["body_timeout_seconds", "shutdown_timeout_seconds"])
def test_a_client_that_stops_reading_does_not_block_shutdown(setting):
    body = json.dumps({"accuracies": [0.5] * 4, "n_items": 500_000}).encode()
    settings = {"body_timeout_seconds": 600, "shutdown_timeout_seconds": 600, setting: 2}
    with running(pool_size=1, **settings) as service, socket.create_connection(("127.0.0.1", service.port)) as stalled:
        stalled.sendall(
            b"POST /v1/simulations/items HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(body) + body
        )
        assert stalled.recv(12) == b"HTTP/1.1 200"
        service.process.terminate()
        assert service.process.wait(30) in {0, -signal.SIGTERM}
