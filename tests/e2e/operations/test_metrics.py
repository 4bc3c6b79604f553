"""Each metric moves by what happened."""

import re
import time

import psutil
import pytest

from harness import ROOT, Server, binary_stl, box, to_bytes, wait_until
from monitoring import changes, metrics
from scenes import flat_scene
from stream_peer import Stream
from wire import Connection
from workers import start_long_job, stopped_worker

SCENE = flat_scene(background="red")


@pytest.fixture(scope="module")
def server():
    """Its own, since what other tests leave running would move the numbers."""
    with Server("--workers", 1) as running:
        yield running


def store(server, size):
    return server.post("/v1/assets", binary_stl(box((1, 2, size)))).json()["id"]


def wait_for(server, name, value):
    wait_until(lambda: metrics(server)[name] == value)


def test_requests_are_counted_by_route_and_status(server):
    before = metrics(server)
    for body in SCENE, SCENE, SCENE, "{":
        server.render(body)
    for path in "/", "/v1/assets/" + "a" * 64, "/v1/assets/" + "b" * 64:
        server.get(path)
    after = metrics(server)
    assert changes(before, after, "requests_total") == {
        '{method="POST",route="/v1/render",status="200"}': 3, '{method="POST",route="/v1/render",status="400"}': 1,
        '{method="GET",route="/v1/assets/{id}",status="404"}': 2, '{method="GET",route="viewer",status="200"}': 1,
        '{method="GET",route="/metrics",status="200"}': 1}
    assert changes(before, after, "request_errors_total") == {'{code="invalid_json"}': 1, '{code="not_found"}': 2}
    assert changes(before, after, "received_bytes_total") == {'{route="/v1/render"}': 3 * len(to_bytes(SCENE)) + 1}
    assert changes(before, after, "jobs_started_total") == {'{kind="request"}': 4}
    counts = changes(before, after, "request_duration_seconds_count")
    assert (counts['{outcome="ok",route="/v1/render"}'], counts['{outcome="error",route="/v1/render"}']) == (3, 1)


def test_no_client_can_add_a_series(server):
    def visit(word):
        server.request(word.upper(), f"/{word}?{word}=1", headers={"X-Request-Id": word})
        server.get(f"/v1/examples/{word}")
        server.render({word: 1})
        return set(metrics(server))

    metrics(server)
    assert visit("marigold") == visit("larkspur")
    assert "marigold" not in server.get("/metrics").text.lower()


def test_stage_times_add_up_to_those_in_the_answers(server):
    before = metrics(server)
    told = [dict(re.findall(r"(\w+);dur=([\d.]+)", server.render(SCENE).headers["Server-Timing"])) for _ in range(3)]
    after = metrics(server)
    stages = [*told[0], "receive", "send"]
    assert changes(before, after, "stage_duration_seconds_count") == {f'{{stage="{stage}"}}': 3 for stage in stages}
    for stage in told[0]:
        name = f'stage_duration_seconds_sum{{stage="{stage}"}}'
        assert after[name] - before[name] == pytest.approx(sum(float(times[stage]) for times in told) / 1000, abs=1e-6)


def test_cache_hits_and_misses(server):
    path = f"/v1/assets/{store(server, 3)}/render?size="
    before = metrics(server)
    tag = server.get(path + "16").headers["ETag"]
    wait_until(lambda: list((server.data_dir / "pictures").rglob("*" + tag.strip('"')[2:] + "*")))
    for size in "16", "16", "16", "17", "wrong":
        server.get(path + size)
    server.get(path + "16", headers={"If-None-Match": tag})
    assert changes(before, metrics(server), "picture_cache_total") == {
        '{result="hit"}': 3, '{result="miss"}': 2, '{result="not_modified"}': 1}


def test_the_queue_holds_requests_and_batch_items(server):
    assets = [store(server, size) for size in range(10, 15)]
    before, worker = metrics(server), stopped_worker(server)
    try:
        with Connection(server) as first, Connection(server) as second, Connection(server) as third:
            for connection in first, second, third:
                connection.render(SCENE)
            wait_for(server, 'queue_depth{kind="request"}', 2)
            batch = server.post("/v1/batches", {"assets": assets, "options": {"size": 8}}).json()["id"]
            wait_for(server, 'queue_depth{kind="batch_item"}', 5)
            now = metrics(server)
            assert (now['workers_busy{pool="request"}'], now["requests_in_flight"]) == (1, 4)
            worker.resume()
            assert [connection.reply().status for connection in (first, second, third)] == [200] * 3
    finally:
        worker.resume()
    wait_until(lambda: server.get(f"/v1/batches/{batch}").json()["state"] == "done")
    after = metrics(server)
    assert changes(before, after, "jobs_started_total") == {'{kind="request"}': 3, '{kind="batch_item"}': 5}
    assert changes(before, after, "queue_depth") == changes(before, after, "workers_busy") == {}


