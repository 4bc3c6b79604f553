"""Stills shade see-through sheets and dense meshes once a pixel. That must not show."""

import numpy as np
import pytest

from harness import texture
from scenes import assert_near, flat_scene, matte, pixel_centres, rectangle, sun, to_level, to_linear, unit, unlit


def test_a_gently_curved_surface_is_right_in_every_pixel(server):
    mesh = rectangle(normals=[[x, y, 800] for x, y in ((-32, -32), (32, -32), (32, 32), (-32, 32))])
    toward = unit([6, 4, 1])
    x, y = pixel_centres()
    expected = to_level(unit(np.dstack([x, y, np.full_like(x, 800)])) @ toward)
    assert_near(server.picture(flat_scene(matte(mesh, shininess=1), lights=[sun(toward)]))[..., 0], expected)


@pytest.mark.parametrize("left", [1.25, 2.5, 3.75])
def test_a_wire_a_quarter_of_a_pixel_wide_shows_against_its_own_mesh(server, left):
    wall = [[-99, -40, 0], [99, -40, 0], [0, 200, 0]]
    # It is turned from the light, so it is black.
    wire = [[left, -40, 5], [left + 0.25, -40, 6], [left + 0.25, 40, 6], [left, 40, 5]]
    mesh = {"positions": wall + wire, "indices": [0, 1, 2, 3, 4, 5, 3, 5, 6]}
    light = np.full((64, 64), unit([1, 0, 1])[2])
    light[:, 32 + int(left)] *= 0.75
    assert_near(server.picture(flat_scene(matte(mesh), lights=[sun([1, 0, 1])]))[..., 0], to_level(light))


def test_a_spot_smaller_than_a_patch_is_not_lost(server):
    spot = {"type": "point", "position": [2.5, 2.5, 0.2], "intensity": 0.04 * np.pi}
    picture = server.picture(flat_scene(matte(rectangle(-99, -99, 99, 40)), lights=[spot]))
    assert picture[29, 34, 0] > 250 and picture[28, 32, 0] < 20


def test_two_dense_see_through_sheets_of_one_mesh_each_count_once(server):
    steps = np.linspace(-4, 4, 24)
    grid = np.arange(2 * 24 * 24).reshape(2, 24, 24)
    a, b, c, d = grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]
    triangles = np.random.default_rng(1).permutation(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
    mesh = {"positions": [[x, y, z] for z in (0, 1) for y in steps for x in steps], "indices": triangles.tolist()}
    assert_near(server.picture(flat_scene(unlit(mesh, opacity=0.5)))[28:36, 28:36, 3], 0.75 * 255)


@pytest.mark.parametrize("antialias", ["true", "false"])
@pytest.mark.parametrize("height", [0, 3], ids=["on the wall", "before it"])
def test_a_map_blends_by_its_alpha_from_clear_to_opaque(server, height, antialias):
    alphas = np.array([0, 3, 64, 128, 250, 253, 254, 255])
    stripes = {"source": texture([[(255, 0, 0, alpha) for alpha in alphas]]), "filter": "nearest"}
    decal = unlit(rectangle(z=height), texture=stripes)
    picture = server.picture(flat_scene(decal, unlit(rectangle(), "blue")), antialias=antialias)
    light = to_linear(picture[32, 4::8, :3])
    assert_near(light, np.stack([alphas, 0 * alphas, 255 - alphas], axis=1) / 255, 0.012)
