"""Shadows, occlusion, the ground and bounced light, against their geometry."""

import json
import os
import subprocess

import numpy as np
import pytest

import harness

from harness import BINARY, PATIENCE, pixels, texture, warnings
from look_inputs import Gltf, ball, block, lambert, light, sky, swatch
from scenes import assert_near, at, flat_scene, matte, pixel_centres, rectangle, sun, to_linear, unit, unlit

X, Y = pixel_centres()
# A square, 20 above the floor. It faces down and has one side, so the camera sees the floor beneath it.
CARD = matte(rectangle(-8, -6, 8, 6, z=20, front_face="cw"), double_sided=False)


def scaled(scene, scale):
    lights = [{**lamp, "position": np.multiply(lamp["position"], scale).tolist(),
               "intensity": lamp["intensity"] * scale ** 2} if "position" in lamp else lamp for lamp in scene["lights"]]
    camera = {**scene["camera"], "position": np.multiply(scene["camera"]["position"], scale).tolist()}
    if "extent" in camera:
        camera["extent"] *= scale
    return {**scene, "camera": camera, "lights": lights, "nodes": [{"scale": scale, "children": scene["nodes"]}]}


def darkness(server, scene, option="shadows", **options):
    """The share of each pixel's light that the option takes away."""
    before, after = (light(server.picture(scene, **{option: on}, **options))[..., 0] for on in (False, True))
    return 1 - (after + 1e-9) / (before + 1e-9)


def assert_shadow(dark, centre, size):
    assert dark.sum() == pytest.approx(np.prod(size), rel=0.04)
    assert_near([np.average(X, weights=dark), np.average(Y, weights=dark)], centre, 0.5)
    outside = np.maximum(abs(X - centre[0]) - size[0] / 2, abs(Y - centre[1]) - size[1] / 2)
    assert dark[outside < -3].min() > 0.99 and dark[outside > 3.5].max() < 0.01


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
@pytest.mark.parametrize("lamp, centre, size", [
    (sun((-3, 2, 4)), (15, -10), (16, 12)),
    ({"type": "spot", "position": [-20, 10, 60], "intensity": 9000, "inner_angle": 60, "outer_angle": 70},
     (10, -5), (24, 18)),
    ({"type": "point", "position": [0, -8, 40], "intensity": 4000}, (0, 8), (32, 24)),
], ids=["directional", "spot", "point"])
def test_a_shadow_falls_where_the_geometry_says(server, lamp, centre, size, scale):
    assert_shadow(darkness(server, scaled(flat_scene(matte(rectangle()), CARD, lights=[lamp]), scale)), centre, size)


def test_a_shadow_holds_far_from_the_origin_and_on_a_vast_floor(server):
    floor = matte(rectangle(-1e5, -1e5, 1e5, 1e5))
    scene = flat_scene({"translation": [1e7, 0, 0], "children": [floor, CARD]}, lights=[sun((-3, 2, 4))])
    scene["camera"] |= {"position": [1e7, 0, 100], "target": [1e7, 0, 0]}
    assert_shadow(darkness(server, scene), (15, -10), (16, 12))


def test_a_shadow_softens_with_distance(server):
    def penumbra(height):
        roof = matte(rectangle(-99, -99, 0, 99, z=height, front_face="cw"), double_sided=False)
        row = darkness(server, flat_scene(matte(rectangle()), roof, lights=[sun((0, 0, 1))]))[32]
        assert np.diff(row).max() < 0.02 and row.sum() == pytest.approx(32, abs=0.5)
        return ((row > 0.03) & (row < 0.97)).sum()
    assert penumbra(2) <= 4 and 12 <= penumbra(500) <= 22


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
@pytest.mark.parametrize("shape", ["sphere", "box", "cylinder", "plane"])
def test_a_convex_shape_does_not_shadow_or_occlude_itself(server, shape, scale):
    scene = {"output": {"size": 96}, "camera": {"position": [1.5, 1.2, 2.5]}, "tone_mapping": "none",
             "lights": [sun((3, 0.4, -0.5), 2), {"type": "ambient", "intensity": 0.3}],
             "nodes": [matte({"shape": shape})]}
    plain, traced = (server.picture(scaled(scene, scale), shadows=on, ambient_occlusion=on) for on in (False, True))
    assert_near(traced, plain, 3)


