"""Runs a peer in a process of its own, where its work is timed."""

import functools
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from bench.camera import Y_UP, Z_UP, Camera, fit
from bench.measure import Failure, Sample, Stopwatch
from bench.peers.peer import Peer, placed_points, read_parts

NAMES = ("VTK", "pyrender")
Answer = TypeVar("Answer")
_tuned: dict[Path, tuple[Camera, str]] = {}  # A process has one peer.


class PeerProcess:
    def __init__(self, name: str, cull: bool) -> None:
        self._name = name
        self._cull = cull
        self._executor: ProcessPoolExecutor | None = None

    def run(self, job: Callable[..., Sample], *arguments: object) -> Sample:
        return self.call(job, *arguments)

    def call(self, job: Callable[..., Answer], *arguments: object) -> Answer:
        """Calls job(peer, *arguments) in the peer's process. A peer that crashes is started again for the next."""
        self._executor = self._executor or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        try:
            return self._executor.submit(_run, self._name, self._cull, job, *arguments).result()
        except BrokenExecutor as error:
            self.close()
            raise Failure("its process crashed") from error

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown()
            self._executor = None


def thumbnail(peer: Peer, path: Path, camera: Camera | None = None) -> Sample:
    return _time(peer, path, *tune(peer, path, camera))


def _time(peer: Peer, path: Path, camera: Camera, variant: str) -> Sample:
    peer.clear()
    stopwatch = Stopwatch()
    picture = peer.thumbnail(path, camera, variant)
    return Sample(stopwatch.milliseconds(), picture, variant=variant)


def tune(peer: Peer, path: Path, camera: Camera | None = None) -> tuple[Camera, str]:
    """Fits a camera unless one is given, and finds the fastest variant. A peer is charged for neither."""
    if path not in _tuned:
        up = Z_UP if path.suffix.lower() in (".stl", ".3mf") else Y_UP
        camera = camera or fit(placed_points(read_parts(path)), up=up)
        _tuned[path] = camera, _fastest_variant(peer, path, camera)
    return _tuned[path]


def _fastest_variant(peer: Peer, path: Path, camera: Camera) -> str:
    best = dict.fromkeys(peer.variants(path), float("inf"))
    for trial in range(4):
        for variant in best if len(best) > 1 else ():
            best[variant] = min(best[variant], _time(peer, path, camera, variant).milliseconds)
        # The first trial also compiles shaders, so it rules out only what is far behind.
        limit = 1.5 * min(best.values()) + (500 if trial == 0 else 0)
        best = {variant: milliseconds for variant, milliseconds in best.items() if milliseconds <= limit}
    return min(best, key=best.__getitem__)


def _run(name: str, cull: bool, job: Callable[..., Answer], *arguments: object) -> Answer:
    try:
        return job(_start(name, cull), *arguments)
    except Exception as error:  # A peer's own exceptions may not survive pickling.
        raise Failure(f"{type(error).__name__}: {error}") from None


@functools.cache
def _start(name: str, cull: bool) -> Peer:
    # Each library reads its settings as it is imported, and only its own process should load it.
    if name == "VTK":
        os.environ["VTK_DEFAULT_OPENGL_WINDOW"] = "vtkEGLRenderWindow"
        from bench.peers.vtk_peer import Vtk
        return Vtk(cull)
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    import OpenGL
    OpenGL.ERROR_CHECKING = False  # Else glGetError follows every call.
    from OpenGL.raw.EGL import _errors
    _errors._error_checker = None  # PyOpenGL leaves this undefined when checks are off, and then reads it.
    from bench.peers.pyrender_peer import Pyrender
    return Pyrender()
