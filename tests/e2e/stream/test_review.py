"""Changing a stream's options, fitting its camera, and stored scenes."""

import json

import pytest

from access_inputs import store
from harness import Server, binary_stl, box, zipped
from review_inputs import blocks
from scenes import outline
from stream_peer import Stream


def scene_of(server):
    return {"nodes": [{"model": store(server, blocks())[-64:]}]}


@pytest.mark.parametrize("options", [
    {"hide": "2"}, {"only": 2}, {"highlight": [1, 2]}, {"explode": 0.3}, {"section": "x:0.7"}, {"time": 0.2},
    {"look": "technical", "edges": False}, {"background": "red"}], ids=str)
def test_options_give_the_still_from_the_camera_as_it_was(server, options):
    scene = scene_of(server)
    with Stream(server, size=64, azimuth=50) as stream:
        camera = stream.load(scene)["camera"]
        before = stream.final()
        stream.options(**options)
        assert (stream.final() == server.picture({**scene, "camera": camera, **options}, size=64)).all()
        stream.options(**dict.fromkeys(options))
        assert (stream.final() == before).all()


def test_options_may_come_first_and_may_turn_the_camera(server):
    scene = scene_of(server)
    with Stream(server, size=64, hide=1) as stream:
        stream.options(hide=None, only=1)
        stream.load(scene)
        stream.options(view="top")
        assert (stream.final() == server.picture(scene, size=64, only=1, view="top")).all()


@pytest.mark.parametrize("options, code", [
    ({"hide": 3}, "invalid_scene"), ({"hid": None}, "invalid_option"), ({"explode": -1}, "invalid_option"),
    ({"variant": "none such"}, "invalid_scene"), ({"turntable": True}, "invalid_option"),
    ({"codec": "vp9"}, "invalid_option"), ({"hide": {}}, "bad_request"), ({"hide": [1] * 50_000}, "limit_exceeded")],
    ids=lambda value: str(value)[:20])
def test_a_refused_message_changes_nothing(server, options, code):
    scene = scene_of(server)
    with Stream(server, size=32) as stream:
        stream.load(scene)
        stream.options(only=1, **options)
        error = stream.until("error")
        assert (error["code"], error["seq"]) == (code, 2)
        stream.send("resize", width=48, height=20)
        assert (stream.final() == server.picture(scene, width=48, height=20)).all()


def test_a_dragged_slider_merges_into_few_frames(server):
    scene = scene_of(server)
    with Stream(server, size=64) as stream:
        camera = stream.load(scene)["camera"]
        for step in range(101):
            stream.options(**{["time", "explode"][step % 2]: step / 100})
            stream.options(section=f"z:{step / 200}")
        assert len(stream.unread_frames()) <= 2
    with Stream(server, size=64) as stream:
        stream.load(scene)
        for step in range(101):
            stream.options(time=step / 100, explode=step / 200)
        assert (stream.final() == server.picture({**scene, "camera": camera}, size=64, time=1, explode=0.5)).all()


def test_options_and_pinned_cameras_outlive_a_worker():
    with Server("--workers", 1) as server, Stream(server, size=64) as stream:
        others = set(server.workers())
        stream.load(scene_of(server))
        for change in lambda: stream.options(hide=1), stream.fit, lambda: stream.options(azimuth=5):
            change()
            before = stream.final()
            for worker in set(server.workers()) - others:
                worker.kill()
            stream.options()
            assert (stream.final() == before).all()


def test_the_camera_is_fitted_to_what_shows_or_to_parts(server):
    with Stream(server, size=100, view="front", projection="orthographic") as stream:
        loaded = stream.load(scene_of(server))
        assert loaded["animations"] == [{"name": "rise", "duration": 2}] and loaded["transparent"]
        stream.options(hide=2, explode=1)
        asked = stream.fit(parts=[2], move=False, camera={"margin": 0.25})
        assert asked["bounds"] == {"min": [3, -1, -1], "max": [5, 1, 1]}
        assert (asked["camera"]["target"], asked["camera"]["extent"]) == ([4, 0, 0], pytest.approx(4))
        stream.send("options", options={}, report=True)
        assert stream.until("loaded", seq=stream.seq)["camera"] == loaded["camera"]
        assert stream.fit()["camera"]["target"] == [-4, 0, 0]
        assert outline(stream.final()) == (5, 5, 95, 95)
        stream.options(hide=[1, 2])
        empty = stream.fit()
        assert (empty["bounds"], empty["camera"]["target"]) == (None, [-4, 0, 0])


def test_a_scene_in_a_zip_opens_live_and_outlives_its_worker():
    def bundle(size):
        scene = {"nodes": [{"model": "parts/brick.stl"}]}
        return zipped({"shop/scene.json": json.dumps(scene), "shop/parts/brick.stl": binary_stl(box(size))})

    with Server("--workers", 1) as server:
        others, first, second = set(server.workers()), bundle((1, 2, 3)), bundle((3, 1, 1))
        with Stream(server, path=store(server, first) + "/stream?size=48") as stream:
            assert stream.until("loaded", seq=0)["bounds"]["max"] == [0.5, 1, 1.5]
            # Enough to be swapped for a snapshot.
            for step in range(300):
                stream.patch("/nodes/0/name", str(step))
            stream.final()
            for worker in set(server.workers()) - others:
                worker.kill()
            stream.send("camera", camera={"azimuth": 5})
            assert (stream.final() == server.picture(first, size=48, azimuth=5)).all()
            stream.send("scene", asset=store(server, second)[-64:])
            assert (stream.final() == server.picture(second, size=48)).all()
            stream.send("scene", asset=store(server, blocks())[-64:])
            assert "no scene" in stream.until("error")["detail"]
