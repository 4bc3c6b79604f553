"""Lines and points in a stream: drafts, their levels of detail, and picking."""

import numpy as np
import pytest

from harness import data_uri, pixels, wait_until
from scenes import flat_scene, unlit
from stream_peer import Stream

SIDE = 128


def ply(points, edges=()):
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element edge {len(edges)}\nproperty int vertex1\nproperty int vertex2\n" if len(edges) else ""
    return f"{header}end_header\n".encode() + np.asarray(points, "<f4").tobytes() + np.asarray(edges, "<i4").tobytes()


def coil(count, turns):
    """Wound round a ball."""
    slopes = np.linspace(0.2, np.pi - 0.2, count)
    angles = np.linspace(0, 2 * np.pi * turns, count)
    return np.column_stack([np.sin(slopes) * np.cos(angles), np.cos(slopes), np.sin(slopes) * np.sin(angles)])


def next_draft(stream):
    stream.send("camera", camera={"azimuth": 30})
    return pixels(stream.until("frame", final=False, seq=stream.seq)["image"])[..., :3].astype(int)


@pytest.mark.parametrize("degrees", [3, 26.6, 40, 70])
def test_a_thin_line_is_unbroken_and_even_in_a_draft(server, degrees):
    line = unlit({"mode": "line_strip", "positions": [[x, 0.3] for x in np.linspace(-60, 60, 300)]})
    scene = flat_scene({**line, "rotation": {"axis": [0, 0, 1], "degrees": degrees}}, background="black")
    with Stream(server, adaptive="false", quality=100, width=64, height=64) as stream:
        stream.load(scene)
        is_lit = pixels(stream.until("frame", final=False)["image"])[..., 1] > 128
    assert (is_lit.sum(axis=1 if degrees > 45 else 0) == 1).all()


@pytest.mark.parametrize("model", [
    lambda: ply(coil(400_000, 400)),
    lambda: ply(coil(120_000, 9), np.arange(119_999)[:, None] + [0, 1]),
], ids=["points", "lines"])
def test_levels_of_detail_keep_a_draft_true_and_leave_a_still_alone(server, model):
    scene = {"output": {"width": SIDE, "height": SIDE}, "background": "black", "nodes": [{"model": data_uri(model())}]}
    with Stream(server, adaptive="false", quality=100, width=SIDE, height=SIDE) as stream:
        stream.load(scene)
        whole = pixels(stream.until("frame", final=False)["image"])[..., :3].astype(int)
        still = stream.final()
        wait_until(lambda: (next_draft(stream) != whole).any(), "a draft from the levels")
        draft = next_draft(stream)
        assert (stream.final() == still).all()
    # What is lit moves by less than a pixel, and is as much and as bright.
    is_lit, was_lit = draft[..., 2] > 40, whole[..., 2] > 40
    shifts = [np.roll(was_lit, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    assert not (is_lit & ~np.any(shifts, axis=0)).any() and is_lit[np.all(shifts, axis=0)].all()
    assert is_lit.sum() == pytest.approx(was_lit.sum(), rel=0.02)
    assert draft.mean() == pytest.approx(whole.mean(), rel=0.04)


@pytest.mark.parametrize("count", [5, 300, 20_000])
def test_picking_hits_just_where_automatically_sized_points_show(server, count):
    positions = np.random.default_rng(count).uniform(-1, 1, (count, 3)).round(3)
    scene = {"output": {"width": 512, "height": 512},
             "nodes": [{"mesh": {"mode": "points", "positions": positions.tolist()}}]}
    is_hit = server.picture(scene, antialias="false")[..., 3] > 0
    rim = np.argwhere(is_hit != np.roll(is_hit, 1, axis=1))
    with Stream(server, width=512, height=512) as stream:
        stream.load(scene)
        for y, x in rim[::len(rim) // 20].tolist():
            assert (stream.pick(x, y)["pointer"] is not None) == is_hit[y, x], (x, y)
