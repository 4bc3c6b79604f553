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
    assert dict(documented) == {**defaults, "adaptive": "true", "codec": "jpeg", "window": "2"}


def serve_flags():
    """Each flag's default, as the help gives it."""
    lines = re.findall(r"^  (--[\w-]+)(.*)", farframe("serve", "--help").stdout.decode(), re.MULTILINE)
    return {flag: "".join(re.findall(r"(?:=| \[)([^\s\]]+)", rest)[:1]) for flag, rest in lines}


def documented_defaults(name_pattern):
    return dict(re.findall(rf"^\| `({name_pattern})` \| (.*?) ?\|", page("deployment.md"), re.MULTILINE))


def fixed_value(text):
    """What a default such as "1,000", "64 MiB", "2³⁰" or "`auto`" stands for. None if it is told in words."""
    units = {"": 1, "million": 10**6, "KiB": 1 << 10, "MiB": 1 << 20, "MB": 1 << 20, "GiB": 1 << 30, "³⁰": 1 << 29,
             "³³": 1 << 32}
    if number := re.fullmatch(rf"([\d,]+(?:\.\d+)?) ?({'|'.join(units)})", text):
        return float(number[1].replace(",", "")) * units[number[2]]
    word = re.fullmatch(r"`([^`~]+)`", text)
    return word and word[1]


def test_every_flag_of_serve_is_documented_with_its_default():
    flags, documented = serve_flags(), documented_defaults(r"--[\w-]+")
    assert set(flags) == set(documented)
    fixed = {flag: fixed_value(text) for flag, text in documented.items() if fixed_value(text) is not None}
    assert len(fixed) > 8
    for flag, value in fixed.items():
        assert value in (flags[flag], fixed_value(flags[flag])), flag


def test_every_limit_is_documented_with_its_default(server):
    limits, documented, flags = server.get("/v1/info").json()["limits"], documented_defaults("[a-z_]+"), serve_flags()
    assert set(limits) == set(documented)
    # The help tells this one in words too.
    del documented["stored_bytes"]
    for name, text in documented.items():
        value = fixed_value(text)
        # The help rounds a size down to whole megabytes.
        slack = (1 << 20) * flags.get(value, "").endswith("MB")
        expected = fixed_value(flags[value]) if value in flags else value
        assert expected <= limits[name] <= expected + slack, name


def test_compose_passes_on_the_flags_and_its_own_settings_are_documented():
    files = [ROOT / "docker-compose.yml", *(ROOT / "docker").glob("*.yml")]
    text = "".join(file.read_text() for file in files)
    fixed_by_the_image = {"--host", "--port", "--data-dir"}
    assert set(re.findall(r"^ +- (FARFRAME_\w+)$", text, re.MULTILINE)) == {
        "FARFRAME_" + flag[2:].upper().replace("-", "_") for flag in set(serve_flags()) - fixed_by_the_image
        if not flag.endswith("-file")}
    settings = re.findall(r"\$\{(\w+):([-?])(.*?)\}", text)
    assert documented_defaults(r"FARFRAME_\w+") == {name: f"`{default}`" if mark == "-" else "required"
                                                    for name, mark, default in settings}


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
