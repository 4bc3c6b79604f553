"""Textures, maps and the ways to give UVs."""

import io

import numpy as np
import pytest
from PIL import Image

from harness import data_uri, texture
from scenes import (BLUE, GREEN, RED, WHITE, assert_near, at, flat_scene, matte, pixel_centres, rectangle, sun,
                    to_level, to_linear, unit, unlit)

QUARTERS = {"source": texture([[RED, GREEN], [BLUE, WHITE]]), "filter": "nearest"}


def quarters(picture):
    return [at(picture, x, y) for y in (12, -12) for x in (-12, 12)]


def test_uv_zero_is_the_bottom_left(server):
    assert quarters(server.picture(flat_scene(unlit(rectangle(), texture=QUARTERS)))) == [RED, GREEN, BLUE, WHITE]


@pytest.mark.parametrize("plane, positions, azimuth, elevation", [
    ("xy", [[3, 5, 0], [7, 5, 0], [7, 9, 0], [3, 9, 0]], 0, 0),
    ("xz", [[3, 0, 5], [7, 0, 5], [7, 0, 9], [3, 0, 9]], 0, -90),
    ("yz", [[0, 3, 5], [0, 7, 5], [0, 7, 9], [0, 3, 9]], 90, 0),
])
def test_projected_uvs_span_the_bounds(server, plane, positions, azimuth, elevation):
    def draw(**keys):
        scene = {"nodes": [unlit({"positions": positions, "mode": "polygon", **keys}, texture=QUARTERS)]}
        return server.picture(scene, size=64, azimuth=azimuth, elevation=elevation)

    assert quarters(draw(uv_projection=plane)) == quarters(draw(uvs=[0, 0, 1, 0, 1, 1, 0, 1]))
    assert set(quarters(draw(uv_projection=plane))) == {RED, GREEN, BLUE, WHITE}


@pytest.mark.parametrize("wrap, stripes", [("repeat", "rgrgrgrg"), ("clamp", "rrrggggg"), ("mirror", "grrggrrg")])
def test_wrap_modes(server, wrap, stripes):
    mesh = rectangle(uvs=[[-1, 0], [3, 0], [3, 1], [-1, 1]])
    source = {"source": texture([[RED, GREEN]]), "filter": "nearest", "wrap": wrap}
    picture = server.picture(flat_scene(unlit(mesh, texture=source)))
    assert [at(picture, x, 0) for x in range(-28, 32, 8)] == [{"r": RED, "g": GREEN}[name] for name in stripes]


def test_a_linear_filter_blends_in_linear_light(server):
    picture = server.picture(flat_scene(unlit(rectangle(), texture={"source": texture([[0, 255]]), "wrap": "clamp"})))
    assert_near(to_linear(picture[..., 0]), np.clip(pixel_centres()[0] / 32 + 0.5, 0, 1), 0.02)


def test_a_fine_pattern_far_away_averages_out(server):
    checks = texture(np.indices((512, 512)).sum(axis=0) % 2 * 255)
    assert_near(server.picture(flat_scene(unlit(rectangle(), texture=checks)))[..., :3], to_level(0.5), 3)


def test_colour_texture_vertex_colour_and_light_map_multiply(server):
    factors = [(230, 200, 255), (250, 180, 150), (153, 255, 204), (200, 220, 240)]
    mesh = rectangle(colors=[[0.6, 1, 0.8]] * 4)
    node = unlit(mesh, "#e6c8ff", texture=texture([[factors[1]]]), light_map=texture([[factors[3]]]))
    assert_near(server.picture(flat_scene(node))[..., :3], to_level(to_linear(factors).prod(axis=0)))


def test_a_textures_alpha_lets_things_show_through(server):
    film = unlit(rectangle(z=1), texture={"source": texture([[RED, (255, 0, 0, 0)]]), "filter": "nearest"})
    picture = server.picture(flat_scene(film, unlit(rectangle(), "blue")))
    assert (at(picture, -16, 0), at(picture, 16, 0)) == (RED, BLUE)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("texel", [(204, 128, 230), (128, 204, 230), (60, 90, 230)])
def test_a_normal_map_has_red_to_the_right_and_green_up(server, texel, mirror):
    normal, light = unit(np.array(texel) / 127.5 - 1) * (mirror, 1, 1), unit((1, 2, 3))
    node = {**matte(rectangle(), normal_map=texture([[texel]])), "scale": [mirror, 1, 1]}
    assert_near(server.picture(flat_scene(node, lights=[sun(light)]))[..., 0], to_level(normal @ light), 2)


@pytest.mark.parametrize("scale", [25, -25])
@pytest.mark.parametrize("rising", [(1, 0), (0, 1)])
def test_a_bump_map_tilts_the_surface_away_from_its_high_side(server, rising, scale):
    ramp = np.tile(np.arange(256), (256, 1))
    node = matte(rectangle(), bump_map=texture(ramp if rising[0] else np.rot90(ramp)), bump_scale=scale)
    normal, light = unit((*(np.array(rising) * -scale / 50), 1)), unit((1, 2, 3))
    picture = server.picture(flat_scene(node, lights=[sun(light)]))
    assert_near(picture[8:-8, 8:-8, 0].mean(), to_level(normal @ light), 2)


def test_textures_follow_perspective(server):
    # From a height of 1 with a focal length of 32 pixels, the floor's middle at a depth of 4 is 8 pixels down.
    floor = {"mesh": {"shape": "plane"}, "scale": 6, "translation": [0, -1, -4],
             "material": {"type": "unlit", "texture": QUARTERS}}
    picture = server.picture(flat_scene(floor, camera={"position": [0, 0, 0], "target": [0, 0, -1], "fov": 90}))
    assert [at(picture, 3, y) for y in (-7.5, -8.5)] == [GREEN, WHITE]


@pytest.mark.parametrize("kind, mode", [("JPEG", "RGB"), ("WEBP", "RGB"), ("PNG", "P"), ("PNG", "RGB")])
def test_texture_file_formats(server, kind, mode):
    file = io.BytesIO()
    Image.new("RGB", (9, 5), (204, 102, 51)).convert(mode).save(file, kind, quality=100)
    picture = server.picture(flat_scene(unlit(rectangle(), texture=data_uri(file.getvalue()))))
    assert_near(picture[..., :3], (204, 102, 51), 3)
