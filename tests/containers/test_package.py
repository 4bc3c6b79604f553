"""The Debian package on a plain system, and `cmake --install` from a clone."""

import configparser
import json
import re
import shlex
import shutil

import pytest

import images

from base_image import BUILD_PATIENCE
from cad_files import cart
from checks import (assert_command_renders, assert_confines_workers, assert_reads_cad, assert_renders,
                    assert_serves_the_viewer, assert_streams)
from engine import docker, run
from harness import ROOT, binary_stl, box, obj, pixels
from stack import Container

UNIT = "/usr/lib/systemd/system/farframe.service"
CORNERS = "0 0 0\n1 0 0\n0 1 0\n"
MODELS = {
    "part one's.STL": binary_stl(box()),
    "part.step": cart(),
    "part.obj": obj(box()),
    "part.off": f"OFF\n3 1 0\n{CORNERS}3 0 1 2\n".encode(),
    "part.ply": ("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                 f"element face 1\nproperty list uchar int vertex_indices\nend_header\n{CORNERS}3 0 1 2\n").encode(),
}


@pytest.fixture(scope="module")
def desktop():
    with Container(images.desktop(), "--user", "nobody", "--env", "HOME=/tmp") as container:
        yield container


@pytest.fixture(scope="module")
def thumbnailer(desktop):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read_string(desktop.shell("cat /usr/share/thumbnailers/farframe.thumbnailer"))
    return entry["Thumbnailer Entry"]


def content_type(desktop, path):
    """As a file manager sees it."""
    return desktop.shell(f"gio info --attributes standard::content-type {shlex.quote(path)}").split()[-1]


def test_the_package_renders_and_serves_with_no_checkout(desktop):
    desktop.shell("test ! -e /src && ! command -v c++")
    assert_command_renders(desktop)
    client = desktop.serve()
    assert_renders(client)
    assert_streams(client)
    assert_serves_the_viewer(client)


@pytest.mark.parametrize("name", MODELS)
def test_a_file_manager_gets_a_thumbnail(desktop, thumbnailer, name):
    model, picture = f"/tmp/{name}", f"/tmp/thumbnail-{list(MODELS).index(name)}"
    desktop.write(model, MODELS[name])
    assert content_type(desktop, model) in thumbnailer["MimeType"].split(";")
    desktop.shell(f"command -v {thumbnailer['TryExec']}")
    fields = {"%i": model, "%o": picture, "%s": "96"}
    desktop.shell(shlex.join(fields.get(word, word) for word in shlex.split(thumbnailer["Exec"])))
    content = desktop.read(picture)
    alpha = pixels(content)[..., 3]
    assert content.startswith(b"\x89PNG") and alpha.shape == (96, 96) and 0.1 < (alpha > 0).mean() < 0.9


def test_the_desktop_knows_each_type_that_the_thumbnailer_takes(desktop, thumbnailer):
    endings = ("stl", "obj", "ply", "off", "gltf", "glb", "3mf", "dae", "fbx", "3ds", "lwo", "step", "stp", "igs",
               "fcstd", "amf")
    globs = [line.split(":")[1:3] for line in desktop.shell("grep -v '^#' /usr/share/mime/globs2").splitlines()]
    taken = thumbnailer["MimeType"].strip(";").split(";")
    assert set(taken) <= {kind for kind, _ in globs}
    assert {f"*.{ending}" for ending in endings} <= {pattern for kind, pattern in globs if kind in taken}


def test_the_cad_module_is_a_package_that_can_be_left_out():
    with Container(images.desktop()) as plain:
        assert "occt" not in plain.shell("dpkg-query --show --showformat '${Depends}' farframe")
        plain.write("/tmp/cart.step", cart())
        plain.shell("farframe render /tmp/cart.step -o /tmp/cart.png && dpkg --remove farframe-cad")
        assert "package farframe-cad" in plain.shell("! farframe render /tmp/cart.step -o /tmp/cart.png 2>&1")
        assert_command_renders(plain)


def test_the_man_page_has_every_command_and_flag_with_its_meaning(desktop):
    page, _, complaints = desktop.shell("MANWIDTH=1000 man --warnings farframe 2>/tmp/complaints\n"
                                        "echo @@; cat /tmp/complaints").partition("@@")
    assert complaints == ""
    sections = dict(re.findall(r"^   farframe (\w+)(.*?)(?=^ {0,3}\S)", page, re.MULTILINE | re.DOTALL))
    commands = re.findall(r"^  ([a-z]+) ", desktop.shell("farframe --help"), re.MULTILINE)
    assert list(sections) == commands and "serve" in commands
    for command in commands:
        text = desktop.shell(f"farframe {command} --help")
        column = len(re.search("-h,--help +", text)[0])
        entries = re.findall(rf"^  (?=(-\S+))(?:.*\n {{4,}}|.{{{column}}})(\S.*)", text, re.MULTILINE)
        flags = [entry for entry in entries if entry[0] != "-h,--help"]
        assert len(flags) == text.count("\n  -") - 1
        # A short flag has its meaning on the same line.
        assert re.findall(r"^ {7}(-\S+)(?:.*\n)? +(.*)", sections[command], re.MULTILINE) == flags
    # The defaults of the machine that built it.
    assert "/root" not in page and not re.search(r"SIZE\W+\d", page)


def test_systemd_finds_the_unit_sound_and_confined(desktop):
    assert desktop.shell(f"systemd-analyze verify {UNIT} 2>&1") == ""
    # The scale of exposure runs to 100, and a unit with no settings has 96.
    desktop.shell(f"systemd-analyze security --offline=true --threshold=15 {UNIT}")
    assert desktop.shell("find /etc/systemd -name 'farframe*'") == "", "installing must not enable the service"


def test_the_service_works_with_only_the_system_calls_that_its_unit_allows(desktop, tmp_path):
    unit = desktop.shell(f"cat {UNIT}")
    listing = desktop.shell("systemd-analyze syscall-filter")
    groups = {name: re.findall(r"^ +([@\w-]+)$", body, re.MULTILINE)
              for name, body in re.findall(r"^(@\S+)\n((?: .*\n)+)", listing, re.MULTILINE)}

    def expand(names):
        return {call for name in names for call in (expand(groups[name]) if name in groups else [name])}

    allowed, denied = re.findall(r"^SystemCallFilter=~?(.*)", unit, re.MULTILINE)
    calls = expand(allowed.split()) - expand(denied.split())
    assert "read" in calls and "mount" not in calls
    profile = tmp_path / "seccomp.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ERRNO",
                                   "syscalls": [{"names": sorted(calls), "action": "SCMP_ACT_ALLOW"}]}))
    settings = dict(re.findall(r"^(ExecStart|Environment)=(.*)", unit.replace("%S", "/tmp/S"),
                               re.MULTILINE))
    with Container(images.desktop(), "--user", "61234", "--read-only", "--tmpfs", "/tmp", "--cap-drop", "ALL",
                   "--security-opt", "no-new-privileges", "--security-opt", f"seccomp={profile}") as service:
        client = service.serve("{Environment} {ExecStart}".format(**settings))
        assert_renders(client)
        assert_streams(client)
        assert_confines_workers(client)
        assert_reads_cad(client)
        assert client.post("/v1/assets", binary_stl(box())).status_code == 201
        assert service.shell("ls /tmp/S/farframe/assets")


def test_built_from_a_git_url_it_works_with_the_checkout_gone(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    # The working tree, so that changes are tested before they are committed.
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout.split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "--message", "All"]):
        run(*git, *step)
    run("git", "clone", origin.as_uri(), clone)
    with Container(images.source()) as machine:
        docker("cp", clone, f"{machine.name}:/clone")
        machine.shell("rm --recursive /src && cd /clone && scripts/build && cmake --install build/release\n"
                      "rm --recursive /clone", timeout=BUILD_PATIENCE)
        assert machine.shell("command -v farframe") == "/usr/local/bin/farframe"
        machine.shell("cd /usr/local && ls share/man/man1/farframe.1.gz share/thumbnailers/farframe.thumbnailer "
                      "lib/systemd/system/farframe.service share/doc/farframe/docs/deployment.md")
        assert_command_renders(machine)
        client = machine.serve()
        assert_renders(client)
        assert_reads_cad(client)
        assert_serves_the_viewer(client)
