"""Each source folder includes only the folders that it is meant to build on."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
RENDERER = {f"renderer/{name}" for name in ("scene", "image", "import", "gl", "visibility", "draw")}
SERVER = {f"server/{name}" for name in ("worker", "pool", "store", "batch", "net", "api")}
PROTOCOL = {"protocol", "renderer/scene"}
MAY_USE = {
    "renderer/scene": set(),
    "renderer/image": {"renderer/scene"},
    "renderer/import": {"renderer/scene", "renderer/image"},
    "renderer/gl": set(),
    "renderer/visibility": {"renderer/scene"},
    "renderer/draw": {"renderer/scene", "renderer/image", "renderer/gl", "renderer/visibility"},
    "protocol": {"renderer/scene"},
    "server/worker": PROTOCOL | RENDERER,
    "server/pool": PROTOCOL,
    "server/store": PROTOCOL,
    "server/batch": PROTOCOL | {"server/pool", "server/store"},
    "server/net": set(),
    "server/api": PROTOCOL | {"server/net", "server/pool", "server/store", "server/batch"},
    "server/cli": PROTOCOL | RENDERER | SERVER,
    "cli/main.cpp": {"server/cli"},
}
GL_HEADERS = ("GL", "EGL")
MAY_USE_GL = {"renderer/gl", "renderer/draw"}


def folder_of(path):
    return next((folder for folder in MAY_USE if Path(path).is_relative_to(folder)), None)


def forbidden_includes(path, text):
    folder = folder_of(path)

    def is_allowed(mark, name):
        top = name.split("/")[0]
        if ".." in name:
            return False
        if top in GL_HEADERS:
            return folder in MAY_USE_GL
        if mark == "<" and top not in ("renderer", "protocol", "server", "tests"):
            return True
        return top == "embedded" or folder_of(name) in MAY_USE[folder] | {folder}

    includes = re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE)
    return [name for mark, name in includes if not is_allowed(mark, name)]


def test_folders_include_only_what_they_may():
    sources = [path.relative_to(ROOT) for top in ("renderer", "protocol", "server")
               for path in (ROOT / top).rglob("*") if path.suffix in (".cpp", ".h")]
    assert sources
    assert [path for path in sources if not folder_of(path)] == [], "a new folder needs a line in MAY_USE"
    assert [f"{path} includes {name}" for path in sources
            for name in forbidden_includes(path, (ROOT / path).read_text())] == []


@pytest.mark.parametrize("path, include", [
    ("protocol/options.cpp", '"renderer/image/image.h"'),
    ("server/api/router.cpp", "<renderer/import/import.h>"),
    ("server/net/target.cpp", '"base/text.h"'),
    ("renderer/scene/mesh.cpp", '"renderer/scene/../draw/frame.h"'),
    ("renderer/cpu/find/kernels.cpp", "<GL/glcorearb.h>"),
])
def test_a_forbidden_include_is_noticed(path, include):
    assert forbidden_includes(path, f"#include <vector>\n#include {include}\n") == [include[1:-1]]
