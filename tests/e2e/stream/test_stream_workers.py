"""Streams share workers, outlive them, and keep within their limits."""

import contextlib
import copy
import json

import numpy as np
import psutil
import pytest
import websocket

from harness import Server, binary_stl, box, texture, wait_until
from scenes import BLUE, RED, at, flat_scene, rectangle, unlit
from stream_peer import Stream

SCENE = flat_scene(unlit(rectangle(-8, -8, 8, 8), "red"), background="blue")
# Its draft is quick, and its final picture takes far longer than any test waits.
SLOW = {"output": {"size": 8192}, "fidelity": "high", "lights": [{"type": "directional"}] * 16,
        "camera": {"zoom": 3}, "nodes": [{"mesh": {"shape": "sphere"}}]}


@contextlib.contextmanager
def serving(*flags):
    """A server, and a function that lists the workers that it has started for streams."""
    with Server("--workers", 1, *flags) as server:
        pool = server.workers()
        yield server, lambda: [worker for worker in server.workers() if worker not in pool]


def kill(workers):
    for worker in workers:
        worker.kill()
        wait_until(lambda: not worker.is_running())


def start_slow_final(stream, workers):
    stream.load(SLOW)
    stream.until("frame", final=False)
    (worker,) = workers()
    idle = worker.cpu_times().user
    wait_until(lambda: worker.cpu_times().user > idle + 0.2)


@pytest.mark.parametrize("patches", [3, 300, 4200])
def test_no_change_is_lost_with_a_worker(patches):
    scene = copy.deepcopy(SCENE)
    with serving("--max-message-rate", 100000) as (server, workers), Stream(server) as stream:
        stream.load(scene)
        scene["camera"]["extent"] = 40
        stream.send("camera", camera=scene["camera"])
        stream.send("resize", width=80, height=50)
        stream.patch("/nodes/0/transform", [])
        # Each must be applied exactly once.
        scene["nodes"][0]["transform"] = [{"translate": [12 / patches, 0, 0]}] * patches
        for step in scene["nodes"][0]["transform"]:
            stream.patch("/nodes/0/transform/-", step)
        for color in ("black", "white", "lime", "gray"):
            stream.final()
            kill(workers())
            stream.patch("/background", color)
        stream.send("patch", patch=[{"op": "test", "path": "/nodes", "value": scene["nodes"]}])
        assert (stream.final() == server.picture(scene, width=80, height=50, background="gray")).all()


def test_a_stream_closes_after_three_deaths_in_a_row():
    with serving() as (server, workers), Stream(server) as stream:
        start_slow_final(stream, workers)
        for _ in range(3):
            wait_until(workers)
            kill(workers())
        assert stream.until("error")["code"] == "render_failed"
        assert stream.receive()["code"] == 1011


def test_a_slow_final_picture_is_abandoned_on_new_input():
    with serving() as (server, workers), Stream(server) as stream:
        start_slow_final(stream, workers)
        before = workers()
        stream.load(SCENE)
        assert at(stream.final(), 0, 0) == RED and workers() == before


def test_a_slow_final_picture_gives_way_to_another_stream():
    with serving("--stream-workers", 1) as (server, workers), Stream(server) as slow, Stream(server) as other:
        start_slow_final(slow, workers)
        other.load(SCENE)
        assert at(other.final(), 0, 0) == RED and len(workers()) == 1


@pytest.mark.parametrize("flags, code", [(("--timeout", 3), "timeout"), (("--max-memory", "200MB"), "limit_exceeded")])
def test_a_frame_past_a_limit_is_refused_and_the_stream_goes_on(flags, code):
    with serving(*flags) as (server, workers), Stream(server) as stream:
        stream.load(SLOW)
        assert stream.until("error", seq=1)["code"] == code
        stream.load(SCENE)
        assert at(stream.final(), 0, 0) == RED


