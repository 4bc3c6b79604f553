"""The occlusion that a still under an HDR gets by default, against view factors."""

import numpy as np
import pytest

from look_inputs import ball, block, light, sky
from scenes import assert_near, flat_scene, matte, pixel_centres, rectangle, unit, unlit

X, _ = pixel_centres()
# So dark that it gives no light back, under so bright a sky that it shows.
FLOOR, SKY = matte(rectangle(-99, -99, 99, 99), "#272727"), sky(32)
# It stands on the line x = 0, edge on to the camera.
WALL = unlit({"positions": [[0, -1e4, 0], [0, 1e4, 0], [0, 1e4, 1e4], [0, -1e4, 1e4]], "mode": "polygon"})
REACH = 0.4 * 64


def darkness(server, scene, **options):
    """The share of each pixel's light that it takes away."""
    before, after = server.picture(scene, ambient_occlusion=False, **options), server.picture(scene, **options)
    return 1 - (light(after)[..., 0] + 1e-9) / (light(before)[..., 0] + 1e-9)


def lid(height, **material):
    """It faces down and has one side, so the camera sees the floor beneath it."""
    return matte(rectangle(-200, -200, 200, 200, z=height, front_face="cw"), double_sided=False, **material)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
@pytest.mark.parametrize("height", [4, 12, 30])
def test_a_lid_hides_the_part_of_the_sky_that_is_within_reach(server, height, scale):
    scene = flat_scene({"scale": scale, "children": [FLOOR, lid(height)]}, environment=SKY)
    scene["camera"].update(position=[0, 0, 100 * scale], extent=64 * scale)
    # A ray looks as far as d with the chance 1 - (d / reach)^2. The squared cosine of its tilt is spread evenly.
    least = min(height / REACH, 1) ** 2
    dark = darkness(server, scene)[12:-12, 12:-12]
    assert dark.mean() == pytest.approx(1 - least + least * np.log(least), abs=0.05)
    assert np.ptp(dark) < 0.02


def test_a_translucent_lid_hides_its_share(server):
    whole, part = (darkness(server, flat_scene(FLOOR, lid(4, opacity=opacity), environment=SKY)).mean()
                   for opacity in (1, 0.4))
    assert part == pytest.approx(0.4 * whole, abs=0.02)


@pytest.mark.parametrize("supersample", [1, 2])
def test_the_foot_of_a_wall_darkens_smoothly_on_both_sides(server, supersample):
    dark = darkness(server, flat_scene(FLOOR, WALL, environment=SKY), supersample=supersample)[12:-12]
    profile = dark.mean(axis=0)
    assert 0.25 < profile[33] <= 0.5 and profile[-1] < 0.01
    assert np.diff(profile[34:]).max() < 0.01 and np.ptp(dark, axis=0).max() < 0.03
    assert_near(profile, profile[::-1], 0.1)


def test_the_shade_lies_away_from_the_sun(server):
    way = unit((-1, 0, 1))
    sunny = sky(lambda x, y, z: 3e4 * (x * way[0] + z * way[2] > 0.9995), rows=128)
    profile = darkness(server, flat_scene(FLOOR, WALL, environment=sunny))[12:-12].mean(axis=0)
    # From x, the wall is x times root 2 away toward the sun. Probes are averaged over 16 pixels.
    sharp = np.maximum(1 - 2 * (X[0] / REACH) ** 2, 0) * (X[0] > 0)
    assert_near(profile, np.convolve(sharp, np.ones(17) / 17, "same"), 0.12)


@pytest.mark.parametrize("camera", [{}, {"camera": {"position": [0, 0, 150], "target": [0, 0, 0]}}],
                         ids=["orthographic", "perspective"])
@pytest.mark.parametrize("nodes", [
    [ball(60, color="#272727")],
    [{**block(30, color="#272727"), "rotation": {"axis": [1, 2, 0], "degrees": 40}}],
    [FLOOR, matte(rectangle(-9, -9, 9, 9, z=60), "#272727")],
], ids=["ball", "block", "far ahead"])
def test_what_nothing_is_near_is_left_as_it_is(server, nodes, camera):
    assert darkness(server, flat_scene(*nodes, environment=sky(16), **camera)).max() == 0


def test_a_wire_does_not_take_the_shade_that_lies_behind_it(server):
    wire = matte(rectangle(-99, 1, 99, 3, z=60), "#272727")
    dark = darkness(server, flat_scene(FLOOR, lid(4), wire, environment=SKY))
    assert dark[29:31].max() < 0.02 and dark[:29].min() > 0.7 and dark[31:].min() > 0.7


def test_it_is_left_out_past_a_million_triangles(server):
    # Each instance counts for 32.
    specks = [{"mesh": "speck", "translation": [i, 0, -9]} for i in range(32_000)]
    meshes = {"speck": rectangle(0, 0, 1, 1)}
    assert darkness(server, flat_scene(FLOOR, lid(4), *specks, meshes=meshes, environment=SKY)).max() == 0
