"""A polygon that crosses itself is filled by the even-odd rule."""

import numpy as np
import pytest

from harness import problem, texture
from scenes import assert_near, coverage, flat_scene, pixel_centres, to_level, unlit

BOW_TIE = [(-30, -20), (30, 20), (30, -20), (-30, 20)]
STAR = [(30 * np.sin(turn), 30 * np.cos(turn)) for turn in np.arange(5) * 0.8 * np.pi]
# It crosses at a corner, and its two loops run opposite ways.
EIGHT = [(0, 0), (25, 20), (25, -20), (0, 0), (-25, 10), (-25, -10)]
# It never turns the other way, and its ends lie over each other.
CURL = [(-20, -20), (20, -20), (20, 20), (-10, 20), (-10, -28), (0, -28), (0, 10), (10, 10), (10, -10), (-20, -10)]
RANDOM = [np.random.default_rng(seed).uniform(-31, 31, (4 + 3 * seed, 2)).tolist() for seed in range(8)]
ON_A_GRID = [(np.random.default_rng(seed).integers(-3, 4, (12, 2)) * 10 + 0.25).tolist() for seed in range(8)]


def inside(corners):
    """Whether a line to the right from each pixel's centre crosses the outline an odd number of times."""
    x, y = pixel_centres()
    x, y, odd = x + 1 / 1024, y - 1 / 3072, np.zeros(x.shape, bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0)):
        if y0 != y1:
            odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return odd


def as_mode(corners, **keys):
    return {"mode": "polygon", "positions": corners, **keys}


def as_face(corners, **keys):
    return {"faces": [list(range(len(corners)))], "positions": corners, **keys}


@pytest.mark.parametrize("form", [as_mode, as_face])
@pytest.mark.parametrize("corners", [BOW_TIE, STAR, EIGHT, CURL, *RANDOM, *ON_A_GRID])
def test_even_odd(server, form, corners):
    picture = server.picture(flat_scene(unlit(form(corners))), antialias=False)
    assert ((picture[..., 3] > 0) != inside(corners)).sum() <= 1


@pytest.mark.parametrize("form", [as_mode, as_face])
def test_no_place_is_covered_twice_and_all_of_it_faces_one_way(server, form):
    def area(**keys):
        return coverage(server.picture(flat_scene(unlit(form(BOW_TIE, **keys), opacity=0.5, double_sided=False))))

    assert sorted([area(), area(front_face="cw")]) == pytest.approx([0, 1200 / 2], abs=8)


@pytest.mark.parametrize("form", [as_mode, as_face])
def test_colours_and_uvs_run_along_the_edges(server, form):
    x, _ = pixel_centres()
    shown = inside(BOW_TIE)
    colors = ["black", "white", "white", "black"]
    ramp = server.picture(flat_scene(unlit(form(BOW_TIE, colors=colors))), antialias=False)
    assert_near(ramp[shown, 0], to_level((x[shown] + 30) / 60), 2)
    halves = {"source": texture([[0, 255]]), "filter": "nearest"}
    mapped = server.picture(flat_scene(unlit(form(BOW_TIE, uv_projection="xy"), texture=halves)), antialias=False)
    assert_near(mapped[shown & (abs(x) > 2), 0], 255 * (x[shown & (abs(x) > 2)] > 0))


def test_a_hopeless_tangle_is_refused(server):
    corners = np.random.default_rng(1).uniform(-30, 30, (20_000, 2)).tolist()
    assert "tangled" in problem(server.render(flat_scene(unlit(as_mode(corners)))), 422, "limit_exceeded")["detail"]
