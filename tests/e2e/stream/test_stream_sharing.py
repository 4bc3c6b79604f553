"""No stream stops the others: costly pictures, floods of patches, idle streams and deleted assets."""

import base64
import contextlib
import select
import time

import numpy as np
import pytest
import websocket

from access_inputs import KEY, MODEL, signed, store
from harness import Server, binary_stl, data_uri, pixels, png, texture, wait_until
from scenes import RED, at, flat_scene, rectangle, unlit
from stream_peer import Stream

SQUARE = flat_scene(unlit(rectangle(-8, -8, 8, 8), "red"), background="blue")


def costly(size, *nodes):
    return {"output": {"size": size}, "fidelity": "high", "lights": [{"type": "directional"}] * 8,
            "camera": {"zoom": 3}, "nodes": list(nodes) or [{"mesh": {"shape": "sphere"}}]}


def move(stream):
    stream.patch("/exposure", 1)
    stream.until("frame", seq=stream.seq)


def move_until_final(mover, waiter):
    """The waiter's final picture, and how many frames the mover got meanwhile."""
    frames = 0
    while True:
        move(mover)
        frames += 1
        if select.select([waiter.socket.sock], [], [], 0)[0]:
            opcode, data = waiter.socket.recv_data(control_frame=True)
            if opcode == websocket.ABNF.OPCODE_BINARY and b"\x89PNG" in data:
                return pixels(data[data.index(b"\x89PNG"):]), frames


@pytest.mark.parametrize("visibility", ["cpu", "gl"])
def test_costly_pictures_come_exact_while_another_viewer_never_stops(visibility):
    scenes = [costly(500), costly(501, {"mesh": {"shape": "box"}})]
    with (Server("--workers", 1, "--stream-workers", 1, "--visibility", visibility) as server,
          Stream(server) as mover, Stream(server) as first, Stream(server) as second):
        mover.load(SQUARE)
        for stream, scene in zip((first, second), scenes):
            stream.load(scene)
        results = [move_until_final(mover, stream) for stream in (first, second)]
        assert results[0][1] > 1 and len(server.workers()) == 2
        for (picture, _), scene in zip(results, scenes):
            assert (picture == server.picture(scene)).all()


@contextlib.contextmanager
def beside_an_endless_picture(timeout):
    with (Server("--workers", 1, "--stream-workers", 1, "--timeout", timeout) as server, Stream(server) as mover,
          Stream(server) as heavy):
        mover.load(SQUARE)
        heavy.load(costly(8192))
        heavy.until("frame")
        yield server, mover, heavy


def test_a_picture_that_never_ends_holds_up_no_frame_pick_or_change():
    with beside_an_endless_picture(timeout=10_000) as (server, mover, heavy):
        for _ in range(10):
            move(mover)
            assert at(mover.final(), 0, 0) == RED
            assert heavy.pick(4096, 4096)["pointer"] == "/nodes/0"
        heavy.load(SQUARE)
        assert at(heavy.final(), 0, 0) == RED


def test_a_picture_that_is_often_suspended_still_meets_the_limit_on_time():
    with beside_an_endless_picture(timeout=3) as (server, mover, heavy):
        while "is lost" not in server.log():
            move(mover)
        assert heavy.until("error")["code"] == "timeout"


def test_a_costly_picture_leaves_a_shared_worker_for_one_of_its_own():
    with Server("--workers", 1, "--stream-workers", 2) as server, Stream(server) as mover, Stream(server) as heavy:
        node = {"model": store(server, MODEL).rpartition("/")[2]}
        mover.load({"output": {"size": 64}, "nodes": [node]})
        heavy.load(costly(8192, node))
        wait_until(lambda: move(mover) or len(server.workers()) == 3)


