"""STEP to 512 px PNG, beside F3D, and a stored STEP file's later pictures."""

import itertools
import json
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from bench.case import Bench, Case
from bench.measure import FARFRAME, Contender, Result, Sample, Stopwatch, race
from bench.models.step import fixtures
from bench.models.store import stored
from bench.peers.process import PeerProcess

TARGET = 2.0
ENDINGS = (".step", ".stp")
SIZES = range(500_000, 3_000_001)  # Bytes, of the files that the target is for.


def _thumbnail(peer: Any, path: Path) -> Sample:
    peer.clear()
    stopwatch = Stopwatch()
    picture = peer.thumbnail(path, None, "")
    return Sample(stopwatch.milliseconds(), picture)


def _upload(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    path = model()
    contenders: dict[str, Contender] = {FARFRAME: partial(bench.server.render, path)}
    with closing(PeerProcess("F3D", False)) as peer:
        if bench.peers:
            contenders["F3D"] = partial(peer.run, _thumbnail, path)
        result = race(name, contenders, bench.rounds, TARGET if path.stat().st_size in SIZES else None)
    result.columns["MB"] = f"{path.stat().st_size / 1e6:.1f}"
    return result


def _stored(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    """Each picture is from another angle, so none comes from the cache."""
    asset, angles = json.loads(bench.server.post("/v1/assets", model()).picture)["id"], itertools.count()

    def draw() -> Sample:
        return bench.server.request("GET", f"/v1/assets/{asset}/render?azimuth={next(angles)}")

    result = race(name, {FARFRAME: draw}, bench.rounds)
    bench.server.request("DELETE", f"/v1/assets/{asset}", status=204)
    return result


def _generated(count: int) -> Path:
    return stored(f"fixtures-{count}.step", partial(fixtures, count))


def real_cases(places: Iterable[Path]) -> list[Case]:
    """The STEP files among `places`, and those in its folders whose size the target is for."""
    files = [path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place])
             if path.suffix.lower() in ENDINGS and (path == place or path.stat().st_size in SIZES)]
    return [Case(path.name, partial(_upload, partial(Path, path))) for path in files]


CASES = [
    *(Case(f"STEP, {count} fixtures", partial(_upload, partial(_generated, count))) for count in (12, 30, 60)),
    Case("Stored STEP, 60 fixtures", partial(_stored, partial(_generated, 60))),
]
