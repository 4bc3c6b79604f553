"""The details of HTTP, and who may use the server."""

import json
import re
import select
import socket

import pytest

from harness import Server, box, farframe, obj, pixels, problem, to_bytes
from scenes import RED, at, flat_scene, rectangle, unlit
from wire import Connection

SCENE = to_bytes(flat_scene(unlit(rectangle(), "red")))


def assert_is_the_picture(reply):
    assert reply.status == 200, reply.body
    assert at(pixels(reply.body), 0, 0) == RED


@pytest.fixture(scope="module")
def strict_server():
    with Server("--workers", 1, "--max-body", "1KB", "--idle-timeout", 1) as running:
        yield running


def test_status_routes(server):
    assert server.get("/healthz").status_code == server.get("/readyz").status_code == 200
    info = server.get("/v1/info").json()
    assert farframe("--version").stdout.decode().split() == ["farframe", info["version"]]
    assert info["backend"] in ("gpu", "cpu", "egl", "osmesa") and info["workers"] == 1
    assert info["limits"]["picture_side"] == 16384


def test_a_picture_says_where_its_time_went(server):
    reply = server.render(SCENE)
    assert re.fullmatch(r"\w+;dur=[\d.]+(, \w+;dur=[\d.]+)+", reply.headers["Server-Timing"])
    assert "Farframe-Warnings" not in reply.headers


def test_many_warnings_fit_a_short_ascii_header(server):
    parts = [obj(box(), f"mtllib färg-{number}.mtl\nusemtl 色{number}") for number in range(60)]
    header = server.render(b"".join(parts), size=8).headers["Farframe-Warnings"]
    assert header.isascii() and len(header) <= 2048
    assert json.loads(header)[-1]["code"] == "more_warnings"


@pytest.mark.parametrize("media_type", ["application/x-www-form-urlencoded", "text/plain", "model/stl"])
def test_the_content_decides_not_its_type(server, media_type):
    assert at(pixels(server.render(SCENE, headers={"Content-Type": media_type}, name="part.stl")), 0, 0) == RED


def test_one_connection_serves_requests_in_order_even_after_an_error(server):
    with Connection(server) as connection:
        for body in SCENE, "{", SCENE:
            connection.render(body)
        connection.begin("GET /healthz", "Connection: close")
        assert [connection.reply().status for _ in range(4)] == [200, 400, 200, 200]
        assert connection.is_closed()


def test_http_1_0_gets_a_closed_connection(server):
    with Connection(server) as connection:
        connection.send("GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n")
        assert connection.reply().status == 200 and connection.is_closed()


@pytest.mark.parametrize("padding, step", [(0, 7), (700_000, 100_001)])
def test_a_chunked_body(server, padding, step):
    body = SCENE[:1] + b" " * padding + SCENE[1:]
    chunks = (body[start:start + step] for start in range(0, len(body), step))
    assert at(pixels(server.post("/v1/render", chunks)), 0, 0) == RED


def test_a_short_body_after_a_long_one_sees_none_of_it(server):
    server.picture(SCENE)
    problem(server.render(SCENE[:-20]), 400, "invalid_json")


def test_expect_continue(server):
    with Connection(server) as connection:
        connection.begin("POST /v1/render", f"Content-Length: {len(SCENE)}", "Expect: 100-continue")
        assert connection.reply().status == 100
        connection.send(SCENE)
        assert_is_the_picture(connection.reply())


@pytest.mark.parametrize("target, length, status", [("/v1/render?size=0", 9, 400), ("/v1/render", 2000, 413)])
def test_a_refusal_comes_before_the_body(strict_server, target, length, status):
    with Connection(strict_server) as connection:
        connection.begin(f"POST {target}", f"Content-Length: {length}", "Expect: 100-continue")
        assert connection.reply().status == status


def test_head_has_the_length_and_no_body(server):
    with Connection(server) as connection:
        connection.begin("HEAD /v1/info")
        connection.begin("GET /v1/info")
        head, full = connection.reply(has_body=False), connection.reply()
        assert (head.status, int(head.headers["Content-Length"])) == (200, len(full.body))


@pytest.mark.parametrize("text", [
    "HELLO\r\n\r\n",
    "GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie: " + "a" * 40_000 + "\r\n\r\n",
    "POST /v1/render HTTP/1.1\r\nHost: localhost\r\nContent-Length: -1\r\n\r\n",
    "POST /v1/render HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: gzip\r\n\r\n",
    "POST /v1/render HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    "GET /healthz HTTP/1.1\r\n\r\n",
    "GET /healthz HTTP/1.1\r\nHost: localhost\r\nhost: localhost\r\n\r\n",
    "GET ftp://localhost/healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n",
    "GET healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n",
], ids=["not HTTP", "long header", "negative length", "unknown encoding", "bad chunk", "no host", "two hosts",
        "other scheme", "no path"])
