"""Binary STL to 512 px PNG."""

from bench.groups.untextured import TARGETS, case
from bench.models import files, shapes

CASES = [case("stl", files.stl, shape, triangles, target)
         for shape in (shapes.organic, shapes.cad) for triangles, target in TARGETS.items()]
