"""What a worker can't do, tried from inside one on targets that the test makes, and what it reports of itself."""

import ctypes
import errno
import json
import os
import re
import select
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import harness

from harness import BINARY, Server, box, farframe, obj, pixels, texture, to_bytes, wait_until
from look_inputs import sky
from scenes import RED, at, flat_scene, rectangle, unlit
from workers import IS_SANITIZED

SCENE = flat_scene(unlit(rectangle(), "red"))
PROTECTIONS = ["no_network", "no_programs", "no_data_folder", "no_other_processes", "memory_limit"]
LANDLOCK = max(ctypes.CDLL(None).syscall(444, 0, 0, 1), 0)
ALL_HOLD = {**dict.fromkeys(PROTECTIONS, True), "memory_limit": not IS_SANITIZED}
needs_landlock = pytest.mark.skipif(not LANDLOCK, reason="this kernel has no Landlock")
# Yama lets a process trace only its own children.
NEEDS_PERMISSION = {"memory", "trace"}

FOR_ANY_LIBRARY = {"map_code", "map_file_as_code", "turn_data_into_code", "share_memory", "personality", "ioctl",
                   "socket_pair"}
FOR_DRIVERS = FOR_ANY_LIBRARY | {"find_path", "write_device"}


class Targets:
    def __init__(self, folder, port, bystander):
        self.folder, self.data = folder, folder / "home/.cache/data"
        self.cache = folder / "home/.cache/mesa_shader_cache"
        self.data.mkdir(parents=True)
        self.cache.mkdir()
        (self.data / "secret").write_text("private")
        (folder / "program").write_text("#!/bin/sh\n")
        (folder / "program").chmod(0o700)
        names = {"PORT": port, "BYSTANDER": bystander, "DATA": str(self.data), "SECRET": str(self.data / "secret"),
                 "CACHE": str(self.cache), "PROGRAM": str(folder / "program"), "LOCAL_SOCKET": str(folder / "socket")}
        source = Path(__file__).with_name("sandbox_trials.c")
        self.names = set(re.findall(r'report\("(\w+)"', source.read_text()))
        subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "trials.so", source,
                        *(f"-D{name}={json.dumps(value)}" for name, value in names.items())], check=True)
        self.env = {"LD_PRELOAD": str(folder / "trials.so"), "ASAN_OPTIONS": "verify_asan_link_order=0",
                    "HOME": str(folder / "home"), "XDG_CACHE_HOME": "", "MESA_SHADER_CACHE_DIR": ""}

    def allowed(self, log):
        trials = dict(re.findall(r"^trial (\w+) (\w+)$", log, re.MULTILINE))
        assert set(trials) == self.names, log
        return {name for name, verdict in trials.items() if verdict == "allowed"}


@pytest.fixture
def targets():
    # A socket's path has to be short.
    with (tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener,
          socket.socket(socket.AF_UNIX) as local, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander):
        local.bind(f"{folder}/socket")
        local.listen()
        made = Targets(Path(folder), listener.getsockname()[1], bystander.pid)
        made.was_reached = lambda: bool(select.select([listener, local], [], [], 0)[0])
        yield made


@pytest.fixture
def kernel_without(tmp_path, monkeypatch):
    """Makes the program start as if the kernel lacked these calls."""
    def hide(*calls):
        launcher = tmp_path / "launcher"
        launcher.write_text(f"""#!{sys.executable}
import ctypes, os, sys
library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(library.seccomp_init(0x7fff0000))
for call in {calls}:
    number, only = library.seccomp_syscall_resolve_name(call.encode()), (ctypes.c_uint64 * 3)(4 << 32, 22, 0)
    # Of prctl, only PR_SET_SECCOMP.
    assert library.seccomp_rule_add_array(rules, {0x50000 | errno.ENOSYS}, number, call == "prctl", only) == 0
assert library.seccomp_load(rules) == 0
os.execv({str(BINARY)!r}, ["farframe", *sys.argv[1:]])
""")
        launcher.chmod(0o700)
        monkeypatch.setattr(harness, "BINARY", launcher)
    return hide