def test_broken_http_is_refused_and_closed(server, text):
    with Connection(server) as connection:
        connection.send(text)
        reply = connection.reply()
        assert (reply.status, json.loads(reply.body)["code"]) == (400, "bad_request")
        assert connection.is_closed()


@pytest.mark.parametrize("headers, status", [
    ({"Host": "localhost"}, 200), ({"Host": "[::1]:80"}, 200), ({"Host": "LOCALHOST:1"}, 200),
    ({"Host": "localhost:81", "Origin": "http://localhost:81"}, 200),
    ({"Host": "other.example"}, 403), ({"Host": "localhost.other.example"}, 403),
    ({"Host": "127.0.0.1.other.example"}, 403),
    ({"Origin": "https://other.example"}, 403), ({"Origin": "null"}, 403),
    ({"Host": "localhost:81", "Origin": "http://localhost:82"}, 403),
])
def test_host_and_origin(server, headers, status):
    assert server.render(SCENE, headers=headers).status_code == status


@pytest.mark.parametrize("target, host, status", [
    ("http://localhost:81/v1/info", "other.example", 200), ("HTTPS://[::1]?a=b", "localhost", 200),
    ("http://other.example/v1/info", "localhost", 403),
])
def test_a_whole_url_as_the_target_names_the_host(server, target, host, status):
    with Connection(server) as connection:
        connection.send(f"GET {target} HTTP/1.1\r\nHost: {host}\r\n\r\n")
        assert connection.reply().status == status


@pytest.mark.parametrize("flags, status", [([], 403), (["--public-url", "http://other.example"], 200)])
def test_no_auth_on_loopback_keeps_the_host_check(flags, status):
    with Server("--workers", 1, "--no-auth", *flags) as server:
        assert server.get("/v1/assets", headers={"Host": "other.example"}).status_code == status
        assert server.get("/v1/assets", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 200


@pytest.mark.parametrize("path, padding", [("/v1/render", 0), ("/v1/assets", 8 << 20)])
def test_a_client_that_closes_its_sending_half_gets_its_answers(server, path, padding):
    with Connection(server) as connection:
        connection.begin(f"POST {path}", f"Content-Length: {len(SCENE) + padding}")
        connection.send(SCENE + b" " * padding)
        connection.render(SCENE)
        connection.socket.shutdown(socket.SHUT_WR)
        assert connection.reply().status in (200, 201)
        assert_is_the_picture(connection.reply())
        assert connection.is_closed()


@pytest.mark.parametrize("path, allowed",
                         [("/v1/assets", "POST, GET, HEAD"), ("/", "GET, HEAD"), ("/v1/render", "POST")])
def test_allow_lists_every_method(server, path, allowed):
    assert server.request("PUT", path).headers["Allow"] == allowed


def test_the_body_limit_is_exact(strict_server):
    assert strict_server.render(SCENE.ljust(1024)).status_code == 200
    for body in SCENE.ljust(1025), iter([SCENE.ljust(1025)]), bytes(8 << 20):
        assert "--max-body" in problem(strict_server.render(body), 413, "too_large")["detail"]


def test_stalled_clients_hold_up_nobody_and_are_dropped(strict_server):
    with Connection(strict_server) as silent, Connection(strict_server) as mid_body:
        mid_body.begin("POST /v1/render", "Content-Length: 500")
        mid_body.send("{")
        assert strict_server.render(SCENE).status_code == 200
        assert silent.is_closed() and mid_body.is_closed()


def test_an_upload_that_starts_quickly_may_go_on_slowly_for_longer_than_the_idle_timeout():
    burst, pieces = 1 << 20, 30
    body = SCENE.ljust(3 * burst)
    with Server("--workers", 1, "--idle-timeout", 2) as server, Connection(server) as connection:
        connection.begin("POST /v1/render", f"Content-Length: {len(body)}")
        connection.send(body[:burst])
        for piece in range(pieces):
            assert not select.select([connection.socket], [], [], 0.1)[0]
            connection.send(body[burst + 2048 * piece:][:2048])
        connection.send(body[burst + 2048 * pieces:])
        assert_is_the_picture(connection.reply())
        connection.render(SCENE)
        assert_is_the_picture(connection.reply())


def test_a_trickle_does_not_keep_a_connection(strict_server):
    with Connection(strict_server) as connection:
        connection.begin("POST /v1/render", "Content-Length: 1000")
        sent = 0
        while sent < 999 and not select.select([connection.socket], [], [], 0.1)[0]:
            connection.send(" ")
            sent += 1
        assert sent < 999 and connection.is_closed()
