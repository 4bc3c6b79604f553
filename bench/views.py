"""Colour, depth and id arrays from many cameras."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench.camera import Camera
from bench.peers.peer import encode_png


@dataclass(frozen=True)
class View:
    color: NDArray[np.uint8]
    depth: NDArray[np.float32]
    id: NDArray[np.uint32]


def montage(views: list[View], cameras: list[Camera]) -> bytes:
    """The three passes of the first, middle and last view, each clear where it holds nothing."""
    rows = []
    for index in (0, len(views) // 2, -1):
        view, camera = views[index], cameras[index]
        nearness = 255 * (camera.far - view.depth) / (camera.far - camera.near)
        depth = np.dstack([nearness.clip(0, 255)] * 3 + [255 * (view.depth > 0)])
        ids = np.dstack([view.id * step % 256 for step in (67, 131, 199)] + [255 * (view.id > 0)])
        rows.append(np.hstack([view.color, depth, ids]))
    return encode_png(Image.fromarray(np.vstack(rows).astype(np.uint8)))
