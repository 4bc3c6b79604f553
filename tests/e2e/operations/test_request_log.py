"""Each request and each stream leaves one line in the log."""

import re
import socket
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import requests

from harness import BINARY, PATIENCE, Server, binary_stl, box, to_bytes, wait_until
from monitoring import line_of, logged, metrics, parse
from scenes import flat_scene
from stream_peer import Stream
from wire import Connection
from workers import stopped_worker

SCENE = flat_scene(background="red")


def test_a_line_says_what_was_asked_and_what_it_cost(server):
    body = to_bytes(SCENE)
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as connection:
        connection.sendall(b"POST /v1/render?size=20&format=jpeg HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                           b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        answer = connection.makefile("rb").read()
    line = logged(server, id=re.search(rb"X-Request-Id: ([0-9a-f]{16})\r\n", answer)[1].decode())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", line["time"])
    told = {f"{stage.decode()}_ms": time.decode() for stage, time in re.findall(rb"(\w+);dur=([\d.]+)", answer)}
    assert len(told) > 3
    assert {key: value for key, value in line.items() if key not in ("time", "id", "ms", "receive_ms", "send_ms")} == {
        "level": "info", "event": "request", "method": "POST", "route": "/v1/render", "status": "200", **told,
        "bytes_in": str(len(body)), "bytes_out": str(len(answer)), "client": "127.0.0.1",
        "options": "size=20&format=jpeg"}
    assert sum(float(time) for key, time in line.items() if key.endswith("_ms")) <= float(line["ms"]) + 0.1


def test_an_error_is_logged_by_its_code_and_a_route_by_its_pattern(server):
    line = line_of(server, server.get("/v1/assets/abc/render"))
    assert {"route": "/v1/assets/{id}/render", "path": "/v1/assets/abc/render", "status": "404",
            "code": "not_found"}.items() <= line.items()
    asset = server.post("/v1/assets", binary_stl(box((5, 7, 11)))).json()["id"]
    assert line_of(server, server.get(f"/v1/assets/{asset}/render?size=9"))["cache"] == "miss"


def test_a_proxys_client_is_logged_beside_the_peer(server):
    line = line_of(server, server.get("/v1/info", headers={"X-Forwarded-For": "192.0.2.7, 192.0.2.8"}))
    assert (line["client"], line["forwarded_for"]) == ("127.0.0.1", "192.0.2.7, 192.0.2.8")


def test_a_route_is_known_behind_a_prefix():
    with Server("--workers", 1, "--no-auth", "--public-url", "https://shop.example/3d") as server:
        lines = [line_of(server, server.get(path)) for path in ("/3d/v1/assets/abc", "/v1/info", "/3d/", "/3d/x")]
        assert [line["route"] for line in lines] == ["/v1/assets/{id}", "/v1/info", "viewer", "unknown"]


def test_what_is_not_http_is_logged_too(server):
    with Connection(server) as connection:
        connection.send("hello\r\n\r\n")
        assert line_of(server, connection.reply())["code"] == "bad_request"


@pytest.mark.parametrize("given", ["7f000001:A4C2_1F90", "0b6e7c1a-9d3f-4e55-8a21-6c0f5b7d9e13", "Root=1", "x" * 128])
def test_a_sane_id_is_kept(server, given):
    reply = server.get("/v1/info", headers={"X-Request-Id": given})
    assert reply.headers["X-Request-Id"] == line_of(server, reply)["id"] == given


@pytest.mark.parametrize("given", ["", "two words", 'a"b', "<b>", "färg", "y" * 129])
def test_any_other_id_is_replaced(server, given):
    ids = {server.get("/v1/info", headers={"X-Request-Id": given}).headers["X-Request-Id"] for _ in range(3)}
    assert len(ids) == 3 and all(re.fullmatch("[0-9a-f]{16}", id) for id in ids)


@pytest.mark.parametrize("text", ['a b" c "', "a\r\nb", "\x1b[2J\x7f", "色\u2028\\", "{}%s"])
def test_a_users_text_stays_text(server, text):
    line = line_of(server, server.post(f"/{quote(text)}?name={quote(text)}"))
    assert (line["status"], line["path"], line["options"]) == ("404", f"/{text}", f"name={text}")
    assert re.fullmatch(r"[ -~]*", server.log().split("\n")[-2])


def test_a_user_cannot_add_a_field(server):
    text = 'a" status=200 forged="'
    line = line_of(server, server.get("/nowhere", headers={"X-Forwarded-For": text}))
    assert line["forwarded_for"] == text and "forged" not in line


def test_long_text_is_cut_short(server):
    line = line_of(server, server.get(f"/{'%FF' * 5000}?name={'n' * 5000}"))
    assert line["path"] == "/" + "\ufffd" * 199 + "..." and len(line["options"]) < 100


def test_secrets_are_not_logged(server):
    for name in "token", "signature", "Signature", "session":
        line_of(server, server.get(f"/v1/assets/{'0' * 64}/render?size=8&{name}=hunter2&hunter2",
                                   headers={"Authorization": "Bearer hunter2", "Cookie": "token=hunter2"}))
    for mangled in "&signature=hunter2", "%3Fsignature=hunter2", "?size=8%26signature=hunter2":
        line_of(server, server.get(f"/v1/assets/{'0' * 64}/render{mangled}"))
    assert "hunter2" not in server.log()


def test_a_client_that_hangs_up_is_logged():
    with Server("--workers", 1) as server:
        with Connection(server) as connection:
            connection.begin("POST /v1/render", "Content-Length: 100", "X-Request-Id: sending")
            connection.send("{" * 40)
        asset = server.post("/v1/assets", binary_stl(box().repeat(50_000, axis=0))).json()["id"]
        with Connection(server) as connection:
            connection.begin(f"GET /v1/assets/{asset}/content", "X-Request-Id: reading")
            connection.socket.recv(1)
        stopped_worker(server)
        with Connection(server) as connection:
            connection.begin("POST /v1/render", "Content-Length: 2", "X-Request-Id: waiting")
            connection.send("{}")
        ends = [logged(server, id=id) for id in ("sending", "waiting", "reading")]
        assert [(line["status"], line["code"], line["bytes_in"]) for line in ends] == [
            ("499", "client_gone", "40"), ("499", "client_gone", "2"), ("200", "cut_short", "0")]
        assert 0 < int(ends[2]["bytes_out"]) < 30_000_000
        assert metrics(server)["requests_in_flight"] == 1


def test_a_stream_is_logged_when_it_closes(server):
    with Stream(server) as stream:
        id = stream.socket.getheaders()["x-request-id"]
        assert logged(server, id=id)["status"] == "101"
        stream.send("nonsense")
        stream.until("error")
        stream.load(SCENE)
        drafts = 0
        while not stream.receive(acknowledge=False)["final"]:
            drafts += 1
    assert {"cause": "client", "messages": "2", "drafts": str(drafts), "finals": "1", "errors": "1",
            "last_error": "bad_request"}.items() <= logged(server, event="stream", id=id).items()


def test_the_last_lines_are_written_before_the_server_ends():
    with Server("--workers", 1) as server, Stream(server) as stream:
        stream.load(SCENE)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
        assert parse(next(line for line in server.log().splitlines() if "event=stream" in line))["cause"] == "server"


@pytest.mark.parametrize("level, routes", [("DEBUG", ["/healthz", "/v1/info"]), ("info", ["/v1/info"]), ("warn", [])])
def test_the_level_chooses_the_lines(level, routes):
    with Server("--workers", 1, "--timeout", 1, "--log-level", level) as server:
        server.get("/healthz")
        server.get("/v1/info")
        stopped_worker(server)
        failure = line_of(server, server.render(SCENE))
        assert (failure["level"], failure["code"]) == ("error", "timeout") and "1 seconds" in failure["detail"]
        assert re.findall(r" route=(\S+)", server.log()) == [*routes, "/v1/render"]


@contextmanager
def logging_to_a_pipe(folder):
    command = [BINARY, "serve", "--port", "0", "--workers", "1", "--data-dir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process, \
            requests.Session() as session:
        try:
            url = process.stdout.readline().split()[-1]
            session.trust_env = False
            yield SimpleNamespace(process=process, port=int(url.rpartition(":")[2]),
                                  get=lambda path: session.get(url + path, timeout=PATIENCE))
        finally:
            process.kill()


def overfill_the_log(server, count=1200):
    """Each line is over 1,200 bytes long."""
    with Connection(server) as connection:
        for _ in range(count):
            connection.begin("GET /" + "%01" * 200)
            assert connection.reply().status == 404
    return count


def test_a_stalled_reader_costs_lines_and_is_told_how_many(tmp_path):
    with logging_to_a_pipe(tmp_path) as server:
        sent = overfill_the_log(server)
        assert 0 < metrics(server)["log_dropped_lines_total"] < sent
        written = 0
        while "event=log_dropped" not in (line := server.process.stderr.readline()):
            written += "event=request" in line
        wait_until(lambda: metrics(server)["log_dropped_lines_total"] == int(parse(line.rstrip())["lines"]))
        assert written + int(parse(line.rstrip())["lines"]) == sent + 1


@pytest.mark.parametrize("is_gone", [False, True])
def test_the_server_stops_without_its_reader(tmp_path, is_gone):
    with logging_to_a_pipe(tmp_path) as server:
        if is_gone:
            server.process.stderr.close()
        overfill_the_log(server, 100)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
