"""HTTP over a plain socket, for what a client library would hide."""

import contextlib
import socket
from collections import namedtuple

from harness import PATIENCE, to_bytes

Reply = namedtuple("Reply", "status headers body")


class Connection(contextlib.AbstractContextManager):
    def __init__(self, server):
        self.socket = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        self._reader = self.socket.makefile("rb")

    def __exit__(self, *failure):
        self._reader.close()
        self.socket.close()

    def send(self, content):
        self.socket.sendall(to_bytes(content))

    def begin(self, request_line, *headers):
        self.send("\r\n".join([f"{request_line} HTTP/1.1", "Host: localhost", *headers, "", ""]))

    def render(self, scene):
        body = to_bytes(scene)
        self.begin("POST /v1/render", f"Content-Length: {len(body)}")
        self.send(body)

    def reply(self, has_body=True):
        version, status = self._reader.readline().split()[:2]
        assert version == b"HTTP/1.1"
        headers = dict(line.decode().rstrip().split(": ", 1) for line in iter(self._reader.readline, b"\r\n"))
        return Reply(int(status), headers, self._reader.read(int(headers.get("Content-Length", 0)) if has_body else 0))

    def is_closed(self):
        """Waits for the server to hang up or to say more."""
        try:
            return self._reader.read(1) == b""
        except ConnectionResetError:
            return True
