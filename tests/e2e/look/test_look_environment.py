"""Light from an HDR, and the curves that take light to the screen."""

import numpy as np
import pytest

from harness import data_uri, problem, texture
from look_inputs import ball, hdr, light, sky, surface, swatch
from scenes import assert_near, at, flat_scene, matte, pixel_centres, rectangle, to_level, unit

AXES = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
ROUGHNESSES = [0, 0.3, 0.6, 1]


def compass(x, y, z):
    """A sky whose colour tells the direction."""
    return 0.5 + 0.4 * np.stack([x, y, z], axis=-1)


def ball_normals(radius=30):
    """The normals of a ball in a flat scene, and which pixels lie well inside its outline."""
    x, y = np.divide(pixel_centres(), radius)
    return np.dstack([x, y, np.sqrt(np.maximum(0, 1 - x * x - y * y))]), np.hypot(x, y) < 0.9


@pytest.mark.parametrize("fidelity", ["fast", "high"])
@pytest.mark.parametrize("material", [
    {}, {"metallic": 0.5}, {"metallic": 1}, {"clearcoat": 1, "clearcoat_roughness": 0.3},
    {"sheen": "white", "sheen_roughness": 0.5}, {"metallic": 1, "anisotropy": 0.8}, {"metallic": 1, "iridescence": 1},
    {"transmission": 1}, {"transmission": 1, "volume": True},
], ids=str)
def test_a_white_ball_vanishes_in_a_white_furnace(server, material, fidelity):
    for roughness in ROUGHNESSES:
        scene = flat_scene(ball(roughness=roughness, **material), environment=sky(0.5), fidelity=fidelity)
        seen = light(server.picture(scene))[ball_normals()[1]] / 0.5
        assert seen.mean() == pytest.approx(1, abs=0.02), f"at roughness {roughness}"
        assert_near(seen, 1, 0.06)


@pytest.mark.parametrize("roughness", [0.5, 0.75, 1])
@pytest.mark.parametrize("degrees", [0, 60])
def test_rough_metal_returns_all_the_light_from_a_dome_of_lamps(server, roughness, degrees):
    steps = np.arange(120) + 0.5
    height, turn = steps / 120, steps * np.pi * (3 - 5 ** 0.5)
    toward = np.c_[np.sqrt(1 - height ** 2) * np.cos(turn), np.sqrt(1 - height ** 2) * np.sin(turn), height]
    lamps = [{"type": "directional", "direction": (-way).tolist(), "intensity": np.pi / 120} for way in toward]
    picture = server.picture(swatch(surface(metallic=1, roughness=roughness), lights=lamps), azimuth=degrees,
                             elevation=0)
    assert_near(light(picture)[32, 32], 0.5, 0.03)


def looking(direction, environment):
    camera = {"position": [0, 0, 0], "target": direction, "fov": 60}
    return {"output": {"size": 33}, "camera": camera, "tone_mapping": "none", "environment": environment, "nodes": []}


@pytest.mark.parametrize("direction", AXES, ids=str)
def test_a_visible_sky_lies_as_documented(server, direction):
    picture = server.picture(looking(direction, sky(compass, visible=True)))
    assert_near(light(picture)[16, 16], compass(*direction), 0.025)
    assert (picture[..., 3] == 255).all()


def test_the_sky_is_seen_through_the_cameras_lens(server):
    x, y = np.meshgrid(np.arange(33) - 16, 16 - np.arange(33))
    rays = unit(np.dstack([x, y, 0 * x - 16.5 / np.tan(np.radians(30))]))
    picture = server.picture(looking((0, 0, -1), sky(compass, visible=True)))
    assert_near(light(picture), compass(*np.moveaxis(rays, 2, 0)), 0.012)


@pytest.mark.parametrize("degrees, was", [(90, (1, 0, 0)), (-90, (-1, 0, 0)), (540, (0, 0, 1))])
def test_rotation_turns_the_sky_counter_clockwise_seen_from_above(server, degrees, was):
    environment = sky(compass, visible=True, rotation=degrees, intensity=0.5)
    assert_near(light(server.picture(looking((0, 0, -1), environment)))[16, 16], compass(*was) / 2, 0.01)
    mirror = flat_scene(ball(metallic=1, roughness=0), environment=environment)
    assert_near(light(server.picture(mirror))[31:33, 31:33].mean(axis=(0, 1)), compass(*np.negative(was)) / 2, 0.01)


