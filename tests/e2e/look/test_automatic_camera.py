"""The automatic camera chooses a side, and leaves the room that is asked for."""

import io
import json
import zipfile

import numpy as np
import pytest

from harness import binary_stl, box, problem
from scenes import outline, project
from stream_peer import Stream

BRICK = box((3, 2, 1))


def scene_of(triangles, **camera):
    return {"nodes": [{"mesh": {"positions": np.reshape(triangles, -1).tolist()}}], "camera": camera}


def fitted(server, scene, **options):
    with Stream(server, **{"size": 16, **options}) as stream:
        return stream.load(scene)["camera"]


def toward_eye(camera):
    a, e = np.radians([camera["azimuth"], camera["elevation"]])
    return np.array([np.cos(e) * np.sin(a), np.sin(e), np.cos(e) * np.cos(a)])


def studded(side):
    """A cube with small studs, like lettering, on the face that looks along `side`."""
    across, along = np.eye(3)[np.array(side) == 0]
    places = [np.array(side) * 5.1 + across * u + along * v for u in range(-3, 4) for v in range(-3, 4)]
    return np.concatenate([box((10, 10, 10)), *(box((0.4, 0.4, 0.4), place) for place in places)])


@pytest.mark.parametrize("name, azimuth, elevation", [
    ("corner", 30, 20), ("front", 0, 0), ("right", 90, 0), ("back", 180, 0), ("left", 270, 0), ("top", 0, 90),
    ("bottom", 0, -90)])
def test_a_named_view_replaces_the_scenes_angles(server, name, azimuth, elevation):
    camera = fitted(server, scene_of(BRICK, azimuth=7, elevation=8), view=name)
    assert (camera["azimuth"], camera["elevation"]) == (azimuth, elevation)


@pytest.mark.parametrize("side", [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, -1, 0)])
def test_the_best_view_shows_the_side_with_the_detail(server, side):
    assert toward_eye(fitted(server, scene_of(studded(side), view="best"))) @ side > 0.4


@pytest.mark.parametrize("size, normal", [((9, 0.2, 9), (0, 1, 0)), ((0.2, 9, 9), (1, 0, 0)), ((9, 9, 0.2), (0, 0, 1))])
def test_the_best_view_faces_a_flat_part(server, size, normal):
    assert toward_eye(fitted(server, scene_of(box(size), view="best"))) @ normal > 0.75


def test_the_best_view_of_what_is_alike_all_round_is_the_usual_one(server):
    for scene in scene_of(box()), {"nodes": [{"mesh": {"shape": "sphere"}}]}, {"nodes": []}:
        camera = fitted(server, scene, view="best")
        assert camera["azimuth"] == 30 and camera["elevation"] in (20, 35)


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_the_best_view_is_the_same_at_any_scale_and_place(server, scale, offset):
    model = studded((0, 0, -1))
    here, there = (fitted(server, scene_of(each, view="best")) for each in (model, model * scale + offset))
    assert np.array_equal(toward_eye(here), toward_eye(there))


def test_an_angle_that_is_given_is_kept_and_a_product_seeks_the_other(server):
    scene = scene_of(studded((0, 0, -1)))
    for options in {"view": "best"}, {"look": "product"}:
        camera = fitted(server, scene, elevation=14, **options)
        assert camera["elevation"] == 14 and toward_eye(camera)[2] < 0
    assert fitted(server, scene, look="product", view="corner")["azimuth"] == 30


@pytest.mark.parametrize("node", [
    {"mesh": {"positions": [[1, 2, 3]], "mode": "points"}},
    {"mesh": {"positions": [[0, 0, 0], [0, 1, 0]], "mode": "lines"}},
    {"mesh": {"positions": np.random.default_rng(0).normal(size=(300, 3)).tolist(), "mode": "points"}},
    {"mesh": {"shape": "box"}, "scale": [1, 0, 1]}])
@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_what_has_no_volume_is_framed_too(server, node, projection):
    for options in {"look": "product"}, {"view": "best", "fit": "orbit"}:
        assert server.picture({"nodes": [node]}, width=30, height=40, projection=projection, **options)[..., 3].any()


def test_views_and_a_turntable_may_start_from_the_best(server):
    scene = scene_of(studded((0, 0, -1)))
    files = zipfile.ZipFile(io.BytesIO(server.render(scene, size=16, views="best,corner", turntable=2).content))
    assert files.read("best.png") == server.render(scene, size=16, view="best").content != files.read("corner.png")


@pytest.mark.parametrize("seed", range(4))
def test_an_orbit_holds_every_vertex_from_every_side_and_no_more(server, seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(900, 3)) * random.uniform(0.2, 3, 3) + random.normal(size=3)
    width, height = random.choice([60, 100], 2).tolist()
    camera = fitted(server, scene_of(points, fit="orbit"), width=width, height=height)
    reaches = []
    for azimuth, elevation in random.uniform((0, -89), (360, 89), (400, 2)):
        eye = camera["target"] + camera["distance"] * toward_eye({"azimuth": azimuth, "elevation": elevation})
        columns, rows = project(points, eye, camera["target"], 30, width, height)
        reaches.append(max(np.abs(columns / width - 0.5).max(), np.abs(rows / height - 0.5).max()))
    assert 0.38 < max(reaches) <= 0.4501


def test_an_orthographic_orbit_spans_the_diagonal(server):
    camera = fitted(server, scene_of(BRICK, fit="orbit", projection="orthographic"))
    assert camera["extent"] == pytest.approx(14 ** 0.5 / 0.9, rel=0.02)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_margins_leave_room_at_one_side(server, projection):
    def edges(margin):
        return outline(server.picture(binary_stl(box((9, 1, 1))), width=240, height=120, projection=projection,
                                      margin=margin))

    left, top, right, bottom = edges("0.1,0.05,0.3,0.5")
    assert (left, right, (top + bottom) / 2) == pytest.approx((120, 228, 48), abs=1.5)
    assert edges("0,0.25")[::2] == edges(0.25)[::2] == pytest.approx((60, 180), abs=1.5)


def test_a_pinned_camera_keeps_its_margins(server):
    scene = scene_of(BRICK, margin=[0, 0, 0, 0.5])
    pinned = {**scene, "camera": fitted(server, scene)}
    assert np.array_equal(server.picture(pinned, size=16), server.picture(scene, size=16))
    index = zipfile.ZipFile(io.BytesIO(server.render({**scene, "views": [{}]}, size=16).content)).read("views.json")
    assert json.loads(index)["views"][0]["intrinsics"]["cx"] == 11.5


@pytest.mark.parametrize("margin", ["", "-0.1", "0.5", "0.1,0.1,0.1", "0,0,0,0,0", "0,0.5,0,0.5", "wide"])
def test_margins_that_make_no_sense_are_refused(server, margin):
    assert problem(server.render(scene_of(BRICK), margin=margin), 400, "invalid_option")["detail"].startswith("margin")