def test_a_viewer_leaves_a_worker_that_does_not_give_way():
    with Server("--workers", 1, "--timeout", 10_000) as server, Stream(server) as stuck, Stream(server) as mover:
        scene = {"output": {"size": 64}, "nodes": [{"model": store(server, MODEL).rpartition("/")[2]}]}
        pool = server.workers()
        for stream in stuck, mover:
            stream.load(scene)
            stream.final()
        for worker in set(server.workers()) - set(pool):
            worker.suspend()
        stuck.patch("/exposure", 1)
        wait_until(lambda: 'workers_busy{pool="stream"} 1' in server.get("/metrics").text)
        move(mover)


def test_frames_are_drawn_while_another_stream_loads_a_large_model():
    corners = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"
    with Server("--workers", 1, "--stream-workers", 1) as server, Stream(server) as mover, Stream(server) as loader:
        asset = store(server, corners * 2_000_000 + b"f 1 2 3\n", name="large.obj").rpartition("/")[2]
        mover.load(SQUARE)
        loader.send("scene", scene={"output": {"size": 64}, "nodes": [{"model": asset}]})
        picture, _ = move_until_final(mover, loader)
        assert (picture == server.picture(corners + b"f 1 2 3\n", size=64, name="small.obj", up="y")).all()


def dot(number):
    return {"mesh": {"shape": "box"}, "translation": [number % 60 - 30, number // 60 % 60 - 30, 0]}


def add(path, value):
    return {"op": "add", "path": path, "value": value}


@pytest.mark.parametrize("place", ["/nodes/-", "/nodes/0/children/-"])
def test_thousands_of_patches_merge(place):
    with Server("--workers", 1, "--max-message-rate", 100_000) as server, Stream(server) as stream:
        stream.load(flat_scene({"children": []}))
        for number in range(10_000):
            stream.patch(place, dot(number))
        assert (stream.final() == server.picture(flat_scene(*map(dot, range(10_000))))).all()


def test_merged_patches_are_refused_just_as_single_ones_are():
    """Each mistake is one that a later patch would cover up."""
    scene = flat_scene({"children": [{"mesh": "tile", "material": "paint"}, dot(0)]},
                       meshes={"tile": rectangle(-8, -8, 8, 8)}, materials={"paint": {"color": "red"}})
    broken, child = data_uri("no image"), "/nodes/0/children/0"
    patches = [
        ([add(f"{child}/scale", "big")], f"{child}/scale"), ([add(f"{child}/scale", 2)], None),
        ([add("/nodes/-", {"mesh": "ball"})], "/nodes/1/mesh"), ([add("/meshes/ball", {"shape": "sphere"})], None),
        ([add("/nodes/0", {"mesh": "ball"}), add("/nodes/1/children/1/up", "z")], "/nodes/1/children/1/up"),
        ([{"op": "remove", "path": "/meshes/tile"}], f"{child}/mesh"), ([add("/meshes/tile", rectangle())], None),
        ([add("/materials/paint/texture", broken)], "/materials/paint/texture"),
        ([add("/materials/paint/texture", texture([[RED]]))], None),
        ([add("/nodes/0/children/1/material", {"texture": data_uri("nor this")})],
         "/nodes/0/children/1/material/texture"),
        ([add("/nodes/0/children/1/material", "paint")], None),
        ([add("/exposure", "dark")], "/exposure"), ([add("/exposure", 2)], None),
        ([add("/nodes", 3)], "/nodes"), ([add("/nodes/-", dot(1))], None),
    ]
    with Server("--workers", 1) as server, Stream(server) as stream:
        pool = server.workers()
        stream.load(scene)
        stream.final()
        (worker,) = set(server.workers()) - set(pool)
        worker.suspend()
        for patch, _ in patches:
            stream.send("patch", patch=patch)
        # This one is refused without a worker, so all before it are waiting.
        stream.acknowledge({"frame": 99})
        stream.until("error")
        worker.resume()
        for seq, (_, pointer) in enumerate(patches, 2):
            assert not pointer or stream.until("error", seq=seq)["pointer"] == pointer
        good = [operation for patch, pointer in patches if not pointer for operation in patch]
        with Stream(server) as single:
            single.load(scene)
            single.send("patch", patch=good)
            assert (stream.final() == single.final()).all()


@pytest.mark.parametrize("key", ["/views", "/output/passes"])
def test_what_a_stream_never_reads_cannot_grow_without_limit(server, key):
    with Stream(server) as stream:
        stream.load(SQUARE)
        stream.patch(key, [{"name": "first"}])
        for _ in range(19):
            stream.send("patch", patch=[{"op": "copy", "from": key, "path": f"{key}/-"}])
        assert stream.until("error")["code"] == "limit_exceeded"


def test_the_signed_stream_that_has_been_idle_longest_makes_way():
    flags = "--workers", 1, "--signing-key", KEY, "--max-streams", 4
    with Server(*flags) as server, contextlib.ExitStack() as streams:
        path = signed(store(server, MODEL) + "/stream", size=32)
        unsigned = streams.enter_context(Stream(server))
        older, newer = (streams.enter_context(Stream(server, path=path)) for _ in range(2))
        with pytest.raises(websocket.WebSocketBadStatusException, match="429"):
            Stream(server, path=path)
        for stream in newer, older:
            stream.send("camera", camera={})
            stream.final()
        time.sleep(10.1)
        streams.enter_context(Stream(server, path=path))
        assert newer.ending() == ("busy", 1013)
        older.send("camera", camera={})
        older.final()
        with pytest.raises(websocket.WebSocketBadStatusException, match="429"):
            Stream(server, path=path)
        unsigned.load(SQUARE)


def test_deleting_an_asset_on_any_replica_ends_just_the_streams_that_show_it(tmp_path):
    with (Server("--workers", 1, data_dir=tmp_path) as server, Server("--workers", 1, data_dir=tmp_path) as other,
          contextlib.ExitStack() as streams):
        def showing(*nodes):
            stream = streams.enter_context(Stream(server, size=32))
            stream.load({"nodes": list(nodes)})
            stream.final()
            return stream

        paths = store(server, MODEL), store(server, png([[RED]]))
        model, image = (path.rpartition("/")[2] for path in paths)
        own = streams.enter_context(Stream(server, path=paths[0] + "/stream"))
        named, textured = showing({"children": [{"model": model}]}), showing(unlit(rectangle(), texture=image))
        busy, former = showing(), showing({"model": model})
        busy.load(costly(8192, {"model": model}))
        former.patch("/nodes/0", {"name": model, "mesh": {"shape": "box"}}, "replace")
        former.final()
        for path in paths:
            assert other.request("DELETE", path).status_code == 204
        for stream in own, named, textured, busy:
            assert stream.ending() == ("not_found", 1008)
        move(former)


def test_workers_drop_their_copies_of_a_deleted_asset(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")
    model = binary_stl(np.random.default_rng(1).random((1_500_000, 1, 3)) + np.eye(3) / 1000)
    with Server("--workers", 1) as server:
        path = store(server, model)
        assert server.get(path + "/render?size=8").ok
        with Stream(server, path=path + "/stream?size=8") as stream:
            stream.final()
        time.sleep(4)  # An idle worker gives freed memory back after three seconds.
        held = {worker: worker.memory_info().rss for worker in server.workers()}
        server.request("DELETE", path)
        wait_until(lambda: all(worker.memory_info().rss < size - len(model) / 2 for worker, size in held.items()))


def test_a_token_among_the_subprotocols_opens_a_stream_and_is_never_repeated():
    token = 'a/token+with"odd,marks?>>>~~~;='
    offer = "bearer." + base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")
    with Server("--workers", 1, "--token", token) as server:
        with Stream(server, {"subprotocols": ["farframe", offer]}) as stream:
            stream.load(SQUARE)
            assert offer not in str(stream.socket.getheaders())
        for bad in offer[:-2], "bearer.", "bearer.%":
            with pytest.raises(websocket.WebSocketBadStatusException, match="401"):
                Stream(server, {"subprotocols": ["farframe", bad]})
        assert server.get("/v1/assets", headers={"Sec-WebSocket-Protocol": offer}).status_code == 401
        assert offer[7:20] not in server.log()