def test_a_mirror_ball_shows_the_sky_and_leaves_the_background_clear(server):
    normals, inside = ball_normals()
    mirrored = 2 * normals[..., 2:] * normals - (0, 0, 1)
    picture = server.picture(flat_scene(ball(metallic=1, roughness=0), environment=sky(compass)))
    assert_near(light(picture)[inside], compass(*mirrored[inside].T), 0.025)
    assert picture[0, 0, 3] == 0


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_matte_ball_takes_the_cosine_weighted_mean_of_half_a_sky(server, axis):
    normals, inside = ball_normals()
    scene = flat_scene({**ball(), **matte({"shape": "sphere"})}, environment=sky(lambda *way: way[axis] > 0))
    assert_near(light(server.picture(scene))[inside, 0], (1 + normals[inside, axis]) / 2, 0.02)


def test_a_sun_of_one_texel_lights_a_ball_as_a_lamp_would(server):
    texels = np.zeros((256, 512, 3))
    texels[127, 383] = 8192
    illuminance = 8192 * (np.pi / 256) ** 2
    normals, inside = ball_normals()
    scene = flat_scene({**ball(), **matte({"shape": "sphere"})}, environment={"source": data_uri(hdr(texels))})
    assert_near(light(server.picture(scene))[inside, 0], illuminance / np.pi * normals[inside, 2], 0.012)


def test_an_ordinary_image_is_a_sky_in_srgb(server):
    picture = server.picture(flat_scene(matte(rectangle()), environment={"source": texture([[(200, 100, 50)] * 2])}))
    assert_near(picture[..., :3], (200, 100, 50))


WHOLE = hdr(np.full((8, 16, 3), 0.5))


@pytest.mark.parametrize("file, code, says", [
    (WHOLE[:-1], "invalid_scene", "cut short"),
    (WHOLE[:100], "invalid_scene", "cut short"),
    (WHOLE[:20], "invalid_scene", "header"),
    (WHOLE.replace(b"rgbe", b"xyze"), "invalid_scene", "RGBE"),
    (WHOLE.replace(b"-Y 8", b"-Y 0"), "invalid_scene", "header"),
    (WHOLE.replace(b"-Y 8 +X 16", b"-Y 8000 +X 16000"), "invalid_scene", "cut short"),
    (WHOLE.replace(b"+X 16", b"+X 99999"), "limit_exceeded", "16384"),
    (WHOLE[:-512] + b"\2\2\0\x10" + b"\xff" * 508, "invalid_scene", "damaged"),
    (b"v/1\1" + bytes(64), "invalid_scene", "OpenEXR"),
    (b"a note", "invalid_scene", ".hdr"),
], ids=lambda value: value if isinstance(value, str) else f"{len(value)} bytes")
def test_a_damaged_hdr_is_refused_and_the_next_one_works(server, file, code, says):
    refusal = problem(server.render(flat_scene(ball(), environment={"source": data_uri(file)})), 422, code)
    assert says in refusal["detail"] and refusal["pointer"].startswith("/environment")
    assert at(server.picture(flat_scene(matte(rectangle())), environment=data_uri(WHOLE)), 0, 0)[0] == 188


def neutral(color):
    """Khronos PBR Neutral, as its specification writes it."""
    f90, start, desaturation = 0.04, 0.76, 0.15
    least = color.min()
    color = color - (least - least ** 2 / (4 * f90) if least <= 2 * f90 else f90)
    peak = color.max()
    if peak <= start:
        return to_level(color)
    new_peak = 1 - (1 - start) ** 2 / (peak + 1 - 2 * start)
    kept = 1 / (desaturation * (peak - new_peak) + 1)
    return to_level(color * new_peak / peak * kept + new_peak * (1 - kept))


def aces(color):
    """Stephen Hill's fit."""
    v = np.dot([(0.59719, 0.35458, 0.04823), (0.07600, 0.90834, 0.01566), (0.02840, 0.13383, 0.83777)], color / 0.6)
    v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081)
    v = np.dot([(1.60475, -0.53108, -0.07367), (-0.10208, 1.10813, -0.00605), (-0.00327, -0.07276, 1.07602)], v)
    return 255 * np.clip(v, 0, 1) ** (1 / 2.2)


@pytest.mark.parametrize("name, curve", [("neutral", neutral), ("aces", aces), ("none", to_level)])
@pytest.mark.parametrize("color", [(1, 1, 1), (1, 0.5, 0.125), (0.0625, 0.25, 1)], ids=str)
def test_a_tone_curve_follows_its_formula_after_exposure(server, name, curve, color):
    glow = swatch(surface(keys={"emissiveFactor": color}), environment="none")
    backdrop = looking((1, 0, 0), sky([[color]], visible=True))
    for exposure in (0, 0.02, 0.07, 0.3, 0.8, 1, 3, 40):
        for scene in (glow, backdrop):
            picture = server.picture(scene, tone_mapping=name, exposure=exposure)
            assert_near(picture[16, 16, :3], curve(np.multiply(color, exposure)), 1)
