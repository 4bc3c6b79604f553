"""Which back end the flags choose, what it loads, and what `farframe doctor` says of each."""

import re
from pathlib import Path

import pytest

from harness import Server, farframe, to_bytes
from scenes import RED, at, flat_scene, rectangle, unlit

SCENE = flat_scene(unlit(rectangle(), "red"))
NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
HAS_GPU = any(any(Path("/dev").glob(pattern)) for pattern in ("dri/renderD*", "nvidiactl", "dxg"))
needs_no_gpu = pytest.mark.skipif(HAS_GPU, reason="this machine has a GPU")


def drawn_with(*flags):
    """The back end that the server names, and whether any of its processes has loaded a part of GL."""
    with Server("--workers", 1, *flags) as server:
        assert at(server.picture(SCENE), 0, 0) == RED
        info = server.get("/v1/info").json()
        maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in (server.pid, server.workers()[0].pid))
    has_gl = bool(re.search("libEGL|libGL|libOSMesa|libLLVM|_dri.so", maps))
    assert bool(info["opengl"]) == has_gl
    return info["backend"], has_gl


@pytest.mark.parametrize("flags, expected", [
    ("--backend cpu", ("cpu", False)),
    ("--backend egl", ("egl", True)),
    ("--backend egl --visibility gl", ("egl", True)),
    ("--backend egl --visibility cpu", ("cpu", False)),
    ("--backend auto --visibility cpu", ("cpu", False)),
    pytest.param("--backend auto", ("cpu", False), marks=needs_no_gpu),
    pytest.param("--backend auto --visibility gl", ("egl", True), marks=needs_no_gpu),
])
def test_the_flags_choose_a_back_end_and_only_those_with_gl_load_it(flags, expected):
    assert drawn_with(*flags.split()) == expected


def test_gl_is_refused_on_the_back_end_that_has_none():
    for flags in ("--backend cpu --visibility gl", "--visibility gl --backend cpu"):
        assert "has no GL" in farframe("render", "-", "-o", "-", *flags.split(), status=2).stderr


def test_doctor_reports_each_back_end_and_the_one_that_auto_takes():
    report = farframe("doctor").stdout.decode()
    verdicts = dict(re.findall(r"^(\w+) +(works|does not work): \S", report, re.MULTILINE))
    assert list(verdicts) == ["gpu", "cpu", "egl", "osmesa"] and verdicts["cpu"] == "works"
    assert f"auto uses {'gpu' if verdicts['gpu'] == 'works' else 'cpu'}" in report


def test_a_broken_back_end_fails_with_advice_and_does_not_fall_back():
    report = farframe("doctor", env=NO_EGL).stdout.decode()
    assert re.search(r"^egl +does not work: .*install", report, re.MULTILINE) and "auto uses cpu" in report
    done = farframe("render", "-", "-o", "-", "--backend", "egl", stdin=to_bytes(SCENE), env=NO_EGL, status=1)
    assert "install" in done.stderr
