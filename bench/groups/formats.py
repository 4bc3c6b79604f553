"""Untextured models in other formats to 512 px PNG. FBX is missing because no peer reads it."""

from functools import partial
from pathlib import Path

from bench.case import thumbnail_case
from bench.groups.untextured import TARGETS, Writer, case, model
from bench.models import files, glb
from bench.models.shapes import assembly, cad, organic, point_cloud, split_rims
from bench.models.store import stored

WRITERS: dict[str, Writer] = {"obj": files.obj, "ply": files.ply, "glb": glb.plain, "3mf": files.threemf}


def many_part_glb(parts: int) -> Path:
    return stored(f"parts-{parts}.glb", lambda: glb.plain(*map(split_rims, assembly(parts))))


def cloud(points: int) -> Path:
    return stored(f"points-{points}.ply", lambda: files.ply(point_cloud(points)))


CASES = [
    *(case(suffix, write, organic, triangles, target)
      for suffix, write in WRITERS.items() for triangles, target in TARGETS.items()),
    *(case(suffix, write, cad, 100_000, TARGETS[100_000])
      for suffix, write in (WRITERS | {"glb": lambda mesh: glb.plain(split_rims(mesh))}).items()),
    thumbnail_case("GLB, 500 parts, 100,000", lambda: many_part_glb(500), 10.0),
    thumbnail_case("3MF, 500 parts, 100,000", lambda: stored("parts.3mf", lambda: files.threemf(*assembly(500))),
                   TARGETS[100_000]),
    *(thumbnail_case(f"PLY, {points:,} points", partial(cloud, points), 4.0)
      for points in (500_000, 5_000_000)),
    thumbnail_case("Text STL, organic, 100,000", lambda: model("text.stl", files.text_stl, organic, 100_000),
                   TARGETS[100_000]),
    *(case(suffix, write, organic, triangles, None)
      for suffix, write in (("off", files.off), ("dae", files.collada)) for triangles in (5_000, 100_000)),
]
