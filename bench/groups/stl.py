"""Binary STL to 512 px PNG."""

from bench.groups.untextured import Shape, case
from bench.models import files, shapes

SHAPES: list[Shape] = [shapes.organic, shapes.cad]
TARGETS = {5_000: 4.0, 100_000: 6.0, 1_000_000: 10.0}

CASES = [case("stl", files.stl, shape, triangles, target)
         for shape in SHAPES for triangles, target in TARGETS.items()]