def test_each_light_casts_its_own_shadow(server):
    suns = [sun((-3, 0, 4), color="red"), *[sun((0, 0, 1), 0)] * 13, sun((3, 0, 4), color="blue")]
    scene = flat_scene(matte(rectangle()), CARD, lights=suns, shadows=True)
    reply = server.render(scene)
    assert [at(pixels(reply), x, 0)[:3] for x in (-15, 0, 15)] == [(231, 0, 0), (231, 0, 231), (0, 0, 231)]
    assert warnings(reply) == {}
    assert "15 of 16" in warnings(server.render({**scene, "lights": [*suns, suns[1]]}))["too_many_shadows"]


def test_the_studios_key_light_casts_a_shadow_down_and_to_the_right(server):
    dark = darkness(server, flat_scene(matte(rectangle(), "gray"), CARD))
    assert 0.4 < dark.max() < 0.9
    assert np.average(X, weights=dark) > 5 and np.average(Y, weights=dark) < -5


def test_light_passes_the_holes_in_an_alpha_mask(server):
    file = Gltf()
    file.square(lambert(core={"baseColorTexture": (0, 0, 0)}, keys={"alphaMode": "MASK"}), side=24,
                translation=[0, 0, 20], scale=[1, 1, -1])
    file.root["images"][0]["uri"] = texture([[(255, 255, 255, 200 if 2 <= x < 6 and 2 <= y < 6 else 55)
                                              for x in range(12)] for y in range(12)])
    dark = darkness(server, flat_scene(matte(rectangle()), file.model(), lights=[sun((-3, 2, 4))]))
    assert_shadow(dark, (15 - 4, -10 + 4), (8, 8))


def test_a_translucent_surface_casts_a_smooth_part_of_a_shadow(server):
    veil = matte(rectangle(-99, -99, 99, 99, z=20, front_face="cw"), double_sided=False, opacity=0.4)
    dark = darkness(server, flat_scene(matte(rectangle()), veil, lights=[sun((0, 0, 1))]))
    assert dark.mean() == pytest.approx(0.4, abs=0.02)
    assert dark.std() < 0.02


def test_each_tint_of_glass_casts_its_own_shadow(server):
    def pane(y, color):
        return {"mesh": rectangle(-20, y - 8, -4, y + 8, z=20), "material": {"color": color, "transmission": 1}}
    scene = flat_scene(matte(rectangle()), pane(15, "#404040"), pane(-15, "white"), lights=[sun((-1, 0, 1))])
    passed = 1 - darkness(server, scene)
    assert_near([passed[17, 40], passed[47, 40]], np.multiply(0.85, [to_linear(0x40), 1]), 0.015)


def test_an_hdr_casts_a_shadow_away_from_its_sun(server):
    way = unit((-3, 2, 4))
    sunny = sky(lambda x, y, z: 1200 * (x * way[0] + y * way[1] + z * way[2] > 0.9995), rows=128)
    scene = flat_scene(matte(rectangle(), "#404040"), CARD, environment=sunny)
    assert_shadow(darkness(server, scene, ambient_occlusion=False), (15, -10), (16, 12))


def wall(color="black", height=1e4):
    """It stands on the line x = 0, edge on to the camera."""
    corners = [[0, -1e4, 0], [0, 1e4, 0], [0, 1e4, height], [0, -1e4, height]]
    return unlit({"positions": corners, "mode": "polygon"}, color)


def test_ambient_occlusion_darkens_the_foot_of_a_wall(server):
    scene = flat_scene(matte(rectangle(), "#272727"), wall(), environment=sky(32))
    profile = darkness(server, scene, "ambient_occlusion")[8:-8].mean(axis=0)
    # The wall hides half of the sky, but only its near part counts.
    assert 0.38 < profile[32] <= 0.5 and profile[-1] == 0
    assert np.diff(profile[32:]).max() < 0.01


def test_ambient_occlusion_is_the_same_on_both_sides_of_a_wall(server):
    scene = flat_scene(matte(rectangle(), "#272727"), wall(), environment=sky(32))
    dark = darkness(server, scene, "ambient_occlusion")[8:-8]
    # To within four of its 64 directions.
    assert_near(dark, dark[:, ::-1], 0.07)


