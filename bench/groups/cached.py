"""A cached picture and a 304, against nginx serving the same file."""

import json
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from bench.case import Bench, Case
from bench.groups.untextured import model
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, race
from bench.models import files
from bench.models.shapes import organic
from bench.server import Server

REQUESTS = 100  # In a round, one after another on one connection.

# One process, which logs each request as Farframe does.
NGINX_SETTINGS = """daemon off; master_process off; pid pid; error_log error.log; events {{}}
http {{
  access_log access.log; sendfile on; keepalive_requests 1000000;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


@contextmanager
def _nginx(picture: bytes) -> Iterator[Server]:
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        raise Failure("it needs the package nginx-light")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="farframe-bench-") as folder:
        Path(folder, "picture.png").write_bytes(picture)
        Path(folder, "nginx.conf").write_text(NGINX_SETTINGS.format(port=port))
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                while process.poll() is None and not Path(folder, "pid").exists():
                    time.sleep(0.01)
                yield Server(process.pid, port)
            finally:
                process.terminate()


def _fetch(server: Server, target: str, is_known: bool) -> Sample:
    picture = server.request("GET", target).picture
    headers, status = ({"If-None-Match": server.last_etag}, 304) if is_known else ({}, 200)
    times = [server.request("GET", target, None, headers, status).milliseconds for _ in range(REQUESTS)]
    return Sample(statistics.median(times), picture, variant="a static file")


def _run(is_known: bool, bench: Bench, name: str) -> Result:
    asset = json.loads(bench.server.post("/v1/assets", model("stl", files.stl, organic, 100_000)).picture)["id"]
    target = f"/v1/assets/{asset}/render"
    contenders: dict[str, Contender] = {FARFRAME: partial(_fetch, bench.server, target, is_known)}
    with ExitStack() as stack:
        if bench.peers:
            try:
                nginx = stack.enter_context(_nginx(bench.server.request("GET", target).picture))
            except Failure as failure:
                return Result(name, failures={"nginx": str(failure)})
            contenders["nginx"] = partial(_fetch, nginx, "/picture.png", is_known)
        result = race(name, contenders, bench.rounds)
    return result


CASES = [Case("A cached picture", partial(_run, False)), Case("A 304", partial(_run, True))]
