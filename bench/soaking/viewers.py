"""Streams that stay open through the load, and check each final frame."""

import json
import random
import threading
import time
from dataclasses import replace

import websocket

from bench.frames import ack_of, split_frame
from bench.soaking.cases import Stored
from bench.soaking.client import PATIENCE
from bench.soaking.ledger import Fault, Ledger
from bench.soaking.pictures import Card, Pixels, check_picture


class WorkerLost(Exception):
    pass


class Viewer:
    def __init__(self, port: int, ledger: Ledger) -> None:
        self._socket = websocket.create_connection(f"ws://127.0.0.1:{port}/v1/stream", PATIENCE, http_no_proxy=["*"])
        self._ledger = ledger
        self._seq = 0

    def close(self) -> None:
        self._socket.shutdown()

    def send(self, kind: str, **fields: object) -> None:
        self._seq += 1
        self._socket.send(json.dumps({"type": kind, "seq": self._seq, **fields}))

    def expect(self, pixels: Pixels) -> None:
        started = time.monotonic()
        while time.monotonic() < started + PATIENCE:
            message = self._socket.recv()
            if not message:
                raise Fault("unanswered", "the stream closed")
            if isinstance(message, str):
                self._check_text(message, started)
                continue
            frame, image = split_frame(message)
            self._socket.send(ack_of(frame))
            if frame["final"] and frame["seq"] == self._seq:
                check_picture(image, pixels)
                return self._ledger.count("finals")
        raise Fault("unanswered", "no final frame came")

    def _check_text(self, message: str, started: float) -> None:
        if json.loads(message)["type"] != "error":
            return
        # One death may come between a frame and the next change.
        if "times in a row" in message and self._ledger.kills_since(started) >= 2:
            raise WorkerLost
        raise Fault("wrong answer", message)


def _look(viewer: Viewer, stored: Stored, done: threading.Event) -> None:
    model = random.choice(stored.models)
    query, pixels = random.choice(list(model.pictures.items()))
    options = {name: int(value) for name, value in (option.split("=") for option in query.split("&"))}
    viewer.send("scene", scene={"output": {"size": options["size"]}, "nodes": [{"model": model.id, "up": "auto"}]})
    viewer.send("camera", camera={"azimuth": options["azimuth"]})
    viewer.expect(pixels)
    card = Card.draw_from(random.Random())
    viewer.send("scene", scene=card.scene())
    for _ in range(random.randrange(20)):
        card = replace(card, color=random.randbytes(3), background=random.randbytes(3))
        viewer.send("patch", patch=[{"op": "add", "path": "/background", "value": "#" + card.background.hex()}])
        viewer.send("patch", patch=[{"op": "add", "path": "/nodes/0/material/color", "value": "#" + card.color.hex()}])
        viewer.expect(card.pixels())
        if done.is_set():
            return


def keep_viewing(port: int, stored: Stored, done: threading.Event, ledger: Ledger) -> None:
    """Each stream ends without a goodbye, often with a frame under way, and another takes its place."""
    while not done.is_set() and not ledger.must_stop():
        try:
            viewer = Viewer(port, ledger)
            ledger.count("streams")
            try:
                _look(viewer, stored, done)
            finally:
                viewer.close()
        except WorkerLost:
            ledger.count("streams given up")
        except Fault as fault:
            ledger.fail(fault, "a stream")
        except (OSError, websocket.WebSocketException) as error:
            ledger.fail(Fault("unanswered", repr(error)), "a stream")
