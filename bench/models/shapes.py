"""Closed, consistently wound meshes with +Y up."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bench.camera import Floats

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Mesh:
    positions: Floats
    triangles: Integers
    uvs: Floats | None = None

    def turned(self, rotation: Floats) -> "Mesh":
        return replace(self, positions=self.positions @ rotation.T)

    def face_normals(self) -> Floats:
        """As long as twice each triangle's area."""
        a, b, c = (self.positions[self.triangles[:, corner]] for corner in range(3))
        return np.asarray(np.cross(b - a, c - a))

    def vertex_normals(self) -> Floats:
        corners, count = self.triangles.ravel(), len(self.positions)
        return unit(np.column_stack([np.bincount(corners, axis.repeat(3), count) for axis in self.face_normals().T]))


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-30)[:, None]
    return scaled


def join(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    return Mesh(np.concatenate([mesh.positions for mesh in meshes]),
                np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts)]))


def _grid(rows: int, columns: int, seam: bool = False) -> Integers:
    """The triangles of a grid that closes both ways. With a seam, its first row and column are stored again."""
    index = np.arange((rows + seam) * (columns + seam)).reshape(rows + seam, -1)
    if not seam:
        index = np.pad(index, (0, 1), mode="wrap")
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.asarray(np.stack([a, c, b, a, d, c], axis=-1), np.int64).reshape(-1, 3)


def organic(triangles: int, with_uvs: bool = False) -> Mesh:
    """A fat, bumpy trefoil knot. Like a scan, it has small even triangles and hides parts of itself."""
    columns = round((triangles / 12) ** 0.5)
    rows = round(triangles / 2 / columns)
    t = np.arange(rows + with_uvs) * 2 * np.pi / rows
    angle = np.arange(columns + with_uvs)[:, None] * 2 * np.pi / columns
    path = np.column_stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.2 * np.sin(3 * t)])
    along = unit(np.column_stack([np.cos(t) + 4 * np.cos(2 * t), 4 * np.sin(2 * t) - np.sin(t), -3.6 * np.cos(3 * t)]))
    side = unit(np.cross(along, np.array([0.0, 0, 1])))
    outward = np.cos(angle) * side[:, None] + np.sin(angle) * np.cross(along, side)[:, None]
    smooth = path[:, None] + 0.8 * outward
    random = np.random.default_rng(1)
    bumps = sum(np.sin(smooth @ random.normal(0, frequency, 3) + random.uniform(0, 7)) * 0.05 / frequency
                for frequency in np.geomspace(1.5, 14, 12))
    positions = (smooth + np.asarray(bumps)[..., None] * outward).reshape(-1, 3)
    uvs = np.stack(np.meshgrid(angle[:, 0], 3 * t), axis=-1).reshape(-1, 2) / (2 * np.pi) if with_uvs else None
    return Mesh(10 * positions, _grid(rows, columns, with_uvs), uvs)


def _lathe(profile: list[tuple[float, float]], segments: int, x: float = 0, z: float = 0) -> Mesh:
    """Turns a closed outline of (radius, height) about a vertical axis."""
    radius, height = np.array(profile).T[:, :, None]
    angle = np.arange(segments) * 2 * np.pi / segments
    positions = np.stack(np.broadcast_arrays(x + radius * np.sin(angle), height, z + radius * np.cos(angle)), axis=-1)
    return Mesh(positions.reshape(-1, 3), _grid(len(profile), segments))


def ball(segments: int) -> Mesh:
    """With a radius of 1, and a bore too fine to see, so that no triangle at a pole is degenerate."""
    angles = np.linspace(0.001, np.pi - 0.001, segments // 2)
    return _lathe(list(zip(np.sin(angles), -np.cos(angles))), segments)


def _ring(inner: float, outer: float, low: float, high: float) -> list[tuple[float, float]]:
    return [(inner, low), (outer, low), (outer, high), (inner, high)]


def cad(triangles: int) -> Mesh:
    """A heat exchanger: a bundle of tubes between flanges. As in a CAD export, most triangles are long slivers."""
    tubes = round(triangles**0.5 / 3.2)
    flanges = [_ring(2, 46, -44, -38), _ring(36, 43, -2, 1), _ring(36, 46, 36, 40)]
    segments = -(-triangles // (8 * (tubes + len(flanges))))
    parts = [_lathe(flange, segments) for flange in flanges]
    radius = 19 / tubes**0.5
    for tube in range(tubes):
        reach, turn = 33 * ((tube + 0.5) / tubes) ** 0.5, tube * np.pi * (3 - 5**0.5)
        parts.append(_lathe(_ring(0.7 * radius, radius, -38, 44), segments, reach * np.cos(turn), reach * np.sin(turn)))
    return join(parts)


def assembly(parts: int) -> list[Mesh]:
    """Bushes of many sizes, 200 triangles each, stacked in a block."""
    side = int(np.ceil(parts ** (1 / 3)))
    sizes = np.random.default_rng(4).uniform(2.5, 5, (parts, 2))
    return [_lathe(_ring(radius / 2, radius, 10 * y - height, 10 * y + height), 25, 10 * x, 10 * z)
            for (y, x, z), (radius, height) in zip(np.ndindex(side, side, side), sizes)]


def split_rims(mesh: Mesh) -> Mesh:
    """Gives a CAD shape's level faces vertices of their own, so that vertex normals keep its rims sharp."""
    level = np.abs(unit(mesh.face_normals())[:, 1:2]) > 0.5
    keys, triangles = np.unique(2 * mesh.triangles + level, return_inverse=True)
    return Mesh(mesh.positions[keys // 2], triangles.reshape(-1, 3))


def point_cloud(points: int) -> Mesh:
    return Mesh(organic(2 * points).positions, np.zeros((0, 3), np.int64))
