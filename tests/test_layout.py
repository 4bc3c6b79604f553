"""The folders show the architecture: each includes only those that it is meant to build on, and none grows large."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
TOPS = ("base", "renderer", "protocol", "server", "cli")
MOST_FILES = 24  # A header and its source count as one.

SCENE = {"renderer/scene", "renderer/geometry"}
FOR_STAGES = SCENE | {"renderer/image", "renderer/shading", "renderer/plan"}
STAGES = {f"renderer/cpu/{stage}" for stage in ("find", "gather", "shade", "trace", "compose")}
LOOP = {"protocol", "server/loop"}
SERVICES = LOOP | {"server/net", "server/pool", "server/store", "server/batch"}
# A folder's rule holds for those below it that have none of their own. All may use base.
MAY_USE = {
    "base": set(),
    "renderer": {"renderer/scene", "renderer/image"},
    "renderer/scene": set(),
    "renderer/geometry": {"renderer/scene"},
    "renderer/image": {"renderer/scene"},
    "renderer/import": SCENE | {"renderer/image"},
    "renderer/brep": SCENE | {"renderer/import"},
    "renderer/shading": {"renderer/scene"},
    "renderer/plan": FOR_STAGES - {"renderer/plan"},
    "renderer/gl": FOR_STAGES | {"renderer"},
    "renderer/cpu": FOR_STAGES | STAGES | {"renderer"},
    "renderer/cpu/find": FOR_STAGES,
    "renderer/cpu/gather": FOR_STAGES | {"renderer/cpu/find"},
    "renderer/cpu/shade": FOR_STAGES | {"renderer/cpu/gather"},
    "renderer/cpu/trace": FOR_STAGES | {"renderer/cpu/find", "renderer/cpu/gather", "renderer/cpu/shade"},
    "renderer/cpu/compose": FOR_STAGES | {"renderer/cpu/gather", "renderer/cpu/shade"},
    "protocol": SCENE,
    "server/worker": SCENE | {"protocol", "renderer", "renderer/image", "renderer/import", "renderer/cpu",
                              "renderer/gl"},
    "server/converter": {"protocol", "renderer/brep", "server/worker"},
    "server/loop": {"protocol"},
    "server/net": {"server/loop"},
    "server/pool": LOOP,
    "server/store": LOOP,
    "server/batch": LOOP | {"server/pool", "server/store"},
    "server/api": SERVICES,
    "cli": SERVICES | {"server/api", "server/worker", "renderer/import"},
}
MAY_USE_GL = {"renderer/gl"}


def folder_of(path):
    return next((str(folder) for folder in Path(path).parents if str(folder) in MAY_USE), None)


def forbidden_includes(path, text):
    folder = folder_of(path)

    def is_allowed(mark, name):
        top = name.split("/")[0]
        if ".." in name:
            return False
        if top in ("GL", "EGL"):
            return folder in MAY_USE_GL
        if mark == "<" and top not in (*TOPS, "tests"):
            return True
        return top == "embedded" or folder_of(name) in MAY_USE[folder] | {folder, "base"}

    includes = re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE)
    return [name for mark, name in includes if not is_allowed(mark, name)]


def files_under(*tops, endings):
    return [path.relative_to(ROOT) for top in tops for path in (ROOT / top).rglob("*") if path.suffix in endings]


def test_folders_include_only_what_they_may():
    sources = files_under(*TOPS, endings=(".cpp", ".h"))
    assert sources
    assert [path for path in sources if not folder_of(path)] == [], "a new folder needs a line in MAY_USE"
    assert [f"{path} includes {name}" for path in sources
            for name in forbidden_includes(path, (ROOT / path).read_text())] == []


def test_no_arrow_leads_back():
    assert len(list(graphlib.TopologicalSorter(MAY_USE).static_order())) == len(MAY_USE)


@pytest.mark.parametrize("path, include", [
    ("base/text.cpp", '"renderer/scene/color.h"'),
    ("protocol/options.cpp", '"renderer/image/image.h"'),
    ("server/api/router.cpp", "<renderer/import/import.h>"),
    ("server/pool/pool.cpp", '"renderer/scene/mesh.h"'),
    ("server/net/target.cpp", '"protocol/problem.h"'),
    ("server/worker/pictures.cpp", '"renderer/cpu/compose/compose.h"'),
    ("renderer/cpu/find/bins.cpp", '"renderer/cpu/gather/gather.h"'),
    ("renderer/scene/mesh.cpp", '"renderer/scene/../cpu/plan/frame.h"'),
    ("renderer/geometry/shapes.cpp", "<GL/glcorearb.h>"),
])
def test_a_forbidden_include_is_noticed(path, include):
    assert forbidden_includes(path, f"#include <vector>\n#include {include}\n") == [include[1:-1]]


def test_the_element_needs_nothing_of_the_app():
    may_import = {"web_client": {"element", "shared"}, "element": {"element", "shared"}, "shared": {"shared"}}
    imports = [(path, name) for path in files_under("web_client", endings=(".js",))
               if path.parent.name in may_import and path.name != "viewer.js"
               for name in re.findall(r"from '(.+?)'", (ROOT / path).read_text())]
    assert imports
    assert [(path, name) for path, name in imports
            if (ROOT / path.parent / name).resolve().parent.name not in may_import[path.parent.name]] == []


def test_no_folder_grows_large():
    names = defaultdict(set)
    for path in files_under(*TOPS, "web_client", "tests", endings=(".cpp", ".h", ".glsl", ".js", ".css", ".py")):
        names[path.parent].add(path.stem)
    assert {folder: len(stems) for folder, stems in names.items() if len(stems) > MOST_FILES} == {}


def test_no_test_file_imports_another():
    assert [path for path in files_under("tests", endings=(".py",))
            if re.search(r"^(from|import) test_", (ROOT / path).read_text(), re.MULTILINE)] == []


def test_the_server_knows_its_store_only_by_the_interface():
    users = [path for folder in ("api", "batch") for path in (ROOT / "server" / folder).rglob("*.*")]
    assert users
    assert [path for path in users if "server/store/folder/" in path.read_text()] == []
