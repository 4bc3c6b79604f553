"""Lines, points and wireframes."""

import numpy as np
import pytest

from scenes import BLUE, CLEAR, RED, WHITE, at, coverage, flat_scene, outline, project, rectangle, unlit


@pytest.mark.parametrize("width", [1, 2, 5, 12])
@pytest.mark.parametrize("degrees", [0, 20, 45, 90])
def test_a_line_has_its_width_at_any_angle(server, width, degrees):
    line = unlit({"mode": "lines", "positions": [[-100, 0], [100, 0]]}, line_width=width)
    picture = server.picture(flat_scene({**line, "rotation": {"axis": [0, 0, 1], "degrees": degrees}}))
    steepness = max(np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))
    crossings = picture[16:48] if degrees > 45 else picture[:, 16:48]
    # Four samples a pixel measure a diagonal in steps of about a third of a pixel.
    assert coverage(crossings) / 32 * steepness == pytest.approx(width, abs=0.36 if degrees == 45 else 0.1)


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
