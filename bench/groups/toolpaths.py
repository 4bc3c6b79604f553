"""100 MB of G-code: its thumbnail against that of a text STL of the same size, and turning it over a stream."""

from functools import partial
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import untextured
from bench.groups.costs import relative
from bench.groups.stream import SECONDS, _case, _flight_result, _viewing
from bench.groups.stream_client import HEIGHT, WIDTH, frame_time
from bench.measure import Result, verdict
from bench.models import files, gcode
from bench.models.shapes import organic
from bench.models.store import stored

SIZE = 100_000_000
BYTES_IN_A_FACET = 255


def _model() -> Path:
    return stored("pot.gcode", partial(gcode.pot, SIZE))


def _thumbnail(bench: Bench, name: str) -> Result:
    stl = untextured.model("text.stl", files.text_stl, organic, SIZE // BYTES_IN_A_FACET)
    return relative(bench, name, partial(bench.server.render, _model()), partial(bench.server.render, stl), 2)


def _turning(bench: Bench, name: str) -> Result:
    """It stands upright, and the camera is pinned, as in the viewer."""
    with _viewing(bench, _model(), adaptive=False, up="auto") as (_, _, client):
        camera = client.fitted_camera(WIDTH, HEIGHT)
        frames = client.fly(lambda seconds: {**camera, "azimuth": 40 * seconds}, SECONDS)
    return _flight_result(name, frames, verdict("30 a second", frame_time(frames) <= 1000 / 30))


CASES = [Case("G-code against a text STL, 100 MB", _thumbnail), _case("Turning 100 MB of G-code", _turning)]
