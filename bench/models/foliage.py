"""A tree's crown of leaf cards."""

import io

import numpy as np
from PIL import Image, ImageDraw

from bench.models import glb
from bench.models.shapes import Mesh, unit


def tree(cards: int, alpha_mode: str) -> bytes:
    """Cards of one size fill a ball at random, so more of them make it denser. A leaf covers two fifths of its card."""
    random = np.random.default_rng(5)
    centres = unit(random.normal(size=(cards, 3))) * random.random((cards, 1)) ** (1 / 3)
    along = unit(random.normal(size=(cards, 3)))
    across = unit(np.cross(along, random.normal(size=(cards, 3))))
    uvs = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    corners = centres[:, None] + 0.06 * ((uvs[:, :1] - 0.5) * across[:, None] + (uvs[:, 1:] - 0.5) * along[:, None])
    triangles = (4 * np.arange(cards)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    leaf = Image.new("RGBA", (256, 256), (60, 130, 40, 0))
    ImageDraw.Draw(leaf).ellipse((60, 4, 196, 252), (60, 130, 40, 255))
    file = io.BytesIO()
    leaf.save(file, "PNG")
    return glb.cards(Mesh(corners.reshape(-1, 3), triangles, np.tile(uvs, (cards, 1))), file.getvalue(), alpha_mode)
