"""`farframe render` from a cold process, against Debian's F3D."""

import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench.camera import FOV, Y_UP, Z_UP, fit
from bench.case import Bench, Case
from bench.groups import formats, textured, untextured
from bench.groups.folder_peers import F3d
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, Stopwatch, race
from bench.models import files, glb
from bench.models.shapes import cad, organic
from bench.peers.peer import placed_points, read_parts

TARGET, SMALL_FILE_TARGET = 10.0, 12.0


def _farframe(binary: Path, path: Path, output: Path) -> Sample:
    stopwatch = Stopwatch()
    done = subprocess.run([binary, "render", path, "-o", output], capture_output=True, text=True)
    milliseconds = stopwatch.milliseconds()
    if done.returncode != 0:
        raise Failure(done.stderr)
    return Sample(milliseconds, output.read_bytes())


def _camera_flags(path: Path) -> list[str]:
    _, up, back, eye = fit(placed_points(read_parts(path)), up=Z_UP if path.suffix == ".stl" else Y_UP).pose[:3].T
    places = {"position": eye, "focal-point": eye - back, "view-up": up}
    return [f"--camera-view-angle={FOV}",
            *(f"--camera-{name}={','.join(map(str, place))}" for name, place in places.items())]


def _f3d(f3d: F3d, path: Path, flags: list[str]) -> Sample:
    stopwatch = Stopwatch()
    output = f3d.draw_one(path, *flags)
    milliseconds = stopwatch.milliseconds()
    if not output:
        raise Failure("it drew nothing")
    return Sample(milliseconds, output.read_bytes(), variant="no antialiasing, X server running")


def _run(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    path = model()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="farframe-bench-")))
        contenders: dict[str, Contender] = {FARFRAME: partial(_farframe, bench.binary, path, scratch / "picture.png")}
        if bench.peers:
            try:
                contenders["F3D"] = partial(_f3d, stack.enter_context(F3d(scratch / "f3d")), path, _camera_flags(path))
            except Failure as failure:
                return Result(name, failures={"F3D": str(failure)})
        result = race(name, contenders, bench.rounds, SMALL_FILE_TARGET if path.stat().st_size < 1e6 else TARGET)
    return result


MODELS: dict[str, Callable[[], Path]] = {
    "STL, organic, 5,000": partial(untextured.model, "stl", files.stl, organic, 5_000),
    "STL, cad, 100,000": partial(untextured.model, "stl", files.stl, cad, 100_000),
    "GLB, organic, 1,000,000": partial(untextured.model, "glb", glb.plain, organic, 1_000_000),
    "GLB, 500 parts": partial(formats.many_part_glb, 500),
    "GLB, five 2048 px JPEG": partial(textured.model, 20_000, 2048, "JPEG"),
}

CASES = [Case(f"Cold, {name}", partial(_run, model)) for name, model in MODELS.items()]
