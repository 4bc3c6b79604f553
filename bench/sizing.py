"""Prints the table of costs in docs/cluster.md. Run it with: /usr/bin/python3 -m bench.sizing

It counts processor time, with the server held to one core, so other work on the machine disturbs it little."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import websocket

from bench.frames import ack_of, split_frame
from bench.measure import Failure
from bench.memory import _family, held_by, peak_above_idle
from bench.models import files, glb
from bench.models.shapes import organic
from bench.models.store import stored
from bench.models.textures import worn_paint
from bench.server import Server, serve

BINARY = Path(os.environ.get("FARFRAME_BINARY", Path(__file__).resolve().parents[1] / "build/release/bin/farframe"))
FRAME_RATE = 30
FURTHER_VIEWERS = 4


def _models() -> Iterator[tuple[str, Path]]:
    for size in (5_000, 100_000, 1_000_000):
        yield f"STL, {size:,} triangles", stored(f"organic-{size}.stl", lambda: files.stl(organic(size)))
    yield "GLB, five 2048 px textures", stored(
        "textured-20000-2048-PNG.glb", lambda: glb.textured(organic(20_000, with_uvs=True), worn_paint(2048, "PNG")))


class _Viewer:
    """Frames at full detail, since adaptive ones would follow the machine's load."""

    def __init__(self, port: int, asset: str) -> None:
        address = f"ws://127.0.0.1:{port}/v1/stream?width=1280&height=720&background=white&adaptive=false"
        self._socket = websocket.create_connection(address, 300, http_no_proxy=["*"])
        self._seq = 0
        self._show(True, type="scene", scene={"nodes": [{"model": asset, "up": "auto"}]})

    def close(self) -> None:
        self._socket.shutdown()

    def turn(self, until_final: bool = False) -> None:
        self._show(until_final, type="camera", camera={"azimuth": 7 * self._seq % 360})

    def _show(self, until_final: bool, **change: object) -> None:
        self._seq += 1
        self._socket.send(json.dumps({"seq": self._seq, **change}))
        while True:
            if isinstance(message := self._socket.recv(), str):
                if not message or json.loads(message)["type"] == "error":
                    raise Failure(message or "the stream closed")
                continue
            header = split_frame(message)[0]
            self._socket.send(ack_of(header))
            if header["seq"] == self._seq and header["final"] >= until_final:
                return


def _cpu_seconds(server: Server) -> float:
    """Of the server and its workers, in the kernel and out of it."""
    fields = [(process / "stat").read_text().rpartition(") ")[2].split() for process in _family(server.pid)]
    return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


def _cost(server: Server, work: Callable[[], object]) -> float:
    """Processor seconds for each call, once shaders and levels of detail are made."""
    for _ in range(3):
        work()
    earlier = -1.0
    while (before := _cpu_seconds(server)) > earlier:
        earlier = before
        time.sleep(1)
    calls = 0
    while _cpu_seconds(server) - before < 2:
        for _ in range(10):
            work()
        calls += 10
    return (_cpu_seconds(server) - before) / calls


@contextmanager
def _serve_on_one_core() -> Iterator[Server]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    with serve(BINARY) as server:
        os.sched_setaffinity(0, cores)
        yield server


def _thumbnails(path: Path) -> list[str]:
    with _serve_on_one_core() as server:
        memory = peak_above_idle(server.pid, partial(server.render, path))
        seconds = _cost(server, partial(server.render, path))
    return [f"{1000 * seconds:.0f}", f"{1 / seconds:.1f}", f"{memory / 1e6:.0f}"]


def _viewers(path: Path) -> list[str]:
    def open_stream() -> _Viewer:
        return streams.enter_context(closing(_Viewer(server.port, asset)))

    with _serve_on_one_core() as server, ExitStack() as streams:
        asset = json.loads(server.post("/v1/assets", path).picture)["id"]
        idle = held_by(server.pid)
        first = open_stream()
        seconds = _cost(server, first.turn)
        first.turn(until_final=True)
        memory = held_by(server.pid) - idle
        further = peak_above_idle(server.pid, lambda: [open_stream() for _ in range(FURTHER_VIEWERS)])
    return [f"{1000 * seconds:.0f}", f"{1 / seconds / FRAME_RATE:.1f}", f"{memory / 1e6:.0f}",
            f"{further / FURTHER_VIEWERS / 1e6:.1f}"]


def main() -> None:
    def print_row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    headings = ["Model", "Thumbnail, CPU ms", "Thumbnails a second a core", "Thumbnail, MB", "Frame, CPU ms",
                "Moving viewers a core", "First viewer, MB", "Each further viewer, MB"]
    print_row(*headings)
    print_row(*["---"] * len(headings))
    for name, path in _models():
        print_row(name, *_thumbnails(path), *_viewers(path))


if __name__ == "__main__":
    main()
