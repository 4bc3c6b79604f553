"""What a moving frame may give up for speed, and what it may not."""

import base64

import numpy as np
import psutil
import pytest

from harness import Server, pixels, wait_until
from scenes import flat_scene, matte, sun, to_level, unit, unlit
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


def grid_mesh(side, place, keep=lambda x, y: np.ones_like(x, bool), **attributes):
    """Each function takes x and y from -1 to 1."""
    def packed(array, kind):
        return base64.b64encode(np.ascontiguousarray(array, kind).tobytes()).decode()

    x, y = np.indices((side, side)) / (side - 1) * 2 - 1
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1][keep(x, y)[:-1, :-1]]
    lists = {"positions": place, **attributes}
    return {"indices": packed(corners[:, None] + [0, side, side + 1, 0, side + 1, 1], "<u4"),
            **{name: packed(np.stack(make(x, y), -1), "<f4") for name, make in lists.items()}}


def exact_and_simplified(server, *nodes):
    """The first draft comes before the levels of detail. The other is the last of those that follow it."""
    def draft():
        return pixels(stream.until("frame", final=False, seq=stream.seq)["image"])[..., :3].astype(int)

    def is_simplifying():
        return any(psutil.Process(thread.id).status() == psutil.STATUS_RUNNING
                   for worker in psutil.Process(server.pid).children(recursive=True) for thread in worker.threads())

    scene = flat_scene(*nodes, background="lime")
    scene["camera"]["extent"] = 1.9
    with Stream(server, adaptive="false", quality=100, width=200, height=200) as stream:
        stream.load(scene)
        exact = draft()
        stream.final()
        wait_until(lambda: not is_simplifying())
        stream.send("camera", camera=scene["camera"])
        simplified = draft()
    assert (exact != simplified).any(), "no level of detail was used"
    return exact, simplified


def test_fine_colors_on_a_flat_mesh_outlast_simplifying(server):
    def colors(x, y):
        field = np.sin(12 * x) * np.cos(12 * y) / 2 + 0.5
        return field, 0 * x, 1 - field

    mesh = grid_mesh(400, lambda x, y: (x, y, 0 * x), colors=colors)
    exact, simplified = exact_and_simplified(server, unlit(mesh))
    assert np.abs(exact - simplified).mean() < 3
    assert simplified[..., 1].max() < 30


def test_meshes_that_meet_on_a_curve_show_no_crack(server):
    def dome(x, y):
        return x + np.sin(9 * y) / 20 * (1 - x * x), y, -(x * x + y * y) / 2

    disc = grid_mesh(300, dome, lambda x, y: np.hypot(x, y) < 0.6)
    rest = grid_mesh(300, dome, lambda x, y: np.hypot(x, y) >= 0.6)
    _, simplified = exact_and_simplified(server, matte(disc, "red"), matte(rest, "blue"))
    assert simplified[..., 1].max() < 128


@pytest.mark.parametrize("output_pass", ["color", "normal", "id"])
def test_many_small_parts_look_the_same_once_they_are_merged(server, output_pass):
    random = np.random.default_rng(1)
    tip = {"positions": [[0, 0, 1], [1, 0, 0], [0, 1, 0], [-1, -1, 0]], "indices": [0, 1, 2, 0, 2, 3, 0, 3, 1],
           "colors": ["red", "lime", "blue", "white"]}
    nodes = [{"mesh": "tip" if i % 3 else "box", "material": "ab"[i % 2], "id": i + 1,
              "translation": [i % 20 * 3 - 30, i // 20 * 3 - 30, 0], "rotation": unit(random.normal(size=4)).tolist(),
              "scale": (random.uniform(0.7, 1.5, 3) * random.choice([-1, 1], 3)).tolist()} for i in range(400)]
    scene = flat_scene(*nodes, meshes={"tip": tip, "box": {"shape": "box"}},
                       materials={"a": {"color": "orange", "double_sided": False}, "b": {"color": "white"}})
    drafts = []
    with Stream(server, adaptive="false", quality=100, width=400, height=400, **{"pass": output_pass}) as stream:
        stream.load(scene)
        for _ in range(3):
            drafts.append(pixels(stream.until("frame", final=False, seq=stream.seq)["image"]).astype(int))
            stream.send("camera", camera=scene["camera"])
    assert drafts[0][..., :3].std() > 20
    assert (np.abs(drafts[2] - drafts[0]) > 12).mean() < 0.002
