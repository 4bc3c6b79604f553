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


def resident(pid: int) -> tuple[int, int]:
    """Bytes, with the libraries' pages: the sum of each process's, and the same with a shared page counted once."""
    def size(field: str, text: str) -> int:
        return 1024 * sum(map(int, re.findall(rf"^{field}:\s*(\d+)", text, re.MULTILINE)))

    whole = private = 0
    files: dict[tuple[str, str], int] = {}
    for process in _family(pid):
        for mapping in re.split(r"^(?=[0-9a-f]+-[0-9a-f]+ )", (process / "smaps").read_text(), flags=re.MULTILINE)[1:]:
            _, _, offset, _, inode = mapping.split()[:5]
            whole += size("Rss", mapping)
            private += size("Anonymous", mapping)
            # The processes run one program, so the one that has touched most of a file stands for all.
            files[inode, offset] = max(files.get((inode, offset), 0), size("Rss", mapping) - size("Anonymous", mapping))
    return whole, private + sum(files.values())


def wait_until_idle(pid: int) -> None:
    def is_working() -> bool:
        threads = (stat for process in _family(pid) for stat in process.glob("task/*/stat"))
        with suppress(OSError):  # A thread has just ended.
            return any(stat.read_text().rpartition(") ")[2].startswith("R") for stat in threads)
        return True

    calm = 0
    while calm < 5:
        calm = 0 if is_working() else calm + 1
        time.sleep(0.1)
