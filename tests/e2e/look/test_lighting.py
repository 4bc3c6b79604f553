"""Lights and reflection, against their formulas."""

import numpy as np
import pytest

from harness import binary_stl, box
from scenes import assert_near, at, flat_scene, matte, pixel_centres, rectangle, sun, to_level, to_linear, unit, unlit

ORANGE = (204, 102, 51)


def toward_lamp(lamp):
    """The unit vector and the distance from each pixel's point on the plane z = 0."""
    x, y = pixel_centres()
    offset = np.subtract(lamp, np.dstack([x, y, 0 * x]))
    return unit(offset), np.linalg.norm(offset, axis=-1)


@pytest.mark.parametrize("degrees", [0, 30, 60, 85, 120])
def test_a_directional_light_follows_the_cosine(server, degrees):
    angle = np.radians(degrees)
    picture = server.picture(flat_scene(matte(rectangle(), "#cc6633"), lights=[sun((np.sin(angle), 0, np.cos(angle)))]))
    assert_near(picture[..., :3], to_level(to_linear(ORANGE) * np.cos(angle)))


def test_a_point_light_fades_with_the_square_of_distance(server):
    lamp = {"type": "point", "position": [10, -5, 30], "intensity": 2000}
    way, distance = toward_lamp(lamp["position"])
    picture = server.picture(flat_scene(matte(rectangle()), lights=[lamp]))
    assert_near(picture[..., 0], to_level(2000 / distance ** 2 * way[..., 2] / np.pi), 2)


def test_a_point_light_ends_at_its_range(server):
    lamp = {"type": "point", "position": [0, 0, 20], "intensity": 1000, "range": 30}
    picture = server.picture(flat_scene(matte(rectangle()), lights=[lamp]))
    assert (picture[toward_lamp(lamp["position"])[1] > 31][:, :3] == 0).all()
    assert_near(at(picture, 0, 0)[0], to_level(1000 / 400 / np.pi * (1 - (20 / 30) ** 4)))


def test_a_spot_fades_between_its_two_cones(server):
    spot = {"type": "spot", "position": [5, 0, 40], "direction": [0, 0, -1], "intensity": 4000,
            "inner_angle": 15, "outer_angle": 30}
    way, distance = toward_lamp(spot["position"])
    inner, outer = np.cos(np.radians([15, 30]))
    cone = np.clip((way[..., 2] - outer) / (inner - outer), 0, 1) ** 2
    picture = server.picture(flat_scene(matte(rectangle()), lights=[spot]), antialias=False)
    assert_near(picture[..., 0], to_level(4000 / distance ** 2 * way[..., 2] * cone / np.pi), 2)


@pytest.mark.parametrize("tone_mapping", ["none", "neutral"])
@pytest.mark.parametrize("kind", ["pbr", "phong"])
def test_ambient_light_of_one_shows_a_surface_in_its_own_colour(server, kind, tone_mapping):
    ball = {"mesh": {"shape": "sphere"}, "scale": 60, "material": {"type": kind, "color": "#cc6633", "roughness": 1}}
    picture = server.picture(flat_scene(ball, lights=[{"type": "ambient"}], tone_mapping=tone_mapping))
    assert_near(picture[picture[..., 3] == 255][:, :3], ORANGE)


def test_lights_add_in_linear_light_and_exposure_multiplies(server):
    lights = [sun((0, 0, 1), np.pi / 4, color="red"), {"type": "ambient", "intensity": 0.125, "color": "yellow"}]
    picture = server.picture(flat_scene(matte(rectangle()), lights=lights, exposure=2))
    assert_near(picture[..., :3], to_level([0.75, 0.25, 0]))


@pytest.mark.parametrize("shininess", [5, 60])
def test_a_phong_highlight_follows_the_half_vector(server, shininess):
    light = unit((1, 0, 3))
    surface = matte(rectangle(), "black", specular="white", shininess=shininess)
    picture = server.picture(flat_scene(surface, lights=[sun(light)]))
    assert_near(picture[..., :3], to_level(unit(light + (0, 0, 1))[2] ** shininess * light[2]))


@pytest.mark.parametrize("metallic", [0, 1])
def test_pbr_seen_and_lit_square_on_is_lambert_plus_the_peak_of_ggx(server, metallic):
    # A metal this smooth gains almost nothing from light that bounces twice, which the formula leaves out.
    albedo, (roughness, lux) = to_linear(ORANGE), (0.35, 0.1) if metallic else (0.6, 1)
    mirrored = albedo if metallic else 0.04
    expected = albedo * 0.96 * (1 - metallic) / np.pi + mirrored / (4 * np.pi * roughness ** 4)
    surface = {"mesh": rectangle(), "material": {"color": "#cc6633", "metallic": metallic, "roughness": roughness}}
    picture = server.picture(flat_scene(surface, lights=[sun((0, 0, 1), lux)]))
    assert_near(picture[..., :3], to_level(expected * lux), 2)


