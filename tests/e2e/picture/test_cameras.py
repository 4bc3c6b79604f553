"""Framing, placed cameras and clipping."""

import numpy as np
import pytest

from harness import box, obj, pixels, warnings
from scenes import BLUE, CLEAR, GREEN, RED, assert_near, at, coverage, flat_scene, outline, project, rectangle, unlit

CUBE = unlit({"shape": "box"})


def assert_framed(picture):
    height, width = picture.shape[:2]
    left, top, right, bottom = outline(picture)
    assert 0.85 <= max((right - left) / width, (bottom - top) / height) <= 0.95
    assert_near([(left + right) / 2, (top + bottom) / 2], [width / 2, height / 2], 2)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize("seed", range(10))
def test_any_shape_is_centred_and_fills_the_picture(server, seed, projection):
    random = np.random.default_rng(seed)
    parts = [box(random.uniform(0.4, 2, 3), random.uniform(-2, 2, 3)) for _ in range(3)]
    width, height = random.integers(150, 300, 2)
    assert_framed(server.picture(obj(np.concatenate(parts)), width=width, height=height, projection=projection,
                                 azimuth=random.uniform(0, 360), elevation=random.uniform(-90, 90),
                                 fov=random.uniform(10, 100)))


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e9, 0), (1, 1e7), (1e-3, -5e4), (1e6, 1e12)])
def test_the_picture_does_not_depend_on_scale_or_offset(server, scale, offset):
    part = box((1, 2, 3))
    expected = server.picture(obj(part), size=128)
    moved = part * scale + offset
    placed = {"mesh": {"positions": part.ravel().tolist()}, "scale": scale, "translation": [offset] * 3}
    for body in obj(moved), {"nodes": [{"mesh": {"positions": moved.ravel().tolist()}}]}, {"nodes": [placed]}:
        assert np.abs(server.picture(body, size=128) - expected).mean() < 0.1


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_zoom_multiplies_the_size(server, projection):
    quarter, half = (coverage(server.picture({"nodes": [CUBE]}, size=256, zoom=zoom, projection=projection))
                     for zoom in (0.25, 0.5))
    assert half / quarter == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("azimuth, elevation, seen", [(0, 0, BLUE), (90, 0, RED), (0, 90, GREEN)])
def test_azimuth_and_elevation_choose_the_side(server, azimuth, elevation, seen):
    sides = [{**unlit({"shape": "box"}, color), "scale": 0.5, "translation": axis.tolist()}
             for color, axis in zip(["red", "lime", "blue"], np.eye(3))]
    camera = {"azimuth": azimuth, "elevation": elevation, "target": [0, 0, 0], "distance": 9}
    assert at(server.picture(flat_scene(*sides, CUBE, camera=camera)), 0, 0) == seen


@pytest.mark.parametrize("camera", [
    {"position": [5, 1, 2], "target": [1, 1, 2]},
    {"position": [5, 1, 2], "rotation": {"axis": [0, 1, 0], "degrees": 90}},
    {"azimuth": 90, "elevation": 0, "target": [1, 1, 2], "distance": 4},
])
@pytest.mark.parametrize("centre", [(0, 0, 0), (1, 1.5, 3)])
def test_a_placed_camera_stays_put_and_projects_like_a_pinhole(server, camera, centre):
    scene = {"camera": {**camera, "fov": 60}, "nodes": [{**CUBE, "translation": centre}]}
    columns, rows = project(box(centre=centre).reshape(-1, 3), (5, 1, 2), (1, 1, 2), 60, 300, 200)
    assert_near(outline(server.picture(scene, width=300, height=200)),
                [columns.min(), rows.min(), columns.max(), rows.max()], 1.2)


def test_up_rolls_the_camera_and_defaults_to_minus_z_from_above(server):
    marker = {**CUBE, "scale": 4, "translation": [0, 0, -20]}
    above = {"projection": "orthographic", "extent": 64, "position": [0, 50, 0], "target": [0, 0, 0]}
    assert outline(server.picture(flat_scene(marker, camera=above))) == (30, 10, 34, 14)
    assert outline(server.picture(flat_scene(marker, camera={**above, "up": [1, 0, 0]}))) == (10, 30, 14, 34)


@pytest.mark.parametrize("width, height", [(128, 256), (256, 128)])
def test_extent_spans_the_shorter_side(server, width, height):
    assert coverage(server.picture(flat_scene(unlit(rectangle(0, 0, 10, 10))), width=width, height=height)) == 400


@pytest.mark.parametrize("near, far, seen", [(-60, 200, RED), (0, 200, GREEN), (100, 200, BLUE), (100, 110, CLEAR)])
def test_near_and_far_clip(server, near, far, seen):
    scene = flat_scene(*(unlit(rectangle(z=z), color) for z, color in [(150, "red"), (50, "lime"), (-50, "blue")]))
    scene["camera"].update(near=near, far=far)
    assert at(server.picture(scene), 0, 0) == seen


@pytest.mark.parametrize("size", [1e3, 1e5])
def test_a_floor_that_runs_under_the_camera_reaches_the_horizon(server, size):
    floor = {**unlit({"shape": "plane"}, "blue"), "scale": size}
    post = {**unlit({"shape": "box"}, "red"), "translation": [0, 0, -4]}
    picture = server.picture(flat_scene(floor, post, camera={"position": [0, 1, 0], "target": [0, 1, -1], "fov": 90}))
    assert (picture[:32, :, 3] == 0).all() and (picture[33:, :, 3] == 255).all()
    # The post's front meets the floor 32 / 3.5 pixels below the horizon.
    assert (at(picture, 0, -8.5), at(picture, 0, -10.5)) == (RED, BLUE)


@pytest.mark.parametrize("distance", [1e6, 1e9])
def test_something_far_away_does_not_clip_what_is_near(server, distance):
    star = {**CUBE, "translation": [0, 0, -distance]}
    scene = flat_scene(CUBE, star, camera={"position": [0, 0, 2.5], "target": [0, 0, 0], "fov": 90})
    assert outline(server.picture(scene)) == (24, 24, 40, 40)


@pytest.mark.parametrize("scene, code", [
    ({"nodes": []}, "empty_scene"),
    ({"nodes": [CUBE], "camera": {"position": [0, 0, 5], "target": [0, 0, 9]}}, "out_of_view"),
])
def test_a_blank_picture_comes_with_a_warning(server, scene, code):
    reply = server.render(scene, size=16)
    assert coverage(pixels(reply)) == 0
    assert list(warnings(reply)) == [code]


def test_a_wholly_transparent_scene_comes_with_a_warning(server):
    assert warnings(server.render(flat_scene(unlit(rectangle(), opacity=0))))
