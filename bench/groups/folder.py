"""`farframe thumbnails` on whole folders. BENCH_FOLDER names a folder of real models to mix in with the generated."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import textured
from bench.groups.folder_peers import F3d, WarmPeers
from bench.groups.formats import WRITERS, many_part_glb
from bench.groups.stl import SHAPES
from bench.groups.untextured import model
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, Stopwatch, race
from bench.memory import held_by
from bench.models import real
from bench.models.files import stl
from bench.models.shapes import cad, organic

WARM_TARGET, F3D_TARGET = 5.0, 10.0
# A round takes seconds, and evens out much of the noise by itself.
MOST_ROUNDS = 3


def _generated() -> list[Path]:
    """300 files, weighted as a library of prints is: mostly STL, and a few large."""
    copies = {model("stl", stl, shape, triangles): count
              for shape in SHAPES for triangles, count in ((5_000, 50), (100_000, 35), (1_000_000, 3))}
    copies |= {model(suffix, write, organic, triangles): count
               for suffix, write in WRITERS.items() for triangles, count in ((5_000, 16), (100_000, 10))}
    copies |= {many_part_glb(500): 4, textured.model(5_000, 256, "PNG"): 12, textured.model(20_000, 2048, "JPEG"): 4}
    return [path for path, count in copies.items() for _ in range(count)]


def _real() -> list[Path]:
    """Only formats that stand alone, since the files are taken out of their folders."""
    folder = os.environ.get("BENCH_FOLDER")
    found = real.find([Path(folder).resolve()] if folder else [])
    return [path for path in found.values() if path.suffix.lower() in real.ALONE]


def _link(folder: Path, sources: list[Path]) -> list[Path]:
    links = [folder / str(number // 1000) / f"{number}{path.suffix.lower()}" for number, path in enumerate(sources)]
    for link, source in zip(links, sources):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(source)
    return links


def _command(bench: Bench, scratch: Path, *options: str) -> list[str]:
    return [str(bench.binary), "thumbnails", str(scratch / "in"), "-o", str(scratch / "out"), *options]


def _thumbnails(bench: Bench, scratch: Path, *options: str, afresh: bool = True) -> Sample:
    """The whole command, with its start and its workers'."""
    if afresh:
        shutil.rmtree(scratch / "out", ignore_errors=True)
    stopwatch = Stopwatch()
    done = subprocess.run(_command(bench, scratch, *options), capture_output=True, text=True)
    milliseconds = stopwatch.milliseconds()
    if done.returncode != 0:
        raise Failure(done.stderr[-300:])
    return Sample(milliseconds, (scratch / "out/0/0.stl.png").read_bytes(), variant=done.stdout.strip())


def _keep_drawn(bench: Bench, scratch: Path, sources: list[Path]) -> list[Path]:
    """Leaves out the real files that are broken on purpose."""
    links = _link(scratch / "in", sources)
    subprocess.run(_command(bench, scratch, "--size", "8"), capture_output=True)
    kept = [source for link, source in zip(links, sources)
            if (scratch / "out" / link.parent.name / f"{link.name}.png").exists()]
    shutil.rmtree(scratch / "in")
    return kept


def _add_rates(result: Result, files: int) -> Result:
    result.columns = {"Files": str(files)} | {f"{who}, files a second": f"{1000 * files / sample.milliseconds:.1f}"
                                              for who, sample in result.medians.items()}
    return result


def _against_warm_peers(bench: Bench, name: str, scratch: Path) -> Result:
    sources = _keep_drawn(bench, scratch, _generated() + _real())
    peers = [WarmPeers(who, scratch / who) for who in bench.peers]
    try:
        for peer in peers:
            sources = peer.learn(sources)
        links = _link(scratch / "in", sources)
        contenders: dict[str, Contender] = {FARFRAME: partial(_thumbnails, bench, scratch)}
        contenders |= {peer.name: partial(peer.draw, links) for peer in peers}
        return _add_rates(race(name, contenders, min(bench.rounds, MOST_ROUNDS), WARM_TARGET), len(links))
    finally:
        for peer in peers:
            peer.close()


def _against_f3d(bench: Bench, name: str, scratch: Path) -> Result:
    sources = _keep_drawn(bench, scratch, [path for path in _generated() + _real() if F3d.reads(path)])
    links = _link(scratch / "in", sources)
    result = race(name, {FARFRAME: partial(_thumbnails, bench, scratch)}, min(bench.rounds, MOST_ROUNDS))
    try:
        with F3d(scratch / "f3d") as f3d:
            theirs = f3d.draw(links) if bench.peers else None
    except Failure as failure:
        theirs, result.failures["F3D"] = None, str(failure)
    _add_rates(result, len(links))
    # F3D frames and lights in its own way, so it has no place among the pictures that are compared.
    if theirs and FARFRAME in result.medians:
        ratio = theirs.milliseconds / result.medians[FARFRAME].milliseconds
        result.columns |= {"F3D, files a second": f"{1000 * len(links) / theirs.milliseconds:.1f}",
                           "Ratio": f"{ratio:.2f}×", "Fastest peer": f"F3D: {theirs.variant}",
                           "Target": f"{F3D_TARGET:g}×, {'met' if ratio >= F3D_TARGET else 'missed'}"}
    return result


def _unchanged(bench: Bench, name: str, scratch: Path) -> Result:
    files = len(_link(scratch / "in", [model("stl", stl, organic, 200)] * 50_000))
    again = partial(_thumbnails, bench, scratch, "--size", "16", afresh=False)
    again()
    result = _add_rates(race(name, {FARFRAME: again}, min(bench.rounds, MOST_ROUNDS)), files)
    result.columns["Summary"] = result.medians[FARFRAME].variant if result.medians else ""
    return result


def _memory(files: int, bench: Bench, name: str, scratch: Path) -> Result:
    kinds = [model("stl", stl, organic, 5_000), model("stl", stl, cad, 100_000), textured.model(5_000, 256, "PNG"),
             *(model(suffix, write, organic, 5_000) for suffix, write in WRITERS.items())]
    _link(scratch / "in", [kinds[number % len(kinds)] for number in range(files)])
    peak = 0
    stopwatch = Stopwatch()
    with subprocess.Popen(_command(bench, scratch), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, held_by(process.pid))
            time.sleep(0.05)
    if process.returncode != 0:
        raise Failure(f"the command ended with status {process.returncode}")
    sample = Sample(stopwatch.milliseconds(), (scratch / "out/0/0.stl.png").read_bytes())
    result = _add_rates(Result(name, medians={FARFRAME: sample}), files)
    result.columns["Peak, MB"] = f"{peak / 1e6:.0f}"
    return result


def _case(name: str, run: Callable[[Bench, str, Path], Result]) -> Case:
    def in_scratch(bench: Bench, name: str) -> Result:
        with tempfile.TemporaryDirectory(prefix="farframe-bench-") as scratch:
            try:
                return run(bench, name, Path(scratch))
            except Failure as failure:
                return Result(name, failures={FARFRAME: str(failure)})
    return Case(name, in_scratch)


CASES = [
    _case("Mixed folder, warm peers", _against_warm_peers),
    _case("Mixed folder, F3D", _against_f3d),
    _case("Second run, 50,000 unchanged", _unchanged),
    *(_case(f"Memory, {files:,} files", partial(_memory, files)) for files in (500, 5_000)),
]
