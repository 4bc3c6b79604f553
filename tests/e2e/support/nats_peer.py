"""A real nats-server on loopback, and just enough of a client to stand in for a replica."""

import json
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager

import requests

from harness import PATIENCE, wait_until

# Debian puts it where only root looks.
PROGRAM = shutil.which("nats-server") or "/usr/sbin/nats-server"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Nats:
    """It has its address from the first, and runs from `start` to `stop`. Each start begins with nothing stored."""

    def __init__(self):
        self.port, self._monitor_port, self.process = _free_port(), _free_port(), None
        self.url = f"nats://127.0.0.1:{self.port}"

    def start(self, *flags, jetstream=True):
        self._store = tempfile.TemporaryDirectory(prefix="farframe-nats-")
        flags += ("--jetstream", "--store_dir", self._store.name) * jetstream
        self.process = subprocess.Popen([PROGRAM, "--addr", "127.0.0.1", "--port", str(self.port),
                                         "--http_port", str(self._monitor_port), *map(str, flags)],
                                        stderr=subprocess.DEVNULL)
        wait_until(self._listens)
        return self

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self._store.cleanup()
        self.process = None

    def _listens(self):
        assert self.process.poll() is None, "nats-server did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def streams(self):
        """What its monitor says of each, with their consumers."""
        with requests.Session() as session:
            session.trust_env = False
            reply = session.get(f"http://127.0.0.1:{self._monitor_port}/jsz?consumers=true", timeout=PATIENCE)
        return [stream for account in reply.json().get("account_details", [])
                for stream in account.get("stream_detail", [])]

    @contextmanager
    def client(self):
        """A function that sends a request, and gives the subject for replying to its answer."""
        def request(subject, body=""):
            connection.sendall(f"PUB {subject} inbox {len(body)}\r\n{body}\r\n".encode())
            words = next(line for line in lines if line.startswith(b"MSG ")).decode().split()
            lines.read(int(words[-1]) + 2)
            return words[3] if len(words) == 5 else None

        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection, \
                connection.makefile("rb") as lines:
            connection.sendall(f"CONNECT {json.dumps({'verbose': False})}\r\nSUB inbox 1\r\n".encode())
            yield request
