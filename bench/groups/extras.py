"""Other stills, by Farframe alone, to show anything that is out of proportion."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bench.case import Bench, Case
from bench.groups.untextured import model
from bench.measure import FARFRAME, Result, Sample, Stopwatch, race
from bench.models import files, scenes, toolpath
from bench.models.shapes import organic
from bench.models.store import stored
from bench.server import serve


def _stl() -> Path:
    return model("stl", files.stl, organic, 100_000)


def _alone(name: str, once: Callable[[Bench], Sample]) -> Case:
    def run(bench: Bench, name: str) -> Result:
        return race(name, {FARFRAME: lambda: once(bench)}, bench.rounds)
    return Case(name, run)


def _file(name: str, file_name: str, make: Callable[[], bytes]) -> Case:
    return _alone(name, lambda bench: bench.server.render(stored(file_name, make)))


def _options(name: str, **options: str) -> Case:
    return _alone(f"STL, 100,000, {name}", lambda bench: bench.server.render(_stl(), **options))


def _first_request(bench: Bench) -> Sample:
    path = _stl()
    stopwatch = Stopwatch()
    with serve(bench.binary) as server:
        start = stopwatch.milliseconds()
        sample = server.render(path)
    return replace(sample, stages={"(start-up before it)": start, **sample.stages})


CASES = [
    _file("JSON, 100,000 inline vertices", "vertices.json", lambda: scenes.inline_vertices(100_000)),
    _file("JSON, 10,000 nodes", "nodes.json", lambda: scenes.scattered_shapes(nodes=10_000, materials=4)),
    _file("JSON, 200 materials", "materials.json", lambda: scenes.scattered_shapes(nodes=200, materials=200)),
    _alone("GLB, 5 million lines", lambda bench: bench.server.render(toolpath.model(5_000_000))),
    _options("default"),
    _options("4096 px", size="4096"),
    _options("fidelity=high", fidelity="high"),
    _options("JPEG", format="jpeg"),
    _options("WebP", format="webp"),
    _alone("STL, 100,000, first request", _first_request),
]
