"""Meshes, nodes and their placement."""

import base64

import numpy as np
import pytest

from harness import binary_stl, box, data_uri, obj, text_stl, texture
from scenes import (BLUE, CLEAR, GREEN, RED, SIDE, WHITE, assert_near, at, coverage, flat_scene, outline, pixel_centres,
                    rectangle, sun, to_linear, unit, unlit)

CORNERS = [[-10, -5, 0], [20, -5, 0], [20, 15, 0], [-10, 15, 0]]
QUARTER_TURN = {"axis": [0, 0, 1], "degrees": 90}


def packed(numbers, kind):
    return base64.b64encode(np.asarray(numbers, kind).tobytes()).decode()


@pytest.mark.parametrize("mesh", [
    {"positions": CORNERS, "indices": [[0, 1, 2], [0, 2, 3]]},
    {"positions": np.ravel(CORNERS).tolist(), "indices": [0, 1, 2, 0, 2, 3]},
    {"positions": packed(CORNERS, "<f4"), "indices": packed([0, 1, 2, 0, 2, 3], "<u4")},
    {"positions": [CORNERS[corner][:2] for corner in (0, 1, 2, 0, 2, 3)]},
    {"positions": CORNERS, "mode": "triangle_fan"},
    {"positions": CORNERS, "mode": "triangle_strip", "indices": [0, 1, 3, 2]},
    {"positions": CORNERS, "mode": "polygon"},
    {"positions": CORNERS[::-1], "mode": "polygon", "front_face": "cw"},
    {"positions": CORNERS, "faces": [{"indices": [0, 1, 2, 3]}]},
    {"positions": CORNERS, "faces": [{"indices": [3, 2, 1, 0]}], "front_face": "cw"},
])
def test_every_way_to_write_a_rectangle_faces_the_front(server, mesh):
    node = unlit(mesh, double_sided=False)
    picture = server.picture(flat_scene(node))
    assert (outline(picture), coverage(picture)) == ((22, 17, 52, 37), 600)
    assert coverage(server.picture(flat_scene({**node, "rotation": [0, 1, 0, 0]}))) == 0
    assert coverage(server.picture(flat_scene({**node, "scale": [-1, 1, 1]}))) == 600


@pytest.mark.parametrize("placement", [
    {"scale": [2, 1, 1], "rotation": QUARTER_TURN, "translation": [5, -3, 0]},
    {"scale": [2, 1, 1], "rotation": [0, 0, 0.5 ** 0.5, 0.5 ** 0.5], "translation": [5, -3, 0]},
    {"transform": [{"rotate": QUARTER_TURN}, {"scale": [1, 2, 1]}, {"translate": [5, -3, 0]}]},
    {"matrix": [[0, -1, 0, 5], [2, 0, 0, -3], [0, 0, 1, 0], [0, 0, 0, 1]]},
    {"matrix": [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, -3, 0, 1]},
])
def test_every_way_to_place_a_node(server, placement):
    # (x, y) goes to (5 - y, 2x - 3), and the parent then moves it 10 to the left.
    tree = {"translation": [-10, 0, 0], "children": [{**unlit(rectangle(0, 0, 10, 4)), **placement}]}
    assert outline(server.picture(flat_scene(tree))) == (23, 15, 27, 35)


def test_names_share_meshes_and_materials_and_hidden_nodes_hide_their_children(server):
    scene = flat_scene({"mesh": "tile", "material": "red", "children": [{"mesh": "tile", "translation": [10, 0, 0]}]},
                       {"visible": False, "translation": [-20, 0, 0], "children": [{"mesh": "tile"}]},
                       meshes={"tile": rectangle(0, 0, 4, 4)}, materials={"red": {"type": "unlit", "color": "red"}})
    picture = server.picture(scene)
    assert (coverage(picture), at(picture, 2, 2), at(picture, 12, 2)) == (32, RED, RED)


@pytest.mark.parametrize("shape, from_front, from_above", [
    ("box", 1, 1), ("plane", 0, 1), ("sphere", np.pi / 4, np.pi / 4), ("cylinder", 1, np.pi / 4),
    ("cone", 0.5, np.pi / 4),
])
def test_shapes_are_one_unit_across_and_face_outwards(server, shape, from_front, from_above):
    node = {**unlit({"shape": shape}, double_sided=False), "scale": 40}
    assert coverage(server.picture(flat_scene(node))) == pytest.approx(1600 * from_front, rel=0.01)
    above = server.picture(flat_scene({**node, "rotation": {"axis": [1, 0, 0], "degrees": 90}}))
    assert coverage(above) == pytest.approx(1600 * from_above, rel=0.01)
    assert outline(above) == (12, 12, 52, 52)


@pytest.mark.parametrize("seed", range(8))
def test_a_concave_polygon_covers_its_area_once(server, seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 15, endpoint=False) * random.choice([-1, 1])
    x, y = random.uniform(5, 30, 15) * [np.cos(angles), np.sin(angles)]
    star = unlit({"mode": "polygon", "positions": np.column_stack([x, y]).tolist()}, opacity=0.6)
    picture = server.picture(flat_scene(star))
    assert picture[..., 3].max() == 153
    assert coverage(picture) / 0.6 == pytest.approx(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2, rel=0.02)


