"""How Farframe's time and memory grow with a binary STL."""

from functools import partial

from bench.case import Bench, Case
from bench.groups.untextured import model
from bench.measure import FARFRAME, Failure, Result, race
from bench.memory import peak_above_idle
from bench.models.files import stl
from bench.models.shapes import organic
from bench.server import serve

MOST_MEMORY = 4  # Times the file's size.


def _run(millions: int, bench: Bench, name: str) -> Result:
    path = model("stl", stl, organic, millions * 1_000_000)
    # A new server, since memory left over from other cases would raise the idle figure and hide the peak.
    with serve(bench.binary) as server:
        try:
            server.render(model("stl", stl, organic, 5_000))
            peak = peak_above_idle(server.pid, partial(server.render, path))
        except Failure as failure:
            return Result(name, failures={FARFRAME: str(failure)})
        result = race(name, {FARFRAME: partial(server.render, path)}, bench.rounds)
    size = path.stat().st_size
    if FARFRAME in result.medians:
        result.columns["ms a million"] = f"{result.medians[FARFRAME].milliseconds / millions:.1f}"
    result.columns |= {"File, MB": f"{size / 1e6:.0f}", "Peak above idle, MB": f"{peak / 1e6:.0f}",
                       "Peak / file": f"{peak / size:.2f}×",
                       "Target": f"under {MOST_MEMORY}×, {'met' if peak < MOST_MEMORY * size else 'missed'}"}
    return result


CASES = [Case(f"STL, {millions} million", partial(_run, millions)) for millions in (1, 3, 10)]