def test_ambient_occlusion_leaves_lamps_alone_and_has_no_halo(server):
    floor = matte(rectangle())
    assert darkness(server, flat_scene(floor, wall(), lights=[sun((0, 0, 1))]), "ambient_occlusion").max() == 0
    far_ahead = matte(rectangle(-9, -9, 9, 9, z=60))
    assert darkness(server, flat_scene(floor, far_ahead, environment=sky(0.5)), "ambient_occlusion").max() == 0


@pytest.mark.parametrize("floor", [matte(rectangle()), *swatch(lambert())["nodes"]], ids=["phong", "pbr"])
def test_at_high_fidelity_a_wall_hides_the_sky_by_its_view_factor(server, floor):
    picture = light(server.picture(flat_scene(floor, wall(height=10), environment=sky(1), fidelity="high")))
    assert_near(picture[8:-8, :, 0].mean(axis=0), (1 + abs(X[0]) / np.hypot(X[0], 10)) / 2, 0.06)


def test_at_high_fidelity_a_lit_wall_bleeds_its_colour_onto_the_floor(server):
    red = matte(wall()["mesh"], "red")
    scene = flat_scene(matte(rectangle(0, -32, 32, 32), "#808080"), red, lights=[sun((1, 0, 0))])
    # The sun grazes the floor and lights the wall to 1. The wall is half of the floor's sky. The floor is too dark to
    # give much back.
    assert_near(light(server.picture(scene, fidelity="high"))[8:-8, 40:-4] / to_linear(0x80), (0.5, 0, 0), 0.04)
    assert server.picture(scene)[8:-8, 40:-4, :3].max() == 0


@pytest.mark.parametrize("material, reflectance", [
    ({"metallic": 1, "color": "white", "roughness": 0}, 1),
    ({"color": "black", "roughness": 0}, 0.042),
    ({"color": "black", "roughness": 1, "ior": 1, "clearcoat": 1}, 0.042),
], ids=["metal", "plastic", "clear coat"])
def test_at_high_fidelity_a_mirror_shows_what_stands_beside_it(server, material, reflectance):
    mirror = {"mesh": rectangle(-60, -60, 60, 60), "rotation": {"axis": [0, 1, 0], "degrees": 45}, "material": material}
    scene = flat_scene(mirror, block([1, 10, 20], [60, 15, 10], type="unlit", color="lime"), environment="none")
    expected = ((X > -20) & (X < 0) & (Y > 10) & (Y < 20)) * reflectance
    assert_near(light(server.picture(scene, fidelity="high"))[..., 1], expected, 0.15 * reflectance)
    assert server.picture(scene)[..., :3].max() == 0


def test_at_high_fidelity_a_glint_leaves_no_bright_spots_on_the_floor(server):
    shiny = {**ball(20, metallic=1, roughness=0.3), "translation": [45, 0, 10]}
    scene = flat_scene(matte(rectangle(), "gray"), shiny, lights=[sun((-1, 0, 2))], fidelity="high")
    floor = server.picture(scene, size=256)[:, :128, 0]
    # This half is over four radii from the ball, which sends it about a hundredth of the sun's light.
    assert floor.max() - floor.min() <= 6


def test_at_high_fidelity_a_small_glowing_panel_lights_a_floor_without_grain(server):
    file = Gltf()
    glowing = lambert((0, 0, 0), keys={"emissiveFactor": [1, 1, 1]}, emissive_strength={"emissiveStrength": 200})
    file.square(glowing, side=2, translation=[0, 0, 20], scale=[1, 1, -1])
    scene = flat_scene(matte(rectangle()), file.model(), environment="none", fidelity="high")
    floor = light(server.picture(scene))[..., 0]
    assert_near(floor, 200 * 4 / np.pi * 20 ** 2 / (X ** 2 + Y ** 2 + 20 ** 2) ** 2, 0.025)


