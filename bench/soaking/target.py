"""The server that is soaked: how it is started, killed at, and measured."""

import os
import random
import re
import select
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.soaking.client import PATIENCE, Client
from bench.soaking.ledger import Fault, Ledger

WORKERS, WAITING = 2, 8
# The caches are small so that they fill during the warm-up, and go on turning over after it.
FLAGS = ["--workers", WORKERS, "--max-waiting", WAITING, "--stream-workers", 2, "--max-body", "64MB",
         "--cache-size", "4MB", "--ready-memory", "8MB"]


@dataclass(frozen=True)
class Sample:
    """Memory is in bytes, and leaves out mapped files. A worker's figures are those of the largest."""

    server_memory: int
    worker_memory: int
    server_descriptors: int
    worker_descriptors: int
    pss: int  # Of the server and its workers together.


def _memory(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status)))


@dataclass(frozen=True)
class Target:
    process: psutil.Process
    port: int

    def metrics(self) -> dict[str, float]:
        with closing(Client(self.port)) as client:
            text = client.get("/metrics").expect(200).body.decode()
        return {name: float(value) for name, value in re.findall(r"^farframe_(\S+) (\S+)$", text, re.MULTILINE)}

    def sample(self) -> Sample:
        workers = self.process.children()
        return Sample(_memory(self.process), max(map(_memory, workers)), self.process.num_fds(),
                      max(worker.num_fds() for worker in workers),
                      sum(process.memory_full_info().pss for process in [self.process, *workers]))

    def kill(self, workers: list[psutil.Process], ledger: Ledger) -> None:
        for worker in workers:
            ledger.kills.append(time.monotonic())
            with suppress(psutil.NoSuchProcess):  # psutil checks that the id is still this process's.
                worker.kill()

    def others_than(self, spared: psutil.Process | None) -> list[psutil.Process]:
        return [worker for worker in self.process.children() if worker != spared]

    def keep_killing(self, spared: psutil.Process | None, done: threading.Event, ledger: Ledger) -> None:
        """About one a second, and now and then all at once."""
        while not done.wait(random.uniform(0.3, 1.7)):
            workers = self.others_than(spared)
            self.kill(workers if random.random() < 0.1 else random.sample(workers, min(1, len(workers))), ledger)

    def wait_until_idle(self, patience: float = PATIENCE) -> None:
        """The one request in flight is our own."""
        wanted = {"requests_in_flight": 1, "upload_bytes": 0, "streams_open": 0, 'queue_depth{kind="request"}': 0,
                  'queue_depth{kind="batch_item"}': 0, 'workers_busy{pool="request"}': 0,
                  'workers_ready{pool="request"}': WORKERS}
        deadline = time.monotonic() + patience
        while True:
            now = self.metrics()
            unmet = {name: now[name] for name, value in wanted.items() if now[name] != value}
            if not unmet:
                return
            if time.monotonic() > deadline:
                raise Fault("never idle", f"with no client left, it has {unmet}")
            time.sleep(0.05)


@contextmanager
def serve(binary: Path, folder: Path, ledger: Ledger) -> Iterator[Target]:
    command = [binary, "serve", "--host", "127.0.0.1", "--port", 0, "--data-dir", folder / "data", *FLAGS]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FARFRAME_")}
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log, env=environment)
    try:
        assert process.stdout
        spoke = select.select([process.stdout], [], [], PATIENCE)[0]
        listening = re.match(rb"listening on http://.*:(\d+)", process.stdout.readline() if spoke else b"")
        if not listening:
            raise Fault("server failed", "it did not start")
        yield Target(psutil.Process(process.pid), int(listening[1]))
    finally:
        died = process.poll() is not None
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE)
        process.kill()
        if process.wait() != 0 or died:
            ledger.fail(Fault("server failed", f"its exit status is {process.returncode}"), "at the end")
