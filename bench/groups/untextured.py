"""The cases and targets that the groups of untextured models share."""

from collections.abc import Callable
from pathlib import Path

from bench.case import Case, thumbnail_case
from bench.models.shapes import Mesh
from bench.models.store import stored

# By triangles: how many times as fast as the fastest peer Farframe should be.
TARGETS = {5_000: 4.0, 100_000: 4.0, 1_000_000: 6.0}

Shape = Callable[[int], Mesh]
Writer = Callable[[Mesh], bytes]


def model(suffix: str, write: Writer, shape: Shape, triangles: int) -> Path:
    return stored(f"{shape.__name__}-{triangles}.{suffix}", lambda: write(shape(triangles)))


def case(suffix: str, write: Writer, shape: Shape, triangles: int, target: float | None) -> Case:
    name = f"{suffix.upper()}, {shape.__name__}, {triangles:,}"
    return thumbnail_case(name, lambda: model(suffix, write, shape, triangles), target)