def serve_and_try(targets, *flags, env=None):
    """The trials that were allowed, and what the server says of its sandbox."""
    with Server("--workers", 1, *flags, data_dir=targets.data, env={**targets.env, **(env or {})}) as server:
        assert at(server.picture(SCENE), 0, 0) == RED
        return targets.allowed(server.log()), server.get("/v1/info").json()["sandbox"]


def test_every_trial_succeeds_with_no_sandbox_and_the_server_says_so(targets):
    allowed, told = serve_and_try(targets, "--no-sandbox")
    assert allowed | NEEDS_PERMISSION == targets.names and targets.was_reached()
    assert not any(told.values())


@pytest.mark.parametrize("missing", [(), ("landlock_create_ruleset",)], ids=["as it is", "no Landlock"])
def test_a_worker_with_no_gl_is_refused_everything_and_writes_nothing(targets, kernel_without, missing):
    kernel_without(*missing)
    allowed, told = serve_and_try(targets, "--backend", "cpu")
    assert allowed == set() and not targets.was_reached()
    assert told == {**ALL_HOLD, "seccomp": True, "allow_list": True, "landlock": 0 if missing else LANDLOCK}
    assert not any(targets.cache.iterdir())


def test_a_worker_that_finds_no_driver_for_a_gpu_is_confined_as_one_with_no_gl(targets):
    env = {**targets.env, "NVIDIA_PRETENDED": "1"}
    with Server("--workers", 1, "--backend", "auto", data_dir=targets.data, env=env) as server:
        info = server.get("/v1/info").json()
        if info["backend"] == "gpu":
            pytest.skip("this machine has a GPU")
        assert at(server.picture(SCENE), 0, 0) == RED
        assert any("libEGL" in part.path for part in server.workers()[0].memory_maps())
        assert targets.allowed(server.log()) == set()
    assert info["backend"] == "cpu" and info["sandbox"]["allow_list"]


def test_a_worker_with_no_gl_uses_every_core_and_has_no_code_but_that_of_its_libraries():
    scene = {"environment": sky(1), "shadows": True, "ambient_occlusion": True, "output": {"size": 256},
             "nodes": [{"mesh": {"shape": "sphere"}, "material": {"texture": texture([[RED]]), "transmission": 0.5}}]}
    flags = "--workers", 1, "--backend", "cpu"
    with Server(*flags) as confined, Server(*flags, "--no-sandbox") as free:
        assert (confined.picture(scene) == free.picture(scene)).all()
        (worker,) = confined.workers()
        assert worker.num_threads() >= min(2, confined.get("/v1/info").json()["threads"])
        code = [part for part in worker.memory_maps(grouped=False) if "x" in part.perms]
        assert code and all("w" not in part.perms and re.match(r"/(?!memfd)|\[v", part.path) for part in code)


@needs_landlock
@pytest.mark.parametrize("backend", ["egl", "osmesa"])
def test_a_worker_with_gl_is_refused_all_but_what_drivers_need(targets, backend):
    if not re.search(f"^{backend} +works", farframe("doctor").stdout.decode(), re.MULTILINE):
        pytest.skip(f"{backend} is not installed")
    allowed, told = serve_and_try(targets, "--backend", backend)
    assert allowed == FOR_DRIVERS and not targets.was_reached()
    assert told == {**ALL_HOLD, "seccomp": True, "allow_list": False, "landlock": LANDLOCK}
    assert [path.name for path in targets.cache.parent.iterdir() if path not in (targets.cache, targets.data)] == []
    assert not any(targets.cache.iterdir())


@needs_landlock
def test_the_data_folder_is_hidden_even_among_the_drivers_folders(targets):
    allowed, told = serve_and_try(targets, "--backend", "egl", env={"LD_LIBRARY_PATH": str(targets.folder)})
    assert allowed == FOR_DRIVERS and told["no_data_folder"]


