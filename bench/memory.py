"""The memory that a server and its workers hold."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path


def _family(pid: int) -> list[Path]:
    members = [Path(f"/proc/{pid}")]
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{pid}\n" in status.read_text(errors="replace"):
                members += _family(int(status.parent.name))
    return members


def _held(processes: list[Path]) -> int:
    """Private resident bytes, plus each file in memory once: an upload counts whoever has mapped it, or nobody."""
    private = 0
    shared: dict[int, int] = {}
    for process in processes:
        with suppress(OSError):
            private += 1024 * sum(map(int, re.findall(r"RssAnon:\s*(\d+)", (process / "status").read_text())))
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if str(descriptor.readlink()).startswith("/memfd:"):
                        facts = descriptor.stat()
                        shared[facts.st_ino] = 512 * facts.st_blocks
    return private + sum(shared.values())


def held_by(pid: int) -> int:
    return _held(_family(pid))


def peak_above_idle(pid: int, work: Callable[[], object]) -> int:
    """In bytes, sampled about every millisecond while `work` runs."""
    processes = _family(pid)
    idle = peak = _held(processes)
    with ThreadPoolExecutor(1) as executor:
        job = executor.submit(work)
        while not job.done():
            peak = max(peak, _held(processes))
            time.sleep(0.001)
        job.result()
    return peak - idle
