"""What a moving frame may give up for speed, and what it may not."""

import numpy as np
import pytest

from harness import Server, pixels
from scenes import flat_scene, matte, sun, to_level, unit
from stream_peer import Stream

WIDTH, HEIGHT = 203, 150  # Neither is a whole number of cells or bands.


def draft_of(server, *nodes, **keys):
    """One unit to a pixel."""
    scene = flat_scene(*nodes, background="black", **keys)
    scene["camera"]["extent"] = HEIGHT
    with Stream(server, adaptive="false", quality=100, width=WIDTH, height=HEIGHT) as stream:
        stream.load(scene)
        return pixels(stream.until("frame", final=False)["image"])[..., 1].astype(int)


def test_a_smooth_surface_is_shaded_smoothly(server):
    corners = [[-120, -90, 0], [120, -90, 0], [120, 90, 0], [-120, 90, 0]]
    mesh = {"positions": corners, "indices": [0, 1, 2, 0, 2, 3], "normals": [[x, y, 400] for x, y, _ in corners]}
    toward = unit([3, 2, 1.6])
    x, y = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, HEIGHT / 2 - 0.5 - np.arange(HEIGHT))
    expected = to_level(unit(np.dstack([x, y, np.full_like(x, 400)])) @ toward)
    errors = np.abs(draft_of(server, matte(mesh), lights=[sun(toward)]) - expected)
    assert errors.max() < 4 and errors.mean() < 0.6


@pytest.mark.parametrize("left", [-20.5, -19.5, -18.5, -17.5])
def test_a_wire_one_pixel_wide_shows_against_its_own_mesh(server, left):
    wall = [[-200, -99, 0], [200, -99, 0], [0, 400, 0]]
    # It is turned from the light, so it is dark.
    wire = [[left, -99, 5], [left + 1, -99, 8], [left + 1, 99, 8], [left, 99, 5]]
    mesh = {"positions": wall + wire, "indices": [0, 1, 2, 3, 4, 5, 3, 5, 6]}
    draft = draft_of(server, matte(mesh), lights=[sun([1, 0, 2])])
    assert set(np.nonzero(draft < 128)[1]) == {int(left + WIDTH / 2)}
    assert (draft[:, int(left + WIDTH / 2)] < 30).all()


def test_gl_finds_nothing_in_an_empty_scene():
    with Server("--workers", 1, "--visibility", "gl") as server:
        assert (draft_of(server) == 0).all()
