"""Areas, volumes and shells, against what geometry says of boxes and other simple solids."""

import csv
import json

import numpy as np
import pytest

from assemblies import assembly, part
from harness import binary_stl, box, data_uri, farframe, obj, png, problem, text_stl, zipped
from library import report, store, write
from look_inputs import Gltf, lambert

BLOCK = box((2, 3, 4))


def inside_out(triangles):
    return triangles[:, ::-1]


def parts_of(server, model, **options):
    reply = server.get(f"/v1/assets/{store(server, model)}/parts", params=options)
    assert reply.status_code == 200, reply.text
    return reply.json()


def summary(measures):
    return [measures[key] for key in ("area", "volume", "shells", "watertight")]


def torus(rings, sides):
    """Of radii 3 and 1."""
    around, tube = np.meshgrid(np.arange(rings + 1) % rings / rings * 2 * np.pi,
                               np.arange(sides + 1) % sides / sides * 2 * np.pi)
    grid = np.dstack([(3 + np.cos(tube)) * np.cos(around), (3 + np.cos(tube)) * np.sin(around), np.sin(tube)])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack(corners, 2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def some_reversed(triangles):
    return np.concatenate([inside_out(triangles[:5]), triangles[5:]])


def rounded_apart(triangles):
    return triangles * (1 + np.random.default_rng(1).integers(-1, 2, triangles.shape) * 1.2e-7)


def subdivided(triangles, depths):
    """Each is quartered as often as its depth says, whatever its neighbours' are, as a slicer does to paint it."""
    if not any(depths):
        return triangles
    pieces = []
    for (a, b, c), depth in zip(triangles, depths):
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        quarters = np.array([(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)])
        pieces.append(subdivided(quarters, [depth - 1, depth // 2, 0, 0]) if depth else [(a, b, c)])
    return np.concatenate(pieces)


def staggered(triangles):
    """The first two are fans along the edge that they share, with corners at different places on it."""
    (a, b, c), (_, _, d) = triangles[:2]
    one, other = ([a + (c - a) * share for share in shares] for shares in ((0, 0.2, 0.6, 1), (0, 0.4, 0.8, 1)))
    return np.array([*((p, b, q) for p, q in zip(one, one[1:])), *((p, q, d) for p, q in zip(other, other[1:])),
                     *triangles[2:]])


SOLIDS = {
    "with T-junctions": ([subdivided(BLOCK + 0.1, [3, 0, 1, 2] * 3)], 52, 24, 1),
    "with a staggered seam": ([staggered(BLOCK)], 52, 24, 1),
    "a block": ([BLOCK], 52, 24, 1),
    "inside out": ([inside_out(BLOCK)], 52, 24, 1),
    "some faces reversed": ([some_reversed(BLOCK)], 52, 24, 1),
    "far from the origin": ([BLOCK + 4096], 52, 24, 1),
    "corners rounded apart": ([rounded_apart(BLOCK)], 52, 24, 1),
    "with a triangle of no area": ([BLOCK, BLOCK[:1, [0, 0, 1]]], 52, 24, 1),
    "every face twice": ([BLOCK, inside_out(BLOCK)], 104, 24, 1),
    "every face twice, the same way": ([BLOCK, BLOCK], 104, 24, 1),
    "a cavity": ([BLOCK, inside_out(box())], 58, 23, 2),
    "a cavity, inside out": ([inside_out(BLOCK), box()], 58, 23, 2),
    "an island in a cavity": ([box((4, 4, 4)), inside_out(box((3, 3, 3))), box()], 156, 64 - 27 + 1, 3),
    "two, of which one is inside out": ([BLOCK, inside_out(box(centre=(5, 0, 0)))], 58, 25, 2),
    "an inside-out one in the other's box": (
        [box((9, 1, 1), (0, 4, 0)), box((9, 1, 1), (0, -4, 0)), inside_out(box())], 82, 19, 3),
    "two that touch at a corner": ([box(), box(centre=(1, 1, 1))], 12, 2, 2),
    "two that share an edge": ([box(), box(centre=(1, 1, 0))], 12, 2, 2),
    "two that share a face": ([box(), box(centre=(1, 0, 0))], 12, 2, 1),
    "one that stands on another": ([BLOCK, box(centre=(0, 2, 0))], 58, 25, 2),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_has_its_area_volume_and_shells(server, name):
    pieces, area, volume, shells = SOLIDS[name]
    measured = parts_of(server, binary_stl(np.concatenate(pieces)))
    assert summary(measured) == [pytest.approx(area, rel=1e-5), pytest.approx(volume, rel=1e-5), shells, True]
    assert summary(measured["parts"][0]) == summary(measured) and "no_volume_reason" not in measured


@pytest.mark.parametrize("seed", range(6))
def test_what_solids_in_one_mesh_share_counts_once(server, seed):
    random = np.random.default_rng(seed)
    filled, boxes = np.zeros((12, 12, 12), bool), []
    for number in range(4):
        low = random.integers(0, 6, 3)
        high = low + random.integers(2, 7, 3)
        filled[tuple(map(slice, low, high))] = True
        # Moved a hair, so that no two share a corner.
        boxes.append(box(high - low, (low + high) / 2 + number * 1e-4))
    measured = parts_of(server, binary_stl(np.concatenate(boxes)))
    assert summary(measured)[1:] == [pytest.approx(filled.sum(), rel=0.01), 4, True]


def test_a_fine_mesh_in_any_order_comes_near_its_surface(server):
    triangles = np.random.default_rng(2).permutation(torus(400, 200))
    measured = parts_of(server, binary_stl(triangles))
    assert summary(measured) == pytest.approx([12 * np.pi ** 2, 6 * np.pi ** 2, 1, True], rel=1e-3)


@pytest.mark.parametrize("write_file", [binary_stl, text_stl, obj])
def test_an_open_mesh_has_no_volume_and_says_why(server, write_file):
    measured = parts_of(server, write_file(BLOCK[2:]))
    assert summary(measured) == [pytest.approx(40), None, 1, False]
    assert measured["no_volume_reason"] == "it has 4 open edges"


def test_a_surface_with_one_side_has_no_volume(server):
    corners = np.random.default_rng(3).random((6, 3))
    projective_plane = [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5), (0, 5, 1), (1, 2, 4), (2, 3, 5), (3, 4, 1),
                        (4, 5, 2), (5, 1, 3)]
    measured = parts_of(server, binary_stl(corners[projective_plane]))
    assert measured["volume"] is None and "which side is inside" in measured["no_volume_reason"]


def test_the_tree_has_names_numbers_and_sums(server):
    measured = parts_of(server, assembly(
        part("frame", children=[part("left", BLOCK, translation=[-5, 0, 0]),
                                part("", BLOCK, translation=[5, 0, 0], scale=[-2, 2, 2])], translation=[0, 10, 0]),
        part("", box(), mesh_name="peg", scale=[1, 2, 3], children=[part("cap", BLOCK[2:])])))
    parts = measured["parts"]
    assert [(each["part"], each["parent"], each["name"], each["triangles"]) for each in parts] == [
        (1, None, "frame", 24), (2, 1, "left", 12), (3, 1, "Part 3", 12), (4, None, "peg", 22), (5, 4, "cap", 10)]
    assert summary(parts[2]) == pytest.approx([4 * 52, 8 * 24, 1, True])
    assert summary(parts[0]) == pytest.approx([5 * 52, 9 * 24, 2, True])
    assert parts[0]["bounds"] == {"min": [-6, 7, -4], "max": [7, 13, 4]}
    # The cap is 2 by 6 by 12, less a side of 6 by 12.
    assert summary(parts[4]) == [pytest.approx(144), None, 1, False]
    assert summary(measured) == [pytest.approx(5 * 52 + 22 + 144), None, 4, False]
    assert measured["no_volume_reason"] == 'in "cap", it has 4 open edges'


def test_a_solid_may_be_split_among_materials_or_parts(server):
    assert summary(parts_of(server, assembly(part("a", [BLOCK[:4], BLOCK[4:]])))) == pytest.approx([52, 24, 1, True])
    split = parts_of(server, assembly(part("both", children=[part("a", BLOCK[:4]), part("b", BLOCK[4:])]),
                                      part("c", box(), translation=[9, 0, 0])))
    assert [each["volume"] for each in split["parts"]] == pytest.approx([24, None, None, 1])
    assert summary(split) == pytest.approx([58, 25, 2, True])


def test_lines_have_no_volume_and_spoil_none(server):
    lines = b"v 0 0 9\nv 1 0 9\no wire\nl -1 -2\n"
    measured = parts_of(server, obj(BLOCK, "o block") + lines)
    assert [each["volume"] for each in measured["parts"]] == pytest.approx([24, None]) and measured["volume"] == 24
    assert parts_of(server, lines)["no_volume_reason"] == "it has no surfaces"


def test_a_toolpath_has_no_measures(server):
    measured = parts_of(server, b"G21\nM83\nG1 Z0.2\nG1 X9 E0.3\nG1 Y9 E0.3\n")
    assert summary(measured) == [None, None, None, False] and "toolpath" in measured["no_volume_reason"]


def test_each_model_in_a_zip_is_a_part(server):
    measured = parts_of(server, zipped({"a.stl": binary_stl(BLOCK), "b.stl": binary_stl(box())}))
    assert {each["name"]: each["volume"] for each in measured["parts"]} == pytest.approx({"a.stl": 24, "b.stl": 1})


def test_unit_says_what_the_numbers_are_in_and_changes_none(server):
    plain, inches = (parts_of(server, binary_stl(BLOCK), **options) for options in ({}, {"unit": "IN"}))
    assert (plain["unit"], inches["unit"], inches["volume"]) == (None, "inch", pytest.approx(24))
    problem(server.get(f"/v1/assets/{store(server, binary_stl(BLOCK))}/parts?unit=cubit"), 400, "invalid_option")


def test_a_scene_has_measures_but_no_parts_and_an_image_neither(server):
    measured = parts_of(server, {"nodes": [{"model": data_uri(binary_stl(BLOCK)), "scale": 2}]})
    assert measured["volume"] == pytest.approx(8 * 24) and "parts" not in measured
    problem(server.get(f"/v1/assets/{store(server, png([[0]]))}/parts"), 422, "invalid_model")


def test_the_parts_go_with_their_asset(server):
    asset = f"/v1/assets/{store(server, binary_stl(BLOCK * 7))}"
    assert server.get(asset + "/parts").content == server.get(asset + "/parts").content
    assert server.request("DELETE", asset).status_code == 204
    problem(server.get(asset + "/parts"), 404, "not_found")


def test_info_prints_the_same_and_a_table(server):
    model = assembly(part("frame", children=[part("left\x1b[0m", BLOCK)]))
    facts = json.loads(farframe("info", "-", "--json", "--parts", stdin=model).stdout)
    assert facts["parts"] == parts_of(server, model)["parts"]
    text = farframe("info", "-", "--parts", stdin=model).stdout.decode()
    assert "volume      24\n" in text and "\x1b" not in text
    assert text.splitlines()[-1].split()[:6] == ["2", "12", "52", "24", "1", "yes"]


def test_an_animation_has_its_length(server):
    file = Gltf()
    moved = file.square(lambert())
    for times in [0, 1.5], [1, 4]:
        sampler = {"input": file.accessor(times), "output": file.accessor([[0] * 3, [1] * 3])}
        file.add("animations", {"samplers": [sampler],
                                "channels": [{"sampler": 0, "target": {"node": moved, "path": "translation"}}]})
    assert parts_of(server, file.root)["durations"] == [1.5, 4]


def test_reports_carry_the_measures_when_asked(tmp_path):
    write(tmp_path / "in", {"block.stl": binary_stl(BLOCK), "open.stl": binary_stl(BLOCK[2:])})
    arguments = ["thumbnails", "in", "-o", "out", "--size", 8, "--report", "r.jsonl", "--report", "r.csv"]
    farframe(*arguments, cwd=tmp_path)
    assert "volume" not in report(tmp_path / "r.jsonl")[0]
    # The third run finds the pictures up to date.
    for _ in range(2):
        farframe(*arguments, "--measures", cwd=tmp_path)
        assert [summary(row) for row in report(tmp_path / "r.jsonl")] == [[52, 24, 1, True], [40, None, 1, False]]
    rows = list(csv.DictReader((tmp_path / "r.csv").open()))
    assert [(row["volume"], row["watertight"], row["no_volume_reason"]) for row in rows] == [
        ("24", "true", ""), ("", "false", "it has 4 open edges")]
