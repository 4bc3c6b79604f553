"""Binary STL to 512 px PNG."""

from bench.groups.untextured import TARGETS, Shape, case
from bench.models import files, shapes

SHAPES: list[Shape] = [shapes.organic, shapes.cad]

CASES = [case("stl", files.stl, shape, triangles, target)
         for shape in SHAPES for triangles, target in TARGETS.items()]
