"""What each peer provides, and the work that they share."""

import io
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from bench.camera import Camera, Floats

DEFAULT_COLOR = [0.45, 0.55, 0.7]
POINT_SIZE = 2.0


class Peer(ABC):
    @abstractmethod
    def variants(self, path: Path) -> list[str]:
        """The fair ways to draw this file. The fastest is the one that is timed."""

    @abstractmethod
    def thumbnail(self, path: Path, camera: Camera, variant: str) -> bytes:
        """Reads the file and returns an antialiased PNG with a transparent background."""

    @abstractmethod
    def clear(self) -> None:
        """Frees the last model, which is not part of the timed work."""


def read_parts(path: Path) -> list[tuple[Any, Floats]]:
    """Each trimesh geometry with its place, without trimesh's merging and checking."""
    scene = trimesh.load_scene(path, process=False)
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    return [(scene.geometry[name], matrix) for matrix, name in placed]


def placed_points(parts: list[tuple[Any, Floats]]) -> Floats:
    return np.concatenate([part.vertices @ matrix[:3, :3].T + matrix[:3, 3] for part, matrix in parts])


def is_cloud(part: Any) -> bool:
    return isinstance(part, trimesh.PointCloud)


def plain_color(part: Any) -> list[float] | None:
    """The colour of a part that has no textures and no colours by vertex or face."""
    if part.visual.kind in ("vertex", "face"):
        return None
    material = getattr(part.visual, "material", None)
    slots = ("image", "baseColorTexture", "metallicRoughnessTexture", "normalTexture", "emissiveTexture")
    if any(getattr(material, slot, None) is not None for slot in slots):
        return None
    factor = getattr(material, "baseColorFactor", None)
    return DEFAULT_COLOR if factor is None else [channel / 255 for channel in factor[:3].tolist()]


def encode_png(image: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def finish(pixels: Any, size: int, bottom_up: bool) -> bytes:
    """Turns a frame buffer's premultiplied pixels into a PNG of this size."""
    side = len(pixels)
    # Pillow shares memory with an RGBX buffer, and averages all four of its channels without converting them.
    image = Image.frombuffer("RGBX", (side, side), np.ascontiguousarray(pixels), "raw", "RGBX", 0, 1)
    if side > size:
        image = image.reduce(side // size)
    image = Image.frombuffer("RGBa", image.size, image.tobytes(), "raw", "RGBa", 0, -1 if bottom_up else 1)
    return encode_png(image.convert("RGBA"))