@pytest.mark.parametrize("path", ["/v1/render", "/v1/assets", "/v1/batches"])
def test_upload_bytes_are_held_until_the_request_ends(server, path):
    with Connection(server) as connection:
        connection.begin(f"POST {path}", "Content-Length: 100000")
        connection.send(bytes(70_001))
        wait_for(server, "upload_bytes", 70_001)
    wait_for(server, "upload_bytes", 0)
    server.post(path, SCENE)
    assert metrics(server)["upload_bytes"] == 0


def restarts(server):
    return {name.removeprefix("worker_restarts_total"): count for name, count in metrics(server).items()
            if name.startswith("worker_restarts_total") and count}


def test_restarts_are_counted_by_cause():
    def expect(cause):
        counts[f'{{cause="{cause}",pool="request"}}'] = 1
        wait_until(lambda: len(restarts(server)) == len(counts))
        assert restarts(server) == counts
        wait_for(server, 'workers_ready{pool="request"}', 1)

    counts = {}
    with Server("--workers", 1, "--timeout", 3) as server:
        server.workers()[0].kill()
        expect("crash")
        with Connection(server) as connection:
            start_long_job(server, connection).suspend()
        expect("abandoned")
        stopped_worker(server)
        assert server.render(SCENE).status_code == 504
        expect("timeout")


def test_a_restart_for_memory_is_counted():
    with Server("--workers", 1, "--max-memory", "800MB") as server:
        assert server.render(SCENE, size=16384).status_code == 422
        # A job is tried again by itself if it may have been another's fault.
        assert restarts(server) in [{'{cause="memory",pool="request"}': count} for count in (1, 2)]


def test_a_batch_item_that_makes_way_is_counted():
    with Server("--workers", 1) as server:
        asset = store(server, 3)
        stopped_worker(server)
        server.post("/v1/batches", {"assets": [asset]})
        wait_for(server, 'workers_busy{pool="request"}', 1)
        assert server.render(SCENE).status_code == 200
        assert restarts(server) == {'{cause="displaced",pool="request"}': 1}


def test_streams_and_their_frames():
    with Server("--workers", 1) as server:
        (request_worker,) = server.workers()
        frames = []
        with Stream(server) as stream:
            for color in "red", "blue":
                stream.send("scene", scene=flat_scene(background=color))
                while not (message := stream.receive()).get("final"):
                    frames += [message] if message["type"] == "frame" else []
                frames.append(message)
            stream.patch("/nodes/9/name", "nothing")
            code = stream.until("error")["code"]
            now = metrics(server)
            assert (now["streams_open"], now['workers_ready{pool="stream"}']) == (1, 1)
            assert (now['frames_total{kind="final"}'], now['frames_total{kind="draft"}']) == (2, len(frames) - 2)
            assert now['frame_duration_seconds_sum{kind="final"}'] == pytest.approx(
                sum(frame["render_ms"] for frame in frames if frame["final"]) / 1000)
            assert now[f'stream_errors_total{{code="{code}"}}'] == 1
            assert now['sent_bytes_total{route="/v1/stream"}'] > sum(len(frame["image"]) for frame in frames)
            (stream_worker,) = set(server.workers()) - {request_worker}
            stream_worker.kill()
            wait_until(lambda: restarts(server) == {'{cause="crash",pool="stream"}': 1})
        wait_for(server, "streams_open", 0)
        assert metrics(server)['streams_closed_total{cause="client"}'] == 1


def test_the_process_figures_are_the_kernels(server):
    process, (worker,) = psutil.Process(server.pid), server.workers()
    now = metrics(server)
    own = worker.memory_info().rss - worker.memory_info().shared
    assert now['worker_memory_bytes{pool="request"}'] == pytest.approx(own, rel=0.2)
    assert now["server_memory_bytes"] == pytest.approx(process.memory_info().rss, rel=0.2)
    assert now["server_cpu_seconds_total"] == pytest.approx(sum(process.cpu_times()[:2]), abs=0.1)
    assert process.create_time() - 5 < now["start_time_seconds"] <= time.time()
    wait_until(lambda: metrics(server)["server_descriptors"] == process.num_fds())
    info = server.get("/v1/info").json()
    assert now[f'info{{backend="{info["backend"]}",version="{info["version"]}"}}'] == 1


def test_every_metric_is_documented(server):
    server.render("{")
    with Stream(server) as stream:
        stream.send("nonsense")
        stream.until("error")
        stream.load(SCENE)
        stream.final()
    wait_for(server, "streams_open", 0)
    server.render(SCENE)
    reply = server.get("/metrics")
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    documented = re.findall(r"^\| `(farframe_\w+)`", (ROOT / "docs/monitoring.md").read_text(), re.MULTILINE)
    assert sorted(re.findall(r"^# TYPE (\w+)", reply.text, re.MULTILINE)) == sorted(documented)
