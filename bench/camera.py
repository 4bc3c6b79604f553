"""Farframe's automatic camera, worked out for the peers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SIZE = 512
FOV = 30.0
FILL = 0.9
Y_UP = np.eye(3)
Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class Camera:
    pose: Floats  # Camera to world. It looks down its own -Z.
    near: float
    far: float


def fit(points: Floats, azimuth: float = 30, elevation: float = 20, up: Floats = Y_UP) -> Camera:
    """The camera that centres the points' outline and lets it span FILL of the picture."""
    axes = _axes(azimuth, elevation, up)
    x, y, z = (points @ axes).T
    slope = FILL * np.tan(np.radians(FOV) / 2)
    depth = max(((side + slope * z).max() - (side - slope * z).min()) / (2 * slope) for side in (x, y))
    depth = max(depth, z.max() + 0.02 * max(np.ptp(x), np.ptp(y), np.ptp(z)))
    pose = np.eye(4)
    pose[:3, :3] = axes
    pose[:3, 3] = axes @ [_centre(x, depth - z), _centre(y, depth - z), depth]
    return Camera(pose, 0.9 * (depth - z.max()), 1.1 * (depth - z.min()))


def orbit(target: Floats, distance: float, azimuth: float, elevation: float, up: Floats, bounds: Floats) -> Camera:
    """A camera as Farframe pins it for a model that is stood upright, in the coordinates of the file and its bounds."""
    pose = np.eye(4)
    pose[:3, :3] = _axes(azimuth, elevation, up)
    pose[:3, 3] = up @ target + distance * pose[:3, 2]
    middle = float((pose[:3, 3] - bounds.mean(axis=0)) @ pose[:3, 2])
    radius = float(np.linalg.norm(bounds[1] - bounds[0])) / 2
    return Camera(pose, max(middle - radius, distance / 100), middle + radius)


def _axes(azimuth: float, elevation: float, up: Floats) -> Floats:
    a, e = np.radians([azimuth, elevation])
    right = np.array([np.cos(a), 0, -np.sin(a)])
    back = np.array([np.cos(e) * np.sin(a), np.sin(e), np.cos(e) * np.cos(a)])
    return np.asarray(up @ np.column_stack([right, np.cross(back, right), back]))


def _centre(across: Floats, distance: Floats) -> float:
    """Where an eye sees the outline reach equally far to both sides."""
    eye = 0.0
    for _ in range(8):
        seen = (across - eye) / distance
        ends = [seen.argmin(), seen.argmax()]
        eye = float(np.average(across[ends], weights=1 / distance[ends]))
    return eye
