"""Drafts as VP9, and the window."""

import json
from contextlib import ExitStack

import numpy as np
import pytest

from bench.relay import relay
from bench.vp9 import decode
from harness import Server, texture, wait_until
from scenes import assert_near, flat_scene, rectangle, unlit
from stream_peer import Stream

COLORS = [(255, 0, 0), (0, 200, 0), (30, 60, 220), (0, 0, 0), (128, 128, 128)]
STRIPES = flat_scene(*(unlit(rectangle(10 * i - 32, -32, 10 * i - 22, 32), "#%02x%02x%02x" % color)
                       for i, color in enumerate(COLORS)))
CRATE = {"nodes": [{"mesh": {"shape": "box"}}]}


def draft(stream):
    return stream.until("frame", final=False, seq=stream.seq)


def turn(stream, azimuth):
    stream.send("camera", camera={"azimuth": azimuth})
    return draft(stream)


@pytest.mark.parametrize("width, height", [(64, 64), (65, 67)])
def test_video_has_the_pictures_colors_and_is_white_where_that_is_clear(server, width, height):
    with Stream(server, codec="vp9", adaptive="false", width=width, height=height, quality=100) as stream:
        stream.load(STRIPES)
        frame = draft(stream)
        assert (frame["format"], frame["key"]) == ("vp9", True)
        picture = decode([frame["image"]])
        assert picture.shape == (height, width, 3)
        for row in picture[3], picture[-4]:
            assert_near(row[[5, 15, 25, 35, 45, -1]], [*COLORS, (255, 255, 255)], within=6)
        assert stream.until("frame")["format"] == "png"


@pytest.mark.parametrize("output_pass", ["color", "normal"])
def test_frames_build_on_one_another_across_final_pictures(server, output_pass):
    options = {"size": 96, "background": "white", "pass": output_pass}
    with Stream(server, codec="vp9", adaptive="false", **options) as stream:
        stream.load(CRATE)
        frames = [draft(stream)]
        for step in range(1, 12):
            frames.append(turn(stream, 30 + 2 * step))
            exact = stream.final()[..., :3] if step in (5, 11) else None
    assert [frame["key"] for frame in frames] == [True] + [False] * 11
    assert np.abs(decode([frame["image"] for frame in frames]) - exact).mean() < 3


def test_a_key_frame_follows_whatever_breaks_the_chain():
    with Server("--workers", 1) as server, Stream(server, codec="vp9", adaptive="false", size=32) as stream:
        others = set(server.workers())
        stream.load(CRATE)
        last = draft(stream)
        for disturb in (lambda: stream.send("resize", width=1, height=40),
                        lambda: stream.socket.send(json.dumps({"type": "ack", "frame": last["frame"], "key": True})),
                        lambda: [worker.kill() for worker in set(server.workers()) - others]):
            stream.final()
            disturb()
            stream.send("camera", camera={"azimuth": 5})
            first = stream.until("frame", final=False)
            assert first["key"] and decode([first["image"]]).shape == (40, 1, 3)
            assert not (last := turn(stream, 6))["key"]


def test_streams_of_one_worker_have_a_video_each():
    with Server("--workers", 1, "--stream-workers", 1) as server, ExitStack() as stack:
        streams = [stack.enter_context(Stream(server, codec="vp9", adaptive="false", size=16, background=f"{i}0" * 3))
                   for i in range(5)]
        videos = [[(stream.load({"nodes": []}), draft(stream))[1]["image"]] for stream in streams]
        for i, (stream, video) in enumerate(zip(streams, videos)):
            assert_near(decode([*video, turn(stream, 1)["image"]]), 16 * i, within=2)


def test_a_slow_link_gets_video_and_one_that_did_not_ask_gets_jpeg(server):
    noise = texture(np.random.default_rng(1).integers(0, 255, (40, 40, 3)).tolist())
    scene = {"nodes": [{"mesh": {"shape": "box"}, "material": {"type": "unlit", "texture": noise}}]}
    for codec in "vp9", "jpeg":
        with relay(server.port, 1e6, 0.02) as port, \
                Stream(type("Relay", (), {"port": port}), codec=codec, window=8, size=200) as stream:
            stream.load(scene)
            assert [turn(stream, azimuth)["format"] for azimuth in range(4)][-1] == codec


@pytest.mark.parametrize("window", [1, 2, 5])
def test_no_more_frames_than_the_window_are_unacknowledged(server, window):
    with Stream(server, window=window, size=8) as stream:
        stream.load(CRATE)
        frames = [stream.receive(acknowledge=False)]
        while len(frames) < window:
            stream.send("camera", camera={"azimuth": len(frames)})
            frames.append(stream.receive(acknowledge=False))
        for azimuth in range(3):
            stream.send("camera", camera={"azimuth": azimuth})
            assert stream.unread_frames() == []
        stream.acknowledge(frames[-1])
        assert stream.until("frame")["seq"] == stream.seq - 1


def test_encoders_that_rest_make_room_for_others():
    with Server("--workers", 1, "--stream-workers", 1) as server, ExitStack() as stack:
        first, second = (stack.enter_context(Stream(server, codec="vp9", adaptive="false", size=1500)) for _ in "12")
        for stream in first, second:
            stream.load({"nodes": []})
            draft(stream)
        # Until then its drafts are JPEG.
        wait_until(lambda: turn(second, 0)["format"] == "vp9")
        assert turn(first, 0).get("key") is not False