@needs_landlock
def test_the_command_line_confines_its_worker_and_its_search_for_companions(targets, server):
    models = targets.folder / "models"
    models.mkdir()
    (models / "part.obj").write_bytes(obj(box()))
    drawn = farframe("render", models / "part.obj", "-o", targets.folder / "part.png", "--backend", "cpu",
                     env=targets.env)
    assert targets.allowed(drawn.stderr) == set()
    searched = farframe("thumbnails", models, "-o", targets.folder / "out", "--server", server.url, env=targets.env)
    assert targets.allowed(searched.stderr) == FOR_ANY_LIBRARY | {"find_path"}
    assert not targets.was_reached()


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer maps terabytes")
def test_the_command_lines_worker_keeps_no_secret_and_no_file_of_its_parents(tmp_path):
    secret, env = b"a secret of the caller's", {"PATH": "/a/folder/that/workers/may/know"}
    env |= dict.fromkeys(["FARFRAME_TOKEN", "AWS_SECRET_ACCESS_KEY"], secret)
    with (tmp_path / "log").open("wb") as log, (tmp_path / "open").open("wb") as inherited, subprocess.Popen(
            [BINARY, "render", "-", "-o", "-", "--backend", "cpu"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=log, pass_fds=[inherited.fileno()], env=env) as command:
        # It waits for its setup until the input ends.
        (worker,) = wait_until(lambda: [child for child in psutil.Process(command.pid).children()
                                        if child.name() == "farframe-worker"])
        files = {path.name: str(path.readlink()) for path in Path(f"/proc/{worker.pid}/fd").iterdir()}
        assert files.pop("3").startswith("socket:") and files == {"0": "/dev/null", "1": log.name, "2": log.name}
        with open(f"/proc/{worker.pid}/mem", "rb") as memory:
            spans = [[int(end, 16) for end in part.addr.split("-")] for part in worker.memory_maps(grouped=False)
                     if "w" in part.perms]
            held = b"".join(os.pread(memory.fileno(), end - start, start) for start, end in spans)
        assert env["PATH"].encode() in held and secret not in held
        assert at(pixels(command.communicate(to_bytes(SCENE))[0]), 0, 0) == RED


def test_without_landlock_a_software_worker_opens_no_path_and_still_draws(targets, kernel_without):
    kernel_without("landlock_create_ruleset")
    allowed, told = serve_and_try(targets, "--backend", "egl")
    assert allowed == FOR_ANY_LIBRARY and told == {**ALL_HOLD, "seccomp": True, "allow_list": False, "landlock": 0}
    scene = {"environment": sky(1), "shadows": True, "ambient_occlusion": True, "output": {"size": 32},
             "nodes": [{"mesh": {"shape": "sphere"}, "material": {"texture": texture([[RED]])}}]}
    with Server("--workers", 1, "--backend", "egl") as confined, Server("--workers", 1, "--backend", "egl",
                                                                        "--no-sandbox") as free:
        assert (confined.picture(scene) == free.picture(scene)).all()


def test_a_kernel_with_neither_is_reported(kernel_without):
    kernel_without("landlock_create_ruleset", "seccomp", "prctl")
    with Server("--workers", 1) as server:
        told = server.get("/v1/info").json()["sandbox"]
        assert [name for name in told if told[name]] == ["memory_limit"] * ALL_HOLD["memory_limit"]
        assert "lacks no_network" in server.log()
    assert re.search("^no_network +DOES NOT HOLD", farframe("doctor").stdout.decode(), re.MULTILINE)


@needs_landlock
def test_doctor_says_what_holds():
    verdicts = re.findall(r"^(\w+) +(holds|DOES NOT HOLD):", farframe("doctor").stdout.decode(), re.MULTILINE)
    assert {name: verdict == "holds" for name, verdict in verdicts} == ALL_HOLD


def test_every_thread_of_a_worker_is_filtered_and_has_no_capability(server):
    server.picture(SCENE)
    worker = server.workers()[0]
    for thread in worker.threads():
        status = Path(f"/proc/{worker.pid}/task/{thread.id}/status").read_text()
        assert "Seccomp:\t2" in status and f"CapEff:\t{0:016}" in status


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer maps terabytes")
def test_the_kernels_limit_on_memory_follows_the_flag():
    def limit(size):
        with Server("--workers", 1, "--max-memory", size) as server:
            return server.workers()[0].rlimit(psutil.RLIMIT_DATA)[1]

    assert limit("500MB") - limit("400MB") == 2 * 100 << 20
