"""What a stream's messages do, and the frames that follow."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
import websocket

from harness import PATIENCE, ROOT, binary_stl, box, data_uri, pixels, problem, texture
from scenes import BLUE, GREEN, RED, assert_near, at, flat_scene, matte, rectangle, sun, unlit
from stream_peer import Stream

CRATE = {"output": {"width": 160, "height": 120}, "nodes": [{"name": "crate", "mesh": {"shape": "box"}}]}
SQUARE = flat_scene(unlit(rectangle(-8, -8, 8, 8), "red"), background="blue")


@pytest.fixture
def stream(server):
    with Stream(server) as opened:
        yield opened


def test_a_draft_comes_first_and_then_the_exact_picture(server, stream):
    stream.load(SQUARE)
    draft, final = stream.until("frame"), stream.until("frame")
    facts = [[frame[key] for key in ("frame", "seq", "format", "final", "width")] for frame in (draft, final)]
    assert facts == [[1, 1, "jpeg", False, 64], [2, 1, "png", True, 64]]
    assert draft["image"].startswith(b"\xff\xd8") and draft["render_ms"] > 0
    assert_near([at(pixels(draft["image"]), x, 0) for x in (0, 24)], [RED, BLUE], within=40)
    assert (pixels(final["image"]) == server.picture(SQUARE)).all()
    assert stream.unread_frames() == []


@pytest.mark.parametrize("options", [{"pass": "normal"}, {"pass": "depth", "depth_scale": 100}, {"azimuth": 80},
                                     {"size": 50, "background": "red"}, {"shadows": "true", "ground": "true"}], ids=str)
def test_options_apply_as_they_do_to_a_still(server, options):
    with Stream(server, **options) as stream:
        stream.load(CRATE)
        assert (stream.final() == server.picture(CRATE, **options)).all()


def test_a_final_frame_is_a_png_whatever_the_scene_says(stream):
    stream.load({**CRATE, "output": {"size": 32, "format": "jpeg"}})
    assert stream.final()[0, 0, 3] == 0


def test_camera_and_size_messages_take_the_place_of_options(server):
    with Stream(server, size=40, azimuth=10) as stream:
        stream.send("resize", width=90, height=50)
        stream.load(CRATE)
        stream.send("camera", camera={"azimuth": 70})
        stream.patch("/camera/elevation", -30)
        assert (stream.final() == server.picture(CRATE, width=90, height=50, azimuth=70, elevation=-30)).all()


@pytest.mark.parametrize("camera", [
    {}, {"projection": "orthographic", "zoom": 0.7}, {"position": [2, 1, 4], "target": [0, 0.2, 0], "near": 4},
    {"position": [0, 0, 5], "rotation": {"axis": [0, 0, 1], "degrees": 20}}, {"position": [0, 4, 0]},
    {"intrinsics": {"fx": 200, "fy": 150, "cx": 60, "cy": 50}, "position": [1, 1, 4]},
], ids=str)
def test_the_loaded_camera_gives_the_same_view_and_stays_put(server, stream, camera):
    scene = {**CRATE, "camera": camera}
    loaded = stream.load(scene)
    assert loaded["bounds"] == {"min": [-0.5] * 3, "max": [0.5] * 3}
    stream.send("camera", camera=loaded["camera"])
    stream.patch("/nodes/-", {"mesh": {"shape": "box"}, "translation": [0, -40, 40]})
    assert np.abs(stream.final() - server.picture(scene)).mean() < 0.1


def test_an_empty_scene_has_no_bounds_and_says_so(stream):
    assert stream.load({"nodes": []})["bounds"] is None
    assert [warning["code"] for warning in stream.until("frame", final=True)["warnings"]] == ["empty_scene"]


def test_changes_merge_while_two_frames_are_unacknowledged(server, stream):
    stream.load(CRATE)
    frames = [stream.receive(acknowledge=False) for _ in range(2)]
    for step in range(400):
        stream.send("camera", camera={"azimuth": step})
    last_change = stream.seq
    assert stream.unread_frames() == []
    stream.acknowledge(frames[-1])
    assert stream.until("frame")["seq"] == last_change
    assert (stream.final(last_change) == server.picture(CRATE, azimuth=399)).all()


def test_normals_and_projected_uvs_follow_an_edited_vertex(server, stream):
    mesh = {"positions": [[-20, -20, 0], [20, -20, 0], [0, 20, 0]], "indices": [0, 1, 2], "uv_projection": "xy"}
    scene = flat_scene(matte(mesh, texture=texture([[RED, GREEN], [BLUE, RED]])), lights=[sun((0, 0, 1))])
    stream.load(scene)
    before = stream.final()
    mesh["positions"][2] = [0, 30, -40]
    stream.patch("/nodes/0/mesh/positions/2", [0, 30, -40], "replace")
    after = stream.final()
    assert (after == server.picture(scene)).all() and after[..., :3].max() < before[..., :3].max()


def test_picking_finds_the_node_its_place_and_the_point(stream):
    model = {"model": data_uri(binary_stl(box((8, 8, 8)))), "translation": [-20, 0, 0], "name": "<b>", "id": 7,
             "children": [{"mesh": rectangle(-4, 10, 4, 20, z=2), "id": 7}]}
    stream.load(flat_scene({"visible": False, "mesh": rectangle(z=50)}, model, {"mesh": rectangle(10, 0, 20, 9, z=-3)}))
    hits = [stream.pick(x, y) for x, y in ((12, 32), (12.9, 16), (45, 30), (0, 0))]
    assert [(hit["node"], hit["pointer"]) for hit in hits] == [
        ("<b>", "/nodes/1"), ("<b>", "/nodes/1/children/0"), (None, "/nodes/2"), (None, None)]
    assert_near([hit["position"] for hit in hits[:3]], [[-19.5, -0.5, 4], [-19.5, 15.5, 2], [13.5, 1.5, -3]], 1e-3)
    assert hits[3]["position"] is None


@pytest.mark.parametrize("message, code, pointer", [
    ({"type": "turn"}, "bad_request", "/type"),
    ({"type": "resize", "width": 0, "height": 5}, "bad_request", "/width"),
    ({"type": "resize", "width": 5, "height": 99999}, "limit_exceeded", None),
    ({"type": "resize", "width": 5, "height": 5, "seq": 1}, "bad_request", "/seq"),
    ({"type": "pick", "x": 64, "y": 0}, "bad_request", None),
    ({"type": "camera", "camera": {"fov": 500}}, "invalid_scene", "/camera/fov"),
    ({"type": "scene", "scene": {"nodes": [{"model": "0" * 64}]}}, "invalid_scene", "/nodes/0/model"),
    ({"type": "scene", "scene": {"nodes": [{"model": "/etc/hostname"}]}}, "invalid_scene", "/nodes/0/model"),
    ({"type": "patch", "patch": [{"op": "add", "path": "/nodes/0/scale", "value": 3}, {"op": "remove", "path": "/x"}]},
     "invalid_scene", "/patch/1/path"),
    ({"type": "patch", "patch": [{"op": "add", "path": "/nodes/0/sclae", "value": 3}]},
     "invalid_scene", "/nodes/0/sclae"),
    ({"type": "patch", "patch": [{"op": "add", "path": "/nodes/0/material/texture", "value": data_uri("no image")}]},
     "invalid_scene", "/nodes/0/material/texture"),
], ids=lambda value: str(value)[:60])
def test_a_bad_message_gets_an_error_and_changes_nothing(server, stream, message, code, pointer):
    stream.load(SQUARE)
    message = {"seq": 2, **message}
    stream.socket.send(json.dumps(message))
    error = stream.until("error")
    assert (error["seq"], error["code"], error.get("pointer")) == (message["seq"], code, pointer), error
    stream.patch("/exposure", 1)
    assert (stream.final() == server.picture(SQUARE)).all()


def test_what_is_no_message_gets_an_error(stream):
    stream.socket.send("{")
    stream.socket.send("[]")
    stream.socket.send_binary(b"{}")
    stream.send("camera", camera={})
    assert [stream.receive()["code"] for _ in range(4)] == ["invalid_json"] + ["bad_request"] * 3
    stream.acknowledge({"frame": 1})
    assert stream.receive()["pointer"] == "/frame"
    assert stream.load(CRATE)["warnings"] == []


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_drafts_shrink_for_a_slow_client_only_if_adaptive(server, adaptive):
    with Stream(server, width=800, height=600, adaptive=adaptive) as stream:
        stream.load(CRATE)
        for step in range(8):
            draft = stream.receive(acknowledge=False)
            time.sleep(0.08)
            stream.acknowledge(draft)
            stream.send("camera", camera={"azimuth": step})
        draft = stream.until("frame", final=False, seq=stream.seq)
        assert pixels(draft["image"]).shape[:2] == (draft["height"], draft["width"])
        assert (draft["width"] < 800) == (adaptive == "true")
        assert draft["width"] / draft["height"] == pytest.approx(4 / 3, rel=0.01)
        assert stream.final().shape[:2] == (600, 800)


@pytest.mark.parametrize("keywords, status", [
    ({"adaptive": "maybe"}, 400), ({"widht": 3}, 400), ({"headers": {"origin": "http://elsewhere.example"}}, 403),
    ({"headers": {"host": "elsewhere.example"}}, 403)], ids=str)
def test_a_bad_handshake_gets_an_http_error(server, keywords, status):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        Stream(server, **keywords)
    assert refusal.value.status_code == status


def test_a_plain_request_is_told_to_use_a_websocket(server):
    assert "WebSocket" in problem(server.get("/v1/stream"), 400, "bad_request")["detail"]


def test_the_example_client_saves_the_last_view(server, tmp_path):
    model, client = binary_stl(box((1, 2, 3))), ROOT / "examples/stream_client.py"
    asset = server.post("/v1/assets", model).json()["id"]
    subprocess.run([sys.executable, client, f"ws://127.0.0.1:{server.port}", asset, tmp_path / "out.png"], check=True,
                   timeout=PATIENCE, env={"no_proxy": "*"})
    assert (pixels(tmp_path / "out.png") == server.picture(model, width=640, height=360, azimuth=180)).all()
    assert len(client.read_text().splitlines()) <= 30
