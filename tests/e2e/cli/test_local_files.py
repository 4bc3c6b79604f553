"""What the commands read and write on disk: the root, the search for companions, and outputs that spare inputs."""

import json
import os
import shutil
import subprocess
import threading

import pytest

import harness

from harness import BINARY, PATIENCE, Server, farframe, pixels, png
from library import CUBE, report, write

GREEN, RED = png([[(0, 255, 0)]]), png([[(255, 0, 0)]])
GREEN_SKY = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\0\x80\0\x81" * 8
FACE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.5\nf 1/1 2/1 3/1\n"


def model(path, texture):
    """An OBJ and its library, whose one material has this texture."""
    stem = path.removesuffix(".obj")
    return {path: f"mtllib {os.path.basename(stem)}.mtl\nusemtl m\n{FACE}",
            f"{stem}.mtl": f"newmtl m\nKd 1 1 1\nmap_Kd {texture}\n"}


def painted(source, **more):
    return {"output": {"size": 16}, "nodes": [{"mesh": {"shape": "box"}, "material": {"texture": str(source)}}], **more}


def is_green(source):
    picture = pixels(source)
    red, green, blue = picture[picture[..., 3] == 255][:, :3].mean(axis=0)
    return green > max(red, blue) + 50


def draw(folder, *arguments, **keywords):
    return farframe("render", *arguments, "-o", "-", "--size", 16, cwd=folder, **keywords)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=["local", "remote"])
def thumbnails(request, tmp_path):
    """Runs the command in tmp_path, and returns each file's row."""
    where = ["--server", request.getfixturevalue("server").url] if request.param == "remote" else []

    def run(*arguments, status=0):
        farframe("thumbnails", *arguments, "--size", 16, "--report", "r.jsonl", *where, cwd=tmp_path, status=status)
        return {row["file"]: row for row in report(tmp_path / "r.jsonl")}
    return run


@pytest.mark.parametrize("source", ["../private/p.png", "{top}/private/p.png", r"..\private\p.png", "link.png",
                                    "up/private/p.png", "../in-too/p.png"])
def test_a_scene_stays_in_its_folder_and_learns_nothing_of_the_rest(tmp_path, source):
    write(tmp_path, {"in/x.stl": painted(source.format(top=tmp_path))})
    (tmp_path / "in/link.png").symlink_to("../private/p.png")
    (tmp_path / "in/up").symlink_to("..")
    while_absent = draw(tmp_path, "in/x.stl", status=1).stderr
    write(tmp_path, {"private/p.png": GREEN, "in-too/p.png": GREEN})
    assert draw(tmp_path, "in/x.stl", status=1).stderr == while_absent and "--root" in while_absent
    assert farframe("info", "in/x.stl", cwd=tmp_path, status=1).stderr == while_absent
    assert is_green(draw(tmp_path, "in/x.stl", "--root", ".").stdout)


def test_an_absolute_path_inside_the_folder_is_read(tmp_path):
    write(tmp_path, {"s.json": painted(tmp_path / "art/p.png"), "art/p.png": GREEN})
    assert is_green(draw(tmp_path, "s.json").stdout)


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"])
def test_standard_input_has_no_folder(tmp_path, name):
    write(tmp_path, {"s.json": painted("p.png"), "p.png": GREEN})
    assert "--root" in draw(tmp_path, name, stdin=json.dumps(painted("p.png")).encode(), status=1).stderr
    with (tmp_path / "s.json").open() as redirected:
        done = subprocess.run([BINARY, "info", name], stdin=redirected, cwd=tmp_path, capture_output=True,
                              timeout=PATIENCE)
    assert done.returncode == 1 and b"has no folder" in done.stderr
    assert is_green(draw(tmp_path, name, "--root", ".", stdin=json.dumps(painted("p.png")).encode()).stdout)


def test_a_named_pipe_has_no_folder(tmp_path):
    write(tmp_path, {"p.png": GREEN})
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=write, args=(tmp_path, {"pipe": painted("p.png")}), daemon=True).start()
    assert "--root" in draw(tmp_path, "pipe", status=1).stderr


