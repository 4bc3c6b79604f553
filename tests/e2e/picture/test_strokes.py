"""Lines, points and wireframes."""

import numpy as np
import pytest

from harness import texture
from scenes import (BLUE, CLEAR, RED, WHITE, assert_near, at, coverage, flat_scene, matte, outline, project, rectangle,
                    sun, to_level, unlit)


@pytest.mark.parametrize("width", [1, 2, 5, 12])
@pytest.mark.parametrize("degrees", [0, 20, 45, 90])
def test_a_line_has_its_width_at_any_angle(server, width, degrees):
    line = unlit({"mode": "lines", "positions": [[-100, 0], [100, 0]]}, line_width=width)
    picture = server.picture(flat_scene({**line, "rotation": {"axis": [0, 0, 1], "degrees": degrees}}))
    steepness = max(np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))
    crossings = picture[16:48] if degrees > 45 else picture[:, 16:48]
    # A line's width is rounded to quarters of a pixel.
    assert coverage(crossings) / 32 * steepness == pytest.approx(width, abs=0.125)


def slanted_line(degrees, pieces=1, color="white", **material):
    steps = np.linspace(-100, 100, pieces + 1)[:, None]
    positions = steps * [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))] + [0.3, 0.1]
    return unlit({"mode": "line_strip", "positions": positions.tolist()}, color, **material)


def along_the_line(values, degrees):
    """The sum across the line, at each of its middle 32 columns or rows."""
    return values[16:48].sum(axis=1) if 45 < degrees < 135 else values[:, 16:48].sum(axis=0)


@pytest.mark.parametrize("antialias", ["true", "false"])
@pytest.mark.parametrize("width, pieces", [(0.1, 1), (1, 1), (1, 900), (1.5, 70)])
def test_a_thin_line_covers_as_much_in_every_column(server, width, pieces, antialias):
    for degrees in (2, 14, 26.6, 37, 44, 52, 75, 88, 110, 143):
        picture = server.picture(flat_scene(slanted_line(degrees, pieces, line_width=width)), antialias=antialias)
        sums = along_the_line(picture[..., 3] / 255, degrees)
        assert sums.min() > 0.24 and np.ptp(sums) < 0.01, degrees


@pytest.mark.parametrize("degrees", [3, 20, 70])
def test_a_dark_line_is_no_paler_where_it_falls_between_pixels(server, degrees):
    line = slanted_line(degrees, color="black")
    for scene in (flat_scene(line, background="white"), flat_scene(line, unlit(rectangle()))):
        assert_near(along_the_line(1 - server.picture(scene)[..., 1] / 255, degrees), 1, 0.09)


def test_colors_and_textures_run_along_a_line_in_perspective(server):
    ends = np.array([[-1, 0, -1.5], [4, 0, -6]])
    camera = {"position": [0, 0, 0], "target": [0, 0, -1], "fov": 90}
    # Where each pixel's ray meets the line.
    slopes = (np.arange(14, 50) + 0.5 - 32) / 32
    shares = (1 + 1.5 * slopes) / (5 - 4.5 * slopes)
    line = {"mode": "lines", "positions": ends.tolist()}
    colored = unlit({**line, "colors": [[0, 0, 0], [1, 1, 1]]}, line_width=4)
    assert_near(server.picture(flat_scene(colored, camera=camera))[32, 14:50, 1], to_level(shares))
    ramp = texture([[(level, level, level, 255) for level in range(256)]])
    painted = unlit({**line, "uvs": [[0, 0.5], [1, 0.5]]}, texture=ramp, line_width=4)
    assert_near(server.picture(flat_scene(painted, camera=camera))[32, 18:50, 1], 256 * shares[4:], 3)


def test_a_stroke_with_normals_is_lit_as_its_node_turns_them(server):
    dot = matte({"mode": "points", "positions": [[0, 0, 0]], "normals": [[0, 0, 1]]}, point_size=8)
    scene = flat_scene({**dot, "rotation": {"axis": [0, 1, 0], "degrees": 60}}, lights=[sun((0, 0, 1))])
    assert_near(at(server.picture(scene), 0, 0)[:3], to_level(0.5))