def test_streams_of_one_asset_share_a_worker_and_its_memory(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")  # Or freed memory would count.
    places = np.linspace(0, 9, 600_000)[:, None, None]
    model = binary_stl(places + np.random.default_rng(1).uniform(0, 0.01, (len(places), 3, 3)))
    with serving("--ready-memory", 0) as (server, workers), contextlib.ExitStack() as streams:
        def view(content):
            stream = streams.enter_context(Stream(server, size=32))
            stream.load({"nodes": [{"model": server.post("/v1/assets", content).json()["id"]}]})
            stream.final()
            return sum(worker.memory_info().rss for worker in workers())

        first = view(model)
        further = [view(model) for _ in range(8)]
        assert len(workers()) == 1 and further[-1] - first < 4 * len(model)
        view(binary_stl(box()))
        assert len(workers()) == 2


def test_an_idle_stream_does_no_work_and_runs_ahead_of_requests():
    with serving() as (server, workers), Stream(server) as stream:
        stream.load(SCENE)
        stream.final()
        (worker,) = workers()
        (pool_worker,) = set(server.workers()) - {worker}
        own = psutil.Process(server.pid).nice()
        assert (worker.nice(), pool_worker.nice()) == (own, min(19, own + 10))
        wait_until(lambda: worker.status() == psutil.STATUS_SLEEPING)
        before = worker.num_ctx_switches().voluntary
        stream.socket.settimeout(1)
        with pytest.raises(websocket.WebSocketTimeoutException):
            stream.receive()
        assert worker.num_ctx_switches().voluntary - before <= 2


def test_a_long_message_is_taken_and_one_past_the_limit_is_refused():
    noise = np.random.default_rng(2).integers(0, 255, (300, 300, 3))
    scene = flat_scene(unlit(rectangle(), texture=texture(noise)))
    with serving("--max-message", "1MB") as (server, workers), Stream(server) as stream:
        stream.load(scene)
        stream.patch("/nodes/0/name", "x" * 2**20)
        error = stream.until("error")
        assert error["code"] == "too_large" and "1048576" in error["detail"]
        kill(workers())
        stream.patch("/exposure", 1)
        assert (stream.final() == server.picture(scene)).all()


def test_messages_past_the_rate_wait_and_none_is_lost():
    with serving("--max-message-rate", 20) as (server, workers), Stream(server) as stream:
        stream.load(SCENE)
        for step in range(130):
            stream.patch("/nodes/-", unlit(rectangle(20, 20, 30, 30), "red") if step == 129 else {})
        assert stream.until("error")["code"] == "busy"
        picture = stream.final()
        assert (at(picture, 25, 25), at(picture, 15, 15)) == (RED, BLUE)


def test_a_peer_that_answers_no_ping_gives_up_its_place():
    def opens():
        with contextlib.suppress(websocket.WebSocketBadStatusException), Stream(server):
            return True

    with serving("--max-streams", 1, "--idle-timeout", 2) as (server, workers), Stream(server) as stream:
        for _ in range(3):
            assert stream.socket.recv_data(control_frame=True)[0] == websocket.ABNF.OPCODE_PING
        with pytest.raises(websocket.WebSocketBadStatusException, match="429"):
            Stream(server)
        wait_until(opens)


def test_a_stopping_server_closes_streams_with_a_reason():
    with serving() as (server, workers), Stream(server) as stream:
        start_slow_final(stream, workers)
        server.process.terminate()
        assert stream.until("error")["code"] == "unavailable"
        assert stream.receive() == {"type": "close", "code": 1001, "reason": "the server is stopping"}
        assert server.process.wait() == 0


def test_a_client_that_never_reads_is_not_read_from():
    with serving("--max-message-rate", 1000000) as (server, workers), Stream(server) as stream:
        stream.socket.settimeout(2)
        with pytest.raises(websocket.WebSocketTimeoutException):
            for _ in range(1_000_000):
                stream.socket.send(json.dumps({"type": "x" * 200}))
        assert server.get("/healthz").ok


def test_a_client_that_waits_for_each_frame_is_never_too_fast():
    with serving("--max-message-rate", 2) as (server, workers), Stream(server, size=16) as stream:
        stream.load({"nodes": [{"mesh": {"shape": "box"}}]})
        for step in range(50):
            stream.send("camera", camera={"azimuth": step})
            while (message := stream.receive()).get("seq") != stream.seq:
                assert message["type"] != "error", message
