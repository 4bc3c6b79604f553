"""Holding a server's workers up, and seeing what became of them."""

import psutil

from harness import BINARY, wait_until

IS_SANITIZED = b"__asan_init" in BINARY.read_bytes()
# It takes far longer than any test waits for it.
LONG_JOB = {"output": {"width": 16384, "height": 16384}, "lights": [{"type": "directional"}] * 128,
            "nodes": [{"mesh": {"shape": "sphere"}}]}


def stopped_worker(server):
    (worker,) = server.workers()
    worker.suspend()
    wait_until(lambda: worker.status() == psutil.STATUS_STOPPED)
    return worker


def start_long_job(server, connection):
    (worker,) = server.workers()
    idle = worker.cpu_times().user
    connection.render(LONG_JOB)
    wait_until(lambda: worker.cpu_times().user > idle + 0.05)
    return worker


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
