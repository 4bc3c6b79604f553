"""A worker that dies or hangs costs one request, and the server stops cleanly."""

import json
import select
from concurrent.futures import ThreadPoolExecutor

import requests

from harness import PATIENCE, Server, pixels, problem, wait_until
from scenes import at, flat_scene
from wire import Connection
from workers import has_ended, start_long_job, stopped_worker

SCENE = flat_scene(background="red")


def test_requests_side_by_side_each_get_their_own_picture():
    def draw(level):
        with requests.Session() as session:
            session.trust_env = False
            reply = session.post(server.url + "/v1/render", json=flat_scene(background=f"#{level:02x}0000"))
        return at(pixels(reply), 0, 0)[0]

    with Server("--workers", 2) as server, ThreadPoolExecutor(8) as clients:
        assert list(clients.map(draw, range(48))) == list(range(48))


def test_a_worker_killed_while_idle_costs_nothing():
    with Server("--workers", 1) as server:
        (worker,) = server.workers()
        worker.kill()
        wait_until(lambda: not worker.is_running())
        assert server.render(SCENE).status_code == 200


def test_a_worker_killed_at_work_costs_that_request_only():
    with Server("--workers", 1) as server, Connection(server) as doomed, Connection(server) as waiting:
        worker = start_long_job(server, doomed)
        waiting.render(SCENE)
        worker.kill()
        reply = doomed.reply()
        assert (reply.status, json.loads(reply.body)["code"]) == (500, "render_failed")
        assert waiting.reply().status == 200


def test_a_hung_worker_times_out_and_is_replaced():
    with Server("--workers", 1, "--timeout", 2) as server:
        worker = stopped_worker(server)
        assert "2 seconds" in problem(server.render(SCENE), 504, "timeout")["detail"]
        assert server.render(SCENE).status_code == 200
        assert not worker.is_running()


def test_a_job_is_dropped_when_its_client_leaves():
    with Server("--workers", 1, "--timeout", 10 * PATIENCE) as server:
        with Connection(server) as connection:
            worker = start_long_job(server, connection)
        assert server.render(SCENE).status_code == 200
        assert not worker.is_running()


def test_a_full_queue_says_busy_and_the_rest_are_served():
    with Server("--workers", 1, "--max-waiting", 1) as server:
        worker = stopped_worker(server)
        with Connection(server) as first, Connection(server) as second, Connection(server) as third:
            connections = {connection.socket: connection for connection in (first, second, third)}
            for connection in connections.values():
                connection.render(SCENE)
            refusal = connections.pop(select.select(list(connections), [], [], PATIENCE)[0][0]).reply()
            assert (refusal.status, json.loads(refusal.body)["code"]) == (429, "busy")
            assert int(refusal.headers["Retry-After"]) > 0
            assert server.get("/healthz").status_code == 200
            worker.resume()
            assert [connection.reply().status for connection in connections.values()] == [200, 200]


def test_a_job_that_needs_too_much_memory_is_refused():
    with Server("--workers", 1, "--max-memory", "800MB") as server:
        assert "800 MiB" in problem(server.render(SCENE, size=16384), 422, "limit_exceeded")["detail"]
        assert server.render(SCENE).status_code == 200


def test_sigterm_finishes_the_requests_under_way():
    with Server("--workers", 1) as server, Connection(server) as idle, Connection(server) as sending:
        (worker,) = server.workers()
        body = json.dumps(SCENE)
        sending.begin("POST /v1/render", f"Content-Length: {len(body)}", "Expect: 100-continue")
        assert sending.reply().status == 100
        server.process.terminate()
        wait_until(lambda: "finishing" in server.log())
        sending.send(body)
        assert sending.reply().status == 200
        assert server.process.wait(PATIENCE) == 0
        assert idle.is_closed() and has_ended(worker)


def test_a_busy_worker_does_not_outlive_a_killed_server():
    with Server("--workers", 1) as server, Connection(server) as connection:
        worker = start_long_job(server, connection)
        server.process.kill()
        wait_until(lambda: has_ended(worker))
