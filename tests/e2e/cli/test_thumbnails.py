"""farframe thumbnails, here and through a server."""

import http.server
import os
import pty
import signal
import socket
import subprocess
import threading
import zipfile
from contextlib import suppress

import numpy as np
import psutil
import pytest
from PIL import Image, ImageSequence

from harness import BINARY, PATIENCE, binary_stl, box, farframe, obj, pixels, png, wait_until
from library import CUBE, made, report, write
from scenes import outline
from workers import IS_SANITIZED

TEXTURED = b"mtllib paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.5\nf 1/1 2/1 3/1\n"


@pytest.fixture(params=["local", "remote"])
def where(request):
    return ["--server", request.getfixturevalue("server").url] if request.param == "remote" else []


@pytest.fixture
def run(tmp_path, where):
    """Runs the command in tmp_path, and returns each file's status."""
    def run(*arguments, status=0, output="out", size=32):
        run.last = farframe("thumbnails", *arguments, "-o", output, "--size", size, "--report", "report.jsonl", *where,
                            cwd=tmp_path, status=status)
        return {row["file"]: row["status"] for row in report(tmp_path / "report.jsonl")}
    return run


def strongest_channel(path):
    picture = pixels(path)
    return int(picture[picture[..., 3] == 255][:, :3].mean(axis=0).argmax())


def test_a_mixed_folder(run, tmp_path, server):
    stored = server.get("/v1/assets").json()["assets"]
    write(tmp_path, {"in/a/b.stl": CUBE, "in/a/b.obj": obj(box()), "in/broken.glb": b"glTF\2\0\0\0\xff",
                     "in/cad.3dm": "3D Geometry", "in/notes.txt": "hello", "in/photo.png": png([[0]]),
                     "in/._b.stl": "litter"})
    for name, inner in [("kit.zip", "part.stl"), ("papers.zip", "readme.pdf")]:
        with zipfile.ZipFile(tmp_path / "in" / name, "w") as archive:
            archive.writestr(inner, CUBE if inner.endswith("stl") else "%PDF-")
    assert run("in", status=1) == {"in/a/b.obj": "drawn", "in/a/b.stl": "drawn", "in/broken.glb": "failed",
                                   "in/cad.3dm": "unsupported", "in/kit.zip": "drawn", "in/papers.zip": "unsupported"}
    assert made(tmp_path / "out") == {"a/b.obj.png", "a/b.stl.png", "kit.zip.png"}
    assert np.array_equal(pixels(tmp_path / "out/a/b.stl.png"), server.picture(CUBE, size=32))
    assert "failed: in/broken.glb: " in run.last.stderr and "in/cad.3dm: this is a Rhino file" in run.last.stderr
    assert run.last.stdout.startswith(b"3 drawn, 2 unsupported, 1 failed in ")
    assert server.get("/v1/assets").json()["assets"] == stored