@pytest.mark.parametrize("mode", ["points", "lines"])
def test_a_wide_stroke_shows_from_outside_the_picture(server, mode):
    picture = server.picture(flat_scene(unlit({"mode": mode, "positions": [[40, 0], [60, 0]]}, line_width=24,
                                              point_size=24)))
    assert outline(picture)[0::2] == (60, 64)


@pytest.mark.parametrize("mode, sides", [("lines", "x.x."), ("line_strip", "xxx."), ("line_loop", "xxxx"),
                                         ("points", "....")])
def test_line_modes_join_the_right_corners(server, mode, sides):
    square = {"mode": mode, "positions": [[-20, -20], [20, -20], [20, 20], [-20, 20]]}
    picture = server.picture(flat_scene(unlit(square, line_width=4, point_size=4)))
    middles = [at(picture, x, y) for x, y in [(0, -20), (20, 0), (0, 20), (-20, 0)]]
    assert middles == [WHITE if side == "x" else CLEAR for side in sides]
    assert at(picture, -19.5, -19.5) == WHITE


@pytest.mark.parametrize("size", [2, 6, 20])
@pytest.mark.parametrize("distance", [1, 1000])
def test_a_point_has_its_size_at_any_distance(server, size, distance):
    dot = unlit({"mode": "points", "positions": [0, 0, -distance]}, point_size=size)
    picture = server.picture(flat_scene(dot, camera={"position": [0, 0, 0], "target": [0, 0, -1]}))
    assert outline(picture) == (32 - size / 2, 32 - size / 2, 32 + size / 2, 32 + size / 2)


def test_a_wireframe_draws_edges_only(server):
    picture = server.picture(flat_scene(unlit(rectangle(-20, -20, 20, 20), wireframe=True, line_width=2)))
    assert [at(picture, x, y) for x, y in [(0, 20), (20, 0), (-20, 0), (0, -20), (0.5, 0.5)]] == [WHITE] * 5
    assert at(picture, 8, -8) == at(picture, -8, 8) == CLEAR


def test_a_see_through_line_is_as_faint_at_its_joints(server):
    strip = {"mode": "line_strip", "positions": [[x, 0] for x in range(-30, 31, 2)]}
    assert server.picture(flat_scene(unlit(strip, line_width=6, opacity=0.4)))[..., 3].max() == 102


def test_a_surface_hides_the_strokes_behind_it(server):
    line = unlit({"mode": "lines", "positions": [[-30, 0, -2], [30, 0, -2]]}, "red", line_width=4)
    dot = unlit({"mode": "points", "positions": [[20, 20, -2]]}, "red", point_size=6)
    picture = server.picture(flat_scene(line, dot, unlit(rectangle(left=0), "blue")))
    assert [at(picture, x, y) for x, y in [(-20, 0), (20, 0), (20, 20)]] == [RED, BLUE, BLUE]


@pytest.mark.parametrize("mode", ["line_loop", "points"])
@pytest.mark.parametrize("width", [1, 5])
@pytest.mark.parametrize("elevation", [8, 30, 70])
def test_strokes_show_whole_on_the_surface_that_they_lie_on(server, elevation, width, mode):
    positions = [[-0.3, 0, -0.3], [0.3, 0, -0.25], [0.2, 0, 0.3], [-0.3, 0, 0.2]]
    strokes = unlit({"mode": mode, "positions": positions}, "red", line_width=width, point_size=width)
    scene = {"camera": {"target": [0, 0, 0], "distance": 2, "elevation": elevation}, "background": "black"}
    alone = server.picture({**scene, "nodes": [strokes]}, size=128)
    on_floor = server.picture({**scene, "nodes": [strokes, unlit({"shape": "plane"}, "black")]}, size=128)
    assert alone[..., 0].sum() > 0
    assert on_floor[..., 0].sum() == pytest.approx(alone[..., 0].sum(), rel=0.02)


def test_a_line_that_passes_the_camera_is_cut_not_lost(server):
    rail = unlit({"mode": "lines", "positions": [[1, -1, -20], [1, -1, 50]]}, line_width=3)
    picture = server.picture(flat_scene(rail, camera={"position": [0, 0, 0], "target": [0, 0, -1], "fov": 90}))
    columns, rows = project([(1, -1, -z) for z in (1.1, 2, 9)], (0, 0, 0), (0, 0, -1), 90, 64, 64)
    assert (picture[rows.astype(int), columns.astype(int), 3] == 255).all()
    assert coverage(picture[:30]) == 0
