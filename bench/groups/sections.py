"""Farframe against itself: what a section costs in a still and while it is dragged, and what a negative volume does."""

import io
import statistics
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import stream_peers, untextured
from bench.groups.costs import relative
from bench.groups.stream import _viewing
from bench.groups.stream_client import Client
from bench.measure import Result, Sample
from bench.models import files, glb
from bench.models.shapes import Mesh, assembly, ball, cad, join, organic
from bench.models.store import stored

MOVES = 12
MODELS: dict[str, Callable[[], Path]] = {
    "STL, organic, 1,000,000": partial(untextured.model, "stl", files.stl, organic, 1_000_000),
    "STL, cad, 1,000,000": partial(untextured.model, "stl", files.stl, cad, 1_000_000),
    "GLB, 10,000 parts": partial(stored, "assembly-10000-parts.glb", lambda: glb.plain(*assembly(10_000))),
}


def _moves(client: Client, options_at: Callable[[], dict[str, object]]) -> Sample:
    frames = []
    for _ in range(MOVES):
        client.send("options", options=options_at())
        frames.append(client.latest())
    client.latest(final=True)
    return Sample(statistics.median(frame.delay for frame in frames), stream_peers.cut_out(frames[-1].image),
                  {"render": statistics.median(frame.header["render_ms"] for frame in frames)})


def _drag(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    """Against turning the uncut model. The plane never comes to the same place twice, so no cut is remembered."""
    steps = count()
    with _viewing(bench, model(), adaptive=False) as (server, asset, cut):
        with closing(Client(server.port, asset, adaptive=False)) as whole:
            return relative(bench, name,
                            partial(_moves, cut, lambda: {"section": f"z:{0.3 + next(steps) * 0.0317 % 0.5}"}),
                            partial(_moves, whole, lambda: {"azimuth": 30 + next(steps) % 20}), 2)


def _still(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    plain = partial(bench.server.render, model())
    return relative(bench, name, partial(plain, section="z:0.52"), plain, 1.5)


def _project(triangles: int, role: str) -> bytes:
    """A PrusaSlicer project, in which a ball of a tenth as many triangles lies across a sculpture's surface."""
    solid, round_ = organic(triangles), ball(int((triangles / 10) ** 0.5))
    hole = Mesh(round_.positions * solid.positions.std() + solid.positions[len(solid.positions) // 2], round_.triangles)
    first, end = len(solid.triangles), len(solid.triangles) + len(hole.triangles)
    file = io.BytesIO(files.threemf(join([solid, hole])))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("Metadata/Slic3r_PE_model.config", f"""<config><object id="1">
<volume firstid="0" lastid="{first - 1}"/><volume firstid="{first}" lastid="{end - 1}">
<metadata key="volume_type" value="{role}"/></volume></object></config>""")
    return file.getvalue()


def _negative(triangles: int, bench: Bench, name: str) -> Result:
    cut, added = (partial(bench.server.render, stored(f"{role}-{triangles}.3mf", partial(_project, triangles, role)))
                  for role in ("NegativeVolume", "ModelPart"))
    return relative(bench, name, cut, added, 5)


CASES = [
    *(Case(f"Dragging a section against turning, {what}", partial(_drag, model)) for what, model in MODELS.items()),
    *(Case(f"A section against a thumbnail, {what}", partial(_still, model)) for what, model in MODELS.items()),
    *(Case(f"A negative volume against a second part, 3MF, {triangles:,}", partial(_negative, triangles))
      for triangles in (100_000, 1_000_000)),
]
