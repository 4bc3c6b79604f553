"""G-code, drawn as the object that it prints."""

import io

import numpy as np
import pytest

from harness import data_uri, problem
from scenes import assert_near
from stream_peer import Stream

WIDTH, HEIGHT = 0.45, 0.2
START = f"G90\nM83\n;WIDTH:{WIDTH}\n;HEIGHT:{HEIGHT}\n;TYPE:Perimeter\n"


def path(points, z):
    first, *rest = (f"X{point.real:.3f} Y{point.imag:.3f}" for point in points)
    return f"G0 {first} Z{z:.2f}\n" + "".join(f"G1 {place} E1\n" for place in rest)


def disc(radius, z, spacing=0.42):
    """Back and forth, at a slant."""
    rows = np.arange(spacing / 2 - radius, radius, spacing)
    ends = np.sqrt(radius**2 - rows**2) * (-1) ** np.arange(len(rows))
    return path((np.column_stack([-ends, ends]) + 1j * rows[:, None]).ravel() * 1j**0.5, z)


def cone(foot, lean, layers):
    """Two walls, sparse infill and solid ends. Its radius is `foot` at the bed, and shrinks by `lean` with each mm."""
    text = START
    for layer in range(1, layers + 1):
        z = layer * HEIGHT
        radius = foot - lean * (z - HEIGHT / 2) - WIDTH / 2
        for wall in (radius - 0.42, radius):
            text += f"G0 X{wall:.3f} Y0 Z{z:.2f}\nG3 I{-wall:.3f} E1\n"
        text += disc(radius - 0.7, z, 3 if 4 < layer <= layers - 4 else 0.42)
    return text


def seen(gcode, size, extent, position, target, **node):
    """In the G-code's own axes."""
    camera = {"projection": "orthographic", "extent": extent, "position": position, "target": target,
              "up": [0, 1, 0] if position[:2] == target[:2] else [0, 0, 1]}
    return {"output": {"size": size}, "camera": camera, "nodes": [{"model": data_uri(gcode.encode()), **node}]}


def array(server, scene, name):
    reply = server.render(scene, pass_=name, format="npy")
    assert reply.status_code == 200, reply.text
    return np.load(io.BytesIO(reply.content))


@pytest.mark.parametrize("foot, lean", [(45, 0), (60, 0.3), (70, 0.9), (30, -0.3), (20, -0.7)])
@pytest.mark.parametrize("size", [160, 400])
def test_a_wall_of_layers_finer_than_a_pixel_is_the_surface_that_was_sliced(server, foot, lean, size):
    scene = seen(cone(foot, lean, 300), size, 100, [0, -200, 30], [0, 0, 30])
    steps = (np.arange(size) + 0.5 - size / 2) * 100 / size
    x, z = np.meshgrid(steps, 30 - steps)
    radius = foot - lean * z
    inside = (z > 2) & (z < 58) & (np.abs(x) < 0.7 * radius)
    x, radius = x[inside], radius[inside]
    y = -np.sqrt(radius**2 - x**2)
    assert np.abs(array(server, scene, "depth")[inside] - (200 + y)).max() < 0.6
    expected = np.column_stack([x / radius, y / radius, np.full(len(x), lean)]) / np.hypot(1, lean)
    cosines = (array(server, scene, "normal")[inside] * expected).sum(axis=1)
    assert (cosines < np.cos(np.radians(5))).mean() < 0.01
    shades = server.picture(scene)[..., 1]
    assert (np.abs(np.diff(shades, axis=0)[inside[1:]]) > 6).mean() < 0.01


def test_each_layer_shows_as_a_line_when_there_is_room(server):
    shades = server.picture(seen(cone(2, 0, 20), 256, 6.4, [0, -50, 2], [0, 0, 2]))[52:204, 128, 1]
    # A layer is eight pixels tall.
    assert np.abs(np.fft.rfft(shades - shades.mean())).argmax() == len(shades) / 8
    assert np.ptp(shades) > 20


@pytest.mark.parametrize("size", [64, 1024])
def test_the_top_is_solid_and_a_lower_layer_shows_the_infill(server, size):
    def heights(**node):
        depths = array(server, seen(cone(20, 0, 30), size, 24, [0, 0, 50], [0, 0, 0], **node), "depth")
        return 50 - depths

    assert_near(heights(), 6, 0.02)
    cut = heights(layer=15)
    # Lines of 0.45 mm lie 3 mm apart, over a floor of four layers.
    assert (np.abs(cut - 3) < 0.15).mean() == pytest.approx(0.17, abs=0.04)
    assert (np.abs(cut - 0.8) < 0.02).mean() > 0.75


def test_a_section_shows_infill_that_a_whole_print_hides(server):
    scene = seen(cone(45, 0, 300), 256, 48, [0, 0, 100], [0, 0, 0])
    heights = 100 - array(server, {**scene, "sections": [{"point": [0, 0, 30], "normal": [0, 0, 1]}]}, "depth")
    assert (heights > 29).mean() == pytest.approx(0.17, abs=0.04)


def test_a_pick_names_the_object_and_lands_on_its_bead(server):
    gcode = START + ";MESH:left\n" + path([-9 - 5j, -9 + 5j], 0.2) + ";MESH:right\n" + path([9 - 5j, 9 + 5j], 0.2)
    with Stream(server) as stream:
        stream.load(seen(gcode, 200, 20, [0, 0, 50], [0, 0, 0]))
        hits = [stream.pick(x, 100) for x in (10, 189, 100)]
    assert [hit["part_name"] for hit in hits] == ["left", "right", None]
    assert_near(hits[1]["position"], [8.95, -0.05, 0.2], 0.02)


def test_a_print_casts_a_shadow_and_takes_a_finish(server):
    gcode = cone(8, 0, 40)
    bare, grounded = (server.picture(gcode, size=96, zoom=0.6, ground=ground)[..., 3] for ground in (False, True))
    assert (grounded[bare == 0] > 20).sum() > 100
    red, _, blue, _ = server.picture(gcode, size=96, look="product", finish="gold")[48, 48]
    assert red > blue + 30


def test_gcode_that_prints_nothing_is_an_empty_model(server):
    problem(server.render("G28\nG1 X10 Y10\nM84\n"), 422, "empty_model")
