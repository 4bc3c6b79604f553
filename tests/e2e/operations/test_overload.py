"""Every queue and buffer has a cap, slow clients time out, and the server stops in order."""

import contextlib
import json
import select
import signal
import socket
from pathlib import Path

import numpy as np
import psutil
import pytest

from harness import PATIENCE, Server, binary_stl, box, problem, to_bytes, wait_until
from scenes import RED, at, flat_scene, rectangle, unlit
from stream_peer import Stream
from wire import Connection
from workers import IS_SANITIZED, LONG_JOB, has_ended, start_long_job, stopped_worker

SCENE = to_bytes(flat_scene(unlit(rectangle(), "red")))
MIB = 1 << 20


def assert_is_refused(reply, status, code, says=""):
    body = json.loads(reply.body)
    assert (reply.status, body["code"]) == (status, code) and says in body["detail"]
    assert int(reply.headers["Retry-After"]) > 0


def announce(server, path, length):
    """What the server says to a header alone."""
    with Connection(server) as connection:
        connection.begin(f"POST {path}", f"Content-Length: {length}", "Expect: 100-continue")
        return connection.reply()


def test_the_default_limits_fit_in_memory_together(server):
    limits = server.get("/v1/info").json()["limits"]
    assert limits["memory_bytes"] + limits["uploading_bytes"] + limits["unsent_bytes"] < psutil.virtual_memory().total
    assert limits["body_bytes"] <= limits["uploading_bytes"]


def test_defaults_follow_the_limits_that_are_given():
    with Server("--max-memory", "300MB", env={"FARFRAME_MAX_UPLOADING": "5MB"}) as server:
        info = server.get("/v1/info").json()
        assert info["workers"] == info["limits"]["stream_workers"] == len(server.workers()) == 1
        assert info["limits"]["body_bytes"] == 5 * MIB


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer's memory is not ours")
def test_an_idle_server_with_two_workers_is_small():
    with Server("--workers", 2, "--backend", "cpu") as server:
        processes = [psutil.Process(server.pid), *server.workers()]
        assert sum(process.memory_full_info().pss for process in processes) < 60e6


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer's memory is not ours")
def test_requests_and_streams_share_one_limit_on_memory():
    """Each of the two fits by itself, so the stream's worker has to make way."""
    def own_memory(process):
        memory = process.memory_info()
        return memory.rss - memory.shared

    limit = 400 * MIB
    model = binary_stl(np.random.default_rng(1).random((500_000, 1, 3)) + np.eye(3) / 1000)
    flags = "--workers", 1, "--max-memory", limit, "--stream-workers", 16
    with Server(*flags) as server, contextlib.ExitStack() as held:
        pool = server.workers()
        streams = []
        while sum(own_memory(worker) for worker in server.workers()) < limit * 0.7:
            asset = server.post("/v1/assets", model[:-2] + bytes([len(streams), 0])).json()["id"]
            streams.append(held.enter_context(Stream(server, size=16)))
            streams[-1].load({"nodes": [{"model": asset}]})
            streams[-1].final()
        viewers = [worker for worker in server.workers() if worker not in pool]
        assert server.render(SCENE, size=3800, format="npy").status_code == 200
        assert any(has_ended(worker) for worker in viewers)
        for stream in streams:
            stream.pick(0, 0)


def test_a_connection_past_the_limit_gets_busy_but_health_checks_pass():
    with Server("--workers", 1, "--max-connections", 2) as server:
        with Connection(server) as first, Stream(server):
            with Connection(server) as surplus:
                surplus.render(SCENE)
                assert_is_refused(surplus.reply(), 429, "busy", "--max-connections")
                assert surplus.is_closed()
            assert server.get("/healthz").status_code == server.get("/readyz").status_code == 200
            first.render(SCENE)
            assert first.reply().status == 200
        wait_until(lambda: server.render(SCENE).status_code == 200)


@pytest.mark.parametrize("holder", ["/v1/render", "/v1/assets"])
def test_uploads_of_all_kinds_share_one_budget_of_bytes(holder):
    with Server("--workers", 1, "--max-uploading", "16MB") as server:
        with Connection(server) as slow:
            slow.begin(f"POST {holder}", f"Content-Length: {12 * MIB}", "Expect: 100-continue")
            assert slow.reply().status == 100
            assert announce(server, "/v1/render", 12 * MIB).status == 100, "only what has arrived counts"
            slow.send(bytes(7 * MIB))
            wait_until(lambda: announce(server, "/v1/assets", 10 * MIB).status == 429)
            for path in "/v1/render", "/v1/assets", "/v1/batches":
                assert_is_refused(announce(server, path, 10 * MIB), 429, "busy", "--max-uploading")
            for path in "/v1/render", "/v1/assets":
                problem(server.post(path, iter([SCENE.ljust(10 * MIB)])), 429, "busy")
            assert server.render(SCENE).status_code == 200
        wait_until(lambda: server.render(SCENE.ljust(16 * MIB)).status_code == 200)
        assert server.post("/v1/assets", SCENE.ljust(16 * MIB)).status_code == 201


def test_pictures_that_nobody_reads_do_not_pile_up():
    with Server("--workers", 1, "--max-unsent", "20MB") as server:
        with Connection(server) as slow:
            slow.begin("POST /v1/render?size=2500&format=npy", f"Content-Length: {len(SCENE)}")
            slow.send(SCENE)
            assert slow.reply(has_body=False).status == 200
            problem(server.render(SCENE, size=500, format="npy"), 429, "busy")
            assert server.render(SCENE).status_code == 200
        wait_until(lambda: server.render(SCENE, size=500, format="npy").status_code == 200)


