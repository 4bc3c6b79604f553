"""The option `edges` draws outlines, creases and borders, and nothing else."""

import numpy as np
import pytest

from scenes import flat_scene, pixel_centres, to_linear, unlit

X, Y = pixel_centres()
SQUARE = [[-20, -20, 0], [20, -20, 0], [20, 20, 0], [-20, 20, 0]]
INSIDE = np.maximum(abs(X), abs(Y)) < 18


def ink(server, scene, **options):
    """How much of each pixel the lines cover, for white surfaces on a white background."""
    picture = server.picture({**scene, "background": "white"}, edges="true", **options)
    return (1 - np.sqrt(to_linear(picture[..., 0]))) / (1 - np.sqrt(to_linear(0x1c)))


@pytest.mark.parametrize("mesh", [
    {"positions": SQUARE, "indices": [0, 1, 2, 0, 2, 3]},
    {"positions": [SQUARE[i] for i in (0, 1, 2, 0, 2, 3)]},
    {"positions": SQUARE, "indices": [0, 1, 2, 0, 3, 2]},
    {"positions": SQUARE, "indices": [0, 1, 2, 2, 1, 0, 0, 2, 3, 3, 2, 0]},
    {"positions": [*SQUARE, [-5, -5, 0], [8, 8, 0]], "indices": [0, 1, 2, 0, 4, 3, 4, 5, 3, 5, 2, 3]},
    {"positions": [*SQUARE, [-20.001, -20, 0], [20, 20.001, 0]], "indices": [0, 1, 2, 4, 5, 3]},
    {"positions": SQUARE, "indices": [0, 1, 2, 0, 2, 3], "colors": [[1, 1, 1]] * 4},
], ids=["shared", "apart", "mixed winding", "stored twice", "T-junctions", "cracked", "coloured"])
def test_a_square_has_a_border_and_no_diagonal(server, mesh):
    lines = ink(server, flat_scene(unlit(mesh)))
    assert lines[INSIDE].max() < 0.01
    assert lines.sum() == pytest.approx(4 * 40, rel=0.05)


@pytest.mark.parametrize("degrees, is_crease", [(10, False), (20, False), (45, True), (100, True)])
def test_a_fold_is_drawn_if_it_is_a_crease(server, degrees, is_crease):
    drop = -20 * np.tan(np.radians(degrees) / 2)
    corners = [[x, y, drop if x else 0] for x in (-20, 0, 20) for y in (-20, 20)]
    roof = {"positions": [corners[i] for i in (0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3)]}
    assert ink(server, flat_scene(unlit(roof)))[INSIDE].sum() == pytest.approx(36 * is_crease, abs=2)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_a_ball_has_an_even_outline_and_nothing_more(server, projection):
    lines = ink(server, {"nodes": [unlit({"shape": "sphere"})]}, size=200, projection=projection)
    y, x = np.indices(lines.shape) - 99.5
    assert lines[np.abs(np.hypot(x, y) - 90) > 3].max() < 0.01
    sectors = np.bincount(((np.arctan2(y, x) / np.pi + 1) * 6).astype(int).ravel(), lines.ravel())[:12]
    # The ball's own bulge hides a little of the line's inner half.
    widths = sectors / (2 * np.pi * 90 / 12)
    assert widths.min() > 0.75 and widths.max() < 1.05


def test_hidden_edges_are_not_drawn(server):
    cover = {"positions": [[1.5 * x, 1.5 * y, 5] for x, y, _ in SQUARE], "mode": "triangle_fan"}
    lines = ink(server, flat_scene(unlit({"positions": SQUARE, "mode": "triangle_fan"}), unlit(cover)))
    assert lines[np.maximum(abs(X), abs(Y)) < 28].max() < 0.01


def test_a_black_model_gets_pale_lines(server):
    picture = server.picture({"nodes": [unlit({"shape": "box"}, "black")]}, edges="true", size=300)
    assert (picture[picture[..., 3] == 255][:, 0] > 150).sum() > 200


def test_the_exact_passes_have_no_lines(server):
    scene = {"nodes": [{"mesh": {"shape": "box"}}]}
    with_edges, without = (server.picture(scene, edges=edges, **{"pass": "depth"}) for edges in ("true", "false"))
    assert (with_edges == without).all()