def test_an_emissive_surface_shows_in_the_dark(server):
    lamp = {"mesh": rectangle(), "material": {"color": "white", "emissive": "#cc6633"}}
    assert_near(server.picture(flat_scene(lamp, environment="none"))[..., :3], ORANGE)


@pytest.mark.parametrize("tone_mapping", ["none", "neutral", "aces"])
def test_unlit_surfaces_and_the_background_keep_their_exact_colour(server, tone_mapping):
    scene = flat_scene(unlit(rectangle(right=0), "#cc6633"), background="#fa1e07", lights=[sun((0, 0, 1), 50)])
    picture = server.picture(scene, tone_mapping=tone_mapping, exposure=3)
    assert (at(picture, -9, 0), at(picture, 9, 0)) == ((*ORANGE, 255), (250, 30, 7, 255))


def test_neutral_tone_mapping_rolls_off_what_would_burn(server):
    scene = flat_scene(matte(rectangle()), lights=[sun((0, 0, 1), 1.2 * np.pi)])
    assert at(server.picture(scene), 0, 0)[0] == 255
    assert_near(at(server.picture(scene, tone_mapping="neutral"), 0, 0)[0], to_level(1 - 0.24 ** 2 / (1.2 - 0.52)))


@pytest.mark.parametrize("given", [True, False])
def test_normals_stay_square_to_the_surface_under_uneven_scale(server, given):
    # The plane z = -x, stretched four times along x, is z = -x / 4.
    slope = {"positions": [[-8, -32, 8], [8, -32, -8], [8, 32, -8], [-8, 32, 8]], "mode": "triangle_fan"}
    if given:
        slope["normals"] = [unit((1, 0, 1)).tolist()] * 4
    picture = server.picture(flat_scene({**matte(slope), "scale": [4, 1, 1]}, lights=[sun((1, 0, 1))]))
    assert_near(picture[..., 0], to_level(unit((1, 0, 4)) @ unit((1, 0, 1))))


def test_a_sphere_is_shaded_as_a_sphere(server):
    x, y = pixel_centres()
    inside = np.hypot(x, y) < 26
    normals = np.column_stack([x[inside], y[inside], np.sqrt(900 - x[inside] ** 2 - y[inside] ** 2)]) / 30
    light = unit((1, 1, 4))
    picture = server.picture(flat_scene({**matte({"shape": "sphere"}), "scale": 60}, lights=[sun(light)]))
    assert_near(to_linear(picture[inside][:, 0]), normals @ light, 0.02)


def test_flat_shading_ignores_given_normals(server):
    leaning = rectangle(normals=[[0.8, 0, 0.6]] * 4)
    for flat, cosine in [(False, 0.6), (True, 1)]:
        picture = server.picture(flat_scene(matte(leaning, flat_shading=flat), lights=[sun((0, 0, 1))]))
        assert_near(picture[..., 0], to_level(cosine))


def test_the_back_of_a_surface_is_lit_from_its_own_side(server):
    turned = {**matte(rectangle()), "rotation": {"axis": [0, 1, 0], "degrees": 180}}
    assert_near(server.picture(flat_scene(turned, lights=[sun((0.6, 0, 0.8))]))[..., 0], to_level(0.8))


def test_lines_are_lit_only_if_they_have_normals(server):
    line = {"mode": "lines", "positions": [[-30, 0], [30, 0]]}
    for mesh, light in [(line, 1), ({**line, "normals": [[0, 0, 1]] * 2}, 0.8)]:
        picture = server.picture(flat_scene(matte(mesh, line_width=4), lights=[sun((0.6, 0, 0.8))]))
        assert_near(at(picture, 0, 0)[0], to_level(light))


@pytest.mark.parametrize("azimuth, elevation", [(30, 20), (150, 40), (250, -30)])
def test_the_studio_leaves_no_side_black_or_burnt(server, azimuth, elevation):
    ball = {"nodes": [{"mesh": {"shape": "sphere"}}]}
    for body in ball, binary_stl(box()):
        picture = server.picture(body, size=96, azimuth=azimuth, elevation=elevation)
        brightness = picture[picture[..., 3] == 255][:, :3].mean(axis=1)
        assert 40 < brightness.min() and brightness.max() < 250
        assert np.ptp(brightness) > 30
