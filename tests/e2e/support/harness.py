"""Runs the built program as its users do, and makes small inputs for it."""

import base64
import io
import json
import os
import re
import select
import struct
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import psutil
import requests
from PIL import Image

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("FARFRAME_BINARY", ROOT / "build/release/bin/farframe")).resolve()
# How long to wait before calling something stuck. It is generous, because it is never a measure of speed.
PATIENCE = 120
# Set by pytest's --backend option.
backend = "auto"


def _environment(extra):
    """The caller's own FARFRAME_ settings must not change what a test sees."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FARFRAME_")}
    return {**inherited, **(extra or {})}


def _with_backend(arguments):
    arguments = [str(argument) for argument in arguments]
    draws = arguments[:1] in (["serve"], ["render"], ["thumbnails"])
    if draws and backend != "auto" and "--backend" not in arguments:
        return [arguments[0], "--backend", backend, *arguments[1:]]
    return arguments


def farframe(*arguments, stdin=b"", env=None, cwd=None, status=0):
    """Runs one command and asserts its exit status, unless that is None. stdout is bytes and stderr is text."""
    done = subprocess.run([BINARY, *_with_backend(arguments)], input=stdin, capture_output=True,
                          env=_environment(env), cwd=cwd, timeout=PATIENCE)
    done.stderr = done.stderr.decode()
    assert status in (None, done.returncode), f"exit status {done.returncode}, not {status}: {done.stderr}"
    return done


class Server:
    """`farframe serve` on a free port for the length of a `with` block. Without `data_dir`, it gets a fresh one."""

    def __init__(self, *flags, data_dir=None, env=None):
        self._flags, self._env = flags, env
        self._scratch = tempfile.TemporaryDirectory(prefix="farframe-test-")
        self._log_path = Path(self._scratch.name) / "stderr"
        self.data_dir = Path(data_dir or Path(self._scratch.name) / "data")
        self.session = requests.Session()
        self.session.trust_env = False

    def __enter__(self):
        arguments = _with_backend(["serve", "--port", 0, "--data-dir", self.data_dir, *self._flags])
        with self._log_path.open("wb") as log:
            self.process = subprocess.Popen([BINARY, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                            stderr=log, env=_environment(self._env))
        self.pid = self.process.pid
        spoke = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline().decode() if spoke else ""
        listening = re.match(r"listening on (http://\S+:(\d+))", line)
        if not listening:
            log = self.log()
            self.__exit__(None, None, None)
            raise AssertionError(f"the server did not start: {line}{log}")
        self.url, self.port = listening[1], int(listening[2])
        return self

    def __exit__(self, kind, value, traceback):
        self.session.close()
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()
        log = self.log()
        self._scratch.cleanup()
        if kind:
            print(f"server log:\n{log}")
        assert "Sanitizer" not in log and "runtime error:" not in log, log

    def log(self):
        """What the server and its workers have written to standard error."""
        return self._log_path.read_text(errors="replace")

    def workers(self):
        return psutil.Process(self.pid).children()

    def request(self, method, path, **keywords):
        return self.session.request(method, self.url + path, timeout=PATIENCE, **keywords)

    def get(self, path, **keywords):
        return self.request("GET", path, **keywords)

    def post(self, path, body=None, **keywords):
        """A dict or a list is sent as JSON."""
        return self.request("POST", path, data=to_bytes(body), **keywords)

    def render(self, body, headers=None, **options):
        """The reply to POST /v1/render. A trailing underscore lets a keyword be an option: pass_="depth"."""
        query = {name.rstrip("_"): json.dumps(value) if isinstance(value, bool) else value
                 for name, value in options.items()}
        return self.post("/v1/render", body, params=query, headers=headers)

    def picture(self, body, **options):
        """Renders, asserts success and returns the pixels."""
        return pixels(self.render(body, **options))


def to_bytes(body):
    if isinstance(body, (dict, list)):
        body = json.dumps(body)
    return body.encode() if isinstance(body, str) else body


def pixels(source):
    """RGBA as signed integers, indexed [row, column], from a successful reply, bytes or a path."""
    if isinstance(source, requests.Response):
        assert source.status_code == 200, source.text
        source = source.content
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return np.asarray(image.convert("RGBA")).astype(np.int16)


def problem(reply, status, code):
    """Asserts that the reply is this problem, and returns its body."""
    assert reply.status_code == status, reply.content[:500]
    assert reply.headers["Content-Type"] == "application/problem+json"
    body = reply.json()
    assert (body["status"], body["code"]) == (status, code), body
    return body


def warnings(reply):
    """A reply's warnings, as a map from code to detail."""
    return {warning["code"]: warning["detail"] for warning in json.loads(reply.headers.get("Farframe-Warnings", "[]"))}


def png(rows):
    """A PNG from rows of grey, RGB or RGBA values, top row first."""
    file = io.BytesIO()
    Image.fromarray(np.asarray(rows, np.uint8)).save(file, "PNG")
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, to_bytes(content))
    return file.getvalue()


def data_uri(content, media_type="application/octet-stream"):
    return f"data:{media_type};base64,{base64.b64encode(to_bytes(content)).decode()}"


def texture(rows):
    return data_uri(png(rows), "image/png")


def box(size=(1, 1, 1), centre=(0, 0, 0)):
    """The twelve triangles of a box, wound to face outwards, as an array [triangle, corner, axis]."""
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]) * size + centre
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return corners[[triangle for a, b, c, d in sides for triangle in ((a, b, c), (a, c, d))]]


def binary_stl(triangles):
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    records["corners"] = triangles
    return bytes(80) + struct.pack("<I", len(triangles)) + records.tobytes()


def text_stl(triangles):
    lines = ["solid part"]
    for triangle in triangles:
        corners = [f"vertex {x} {y} {z}" for x, y, z in triangle]
        lines += ["facet normal 0 0 0", "outer loop", *corners, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid part", ""]).encode()


def obj(triangles, preamble=""):
    """`preamble` is for lines such as mtllib and usemtl."""
    vertices = [f"v {x} {y} {z}" for triangle in triangles for x, y, z in triangle]
    faces = [f"f {first} {first + 1} {first + 2}" for first in range(1, len(vertices), 3)]
    return "\n".join([*preamble.splitlines(), *vertices, *faces, ""]).encode()


def wait_until(condition, what="it", patience=PATIENCE):
    """The first true value that `condition` gives. The pauses grow, since a long wait is often for a costly look."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < patience, f"gave up waiting for {what}"
        time.sleep(min(0.01 + waited / 20, 0.2))
    return value
