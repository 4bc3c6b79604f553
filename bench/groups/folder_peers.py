"""The peers' ways through a folder, each on every core."""

import os
import queue
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from bench.camera import Camera
from bench.measure import Failure, Sample, Stopwatch
from bench.peers.peer import Peer
from bench.peers.process import PeerProcess, tune

CORES = len(os.sched_getaffinity(0))


class WarmPeers:
    """One process a core. Their start, their shaders, and each model's camera and fastest variant are not timed."""

    def __init__(self, name: str, output: Path) -> None:
        self.name = name
        self._output = output
        self._tuned: dict[Path, tuple[Camera, str]] = {}
        self._idle: queue.SimpleQueue[PeerProcess] = queue.SimpleQueue()
        for _ in range(CORES):
            self._idle.put(PeerProcess(name, cull=False))
        output.mkdir()

    def learn(self, paths: list[Path]) -> list[Path]:
        """Returns those that this peer can draw."""
        process = self._idle.get()
        for path in dict.fromkeys(paths):
            with suppress(Failure):
                tuned = process.call(tune, path)
                process.call(_save, path, *tuned, self._output / "trial.png")
                self._tuned[path.resolve()] = tuned
        self._idle.put(process)
        return [path for path in paths if path.resolve() in self._tuned]

    def draw(self, paths: list[Path]) -> Sample:
        def draw_one(path: Path) -> None:
            process = self._idle.get()
            try:
                process.call(_save, path, *self._tuned[path.resolve()], self._output / f"{path.name}.png")
            finally:
                self._idle.put(process)

        stopwatch = Stopwatch()
        with ThreadPoolExecutor(CORES) as executor:
            list(executor.map(draw_one, paths))
        return Sample(stopwatch.milliseconds(), (self._output / f"{paths[0].name}.png").read_bytes(),
                      variant=f"{CORES} processes")

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


def _save(peer: Peer, path: Path, camera: Camera, variant: str, output: Path) -> None:
    peer.clear()
    output.write_bytes(peer.thumbnail(path, camera, variant))


class F3d:
    """One process a file, and one at a time on each core. They share an X server, whose start is not timed."""

    def __init__(self, output: Path) -> None:
        self._output = output
        output.mkdir()

    @staticmethod
    def reads(path: Path) -> bool:
        return path.suffix.lower() in (".stl", ".ply", ".obj", ".glb")

    def __enter__(self) -> "F3d":
        if not (shutil.which("f3d") and shutil.which("Xvfb")):
            raise Failure("it needs the packages f3d and xvfb")
        self._screen = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE,
                                        stderr=subprocess.DEVNULL, text=True)
        assert self._screen.stdout
        self._display = ":" + self._screen.stdout.readline().strip()
        return self

    def __exit__(self, *failure: object) -> None:
        self._screen.terminate()
        self._screen.communicate()

    def draw(self, paths: list[Path]) -> Sample:
        """One round, since it takes minutes."""
        if not self.draw_one(paths[0]):
            raise Failure("it drew nothing")
        stopwatch = Stopwatch()
        with ThreadPoolExecutor(CORES) as executor:
            drawn = sum(map(bool, executor.map(self.draw_one, paths)))
        return Sample(stopwatch.milliseconds(), b"", variant=f"{CORES} at a time, {drawn} drawn")

    def draw_one(self, path: Path, *flags: str) -> Path | None:
        output = self._output / f"{path.name}.png"
        output.unlink(missing_ok=True)
        subprocess.run(["f3d", "--dry-run", "--no-background", "--resolution=512,512", f"--output={output}", *flags,
                        str(path)], env={**os.environ, "DISPLAY": self._display}, capture_output=True)
        return output if output.exists() else None
