"""A Farframe server of the benchmark's own, and a lean client for it."""

import http.client
import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from bench.measure import Failure, Sample, Stopwatch
from bench.models.store import restamp


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid = pid
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def render(self, path: Path, **options: str) -> Sample:
        """Times the span from opening the file to holding the answer, which becomes the sample's picture."""
        restamp(path)
        return self.post("/v1/render?" + urlencode({"name": path.name, **options}), path)

    def post(self, target: str, path: Path) -> Sample:
        try:
            self._connect()
            stopwatch = Stopwatch()
            with path.open("rb") as file:
                self._connection.putrequest("POST", target, skip_accept_encoding=True)
                self._connection.putheader("Content-Length", str(os.fstat(file.fileno()).st_size))
                self._connection.endheaders()
                self._connection.sock.sendfile(file)
            return self._answer(stopwatch)
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise Failure(f"the connection failed: {error}") from error

    def get(self, target: str) -> Sample:
        self._connect()
        stopwatch = Stopwatch()
        self._connection.request("GET", target)
        return self._answer(stopwatch)

    def _answer(self, stopwatch: Stopwatch) -> Sample:
        response = self._connection.getresponse()
        body = response.read()
        milliseconds = stopwatch.milliseconds()
        if response.status >= 400:
            raise Failure(f"HTTP {response.status}: {body.decode(errors='replace')}")
        stages = re.findall(r"([\w-]+);dur=([\d.]+)", response.getheader("Server-Timing", ""))
        return Sample(milliseconds, body, {name: float(duration) for name, duration in stages})

    def _connect(self) -> None:
        """Opens the connection outside the timed span, and again if the server closed it while a peer was busy."""
        try:
            if self._connection.sock is not None:
                self._connection.sock.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        self._connection.close()
        self._connection.connect()


@contextmanager
def serve(binary: Path) -> Iterator[Server]:
    """A server with default settings and an empty data folder."""
    with tempfile.TemporaryDirectory(prefix="farframe-bench-") as data, tempfile.TemporaryFile("w+") as log:
        command = [str(binary), "serve", "--host", "127.0.0.1", "--port", "0", "--data-dir", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            try:
                assert process.stdout
                listening = re.search(r"listening on http://.*:(\d+)", process.stdout.readline())
                if not listening:
                    log.seek(0)
                    raise SystemExit(f"{binary} did not start:\n{log.read()}")
                yield Server(process.pid, int(listening[1]))
            finally:
                process.terminate()
