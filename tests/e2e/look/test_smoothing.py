"""Sculptures are smooth and machined parts crisp, unless an angle is given."""

import io

import numpy as np
import pytest

from harness import binary_stl, obj, problem
from scenes import unit


def lathe(profile, sides, jitter=0.0):
    """The triangles of a solid of revolution about Y, from its (radius, height) pairs, bottom first."""
    turns = np.arange(sides) + np.random.default_rng(1).uniform(-jitter, jitter, (len(profile), sides))
    radii, heights = np.transpose(profile)[..., None]
    rings = np.dstack([radii * np.sin(turns * 2 * np.pi / sides), heights + 0 * turns,
                       radii * np.cos(turns * 2 * np.pi / sides)])
    after = np.roll(rings, -1, axis=1)
    a, b, c, d = rings[:-1], after[:-1], after[1:], rings[1:]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


ARC = np.linspace(0, np.pi, 8)
PEBBLE = lathe(np.column_stack([np.sin(ARC).round(9), -np.cos(ARC)]), 10, jitter=0.25)
NUT = lathe([(0, -1), (0.8, -1), (1, -0.8), (1, 0.8), (0.8, 1), (0, 1)], 10)


def sharpest_step(server, body, **options):
    """The largest angle between the normals of neighbouring pixels, in degrees, away from the outline."""
    reply = server.render(body, size=200, format="npy", up="y", **{"pass": "normal"}, **options)
    normals = unit(np.load(io.BytesIO(reply.content))[55:145, 55:145])
    return np.degrees(np.arccos((normals[:, 1:] * normals[:, :-1]).sum(-1).min().clip(-1, 1)))


def test_a_coarse_sculpture_is_smooth_and_a_machined_part_is_crisp(server):
    assert sharpest_step(server, binary_stl(PEBBLE)) < 4
    assert sharpest_step(server, binary_stl(NUT), elevation=0) == pytest.approx(36, abs=0.5)


def test_the_option_gives_the_angle(server):
    assert sharpest_step(server, binary_stl(PEBBLE), crease_angle=0) > 25
    assert sharpest_step(server, binary_stl(NUT), elevation=0, crease_angle=35) == pytest.approx(36, abs=0.5)
    assert sharpest_step(server, binary_stl(NUT), elevation=0, crease_angle=36) < 4
    assert sharpest_step(server, obj(NUT), elevation=0, crease_angle=180) < 4


def test_the_option_replaces_normals_but_not_a_meshs_own_angle(server):
    assert sharpest_step(server, {"nodes": [{"mesh": {"shape": "sphere"}}]}, crease_angle=0) > 2
    corners = PEBBLE.reshape(-1, 3).tolist()
    for keys in {}, {"faces": np.arange(len(corners)).reshape(-1, 3).tolist()}:
        mesh = {"positions": corners, **keys}
        assert sharpest_step(server, {"nodes": [{"mesh": mesh}]}) > 25
        assert sharpest_step(server, {"nodes": [{"mesh": {**mesh, "crease_angle": 80}}]}, crease_angle=0) < 4


def test_a_mesh_has_normals_or_an_angle(server):
    mesh = {"positions": np.eye(3).tolist(), "normals": np.eye(3).tolist(), "crease_angle": 40}
    assert "crease_angle" in problem(server.render({"nodes": [{"mesh": mesh}]}), 422, "invalid_scene")["detail"]
