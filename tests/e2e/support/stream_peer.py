"""A stream's client, for tests."""

import contextlib
import json
import struct
from urllib.parse import urlencode

import websocket

from bench.frames import ack_of, split_frame
from harness import PATIENCE, pixels

# Debian 12's websocket-client is older than this close code.
websocket._abnf.VALID_CLOSE_STATUS += (1013,)


class Stream(contextlib.AbstractContextManager):
    def __init__(self, server, headers=None, path=None, **options):
        """A `path` brings its own query."""
        address = f"ws://127.0.0.1:{server.port}" + (path or f"/v1/stream?{urlencode(options)}")
        self.socket = websocket.create_connection(address, PATIENCE, http_no_proxy=["*"], **(headers or {}))
        self.seq = 0

    def __exit__(self, *failure):
        self.socket.shutdown()

    def send(self, kind, **fields):
        self.seq += 1
        self.socket.send(json.dumps({"type": kind, "seq": self.seq, **fields}))

    def patch(self, path, value, op="add"):
        self.send("patch", patch=[{"op": op, "path": path, "value": value}])

    def acknowledge(self, frame):
        self.socket.send(ack_of(frame))

    def receive(self, acknowledge=True):
        """A frame gets the type "frame", and the end of the stream the type "close"."""
        opcode, data = self.socket.recv_data()
        if opcode == websocket.ABNF.OPCODE_TEXT:
            return json.loads(data)
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            return {"type": "close", "code": struct.unpack_from(">H", data)[0], "reason": data[2:].decode()}
        header, image = split_frame(data)
        frame = {**header, "type": "frame", "image": image}
        if acknowledge:
            self.acknowledge(frame)
        return frame

    def until(self, kind, **wanted):
        while True:
            message = self.receive()
            if message["type"] == kind and wanted.items() <= message.items():
                return message
            assert message["type"] not in ("error", "close"), message

    def ending(self):
        """The codes of the error and of the close that come next."""
        return self.until("error")["code"], self.until("close")["code"]

    def load(self, scene):
        self.send("scene", scene=scene)
        return self.until("loaded", seq=self.seq)

    def options(self, **options):
        self.send("options", options=options)

    def fit(self, **keys):
        self.send("fit", **keys)
        return self.until("loaded", seq=self.seq)

    def pick(self, x, y, **keys):
        self.send("pick", x=x, y=y, **keys)
        return self.until("picked", seq=self.seq)

    def final(self, seq=None):
        return pixels(self.until("frame", final=True, seq=seq or self.seq)["image"])

    def unread_frames(self):
        """Those that come before the answer to a pick. They are not acknowledged."""
        self.send("pick", x=0, y=0)
        messages = iter(lambda: self.receive(acknowledge=False), None)
        frames = []
        while (message := next(messages))["type"] != "picked":
            frames += [message] if message["type"] == "frame" else []
        return frames
