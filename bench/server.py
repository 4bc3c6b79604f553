"""A Farframe server of the benchmark's own, and a lean client for it."""

import http.client
import re
import select
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from bench.measure import Failure, Sample, Stopwatch
from bench.models.store import restamp


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid = pid
        self.port = port
        self.last_etag = ""
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def render(self, path: Path, **options: str) -> Sample:
        """Times the span from opening the file to holding the answer, which becomes the sample's picture."""
        restamp(path)
        return self.post("/v1/render?" + urlencode({"name": path.name, **options}), path)

    def post(self, target: str, path: Path) -> Sample:
        def send() -> None:
            with path.open("rb") as file:
                self._connection.request("POST", target, headers={"Content-Length": str(path.stat().st_size)})
                self._connection.sock.sendfile(file)
        return self._exchange(send, (200, 201))

    def request(self, method: str, target: str, body: bytes | None = None, headers: Mapping[str, str] | None = None,
                status: int = 200) -> Sample:
        return self._exchange(lambda: self._connection.request(method, target, body, headers or {}), (status,))

    def _exchange(self, send: Callable[[], None], statuses: tuple[int, ...]) -> Sample:
        try:
            self.connect()
            stopwatch = Stopwatch()
            with suppress(BrokenPipeError, ConnectionResetError):  # A refusal may come before the body is sent.
                send()
            response = self._connection.getresponse()
            body = response.read()
            milliseconds = stopwatch.milliseconds()
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise Failure(f"the request failed: {error}") from error
        if response.status not in statuses:
            self._connection.close()
            raise Failure(f"HTTP {response.status}: {body[:300].decode(errors='replace')}")
        self.last_etag = response.getheader("ETag", "")
        stages = re.findall(r"([\w-]+);dur=([\d.]+)", response.getheader("Server-Timing", ""))
        return Sample(milliseconds, body, {name: float(duration) for name, duration in stages})

    def connect(self) -> None:
        """Opens the connection outside the timed span, and again if the server closed it while a peer was busy."""
        if self._connection.sock is None or select.select([self._connection.sock], [], [], 0)[0]:
            self._connection.close()
            self._connection.connect()


@contextmanager
def serve(binary: Path, *flags: str) -> Iterator[Server]:
    """A server with an empty data folder, and default settings but for `flags`."""
    with tempfile.TemporaryDirectory(prefix="farframe-bench-") as data, tempfile.TemporaryFile("w+") as log:
        command = [str(binary), "serve", "--host", "127.0.0.1", "--port", "0", "--data-dir", data, *flags]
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
