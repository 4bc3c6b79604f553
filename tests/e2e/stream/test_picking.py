"""Parts, normals, and snapping to corners and edges."""

import numpy as np
import pytest

from access_inputs import store
from review_inputs import blocks, tube
from scenes import project, rectangle, unit
from stream_peer import Stream

SIDE, EYE = 400, (30, 40, 120)
CUBE = {"mesh": {"shape": "box"}, "scale": 20}


class View(Stream):
    """A scene in perspective, in which one picks by where a point shows."""

    def __init__(self, server, *nodes, eye=EYE, **keys):
        super().__init__(server, size=SIDE)
        self.eye = eye
        self.load({"nodes": list(nodes), "camera": {"position": eye, "target": [0, 0, 0], "fov": 20}, **keys})

    def pixel_of(self, point):
        return np.ravel(project([point], self.eye, (0, 0, 0), 20, SIDE, SIDE))

    def snap(self, point, beside=(0, 0)):
        picked = self.pick(*self.pixel_of(point) + beside, snap=True)
        return picked["snapped"], picked["position"]


def test_a_pick_names_the_part_and_passes_through_a_highlight(server):
    with Stream(server, size=100, view="right", projection="orthographic", highlight=1) as stream:
        stream.load({"nodes": [{"name": "pair", "model": store(server, blocks())[-64:]}]})
        for hidden, part, name, x in (None, 2, "Part 2", 3), (2, 1, "left", -1):
            stream.options(hide=hidden)
            picked = stream.pick(50, 50)
            assert [picked[key] for key in ("node", "part", "part_name", "snapped")] == ["pair", part, name, None]
            assert (picked["position"][0], picked["normal"]) == (pytest.approx(x), pytest.approx([1, 0, 0], abs=1e-6))
        assert {stream.pick(0, 0)[key] for key in ("part", "part_name", "normal", "snapped")} == {None}


def test_a_point_on_a_face_is_exact_and_a_diagonal_is_no_edge(server):
    with View(server, CUBE) as view:
        for point in (0, 0, 10), (4, 4, 10), (-4, 4, 10):
            snapped, position = view.snap(point)
            assert (snapped, position[2]) == (None, pytest.approx(10, abs=1e-4))
            assert view.pixel_of(position) % 1 == pytest.approx([0.5, 0.5], abs=1e-3)


def test_corners_and_edges_are_snapped_to_from_inside_and_outside(server):
    with View(server, CUBE) as view:
        for beside in (4, 4), (-4, -4), (5, -3):
            assert view.snap((-10, 10, 10), beside) == ("corner", pytest.approx([-10, 10, 10], abs=1e-9))
            snapped, (x, y, z) = view.snap((-10, 0, 10), beside)
            assert (snapped, x, z) == ("edge", pytest.approx(-10), pytest.approx(10)) and abs(y) < 1
        assert view.snap((-10, 0, 10), (10, 0))[0] is None
        assert view.snap((-10, 0, 10), (-10, 0)) == (None, None)


def test_what_is_hidden_is_passed_over(server):
    with View(server, CUBE) as view:
        assert view.snap((-10, -10, -10))[0] is view.snap((0, -10, -10))[0] is None
    # The square's corner is a pixel inside the cube's outline.
    with View(server, CUBE, {"mesh": rectangle(0, 0, 12.9, 5, z=-23)}, eye=(0, 0, 120)) as view:
        snapped, position = view.snap((12.9, 5, -23))
        assert (snapped, position[2]) == ("edge", 10)


def test_of_two_corners_in_line_the_near_one_wins(server):
    with Stream(server, size=100, view="front", projection="orthographic") as stream:
        stream.load({"nodes": [CUBE]})
        for x, y in (7, 7), (92, 7), (7, 92), (97, 97):
            assert stream.pick(x, y, snap=True)["position"][2] == 10


@pytest.mark.parametrize("sides", [16, 200])
@pytest.mark.parametrize("cut", [None, 1.234])
def test_any_point_of_a_rim_is_on_the_true_circle(server, sides, cut):
    sections = [{"point": [0, 0, cut], "normal": [0, 0, 1]}] if cut else []
    with View(server, {"mesh": tube(12, 17, 10, sides)}, sections=sections) as view:
        for angle in np.random.default_rng(sides).uniform(0, 7, 12):
            snapped, (x, y, z) = view.snap((12 * np.cos(angle), 12 * np.sin(angle), cut or 5), (1, -1))
            assert (snapped, np.hypot(x, y), z) == ("edge", pytest.approx(12, abs=1e-4), pytest.approx(cut or 5))


def test_sections_make_corners_and_take_them_away(server):
    sections = [{"point": [4, 0, 0], "normal": [1, 0, 0]}, {"point": [0, 3, 0], "normal": [0, 1, 0]}]
    with View(server, CUBE, sections=sections) as view:
        for corner in (4, 3, 10), (4, -10, 10), (-10, 3, 10), (4, 3, -10):
            assert view.snap(corner, (2, 2)) == ("corner", pytest.approx(corner))
        snapped, (x, y, _) = view.snap((4, 3, 0))
        assert (snapped, x, y) == ("edge", pytest.approx(4), pytest.approx(3))
        assert view.snap((10, -10, 10)) == (None, None)
        # The outline crosses a diagonal at one of these.
        assert view.snap((4, -4, 10))[0] == view.snap((3, 3, 10), (-12, 0))[0] == view.snap((-3, 3, 10))[0] == "edge"


def test_a_normal_is_the_smooth_surfaces(server):
    with View(server, {"mesh": {"shape": "sphere"}, "scale": 30}) as view:
        picked = view.pick(230, 150, snap=True)
        assert (picked["snapped"], picked["part"]) == (None, None)
        assert picked["normal"] == pytest.approx(unit(picked["position"]), abs=0.01)
