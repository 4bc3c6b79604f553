"""GLB with five PBR textures to 512 px PNG."""

from functools import partial
from pathlib import Path

from bench.case import thumbnail_case
from bench.models import glb
from bench.models.shapes import organic
from bench.models.store import stored
from bench.models.textures import worn_paint

TARGETS = {256: 4.0, 2048: 6.0}  # By the textures' size.


def model(triangles: int, side: int, image_format: str) -> Path:
    return stored(f"textured-{triangles}-{side}-{image_format}.glb",
                  lambda: glb.textured(organic(triangles, with_uvs=True), worn_paint(side, image_format)))


CASES = [
    thumbnail_case(f"GLB, {triangles:,}, five {side} px {image_format}", partial(model, triangles, side, image_format),
                   TARGETS[side])
    for triangles, side, image_format in ((5_000, 256, "PNG"), (20_000, 2048, "PNG"), (20_000, 2048, "JPEG"))
]