def test_downloads_of_batches_are_capped():
    with Server("--workers", 1) as server, contextlib.ExitStack() as downloads:
        asset = server.post("/v1/assets", binary_stl(box())).json()["id"]
        batch = server.post("/v1/batches", {"assets": [asset], "options": {"size": 2000, "format": "npy"}})
        place = batch.headers["Location"]
        wait_until(lambda: server.get(place).json()["state"] == "done")
        for _ in range(32):
            connection = downloads.enter_context(Connection(server))
            connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.begin(f"GET {place}/results.zip")
            assert connection.reply().status == 200
        problem(server.get(place + "/results.zip"), 429, "busy")
        downloads.close()
        wait_until(lambda: server.get(place + "/results.zip").status_code == 200)


def test_a_scene_that_patches_blow_up_counts_against_the_limits():
    with Server("--workers", 1, "--max-body", "1MB") as server, Stream(server) as stream:
        stream.load(flat_scene({"name": "n" * 10_000}))
        for _ in range(300):
            stream.send("patch", patch=[{"op": "copy", "from": "/nodes/0", "path": "/nodes/-"}])
        assert stream.until("error")["code"] == "too_large"
        assert stream.receive()["code"] == 1011


def dribble(connection, piece, most):
    """How many pieces went before the server answered or hung up."""
    for sent in range(most):
        if select.select([connection.socket], [], [], 0.02)[0]:
            return sent
        connection.send(piece)
    return most


def test_a_dribbled_header_times_out():
    with Server("--workers", 1, "--idle-timeout", 0.5) as server, Connection(server) as connection:
        connection.send("GET /healthz HTTP/1.1\r\n")
        assert dribble(connection, "A: b\r\n", 1000) < 1000 and connection.is_closed()


def test_a_header_sent_line_by_line_has_the_same_limit(server):
    with Connection(server) as connection:
        connection.send("GET /healthz HTTP/1.1\r\n")
        assert dribble(connection, f"A: {'b' * 2000}\r\n", 200) < 200
        assert connection.reply().status == 400


def test_a_connection_left_idle_after_a_request_is_closed():
    with Server("--workers", 1, "--idle-timeout", 0.5) as server, Connection(server) as connection:
        connection.begin("GET /healthz")
        assert connection.reply().status == 200 and connection.is_closed()


def test_a_hang_up_behind_unread_bytes_drops_the_job():
    with Server("--workers", 1, "--timeout", 10 * PATIENCE) as server:
        worker = stopped_worker(server)
        with Connection(server) as connection:
            connection.render(SCENE)
            wait_until(lambda: "memfd:upload" in Path(f"/proc/{server.pid}/maps").read_text())
            assert server.get("/healthz").ok
            connection.send("\r\n")
        wait_until(lambda: has_ended(worker))


def test_a_hang_up_frees_its_place_in_the_queue():
    with Server("--workers", 1, "--max-waiting", 1) as server, Connection(server) as running:
        start_long_job(server, running)
        with Connection(server) as waiting:
            waiting.render(LONG_JOB)
            wait_until(lambda: announce(server, "/v1/render", 9).status == 429)
        wait_until(lambda: announce(server, "/v1/render", 9).status == 100)


def begin_render(connection):
    connection.begin("POST /v1/render", f"Content-Length: {len(SCENE)}", "Expect: 100-continue")
    assert connection.reply().status == 100


def test_a_stopping_server_still_answers_but_takes_no_more_work():
    with Server("--workers", 1) as server, Connection(server) as accepted:
        begin_render(accepted)
        # As a service manager may, to every process.
        (worker,) = server.workers()
        for process in worker, server.process:
            process.terminate()
        wait_until(lambda: server.get("/readyz").status_code == 503)
        assert server.get("/healthz").status_code == 200
        assert_is_refused(announce(server, "/v1/render", 9), 503, "unavailable", "stopping")
        assert not has_ended(worker)
        accepted.send(SCENE)
        assert accepted.reply().status == 200 and server.process.wait(PATIENCE) == 0


def test_during_the_stop_delay_only_readiness_changes():
    with Server("--workers", 1, "--stop-delay", 10 * PATIENCE) as server:
        server.process.terminate()
        wait_until(lambda: server.get("/readyz").status_code == 503)
        assert at(server.picture(SCENE), 0, 0) == RED
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE) == 0


def test_past_the_stop_timeout_requests_are_refused_and_the_server_exits():
    flags = "--workers", 1, "--timeout", 10 * PATIENCE, "--idle-timeout", 10 * PATIENCE
    with (Server(*flags, "--stop-delay", 0.1, "--stop-timeout", 0.5) as server, Connection(server) as running,
          Connection(server) as waiting, Connection(server) as stalled):
        worker = stopped_worker(server)
        for connection in running, waiting, stalled:
            begin_render(connection)
        for connection in running, waiting:
            connection.send(SCENE)
        server.process.terminate()
        for connection in running, waiting:
            assert_is_refused(connection.reply(), 503, "unavailable", "stopped")
        assert server.process.wait(PATIENCE) == 0 and has_ended(worker)


def test_a_streams_worker_dies_with_a_killed_server_even_if_it_is_stuck():
    with Server("--workers", 1) as server, Stream(server) as stream:
        stream.load(json.loads(SCENE))
        workers = server.workers()
        for worker in workers:
            worker.suspend()
        server.process.kill()
        wait_until(lambda: all(map(has_ended, workers)))
        assert len(workers) == 2
