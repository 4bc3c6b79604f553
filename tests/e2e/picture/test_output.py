"""Alpha, antialiasing, sizes and file formats."""

import io
import itertools

import numpy as np
import pytest
from PIL import Image

from harness import box, obj, pixels
from scenes import assert_near, at, coverage, flat_scene, rectangle, to_level, to_linear, unlit

DISC = {**unlit({"shape": "sphere"}, "#cc6633"), "scale": 50}


@pytest.mark.parametrize("color, pixel", [
    ("#c63", (204, 102, 51, 255)), ("#CC6633", (204, 102, 51, 255)), ("#cc663380", (204, 102, 51, 128)),
    ("rebeccapurple", (102, 51, 153, 255)), ([0.8, 0.4, 0.2], (204, 102, 51, 255)),
    ([0.8, 0.4, 0.2, 0.6], (204, 102, 51, 153)),
])
def test_every_way_to_write_a_colour(server, color, pixel):
    assert at(server.picture(flat_scene(unlit(rectangle(), color))), 0, 0) == pixel
    assert at(server.picture(flat_scene(background=color)), 0, 0) == pixel


def test_alpha_is_straight_at_soft_edges(server):
    picture = server.picture(flat_scene(DISC))
    assert len(np.unique(picture[..., 3])) >= 5
    assert_near(picture[picture[..., 3] > 0][:, :3], (204, 102, 51), 1)


def test_without_antialiasing_a_pixel_is_in_or_out(server):
    assert set(np.unique(server.picture(flat_scene(DISC), antialias=False)[..., 3])) == {0, 255}


def test_edges_blend_in_linear_light(server):
    picture = server.picture(flat_scene(unlit(rectangle(right=0.5)), background="black"))
    assert_near(at(picture, 0.5, 0)[:3], to_level(0.5))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_see_through_layers_blend_by_depth_in_any_order(server, order):
    layers = [unlit(rectangle(z=z), color, opacity=0.5) for z, color in [(2, "red"), (1, "lime"), (0, "blue")]]
    picture = server.picture(flat_scene(*(layers[place] for place in order)))
    assert_near(picture, [*to_level(np.array([4, 2, 1]) / 7), 255 * 7 / 8])


def test_opacity_blends_with_the_background_and_what_is_behind(server):
    scene = flat_scene(unlit(rectangle(z=1), "red", opacity=0.25), unlit(rectangle(left=0), "lime"), background="blue")
    picture = server.picture(scene)
    assert_near(at(picture, -9, 0), [*to_level([0.25, 0, 0.75]), 255])
    assert_near(at(picture, 9, 0), [*to_level([0.25, 0.75, 0]), 255])


@pytest.mark.parametrize("width, height", [(1, 1), (3, 7), (333, 17), (16384, 2), (2, 16384)])
def test_any_size_is_filled(server, width, height):
    picture = server.picture(flat_scene({**unlit(rectangle()), "scale": 1e4}), width=width, height=height)
    assert picture.shape == (height, width, 4) and (picture == 255).all()


def test_a_large_picture_has_no_seams(server):
    side = 2400
    diamond = {**unlit(rectangle(-20, -20, 20, 20, colors=["black", "gray", "white", "gray"])),
               "rotation": {"axis": [0, 0, 1], "degrees": 45}}
    picture = server.picture(flat_scene(diamond), size=side)
    reach, y = 20 * 2 ** 0.5 * side / 64, side / 2 - np.arange(side) - 0.5
    assert_near(picture[..., 3].sum(axis=1) / 255, 2 * np.maximum(0, reach - abs(y)), 1)
    inside = abs(y) < reach - 2
    assert_near(to_linear(picture[inside, side // 2, 0]), 0.5 + y[inside] / reach / 2, 0.008)


@pytest.mark.parametrize("name, corner", [("png", None), ("webp", None), ("jpeg", (255, 255, 255))])
def test_formats(server, name, corner):
    reply = server.render(flat_scene(DISC), format=name)
    assert reply.headers["Content-Type"] == f"image/{name}"
    assert Image.open(io.BytesIO(reply.content)).format == name.upper()
    picture = pixels(reply)
    assert_near(at(picture, 0, 0), (204, 102, 51, 255), 3)
    if corner:
        assert_near(picture[0, 0, :3], corner)
    else:
        assert coverage(picture) == pytest.approx(np.pi * 25 ** 2, rel=0.01)


@pytest.mark.parametrize("name", ["jpeg", "webp"])
def test_quality_trades_size_for_likeness(server, name):
    scene = {"nodes": [{"mesh": {"shape": "cone"}}], "background": "white", "output": {"width": 96, "height": 96}}
    low, high = (server.render(scene, format=name, quality=quality) for quality in (10, 95))
    exact = server.picture(scene)
    assert len(low.content) < len(high.content)
    assert np.abs(pixels(high) - exact).mean() < np.abs(pixels(low) - exact).mean()


def test_options_override_the_scene(server):
    picture = server.picture(flat_scene(background="red"), width=20, background="0000ff")
    assert picture.shape == (64, 20, 4) and (picture == (0, 0, 255, 255)).all()


def test_the_color_option_paints_only_what_has_no_colour(server):
    scene = flat_scene({"mesh": rectangle(right=0)}, {"mesh": rectangle(left=0), "material": {"color": "blue"}},
                       lights=[{"type": "ambient"}])
    picture = server.picture(scene, color="cc6633")
    assert_near([at(picture, -9, 0)[:3], at(picture, 9, 0)[:3]], [(204, 102, 51), (0, 0, 255)])
    red, green, blue, _ = at(server.picture(obj(box()), size=64, color="green"), 0, 0)
    assert green > 2 * max(red, blue)
