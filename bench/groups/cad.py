"""STEP to 512 px PNG, beside F3D, and a stored STEP file's later pictures."""

import base64
import itertools
import json
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from bench.camera import SIZE
from bench.case import Bench, Case
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, race
from bench.models.step import fixtures
from bench.models.store import stored

TARGET = 2.0
F3D_SCRIPT = Path(__file__).parents[1] / "peers" / "f3d_peer.py"
ENDINGS = (".step", ".stp")
SIZES = range(500_000, 3_000_001)  # Bytes, of the files that the target is for.


def _thumbnail(f3d: subprocess.Popen[str], path: Path) -> Sample:
    assert f3d.stdin and f3d.stdout
    with suppress(BrokenPipeError):
        print(path, file=f3d.stdin, flush=True)
    answer = f3d.stdout.readline().split()
    if len(answer) != 2:
        raise Failure("its process failed")
    return Sample(float(answer[0]), base64.b64decode(answer[1]))


def _upload(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    path = model()
    contenders: dict[str, Contender] = {FARFRAME: partial(bench.server.render, path)}
    with ExitStack() as stack:
        if bench.peers:
            f3d = subprocess.Popen([sys.executable, F3D_SCRIPT, str(SIZE)], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            contenders["F3D"] = partial(_thumbnail, stack.enter_context(f3d), path)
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