def test_only_the_users_own_environment_may_lie_outside(tmp_path):
    write(tmp_path, {"sky.hdr": GREEN_SKY, "in/cube.stl": CUBE,
                     "in/s.json": {"environment": "../sky.hdr", "nodes": [{"model": "cube.stl"}]}})
    assert "--root" in draw(tmp_path, "in/s.json", status=1).stderr
    for given in "sky.hdr", "../sky.hdr", tmp_path / "sky.hdr":
        assert is_green(draw(tmp_path, "in/cube.stl", "--environment", given).stdout)
    assert is_green(draw(tmp_path, "-", "--environment", "sky.hdr", stdin=CUBE).stdout)


def test_the_root_widens_a_models_reach(tmp_path):
    write(tmp_path, {**model("models/a.obj", "../art/p.png"), "art/p.png": GREEN,
                     "s.json": {"nodes": [{"model": "models/a.obj"}]}})
    confined = draw(tmp_path, "models/a.obj")
    assert not is_green(confined.stdout) and "--root" in confined.stderr
    for arguments in ["models/a.obj", "--root", "."], ["s.json"]:
        done = draw(tmp_path, *arguments)
        assert is_green(done.stdout) and done.stderr == ""


def test_a_buffer_outside_the_folder_names_the_cure(tmp_path):
    gltf = {"asset": {"version": "2.0"}, "buffers": [{"uri": "../a.bin", "byteLength": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}
    write(tmp_path, {"in/a.gltf": gltf, "a.bin": bytes(36)})
    assert "--root" in farframe("info", "in/a.gltf", cwd=tmp_path, status=1).stderr


SOUGHT = ["", "textures/", "Textures/", "TEX/", "maps/", "images/", "materials/textures/", "chair.fbm/", "chair/",
          "chair_textures/wood/", "Textures_4K/", "textures/2k/", "sourceimages/", "../textures/", "oak/"]
NOT_SOUGHT = ["other/", "other/textures/", "other.fbm/", "other_textures/", "chair_2_textures/", "matt/", "maple/",
              "textures/other/", "1042/", "1042_textures/", "../", "../chair/", "../other/textures/"]


def test_where_a_missing_texture_is_sought(thumbnails, tmp_path):
    for number, place in enumerate(SOUGHT + NOT_SOUGHT):
        write(tmp_path / f"in/case{number}/own", {**model("chair.obj", r"C:\work\oak\p.png"), place + "p.png": GREEN})
    rows = thumbnails("in", "-o", "out")
    for number, place in enumerate(SOUGHT + NOT_SOUGHT):
        assert is_green(tmp_path / f"out/case{number}/own/chair.obj.png") == (place in SOUGHT), place
        codes = {warning["code"] for warning in rows[f"in/case{number}/own/chair.obj"]["warnings"]}
        assert codes == {"found_by_name" if place in SOUGHT else "missing_file"}, place


def test_render_seeks_by_the_same_rule_and_says_what_it_took(tmp_path):
    write(tmp_path, {**model("a.obj", "p.png"), "other/p.png": GREEN})
    assert not is_green(draw(tmp_path, "a.obj").stdout)
    write(tmp_path, {"maps/p.png": GREEN})
    done = draw(tmp_path, "a.obj")
    assert is_green(done.stdout) and '"maps/p.png"' in done.stderr


def test_a_stated_path_may_differ_in_case_and_unicode_form(thumbnails, tmp_path):
    write(tmp_path / "in", {**model("a.obj", "H\u00f6lzer\\OAK\\P.PNG"), "ho\u0308lzer/Oak/p.png": GREEN, "p.png": RED})
    done = draw(tmp_path, "in/a.obj")
    assert is_green(done.stdout) and done.stderr == ""
    assert thumbnails("in", "-o", "out")["in/a.obj"]["warnings"] == [] and is_green(tmp_path / "out/a.obj.png")


def test_a_scene_in_a_library_reads_no_file(thumbnails, tmp_path):
    write(tmp_path, {"in/x.stl": painted(tmp_path / "p.png"), "p.png": GREEN})
    assert thumbnails("in", "-o", "out", status=1)["in/x.stl"]["status"] == "failed"


@pytest.mark.parametrize("output", ["a.png", "./sub/../a.png", "new/../a.png", "soft.png", "hard.png", "up/a.png"])
def test_a_picture_never_replaces_a_texture(tmp_path, output):
    write(tmp_path, {**model("a.obj", "a.png"), "a.png": GREEN, "sub/keep": ""})
    (tmp_path / "soft.png").symlink_to("a.png")
    (tmp_path / "up").symlink_to(".")
    os.link(tmp_path / "a.png", tmp_path / "hard.png")
    assert "overwrite" in farframe("render", "a.obj", "-o", output, cwd=tmp_path, status=2).stderr
    assert (tmp_path / output.replace("new/../", "")).read_bytes() == GREEN


@pytest.mark.parametrize("name, texture, output", [("views.json", "p.png", "."), ("s.json", "one.color.png", "."),
                                                   ("s.json", "p.zip", "p.zip"), ("s.json", "p.zip", "link.zip")])
def test_views_replace_nothing_that_even_the_last_one_reads(tmp_path, name, texture, output):
    patch = [{"op": "replace", "path": "/nodes/0/material/texture", "value": texture}]
    scene = painted("first.png", views=[{"name": "one"}, {"name": "two"}, {"name": "three", "patch": patch}])
    write(tmp_path, {name: scene, "first.png": RED, texture: GREEN, "two.color.png": "an old picture"})
    (tmp_path / "link.zip").symlink_to("p.zip")
    before = contents(tmp_path)
    assert "overwrite" in farframe("render", name, "-o", output, cwd=tmp_path, status=2).stderr
    assert contents(tmp_path) == before


def test_views_replace_their_old_pictures(tmp_path):
    write(tmp_path, {"s.json": painted("p.png", views=[{"name": "one"}]), "p.png": GREEN, "one.color.png": "old"})
    farframe("render", "s.json", "-o", ".", cwd=tmp_path)
    assert is_green(tmp_path / "one.color.png")
    assert sorted(os.listdir(tmp_path)) == ["one.color.png", "p.png", "s.json", "views.json"]


@pytest.mark.parametrize("inputs", [["in"], ["in/a.stl", "in/z.obj"]])
def test_a_thumbnail_that_another_model_reads_is_kept(thumbnails, tmp_path, inputs):
    write(tmp_path / "in", {"a.stl": CUBE, **model("z.obj", "none.png")})
    thumbnails(*inputs, "-o", "in")
    before = (tmp_path / "in/a.stl.png").read_bytes()
    write(tmp_path / "in", model("z.obj", "a.stl.png"))
    rows = thumbnails(*inputs, "-o", "in", "--color", "#0f0", "--workers", 1, status=1)
    assert {name: row["status"] for name, row in rows.items()} == {"in/a.stl": "failed", "in/z.obj": "drawn"}
    assert (tmp_path / "in/a.stl.png").read_bytes() == before


def test_a_report_never_replaces_a_companion(thumbnails, tmp_path):
    write(tmp_path / "in", {**model("a.obj", "p.csv"), "p.csv": GREEN})
    farframe("thumbnails", "in", "-o", "out", "--report", "in/p.csv", cwd=tmp_path, status=2)
    assert (tmp_path / "in/p.csv").read_bytes() == GREEN


def test_an_upgrade_here_or_on_the_server_outdates_thumbnails(tmp_path, monkeypatch):
    program = bytearray(BINARY.read_bytes())
    # A note of 20 bytes, of type 3, from "GNU": the build's id.
    program[program.index(b"\x14\0\0\0\3\0\0\0GNU\0") + 16] ^= 1
    write(tmp_path, {"in/a.stl": CUBE, "upgraded": bytes(program)})
    shutil.copymode(BINARY, tmp_path / "upgraded")

    def is_drawn(*flags):
        return b"1 drawn" in farframe("thumbnails", "in", "-o", "out", "--size", 16, *flags, cwd=tmp_path).stdout

    for built in BINARY, tmp_path / "upgraded":
        monkeypatch.setattr(harness, "BINARY", built)
        assert [is_drawn(), is_drawn()] == [True, False]
    for built, expected in (BINARY, True), (BINARY, False), (tmp_path / "upgraded", True):
        monkeypatch.setattr(harness, "BINARY", built)
        with Server("--workers", 1) as server:
            monkeypatch.setattr(harness, "BINARY", BINARY)
            assert is_drawn("--server", server.url) == expected