def test_at_high_fidelity_rough_metal_at_a_slant_mirrors_what_its_lobe_covers(server):
    normal, alpha = unit((np.sqrt(3), 0, 1)), 0.6 ** 2
    ways = unit(np.random.default_rng(1).normal(size=(400_000, 3)))
    ways = ways[ways @ normal > 0]
    n_l, n_h, n_v = ways @ normal, unit(ways + (0, 0, 1)) @ normal, normal[2]
    rest = np.sqrt(1 - alpha ** 2)
    masking = n_l * np.hypot(alpha, n_v * rest) + n_v * np.hypot(alpha, n_l * rest)
    lobe = n_l / ((n_h ** 2 * (alpha ** 2 - 1) + 1) ** 2 * masking)
    plate = {"mesh": rectangle(-99, -99, 99, 99), "rotation": {"axis": [0, 1, 0], "degrees": 60},
             "material": {"metallic": 1, "color": "white", "roughness": 0.6}}
    scene = flat_scene(plate, environment=sky(lambda x, y, z: 1.0 * (abs(y) < 0.3)), fidelity="high")
    assert_near(light(server.picture(scene))[8:-8, 8:-8], np.average(abs(ways[:, 1]) < 0.3, weights=lobe), 0.06)


def grounded(**camera):
    return {"output": {"size": 96}, "camera": {"zoom": 0.5, **camera}, "nodes": [block(1)], "ground": True}


def test_the_ground_is_black_with_its_shadow_in_alpha(server):
    scene = grounded(elevation=90, azimuth=0, projection="orthographic")
    picture, bare = server.picture(scene), server.picture(scene, ground=False)
    assert (picture[bare[..., 3] == 255] == bare[bare[..., 3] == 255]).all()
    assert picture[bare[..., 3] == 0, :3].max() == 0
    alpha = picture[..., 3]
    outward = alpha[48, 71:]
    assert 40 < outward[0] < 128 and outward[-1] == 0 and np.diff(outward).max() <= 0
    assert_near(alpha, np.rot90(alpha), 10)


def test_the_ground_has_no_streaks_around_a_thin_leg(server):
    camera = {"projection": "orthographic", "extent": 1, "position": [0, 5, 0], "target": [0, 0, 0], "up": [0, 0, 1]}
    leg = {"mesh": {"shape": "cylinder"}, "scale": [0.1, 1, 0.1]}
    alpha = server.picture({"output": {"size": 256}, "nodes": [leg], "ground": True, "camera": camera})[..., 3]
    distance = np.hypot(*(np.indices(alpha.shape) - 127.5))
    rings = [alpha[abs(distance - radius) < 0.5] for radius in range(35, 120, 5)]
    assert rings[0].mean() > 6 and rings[-1].max() == 0
    assert max(np.ptp(ring) for ring in rings) <= 4


def test_the_ground_over_a_colour_is_what_a_page_would_show(server):
    clear, backed = server.picture(grounded()), server.picture(grounded(), background="#f0d0a0")
    floor = server.picture(grounded(), ground=False)[..., 3] == 0
    assert clear[floor, 3].max() > 40
    assert_near(backed[floor, :3], np.multiply((0xf0, 0xd0, 0xa0), 1 - clear[floor, 3:] / 255), 4)


def test_the_ground_does_not_depend_on_scale_and_is_unseen_from_below(server):
    for scale in (1e-3, 1e5):
        assert_near(server.picture({**grounded(), "nodes": [block(scale)]}), server.picture(grounded()), 4)
    below = grounded(elevation=-30)
    assert (server.picture(below) == server.picture(below, ground=False)).all()


def test_a_traced_picture_is_the_same_every_time_and_on_one_core(server):
    nodes = [block([3, 0.1, 3], [0, -0.55, 0]), ball(1, transmission=1, volume=True, roughness=0.3),
             block(0.7, [1, 0, 0], opacity=0.5), block(0.7, [-1, 0, 0], metallic=1)]
    scene = {"output": {"width": 200, "height": 150}, "nodes": nodes, "fidelity": "high", "ground": True,
             "environment": sky(lambda x, y, z: 1 + y), "lights": [sun(unit((1, 2, 1)))]}
    first = server.picture(scene)
    server.picture(grounded())
    assert (server.picture(scene) == first).all()
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    alone = subprocess.run([*one_core, BINARY, "render", "-", "-o", "-", "--backend", harness.backend], check=True,
                           input=json.dumps(scene).encode(), capture_output=True, timeout=PATIENCE)
    assert (pixels(alone.stdout) == first).all()
