"""Fills a folder with what the tests feed the program, for the fuzzers to start from, and writes a dictionary."""

import argparse
import base64
import gzip
import hashlib
import io
import os
import re
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests  # type: ignore[import]
import websocket

ROOT = Path(__file__).resolve().parents[1]
LONGEST = 16384
# Those that send the most kinds of input for the time that they take.
END_TO_END = ["cameras", "errors", "geometry", "image_formats", "lighting", "look_environment", "look_models",
              "stream", "strokes", "textures", "views"]


def beside(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The form that fuzz/support/files.h reads."""
    return b"".join(b"\n@@@ %s\n%s" % (name.encode(), content) for name, content in files)


def from_unit_tests() -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ctest", "--test-dir", ROOT / "build/release", "--tests-regex", "import|protocol"],
                       env={**os.environ, "FARFRAME_SEEDS": folder}, check=True)
        return [file.read_bytes() for file in Path(folder).iterdir()]


def from_end_to_end_tests() -> list[bytes]:
    """Each request's body with its options, and each stream's messages."""
    bodies: list[bytes] = []
    streams: defaultdict[object, list[bytes]] = defaultdict(list)
    send_request, send_message = requests.Session.send, websocket.WebSocket.send

    def record_request(session: Any, request: Any, **keywords: Any) -> Any:
        if isinstance(request.body, bytes):
            options = [(name, value.encode()) for name, value in parse_qsl(urlsplit(request.url).query)]
            bodies.append(request.body + beside(options if request.body.startswith(b"{") else []))
        return send_request(session, request, **keywords)

    def record_message(socket: Any, message: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(message, str):
            streams[socket].append(message.encode())
        return send_message(socket, message, *arguments, **keywords)

    with mock.patch.object(requests.Session, "send", record_request), \
            mock.patch.object(websocket.WebSocket, "send", record_message):
        files = [str(path) for name in END_TO_END for path in ROOT.glob(f"tests/e2e/*/test_{name}.py")]
        if pytest.main(["-q", *files]) != 0:
            sys.exit("The tests that make the seeds failed.")
    return bodies + [b"\n".join(messages[:20]) for messages in streams.values()]


def opened_png(file: bytes) -> bytes:
    start = at = file.index(b"IDAT") - 4
    packed = b""
    while file[at + 4:at + 8] == b"IDAT":
        size = struct.unpack_from(">I", file, at)[0]
        packed += file[at + 8:at + 8 + size]
        at += size + 12
    return file[:start] + beside([("IDAT", zlib.decompress(packed))])


def inner_forms(seed: bytes) -> Iterator[bytes]:
    """What lies under lengths, checksums and encodings, which a mutation would only break."""
    if seed.startswith(b"glTF"):
        end = 20 + struct.unpack_from("<I", seed, 12)[0]
        yield seed[20:end] + beside([("BIN", seed[end + 8:])])
    elif seed.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(seed))
        yield beside((entry.filename, archive.read(entry)) for entry in archive.infolist() if entry.file_size < LONGEST)
    elif seed.startswith(b"\x1f\x8b"):
        yield gzip.GzipFile(fileobj=io.BytesIO(seed)).read(LONGEST + 1)
    elif seed.startswith(b"\x89PNG"):
        yield opened_png(seed)
    elif seed.startswith(b"{"):
        yield from map(base64.b64decode, re.findall(rb";base64,([\w+/=]+)", seed))


def with_inner_forms(seed: bytes) -> Iterator[bytes]:
    yield seed
    # Many of the tests' files are damaged on purpose.
    with suppress(ValueError, EOFError, OSError, RuntimeError, struct.error, zlib.error, zipfile.BadZipFile):
        for inner in inner_forms(seed):
            yield from with_inner_forms(inner)


def dictionary() -> str:
    """The words that the readers compare their input with."""
    sources = [*(ROOT / "renderer/import").rglob("*.cpp"), *(ROOT / "protocol").rglob("*.cpp")]
    words = {word for source in sources for word in re.findall(r'"([\w.:-]{2,40})"', source.read_text(), re.ASCII)}
    return "".join(f'"{word}"\n' for word in sorted(words | {"@PAD@"}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("dictionary", type=Path)
    arguments = parser.parse_args()
    examples = [file.read_bytes() for file in (ROOT / "examples").glob("*.json")]
    inputs = from_unit_tests() + from_end_to_end_tests() + examples
    seeds = {form for seed in inputs for form in with_inner_forms(seed) if len(form) <= LONGEST}
    arguments.dictionary.write_text(dictionary())
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (arguments.folder / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    print(f"{len(seeds)} seeds are in {arguments.folder}")


if __name__ == "__main__":
    main()
