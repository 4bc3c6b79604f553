"""The default light shows form: steps, white on white, black on black, and metal."""

import numpy as np
import pytest

FROM_ABOVE = {"projection": "orthographic", "azimuth": 0, "elevation": 90, "size": 256}


def box(scale=1, **material):
    return {"mesh": {"shape": "box"}, "scale": scale, "material": material}


def terraces(**material):
    """From above, a square half as wide in the middle of another, and a little higher."""
    return {"nodes": [box([4, 1, 4], **material), box([2, 1.4, 2], **material)]}


def levels(picture):
    return picture[picture[..., 3] == 255][:, :3].mean(axis=1)


@pytest.mark.parametrize("projection", ["orthographic", "perspective"])
@pytest.mark.parametrize("antialias", ["true", "false"])
def test_a_step_darkens_the_floor_beside_it_and_not_its_own_top(server, projection, antialias):
    options = {**FROM_ABOVE, "projection": projection, "antialias": antialias}
    row = server.picture(terraces(color="#bbb", roughness=1), **options)[128, :, 1]
    foot = np.argmin(row[20:128]) + 20
    assert abs(foot - (128 - 0.9 * 256 / 4)) < 4
    assert row[foot] < row[25] - 15
    assert np.abs(row[foot + 4:128] - row[25]).max() <= 3
    assert (np.diff(row[25:foot + 1]) <= 1).all(), "the shade has bands"


@pytest.mark.parametrize("elevation", [5, 20, 60])
def test_a_plane_gets_no_shade_at_any_tilt(server, elevation):
    plane = {"nodes": [{"mesh": {"shape": "plane"}, "material": {"type": "phong", "specular": "black"}}]}
    # A light of its own, however faint, turns the shading of cavities off.
    bare = {**plane, "environment": "studio", "lights": [{"type": "ambient", "intensity": 1e-6}]}
    shaded, unshaded = (server.picture(scene, elevation=elevation, size=256) for scene in (plane, bare))
    inside = np.all([np.roll(shaded[..., 3] == 255, step, axis) for step in (-2, 0, 2) for axis in (0, 1)], axis=0)
    assert inside.sum() > 500 and np.abs(shaded - unshaded)[inside].max() <= 2


@pytest.mark.parametrize("scene", [
    terraces(type="unlit"),
    terraces(color="black", emissive="#808080"),
    {**terraces(), "lights": [{"type": "directional", "direction": [0, -1, 0]}]},
], ids=["unlit", "glowing", "own light"])
def test_only_the_studios_light_is_shaded(server, scene):
    assert np.ptp(levels(server.picture(scene, **FROM_ABOVE))) <= 1


def test_a_sheet_hides_the_shade_behind_it(server):
    sheet = {"mesh": {"shape": "plane"}, "scale": 4, "translation": [0, 2, 0], "material": {"opacity": 0.99}}
    scene = {"nodes": [*terraces()["nodes"], sheet]}
    assert np.ptp(levels(server.picture(scene, **FROM_ABOVE))) <= 2


@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_white_shows_on_a_white_page_and_black_on_a_dark_one(server, shape):
    white, black = (levels(server.picture({"nodes": [{"mesh": {"shape": shape}}]}, color=color, size=128))
                    for color in ("white", "black"))
    assert 200 < np.percentile(white, 95) < 243
    assert 35 < np.median(black) < 80
    assert np.ptp(white) > 25 and np.ptp(black) > 25


def test_a_mirror_shows_soft_boxes_with_edges_and_dark_flags(server):
    ball = {"mesh": {"shape": "sphere"}, "material": {"color": "white", "metallic": 1, "roughness": 0}}
    picture = server.picture({"nodes": [ball]}, size=256)
    darkest, brightest = np.percentile(levels(picture), [5, 95])
    assert darkest < 70 and brightest > 230
    assert np.abs(np.diff(picture[64:192, 64:192, 1], n=1, axis=1)).max() > 25


def test_a_white_metal_is_as_bright_on_average_whatever_its_roughness(server):
    """Blurring the soft boxes spreads their light. It makes none and loses none."""
    def mean_light(roughness):
        ball = {"mesh": {"shape": "sphere"}, "material": {"color": "white", "metallic": 1, "roughness": roughness}}
        picture = server.picture({"nodes": [ball]}, size=128, exposure=0.1, tone_mapping="none",
                                 projection="orthographic")
        return (((picture[picture[..., 3] == 255][:, 1] / 255 + 0.055) / 1.055) ** 2.4).mean()

    assert [mean_light(0.3), mean_light(0.5)] == pytest.approx([mean_light(0)] * 2, rel=0.15)


def test_the_shade_does_not_depend_on_what_was_drawn_before(server):
    cage = {"nodes": [box(0.5), {"mesh": {"shape": "sphere"}, "material": {"wireframe": True}}]}
    for size in range(140, 150):
        first = server.picture(cage, size=size)
        server.picture(terraces(), size=size, ground="true")
        assert (server.picture(cage, size=size) == first).all()
