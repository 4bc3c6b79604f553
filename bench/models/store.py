"""Keeps generated files between runs, and makes each upload of one differ from the last."""

import functools
import hashlib
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

OUTPUT = Path(__file__).resolve().parents[2] / "build" / "bench"

# Each writer puts STAMP near the start or end of its file, in a place that has no effect on the picture.
_PREFIX = "farframe-bench-"
STAMP = _PREFIX + "0" * 16
_STAMP_REACH = 512


@functools.cache
def _folder() -> Path:
    """Named after the generators' source, so that editing them never leaves a stale model in use."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = OUTPUT / "models" / hashlib.sha256(source).hexdigest()[:12]
    if not folder.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
    return folder


def stored(name: str, make: Callable[[], bytes]) -> Path:
    path = _folder() / name
    if not path.exists():
        unfinished = path.with_name(name + ".part")
        unfinished.write_bytes(make())
        unfinished.rename(path)
    return path


def restamp(path: Path) -> None:
    """Gives a generated file a content hash that no cache has seen. Other files are never written to."""
    if path.parent != _folder():
        return
    with path.open("r+b") as file:
        for start in (0, max(0, path.stat().st_size - _STAMP_REACH)):
            file.seek(start)
            if (found := file.read(_STAMP_REACH).find(_PREFIX.encode())) >= 0:
                file.seek(start + found + len(_PREFIX))
                file.write(secrets.token_hex(8).encode())
                return
