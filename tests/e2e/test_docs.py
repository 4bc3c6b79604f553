"""The manual says what the program does."""

import re

import pytest

from harness import ROOT, farframe, problem, warnings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_option_table_matches_the_help():
    picture_options = farframe("render", "--help").stdout.decode().partition("Picture options:")[2]
    flags = re.findall(r"^  --([\w-]+) (?:\[(.*?)\])?", picture_options, re.MULTILINE)
    defaults = {flag.replace("-", "_"): default for flag, default in flags}
    documented = re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\|", page("options.md"), re.MULTILINE)
    assert dict(documented) == {**defaults, "name": ""}


def test_every_flag_of_serve_is_documented():
    flags = set(re.findall(r"^  (--[\w-]+)", farframe("serve", "--help").stdout.decode(), re.MULTILINE))
    assert flags == set(re.findall(r"^\| `(--[\w-]+)", page("server.md"), re.MULTILINE))


def test_every_limit_is_documented(server):
    assert [name for name in server.get("/v1/info").json()["limits"] if f"`{name}`" not in page("server.md")] == []


@pytest.mark.parametrize("scene", [
    {"?": 0}, {"output": {"?": 0}}, {"camera": {"?": 0}}, {"lights": [{"?": 0}]}, {"meshes": {"a": {"?": 0}}},
    {"materials": {"a": {"?": 0}}}, {"nodes": [{"?": 0}]},
], ids=str)
def test_every_scene_key_is_documented(server, scene):
    detail = problem(server.render({"nodes": [], **scene}), 422, "invalid_scene")["detail"]
    keys = re.split(", | or ", detail.partition("; expected ")[2])
    assert len(keys) > 5 and [key for key in keys if f"`{key}`" not in page("scenes.md")] == []


def test_the_scenes_in_the_manual_draw(server):
    blocks = re.findall(r"```json\n(.*?)```", page("scenes.md") + PAGES[0].read_text(), re.DOTALL)
    assert blocks
    for scene in blocks:
        reply = server.render(scene, size=32)
        assert (reply.status_code, warnings(reply)) == (200, {}), scene


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []
