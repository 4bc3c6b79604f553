"""Many pictures from one request: `views` and `passes`."""

import io
import json
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import requests

from harness import PATIENCE, Server, binary_stl, box, farframe, pixels, problem, wait_until

BOX = {"name": "crate", "mesh": {"shape": "box"}, "material": {"type": "unlit", "color": "red"}}
FRONT = {"position": [0, 0, 3], "target": [0, 0, 0], "fov": 90}
BREAK = [{"op": "replace", "path": "/nodes/0/mesh/shape", "value": "blob"}]


def scene(views=None, **output):
    return {"output": {"size": 32, **output}, "nodes": [BOX], **({"views": views} if views else {})}


def unzip(content):
    if isinstance(content, requests.Response):
        assert (content.status_code, content.headers["Content-Type"]) == (200, "application/zip"), content.content[:500]
        content = content.content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def begin_long_reply(server):
    """Two gigabytes, of which only the header is read."""
    body = scene([{}] * 2000, size=512, format="npy")
    reply = requests.post(server.url + "/v1/render", json=body, stream=True, timeout=PATIENCE)
    assert reply.status_code == 200
    return reply


def test_each_view_is_the_picture_that_it_would_be_alone(server):
    paint = [{"op": "replace", "path": "/nodes/0/material/color", "value": "lime"}]
    side = {"azimuth": 80}
    files = unzip(server.render(scene([{"name": "grün", "patch": paint}, {"name": "side", "camera": side}, {}])))
    assert list(files) == ["grün.color.png", "side.color.png", "2.color.png", "views.json"]
    assert tuple(pixels(files["grün.color.png"])[16, 16]) == (0, 255, 0, 255)
    assert (pixels(files["side.color.png"]) == server.picture({**scene(), "camera": side})).all()
    assert (pixels(files["2.color.png"]) == server.picture(scene())).all()


def test_passes_come_with_their_camera_and_ids(server):
    files = unzip(server.render(scene([{"name": "a", "camera": FRONT}], passes=["depth", "id"], format="npy")))
    index = json.loads(files["views.json"])
    [view] = index["views"]
    assert view["files"] == {"depth": "a.depth.npy", "id": "a.id.npy"}
    assert view["intrinsics"] == pytest.approx({"fx": 16, "fy": 16, "cx": 15.5, "cy": 15.5})
    assert np.allclose(view["extrinsics"], [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 3], [0, 0, 0, 1]])
    assert np.load(io.BytesIO(files["a.depth.npy"]))[16, 16] == pytest.approx(2.5)
    assert index["ids"][str(np.load(io.BytesIO(files["a.id.npy"]))[16, 16])] == "crate"


def test_a_view_that_renumbers_nodes_says_so(server):
    insert = [{"op": "add", "path": "/nodes/0", "value": {**BOX, "name": "new"}}]
    index = json.loads(unzip(server.render(scene([{}, {"patch": insert}])))["views.json"])
    assert index["ids"]["1"] == "crate" and "ids" not in index["views"][0]
    assert {**index["ids"], **index["views"][1]["ids"]} == {"1": "new", "2": "crate"}


def test_a_patch_may_bring_in_an_asset(server):
    model = binary_stl(box((1, 5, 2)))
    asset = server.post("/v1/assets", model).json()["id"]
    swap = [{"op": "replace", "path": "/nodes/0", "value": {"model": asset, "up": "auto"}}]
    files = unzip(server.render(scene([{}, {"patch": swap}])))
    assert (pixels(files["1.color.png"]) == server.picture(model, size=32)).all()


def test_a_stored_scene_gives_its_zip_to_everyone_who_asks(server):
    body = scene([{"camera": {"azimuth": azimuth}} for azimuth in range(5)])
    url = f"{server.url}/v1/assets/{server.post('/v1/assets', body).json()['id']}/render"
    replies = [requests.get(url, stream=True, timeout=PATIENCE) for _ in range(3)]
    assert {reply.content for reply in replies} == {server.render(body).content}


def test_an_error_before_the_first_picture_is_a_problem(server):
    for view, pointer in [({"patch": BREAK}, "/views/0/patch"), ({"name": "../up"}, "/views/0/name")]:
        assert problem(server.render(scene([view])), 422, "invalid_scene")["pointer"] == pointer


def test_a_later_error_breaks_the_reply(server):
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        server.render(scene([{}, {"patch": BREAK}]))
    assert server.render(scene()).status_code == 200


def test_more_files_than_a_plain_zip_can_count():
    # All of them together may well take longer than the limit for one.
    with Server("--workers", 1, "--timeout", 5) as server:
        files = unzip(server.render(scene([{}] * 22_000, size=1, passes=["depth", "normal", "id"], format="npy")))
    assert len(files) == 66_001
    assert len(json.loads(files["views.json"])["views"]) == 22_000


def test_a_client_that_stops_reading_holds_no_worker_and_little_memory():
    with Server("--workers", 1, "--timeout", 10 * PATIENCE, "--idle-timeout", 10 * PATIENCE) as server:
        stalled = [begin_long_reply(server) for _ in range(3)]
        assert server.render(scene()).status_code == 200
        wait_until(lambda: 'workers_busy{pool="request"} 0' in server.get("/metrics").text)
        assert psutil.Process(server.pid).memory_info().rss < 500 << 20
        for reply in stalled:
            with reply:
                assert len(reply.raw.read(40 << 20)) == 40 << 20


def test_a_zip_that_takes_long_to_draw_lets_a_request_in():
    body = {**scene([{}] * 100_000, size=256), "shadows": True, "nodes": [{"mesh": {"shape": "sphere"}}]}
    with Server("--workers", 1) as server, requests.post(server.url + "/v1/render", json=body, stream=True) as reply:
        def read_on():
            for _ in reply.iter_content(1 << 16):
                if is_answered.is_set():
                    return True

        is_answered = threading.Event()
        with ThreadPoolExecutor() as threads:
            reading = threads.submit(read_on)
            try:
                assert server.render(scene()).status_code == 200
            finally:
                is_answered.set()
        assert reading.result()


RENAME = [{"op": "add", "path": "/nodes/0/name", "value": "lid"}]


@pytest.mark.parametrize("flags", [(), ("--max-unsent", "2MB")], ids=str)
@pytest.mark.parametrize("body, options", [
    ({**scene([{"patch": [{"op": "add", "path": "/nodes", "value": []}]}] + [{"camera": FRONT}, {"patch": RENAME}] * 5,
              size=512, format="npy", passes=["color", "normal", "id"])}, {}),
    ({"nodes": [BOX]}, {"sizes": "1000,1001,1002", "views": "front,top,left,back", "format": "npy"}),
], ids=["views", "sizes"])
def test_a_slow_reader_gets_the_same_zip_though_others_come_between(server, body, options, flags):
    whole = server.render(body, **options).content
    with Server("--workers", 1, *flags) as shared:
        received = b""
        with requests.post(shared.url + "/v1/render", json=body, params=options, stream=True) as reply:
            while piece := reply.raw.read(5 << 20):
                received += piece
                assert shared.render(scene()).status_code == 200
        assert received == whole and "replacing a worker" not in shared.log()


def test_a_client_that_goes_frees_its_worker(server):
    begin_long_reply(server).close()
    assert server.render(scene()).status_code == 200


def test_a_worker_that_dies_breaks_the_reply():
    with Server("--workers", 1) as server, begin_long_reply(server) as reply:
        server.workers()[0].kill()
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            reply.content
        assert server.render(scene()).status_code == 200


def test_the_command_writes_the_same_into_a_folder_or_a_zip(server, tmp_path):
    body = scene([{"name": "a"}, {"name": "b", "camera": FRONT}], passes=["color", "depth"])
    (tmp_path / "scene.json").write_text(json.dumps(body))
    served = server.render(body)
    for folder in "out", "v1.2/":
        farframe("render", "scene.json", "-o", folder, cwd=tmp_path)
        assert {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()} == unzip(served)
    farframe("render", "scene.json", "-o", "out.zip", cwd=tmp_path)
    assert (tmp_path / "out.zip").read_bytes() == served.content
    assert farframe("render", "scene.json", "-o", "-", cwd=tmp_path).stdout == served.content


@pytest.mark.parametrize("body, output, status", [
    (scene([{}]), "out.png", 2), (scene(), "out.zip", 2), (scene([{}, {"patch": BREAK}]), "out.zip", 1)])
def test_a_command_that_fails_leaves_no_file(tmp_path, body, output, status):
    farframe("render", "-", "-o", output, stdin=json.dumps(body).encode(), cwd=tmp_path, status=status)
    assert os.listdir(tmp_path) == []