@pytest.mark.parametrize("opacity", [1, 0.6])
@pytest.mark.parametrize("jitter", [0, 0.2])
def test_shared_edges_leave_no_gap_and_no_overlap(server, jitter, opacity):
    # Without jitter, every edge runs through pixel centres.
    count = 25
    points = np.indices((count, count)).reshape(2, -1).T + np.random.default_rng(1).uniform(-1, 1, (625, 2)) * jitter
    cells = [(i, i + count, i + count + 1, i, i + count + 1, i + 1) for i in range(600) if (i + 1) % count]
    sheet = unlit({"positions": (points * 3 - 36.5).tolist(), "indices": np.ravel(cells).tolist()}, opacity=opacity)
    for antialias in True, False:
        assert (server.picture(flat_scene(sheet), antialias=antialias)[..., 3] == 255 * opacity).all()


def test_faces_have_their_own_materials_and_uvs(server):
    stripes = {"type": "unlit", "texture": {"source": texture([[GREEN, BLUE]]), "filter": "nearest"}}
    mesh = {"positions": [[x, y] for y in (-30, 30) for x in (-30, -10, 10, 30)],
            "faces": [{"indices": [0, 1, 5, 4]},
                      {"indices": [1, 2, 6, 5], "material": stripes, "uvs": [[1, 0], [0, 0], [0, 1], [1, 1]]},
                      {"indices": [2, 3, 7, 6], "material": "red"}]}
    picture = server.picture(flat_scene(unlit(mesh), materials={"red": {"type": "unlit", "color": "red"}}))
    assert [at(picture, x, 0) for x in (-20, -5, 5, 20)] == [WHITE, BLUE, GREEN, RED]


def test_vertex_colours_blend_in_linear_light(server):
    picture = server.picture(flat_scene(unlit(rectangle(colors=["black", "white", "white", "black"]))))
    assert_near(to_linear(picture[..., 0]), pixel_centres()[0] / SIDE + 0.5, 0.012)


def test_the_nearer_of_two_crossing_surfaces_shows(server):
    tilted = {**unlit(rectangle(), "red"), "rotation": {"axis": [0, 1, 0], "degrees": 20}}
    picture = server.picture(flat_scene(tilted, unlit(rectangle(), "blue")))
    assert (at(picture, -0.5, 0), at(picture, 0.5, 0)) == (RED, BLUE)


def test_without_the_depth_test_later_nodes_cover_earlier_ones(server):
    nodes = [unlit(rectangle(left, z=z), color, depth_test=False)
             for left, z, color in [(-20, 9, "red"), (-10, -9, "lime"), (10, 0, "blue")]]
    picture = server.picture(flat_scene(*nodes))
    assert [at(picture, x, 0) for x in (-25, -15, 0, 15)] == [CLEAR, RED, GREEN, BLUE]


def brightness_across(server, triangles, write):
    """The light along the middle row of a model lit from the front and right, and the x of each pixel."""
    node = {"model": data_uri(write(triangles)), "material": {"type": "phong", "color": "white", "specular": "black"}}
    picture = server.picture(flat_scene(node, lights=[sun((1, 0, 2))]))
    return to_linear(picture[SIDE // 2, 10:-10, 0]), pixel_centres()[0][0, 10:-10]


@pytest.mark.parametrize("write", [binary_stl, text_stl, obj])
def test_a_models_sharp_edges_stay_crisp(server, write):
    turn = np.array([[1, 0, -1], [0, 1, 0], [1, 0, 1]]) * [0.5 ** 0.5, 1, 0.5 ** 0.5]
    light, x = brightness_across(server, box((40, 40, 40)) @ turn, write)
    assert_near(light, np.where(x < 0, unit((-1, 0, 1)) @ unit((1, 0, 2)), unit((1, 0, 1)) @ unit((1, 0, 2))), 0.01)


@pytest.mark.parametrize("write", [binary_stl, text_stl, obj])
def test_a_models_curves_are_smooth(server, write):
    rim = [(30 * np.sin(angle), 30 * np.cos(angle)) for angle in np.radians(np.arange(0, 360, 15))]
    tube = [triangle for (x, z), (u, w) in zip(rim, rim[1:] + rim[:1]) for triangle in
            ([(x, -30, z), (u, -30, w), (u, 30, w)], [(x, -30, z), (u, 30, w), (x, 30, z)])]
    light, x = brightness_across(server, tube, write)
    assert_near(light, (x + 2 * np.sqrt(900 - x ** 2)) / 30 / 5 ** 0.5, 0.02)


@pytest.mark.parametrize("write, up, tall_axis", [
    (binary_stl, "auto", 2), (text_stl, "auto", 2), (obj, "auto", 1), (obj, "x", 0), (obj, "-z", 2), (text_stl, "y", 1),
])
def test_the_up_axis_stands_upright(server, write, up, tall_axis):
    tower = write(box(1 + 3 * np.eye(3)[tall_axis]))
    left, top, right, bottom = outline(server.picture(tower, size=200, up=up, azimuth=0, elevation=0,
                                                      projection="orthographic"))
    assert (bottom - top) / (right - left) == pytest.approx(4, rel=0.05)