def test_only_what_changed_is_drawn_again(run, tmp_path):
    write(tmp_path, {"in/cube.stl": CUBE, "in/kit/source/face.obj": TEXTURED,
                     "in/kit/source/paint.mtl": "newmtl paint\nKd 1 1 1\nmap_Kd C:\\art\\skin.png\n",
                     "in/other/skin.png": png([[(0, 0, 255)]])})

    def redrawn(*arguments):
        return [name for name, status in run("in", *arguments).items() if status == "drawn"]

    face, picture = "in/kit/source/face.obj", tmp_path / "out/kit/source/face.obj.png"
    assert redrawn() == ["in/cube.stl", face]
    assert report(tmp_path / "report.jsonl")[1]["warnings"][0]["code"] == "missing_file", "it wore another's texture"
    assert redrawn() == []
    for channel, color in enumerate([(255, 0, 0), (0, 255, 0)]):
        write(tmp_path, {"in/kit/textures/skin.png": png([[color]])})
        assert redrawn() == [face] and strongest_channel(picture) == channel

    cube = tmp_path / "in/cube.stl"
    before = cube.stat()
    cube.write_bytes(binary_stl(box((1, 2, 3))))
    os.utime(cube, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redrawn() == ["in/cube.stl"]
    picture.unlink()
    assert redrawn() == [face]
    assert len(redrawn("--force")) == len(redrawn("--color", "red")) == 2
    assert redrawn("--color", "red") == []


def test_an_environment_file_lights_the_models(run, tmp_path):
    write(tmp_path, {"in/cube.stl": CUBE})
    for channel, texel in enumerate([b"\x80\0\0\x81", b"\0\x80\0\x81"]):
        write(tmp_path, {"sky.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + texel * 8})
        assert run("in", "--environment", "sky.hdr") == {"in/cube.stl": "drawn"}
        assert strongest_channel(tmp_path / "out/cube.stl.png") == channel


def test_sizes_and_views(run, tmp_path, server):
    brick = binary_stl(box((1, 2, 3)))
    write(tmp_path, {"b.stl": brick})
    run("b.stl", "--size", 48)
    assert made(tmp_path / "out") == {"b.stl.48.png", "b.stl.32.png"}
    run("b.stl", "--views", "top,45:-10", output="views", size="24,40")
    assert made(tmp_path / "views") == {f"b.stl.{view}.{size}.png" for view in ("top", "45_-10") for size in (24, 40)}
    assert np.array_equal(pixels(tmp_path / "views/b.stl.45_-10.40.png"),
                          server.picture(brick, size=40, azimuth=45, elevation=-10))


@pytest.mark.parametrize("projection", ["orthographic", "perspective"])
def test_a_turntable_is_framed_once(run, tmp_path, projection):
    write(tmp_path, {"plank.obj": obj(box((4, 1, 1), (9, 9, 9)))})
    run("plank.obj", "--frames", 8, "--azimuth", 0, "--elevation", 0, "--projection", projection, size=100)
    assert made(tmp_path / "out") == {"plank.obj.png", "plank.obj.turntable.webp"}
    with Image.open(tmp_path / "out/plank.obj.turntable.webp") as animation:
        assert (animation.n_frames, animation.info["loop"]) == (8, 0)
        edges = np.array([outline(np.asarray(frame.convert("RGBA"))) for frame in ImageSequence.Iterator(animation)])
    assert edges.min() >= 4 and edges.max() <= 96
    widths, heights = (edges[:, 2:] - edges[:, :2]).T
    assert widths.max() >= 85 and widths[2] < widths[0] / 2
    if projection == "orthographic":
        assert set(heights) <= {23, 24}


def test_any_name_works(run, tmp_path):
    names = ["-o.stl", "a\nb.stl", "Größe #2 %41 &.STL", ".hidden.stl", 'q"\\.stl', os.fsdecode(b"\xff\xfe.stl")]
    write(tmp_path / "in", {name: CUBE for name in [*names, "x" * 250 + "1.stl", "x" * 250 + "2.stl"]})
    write(tmp_path / "in/.a \"%20é", {"face;.obj": TEXTURED, "paint.mtl": "newmtl paint\nKd 0 1 0\n"})
    assert list(run("in").values()) == ["drawn"] * 9
    assert len(made(tmp_path / "out")) == 9 and made(tmp_path / "out") > {name + ".png" for name in names}
    assert strongest_channel(tmp_path / "out/.a \"%20é/face;.obj.png") == 1
    assert list(run("in").values()) == ["unchanged"] * 9


@pytest.mark.parametrize("where", [[]], ids=["local"])
class TestFiles:
    def test_inputs_of_one_name_are_kept_apart(self, run, tmp_path):
        write(tmp_path, dict.fromkeys(["a/m/p.stl", "b/m/p.stl", "c/p.stl", "d/q.stl", "e/q.stl", "z/a/m/p.stl"], CUBE))
        run("a/m", "b/m", "c/", "c", "d/q.stl", "e/q.stl", "z/a")
        assert made(tmp_path / "out") == {"a/m/p.stl.png", "b/m/p.stl.png", "c/p.stl.png", "d/q.stl.png", "e/q.stl.png",
                                          "a/m/p.stl~2.png"}

    def test_patterns(self, run, tmp_path):
        write(tmp_path / "in", dict.fromkeys(["a.STL", "a.ply", "old/b.stl", "new/c.stl", "new/c_draft.stl"], CUBE))
        assert list(run("--include", "*.stl", "in", "--exclude", "old", "--exclude", "new/*_draft.*")) == [
            "in/a.STL", "in/new/c.stl"]

    def test_links_and_odd_files(self, run, tmp_path):
        write(tmp_path, {"in/a/p.stl": CUBE, "elsewhere/face.obj": TEXTURED,
                         "elsewhere/paint.mtl": "newmtl paint\nKd 0 1 0\n"})
        for link, target in {"a/up": "..", "self": "self", "far": "../elsewhere", "gone.stl": "nowhere"}.items():
            (tmp_path / "in" / link).symlink_to(target)
        os.mkfifo(tmp_path / "in/pipe.stl")
        assert run("in", "absent", status=1) == {
            "absent": "failed", "in/a/p.stl": "drawn", "in/a/up": "passed_over", "in/far/face.obj": "drawn",
            "in/gone.stl": "failed", "in/pipe.stl": "failed", "in/self": "passed_over"}
        assert strongest_channel(tmp_path / "out/in/far/face.obj.png") == 1

    @pytest.mark.skipif(os.geteuid() == 0, reason="root can read any folder")
    def test_an_unreadable_folder(self, run, tmp_path):
        write(tmp_path, {"in/p.stl": CUBE})
        (tmp_path / "in/locked").mkdir(0)
        assert run("in") == {"in/locked/": "passed_over", "in/p.stl": "drawn"}

    def test_an_input_is_never_overwritten(self, run, tmp_path):
        write(tmp_path / "in", {"a.stl": CUBE, "b.stl": CUBE, "b.stl.png": "a photo"})
        for size in (32, 40):
            assert run("in", output="in", size=size, status=1) == {"in/a.stl": "drawn", "in/b.stl": "failed"}
            assert len(pixels(tmp_path / "in/a.stl.png")) == size
        (tmp_path / "out").mkdir()
        (tmp_path / "out/a.stl.png").symlink_to("../in/a.stl")
        run("in")
        assert (tmp_path / "in/a.stl").read_bytes() == CUBE and (tmp_path / "in/b.stl.png").read_text() == "a photo"

    def test_the_run_goes_on_after_a_timeout(self, run, tmp_path):
        write(tmp_path / "in", {"a.stl": CUBE, "b.stl": CUBE})
        statuses = run("in", "--timeout", 0.001, "--workers", 1, size=4096, status=1)
        assert list(statuses.values()) == ["failed"] * 2
        assert {row["code"] for row in report(tmp_path / "report.jsonl")} == {"timeout"}

    @pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
    def test_an_interrupted_run_loses_nothing(self, run, tmp_path, how):
        write(tmp_path / "in", {f"{number}.stl": CUBE for number in range(150)})
        with subprocess.Popen([BINARY, "thumbnails", "in", "-o", "out", "--size", "512"], cwd=tmp_path) as process:
            wait_until(lambda: len(made(tmp_path / "out")) > 3)
            workers = psutil.Process(process.pid).children()
            process.send_signal(how)
        assert process.returncode == (1 if how == signal.SIGINT else -how)
        wait_until(lambda: not any(map(is_alive, workers)))
        kept = made(tmp_path / "out")
        assert all(pixels(tmp_path / "out" / name).shape == (512, 512, 4) for name in kept)
        with (tmp_path / "out/.farframe-thumbnails").open("a") as ledger:
            ledger.write("0.stl a-torn-li")
        assert len(kept) - 1 <= list(run("in", size=512).values()).count("unchanged") < 150
        assert len(list((tmp_path / "out").iterdir())) == 151


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer's memory is not ours")
def test_large_files_wait_for_memory(tmp_path):
    specks = box() / 1000 + np.random.default_rng(1).random((90_000, 1, 1, 3))
    write(tmp_path, {"specks": binary_stl(specks.reshape(-1, 3, 3))})
    for number in range(6):
        os.link(tmp_path / "specks", tmp_path / f"{number}.stl")
    command = [BINARY, "thumbnails", ".", "-o", "out", "--workers", "3", "--max-memory", "400MB"]
    at_once, workers = set(), set()
    with psutil.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                workers.update(children := process.children())
                at_once.add(sum(any(file.path.endswith(".stl") for file in child.open_files()) for child in children))
    assert (len(made(tmp_path / "out")), max(at_once), len(workers)) == (6, 1, 3)


def test_a_terminal_gets_a_bar(tmp_path):
    write(tmp_path, {"p.stl": CUBE})
    screen, terminal = pty.openpty()
    subprocess.run([BINARY, "thumbnails", "p.stl", "-o", "out"], cwd=tmp_path, stderr=terminal, check=True,
                   env={**os.environ, "TERM": "xterm"}, timeout=PATIENCE)
    assert b"\r\x1b[K[...................." in os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert "\r" not in farframe("thumbnails", "p.stl", "-o", "plain", cwd=tmp_path).stderr


def test_a_busy_server_is_asked_again(tmp_path, server):
    bodies = []

    class Busy(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append((self.headers["Authorization"], self.rfile.read(int(self.headers["Content-Length"]))))
            answer = server.post(self.path, bodies[-1][1]).content if len(bodies) > 2 else b""
            self.send_response(200 if answer else 429)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    write(tmp_path, {"p.stl": CUBE})
    with http.server.HTTPServer(("127.0.0.1", 0), Busy) as busy:
        threading.Thread(target=busy.serve_forever, daemon=True).start()
        farframe("thumbnails", "p.stl", "-o", "out", "--server", f"http://127.0.0.1:{busy.server_port}/", cwd=tmp_path,
                 env={"FARFRAME_TOKEN": "secret"})
        busy.shutdown()
    assert bodies == [("Bearer secret", CUBE)] * 3 and made(tmp_path / "out") == {"p.stl.png"}


def test_an_absent_server_ends_the_run(tmp_path):
    write(tmp_path / "in", {f"{number}.stl": CUBE for number in range(50)})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = farframe("thumbnails", "in", "-o", "out", "--server", f"http://127.0.0.1:{deaf.getsockname()[1]}",
                        cwd=tmp_path, status=1)
    assert done.stderr.count("can't reach") == 1 and done.stdout.startswith(b"50 left for the next run")


@pytest.mark.parametrize("arguments, said", [
    (["--size", "64,big"], '"big"'), (["--views", "side"], '"side"'), (["--frames", "1"], "from 2 to 180"),
    (["--report", "r.txt"], ".jsonl, .csv or .html"), (["--server", "nowhere"], "expected a URL"),
    (["--size", "8,9", "--width", "7"], "width"), (["--azimuth", "x"], "azimuth"),
])
def test_bad_usage(tmp_path, arguments, said):
    assert said in farframe("thumbnails", ".", "-o", "out", *arguments, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "out").exists()
