"""A stream's client that times what it sees."""

import json
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import websocket

from bench.frames import ack_of, split_frame
from bench.measure import Failure

WIDTH, HEIGHT = 1280, 720
CameraPath = Callable[[float], dict[str, object]]  # From seconds.


@dataclass(frozen=True)
class Frame:
    header: dict[str, Any]
    image: bytes
    delay: float  # Milliseconds since the change that it shows was sent.
    arrival: float


class Client:
    def __init__(self, port: int, asset: str, adaptive: bool = True, video: bool = False, **scene: object) -> None:
        query = f"width={WIDTH}&height={HEIGHT}&background=white&adaptive={str(adaptive).lower()}"
        query += "&codec=vp9&window=16" if video else ""
        self._socket = websocket.create_connection(f"ws://127.0.0.1:{port}/v1/stream?{query}", 300, http_no_proxy=["*"])
        self._sent: list[float] = []
        self.video: list[bytes] = []  # Since the last key frame.
        scene["nodes"] = [{"model": asset}]
        self.send("scene", scene=scene)

    def close(self) -> None:
        self._socket.shutdown()

    def send(self, kind: str, **fields: object) -> None:
        self._sent.append(time.perf_counter())
        self._socket.send(json.dumps({"type": kind, "seq": len(self._sent) - 1, **fields}))

    def fitted_camera(self, width: int, height: int) -> dict[str, Any]:
        """The automatic camera for a picture of this size."""
        self.send("resize", width=width, height=height, report=True)
        while message := self._socket.recv():
            if isinstance(message, bytes):
                self._socket.send(ack_of(split_frame(message)[0]))
            elif (answer := json.loads(message))["type"] == "error":
                break
            elif answer["type"] == "loaded" and answer["seq"] == len(self._sent) - 1:
                return dict(answer["camera"])
        raise Failure(message or "the stream closed")

    def frame(self) -> Frame:
        while isinstance(message := self._socket.recv(), str):
            if not message or json.loads(message)["type"] == "error":
                raise Failure(message or "the stream closed")
        now = time.perf_counter()
        header, image = split_frame(message)
        self._socket.send(ack_of(header))
        if header["format"] == "vp9":
            self.video = [*([] if header["key"] else self.video), image]
        return Frame(header, image, 1000 * (now - self._sent[header["seq"]]), now)

    def latest(self, final: bool = False) -> Frame:
        """The first frame, or the final one, that shows the last change."""
        while (frame := self.frame()).header["seq"] < len(self._sent) - 1 or frame.header["final"] < final:
            pass
        return frame

    def fly(self, path: CameraPath, seconds: float) -> list[Frame]:
        """Moves the camera 60 times a second, as a browser would. Returns the frames after the first second."""
        def move() -> None:
            while (elapsed := time.perf_counter() - start) < 1 + seconds:
                self.send("camera", camera=path(elapsed))
                time.sleep(1 / 60 - (time.perf_counter() - start) % (1 / 60))

        start, frames = time.perf_counter(), []
        mover = threading.Thread(target=move)
        mover.start()
        while mover.is_alive():
            frames.append(self.frame())
        self.send("camera", camera=path(1 + seconds))
        self.latest(final=True)
        timed = [frame for frame in frames if frame.arrival > start + 1 and not frame.header["final"]]
        if len(timed) < 4:
            raise Failure(f"only {len(timed)} frames came in {seconds} seconds")
        return timed


def frame_time(frames: list[Frame]) -> float:
    return 1000 * (frames[-1].arrival - frames[0].arrival) / (len(frames) - 1)


def delay(frames: list[Frame]) -> float:
    return statistics.median(frame.delay for frame in frames)
