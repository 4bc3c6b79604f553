"""`farframe render` and `serve` as commands."""

import json
import re

import pytest
from PIL import Image

from harness import Server, binary_stl, box, farframe, obj, pixels, png
from scenes import GREEN, RED, at, coverage, flat_scene, rectangle, unlit

RED_MTL = "newmtl paint\nKd 1 0 0\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cube.stl").write_bytes(binary_stl(box()))
    (tmp_path / "typo.json").write_text('{"nodes": [{"mesh": {"shape": "bax"}}]}')
    (tmp_path / "notes.txt").write_text("Dear Sir or Madam,")
    return tmp_path


def is_red(picture):
    red, green, blue, _ = at(picture, 0, 0)
    return red > 2 * max(green, blue)


@pytest.mark.parametrize("name, kind", [("a.png", "PNG"), ("a.JPG", "JPEG"), ("new folder/ä.webp", "WEBP")])
def test_the_ending_names_the_format(folder, name, kind):
    done = farframe("render", "cube.stl", "-o", name, "--width", 40, "--height=30", cwd=folder)
    assert (done.stdout, done.stderr) == (b"", "")
    with Image.open(folder / name) as image:
        assert (image.format, image.size) == (kind, (40, 30))


def test_standard_input_and_output():
    done = farframe("render", "-", "-o", "-", "--size", 64, "--color", "red", "--format", "jpeg", stdin=obj(box()))
    assert done.stdout.startswith(b"\xff\xd8") and is_red(pixels(done.stdout))


def test_negative_values_and_switches(folder):
    done = farframe("render", "--antialias=false", "cube.stl", "-o", "-", "--up", "-z", "--azimuth", "-20", cwd=folder)
    assert set(pixels(done.stdout)[..., 3].flat) == {0, 255}


@pytest.mark.parametrize("command, status, words", [
    ("rendr", 2, '"render"'),
    ("render cube.stl", 2, "--output"),
    ("render cube.stl -o out.png --widht 9", 2, "--width"),
    ("render cube.stl -o out.png --size big", 2, '"big"'),
    ("render cube.stl -o out.png --backend vulkan", 2, "osmesa"),
    ("render cube.stl -o out.png --format jpeg", 2, ".png"),
    ("render cube.stl -o out.bmp", 2, "webp"),
    ("render cube.stl -o out.gif", 2, "turntable"),
    ("render cube.stl -o cube.stl", 2, "overwrite"),
    ("serve --port 70000", 2, "70000"),
    ("render missing.stl -o out.png", 1, "missing.stl"),
    ("render . -o out.png", 1, "not a file"),
    ("render notes.txt -o out.png", 1, "notes.txt"),
    ("render typo.json -o out.png", 1, "/nodes/0/mesh/shape"),
    ("render cube.stl -o cube.stl/out.png", 1, "cube.stl/out.png"),
])
def test_a_failure_is_one_line_and_changes_no_file(folder, command, status, words):
    (folder / "out.png").write_text("the picture from before")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = farframe(*command.split(), cwd=folder, status=status)
    assert re.fullmatch(r"farframe: .+\n", done.stderr) and words in done.stderr
    assert done.stdout == b""
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_warnings_go_to_standard_error():
    done = farframe("render", "-", "-o", "-", stdin=b'{"nodes": []}')
    assert "nothing visible" in done.stderr and coverage(pixels(done.stdout)) == 0


def test_a_scene_names_files_relative_to_itself(folder):
    (folder / "scenes").mkdir()
    (folder / "scenes/green.png").write_bytes(png([[GREEN]]))
    cube = {"model": "../cube.stl", "scale": 10, "material": {"type": "unlit", "color": "red"}}
    (folder / "scenes/scene.json").write_text(json.dumps(flat_scene(cube, unlit(rectangle(), texture="green.png"))))
    picture = pixels(farframe("render", "scenes/scene.json", "-o", "-", "--root", ".", cwd=folder).stdout)
    assert (at(picture, 0, 0), at(picture, 20, 0)) == (RED, GREEN)


def render_painted_cube(folder, reference):
    (folder / "cube.obj").write_bytes(obj(box(), f"mtllib {reference}\nusemtl paint"))
    return farframe("render", folder / "cube.obj", "-o", "-", "--size", 64)


@pytest.mark.parametrize("reference", ["parts/paint.mtl", r"PARTS\Paint.MTL", r"C:\me\parts\paint.mtl",
                                       "parts/p%61int.mtl"])
def test_companions_are_found_as_their_author_meant(tmp_path, reference):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/paint.mtl").write_text(RED_MTL)
    done = render_painted_cube(tmp_path, reference)
    assert is_red(pixels(done.stdout)) and (done.stderr == "") != reference.startswith("C:")


@pytest.mark.parametrize("reference", ["../private.mtl", "{outside}/private.mtl", "link.mtl", "up/private.mtl"])
def test_companions_never_come_from_outside_the_folder(tmp_path, reference):
    (tmp_path / "private.mtl").write_text(RED_MTL)
    model = tmp_path / "model"
    model.mkdir()
    (model / "link.mtl").symlink_to(tmp_path / "private.mtl")
    (model / "up").symlink_to(tmp_path)
    done = render_painted_cube(model, reference.format(outside=tmp_path))
    assert not is_red(pixels(done.stdout)) and ".mtl" in done.stderr


def test_serve_reads_the_environment_and_flags_win(tmp_path):
    settings = {"FARFRAME_WORKERS": "3", "FARFRAME_MAX_BODY": "2MB"}
    with Server("--workers", 1, env=settings, data_dir=tmp_path / "new/data") as server:
        info = server.get("/v1/info").json()
        assert (info["workers"], info["limits"]["body_bytes"]) == (1, 2 << 20)
        assert server.data_dir.is_dir()


def test_a_port_in_use_is_named(server, tmp_path):
    done = farframe("serve", "--port", server.port, "--workers", 1, "--data-dir", tmp_path, status=1)
    assert str(server.port) in done.stderr and "--port" in done.stderr
