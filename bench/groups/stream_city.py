"""A city of towers, and ways through it."""

import math
from pathlib import Path

import numpy as np

from bench.models import glb
from bench.models.shapes import Mesh
from bench.models.store import stored

PLOT = 40.0  # Metres from one street to the next.
TRIANGLES_A_BUILDING = 4000
MOST_DESIGNS = 2500  # Up to 10 million triangles no two buildings are alike. A larger city repeats them.


def _building(random: np.random.Generator) -> Mesh:
    """A tower with set-back storeys and sunken windows: rings of points, from the ground to the roof's middle."""
    bays = int(random.integers(3, 6))
    around = 16 * bays
    rings = TRIANGLES_A_BUILDING // (2 * around) + 1
    # Each bay and each storey has four points: the two edges of its window, on the wall and sunken.
    edges = np.array([0.2, 0.22, 0.78, 0.8])
    along = 2 * (np.arange(bays)[:, None] + edges).ravel() / bays - 1
    along[[0, -1]] = -1, 0.999
    side = np.ones_like(along)
    outline = np.concatenate([np.column_stack(pair) for pair in
                              ((along, side), (side, -along), (-along, -side), (-side, along))])
    levels = np.arange(rings) // 4 + edges[np.arange(rings) % 4] - edges[0]
    is_sunken = np.outer(np.isin(np.arange(rings) % 4, (1, 2)), np.isin(np.arange(around) % 4, (1, 2)))
    reach = np.where(levels > random.uniform(2, 10), random.uniform(0.7, 0.9), 1)[:, None] * np.ones(around)
    reach -= is_sunken * random.uniform(0.02, 0.05)
    reach[-1], levels[-1] = 0, levels[-2]
    plan = reach[..., None] * outline * random.uniform(9, 15, 2)
    heights = (levels * random.uniform(3, 8)).repeat(around)
    positions = np.column_stack([plan[..., 0].ravel(), heights, plan[..., 1].ravel()])
    index = np.arange(rings * around).reshape(rings, around)
    beside = np.roll(index, -1, axis=1)
    corners = (index[:-1], beside[:-1], beside[1:], index[:-1], beside[1:], index[1:])
    return Mesh(positions, np.stack(corners, axis=-1).reshape(-1, 3))


def _plots_a_side(triangles: int) -> int:
    """An even number, so that a street runs through the middle."""
    return 2 * round(math.sqrt(triangles / TRIANGLES_A_BUILDING) / 2)


def _city(triangles: int) -> bytes:
    random, side = np.random.default_rng(5), _plots_a_side(triangles)
    middles = (np.arange(side) + 0.5 - side / 2) * PLOT
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * side * PLOT / 2
    ground = Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))
    designs = [_building(random) for _ in range(min(side * side, MOST_DESIGNS))]
    chosen = 1 + random.permutation(side * side) % len(designs)
    plots = ((x, 0.0, z) for x in middles.tolist() for z in middles.tolist())
    return glb.instanced([ground, *designs], [(0, (0, 0, 0)), *zip(chosen.tolist(), plots)])


def model(triangles: int) -> Path:
    return stored(f"city-{triangles}.glb", lambda: _city(triangles))


def from_above(triangles: int, seconds: float) -> dict[str, object]:
    return {"azimuth": 20 * seconds, "elevation": 40, "target": [0, 0, 0],
            "distance": 1.6 * PLOT * _plots_a_side(triangles)}


def from_the_street(triangles: int, seconds: float) -> dict[str, object]:
    """Walks up the middle street from near its end, looking from side to side."""
    z = 0.45 * PLOT * _plots_a_side(triangles) - 10 * seconds
    return {"position": [0, 1.7, z], "target": [5 * float(np.sin(seconds)), 3, z - 10], "fov": 60}
