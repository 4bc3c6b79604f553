"""A disk that stalls holds up only the requests that need it."""

import contextlib
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from batches import finish, start
from harness import PATIENCE, Server, binary_stl, box, pixels, wait_until
from library import CUBE, store
from stream_peer import Stream


class Disk:
    def __init__(self, folder):
        self.data_dir, self._gate = folder / "data", folder / "gate"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "stall.so",
                        Path(__file__).with_name("stalling_disk.c")], check=True)
        self.env = {"LD_PRELOAD": str(folder / "stall.so"), "ASAN_OPTIONS": "verify_asan_link_order=0",
                    "STALL_FOLDER": str(self.data_dir), "STALL_GATE": str(self._gate)}

    @contextlib.contextmanager
    def stalled(self):
        self._gate.touch()
        try:
            yield
        finally:
            self._gate.unlink()

    def wait_for_callers(self, count):
        wait_until(lambda: self._gate.stat().st_size >= count)


@pytest.fixture
def disk(tmp_path):
    return Disk(tmp_path)


@pytest.fixture
def server(disk):
    with Server("--workers", 1, data_dir=disk.data_dir, env=disk.env) as running:
        yield running


def ask(server, method, path, body=None):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, server.url + path, data=body, timeout=PATIENCE)


def test_health_streams_and_renders_go_on_while_asset_requests_wait(server, disk):
    asset, doomed = store(server, CUBE), store(server, binary_stl(box((1, 2, 3))))
    picture = server.get(f"/v1/assets/{asset}/render?size=32").content
    batch = start(server, [asset], size=16)
    finish(server, batch)
    scene = {"output": {"size": 32}, "nodes": [{"model": asset}]}
    views = [server.picture(scene, azimuth=azimuth) for azimuth in (10, 50)]
    wanted = [("GET", f"/v1/assets/{asset}/render?size=32"), ("GET", f"/v1/assets/{asset}/content"),
              ("GET", f"/v1/assets/{asset}/render?size=24"), ("GET", f"/v1/assets/{asset}"), ("GET", "/v1/assets"),
              ("GET", batch), ("GET", batch + "/results.zip"), ("GET", "/v1/batches"), ("GET", "/readyz"),
              ("GET", "/v1/info"), ("DELETE", f"/v1/assets/{doomed}"),
              ("POST", "/v1/assets", binary_stl(box((3, 2, 1)))),
              ("POST", "/v1/batches", f'{{"assets": ["{asset}"]}}')]

    with Stream(server) as stream, ThreadPoolExecutor(3 * len(wanted)) as clients:
        stream.load(scene)
        stream.final()
        with disk.stalled():
            # The repeats take every thread that the server has for the disk.
            waiting = [clients.submit(ask, server, *request) for request in wanted + 2 * wanted[:10]]
            disk.wait_for_callers(16)
            assert server.get("/healthz").ok and server.get("/metrics").ok
            for azimuth, view in zip((10, 50), views):
                stream.send("camera", camera={"azimuth": azimuth})
                assert (stream.final() == view).all()
            assert server.picture(CUBE, size=32)[16, 16, 3] == 255
            assert not any(reply.done() for reply in waiting)
        replies = [reply.result() for reply in waiting]

    assert [reply.status_code for reply in replies] == [200] * 10 + [204, 201, 202] + [200] * 20
    assert (replies[0].content, replies[1].content) == (picture, CUBE)
    assert pixels(replies[2]).shape == (24, 24, 4)


def test_a_batch_waits_for_the_disk_and_then_finishes(server, disk):
    assets = [store(server, binary_stl(box((1, 1, depth)))) for depth in range(1, 21)]
    batch = start(server, assets, size=512)
    with disk.stalled():
        disk.wait_for_callers(1)
        assert server.get("/healthz").ok
        assert server.picture(CUBE, size=32)[16, 16, 3] == 255
    assert finish(server, batch) == ("done", 20, 20, 0)


def test_an_upload_that_is_broken_off_is_cleared_away_without_holding_up_the_server(server, disk):
    def partial_files():
        return list((disk.data_dir / "tmp").iterdir())

    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nsolid")
        wait_until(partial_files)
        with disk.stalled():
            client.close()
            disk.wait_for_callers(1)
            assert server.get("/healthz").ok
    wait_until(lambda: not partial_files())
