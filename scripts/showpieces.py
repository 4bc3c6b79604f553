"""Writes the models of the gallery's looks into a folder, as STL files, with a scene that stands them together."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.float64]  # Rings of points, each of which closes on itself.


def turned(radii: Grid, heights: Grid) -> Grid:
    """Rings about +Z, with a radius and a height for each point."""
    angles = np.linspace(0, 2 * np.pi, radii.shape[1], endpoint=False)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), np.broadcast_to(heights, radii.shape)], axis=-1)


def vase() -> Grid:
    angles = np.linspace(0, 2 * np.pi, 336, endpoint=False)
    up = np.linspace(0, 1, 120)[:, None]
    outer = (0.27 + 0.13 * np.sin(5.9 * up ** 0.95 - 0.3)) * (1 + 0.07 * np.cos(14 * (angles + 1.9 * up)))
    centre = np.zeros((1, len(angles)))
    radii = np.vstack([centre, outer, outer[::-1] - 0.02, centre])
    return turned(radii, 1.55 * np.vstack([[[0]], up, np.maximum(up[::-1], 0.02), [[0.02]]]))


def gear() -> Grid:
    angles = np.linspace(0, 2 * np.pi, 24 * 8, endpoint=False)
    teeth = 0.47 + 0.035 * np.clip(1.8 * np.cos(24 * angles + np.pi / 8), -1, 1)
    bore = 0.085 + 0.012 * np.sign(np.cos(8 * angles + 0.1))
    section = [(bore, 0), (teeth, 0), (teeth, 0.11), (teeth - 0.012, 0.122), (0.39, 0.122), (0.37, 0.06), (0.19, 0.06),
               (0.17, 0.2), (0.155, 0.215), (bore, 0.215), (bore, 0)]
    radii = np.array([radius + 0 * angles for radius, _ in section])
    return turned(radii, np.array([[height] for _, height in section]))


def knot() -> Grid:
    along = np.linspace(0, 2 * np.pi, 361)[:, None]

    def path(t: Grid) -> Grid:
        return np.stack([np.sin(t) + 2 * np.sin(2 * t), -np.sin(3 * t), 2 * np.cos(2 * t) - np.cos(t)], axis=-1)

    def unit(vectors: Grid) -> Grid:
        return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))

    ahead = unit(path(along + 1e-4) - path(along))
    side = unit(np.cross(ahead, [0, 1, 0]))
    around = np.linspace(0, 2 * np.pi, 48, endpoint=False)[None, :, None]
    points = 0.14 * (path(along) + 0.62 * (np.cos(around) * side - np.sin(around) * np.cross(ahead, side)))
    return np.asarray(points * [1, 1, -1] + [0, 0, points[..., 2].max()])


def pawn() -> Grid:
    foot = [(0, 0), (0.22, 0), (0.23, 0.01), (0.23, 0.05), (0.2, 0.07), (0.205, 0.1), (0.16, 0.13)]
    stem = [(0.065 + 0.09 * (1 - t) ** 2.2, 0.135 + 0.3 * t) for t in np.linspace(0, 1, 20)]
    collar = [(0.125 + 0.018 * np.cos(t), 0.458 + 0.018 * np.sin(t)) for t in np.linspace(-1.5, 1.5, 9)]
    head = [(0.135 * np.cos(t), 0.6 + 0.135 * np.sin(t)) for t in np.linspace(-1.1, np.pi / 2, 40)]
    section = np.array(foot + stem + collar + head)
    return turned(section[:, :1] * np.ones(128), section[:, 1:])


def stl(grid: Grid) -> bytes:
    beside = np.roll(grid, -1, axis=1)
    corners = np.stack([grid[:-1], beside[:-1], beside[1:], grid[:-1], beside[1:], grid[1:]], axis=2).reshape(-1, 3, 3)
    records = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = corners.round(6)
    return bytes(80) + len(records).to_bytes(4, "little") + records.tobytes()


def main() -> None:
    folder = Path(sys.argv[1])
    for make in vase, gear, knot, pawn:
        (folder / f"{make.__name__}.stl").write_bytes(stl(make()))
    nodes: list[dict[str, object]] = [
        {"model": "vase.stl", "translation": [-0.3, 0, -0.35],
         "material": {"color": "#0a8f9c", "roughness": 0.35, "clearcoat": 1, "clearcoat_roughness": 0.05}},
        {"model": "knot.stl", "translation": [0.72, 0, 0], "finish": "gold"},
        {"model": "gear.stl", "translation": [-1.3, 0, 0.25], "finish": "metal"},
        {"model": "pawn.stl", "translation": [-0.05, 0, 0.65],
         "material": {"color": "#e8432e", "roughness": 0.4, "clearcoat": 1}},
        {"model": "pawn.stl", "translation": [1.55, 0, 0.3], "scale": 1.15, "finish": "glass"},
    ]
    scene = {"nodes": [dict(node, up="z") for node in nodes], "camera": {"azimuth": 0, "elevation": 15}}
    (folder / "together.json").write_text(json.dumps(scene))


if __name__ == "__main__":
    main()
