"""The scene's JSON Schema and the scene reader agree."""

import json
import re

import pytest

from api_description import Description, choices_in, walk
from harness import ROOT, binary_stl, box, data_uri, problem, texture

TRIANGLE = [[0, 0], [1, 0], [0, 1]]
BOX = {"shape": "box"}
# For each kind of object: a good one, and a scene that holds one.
PLACES = {
    "Scene": ({"nodes": []}, lambda it: it),
    "Output": ({}, lambda it: {"nodes": [], "output": it}),
    "Environment": ({"source": "studio"}, lambda it: {"nodes": [], "environment": it}),
    "Section": ({"point": [0, 0, 0], "normal": [0, 0, 1]}, lambda it: {"nodes": [], "sections": [it]}),
    "View": ({}, lambda it: {"nodes": [], "views": [it]}),
    "Node": ({"model": data_uri(binary_stl(box()))}, lambda it: {"nodes": [it]}),
    "Step": ({}, lambda it: {"nodes": [{"transform": [it]}]}),
    "AxisAngle": ({"axis": [0, 1, 0], "degrees": 5}, lambda it: {"nodes": [{"rotation": it}]}),
    "Mesh": ({"positions": TRIANGLE * 2}, lambda it: {"nodes": [{"mesh": it}]}),
    "Face": ({"indices": [0, 1, 2]}, lambda it: {"nodes": [{"mesh": {"positions": TRIANGLE, "faces": [it]}}]}),
    "Material": ({}, lambda it: {"nodes": [], "materials": {"a": it}}),
    "Texture": ({"source": texture([[0]])}, lambda it: {"nodes": [], "materials": {"a": {"texture": it}}}),
    "Light": ({"type": "spot", "outer_angle": 90}, lambda it: {"nodes": [], "lights": [it]}),
    "Camera": ({}, lambda it: {"nodes": [], "camera": it}),
    "Intrinsics": ({"fx": 1, "fy": 1, "cx": 0, "cy": 0}, lambda it: {"nodes": [], "camera": {"intrinsics": it}}),
}


@pytest.fixture(scope="module")
def api(shared_server):
    return Description(shared_server)


@pytest.fixture(scope="module")
def schema(api):
    return api.validator({"$ref": "#/components/schemas/Scene"})


def is_read(server, scene):
    """An upload is read and not drawn."""
    reply = server.post("/v1/assets", scene)
    if reply.status_code == 201:
        server.request("DELETE", f"/v1/assets/{reply.json()['id']}")
    assert reply.status_code in (200, 201, 422), reply.text
    return reply.ok


def test_every_kind_of_object_is_tried():
    source = json.loads((ROOT / "protocol/schema/scene.json").read_text())
    closed = [part for part in walk(source) if part.get("additionalProperties") is False]
    readers = sum(path.read_text().count("allow_keys(") for path in (ROOT / "protocol/scene").glob("*.cpp"))
    assert len(PLACES) == len(closed) == readers


@pytest.mark.parametrize("name", PLACES)
def test_the_keys_are_the_readers(server, api, schema, name):
    good, scene_with = PLACES[name]
    scene = scene_with({**good, "?" * 30: 0})
    assert set(choices_in(problem(server.render(scene), 422, "invalid_scene")["detail"])) == \
        set(api.schema(name)["properties"])
    assert not schema.is_valid(scene)


@pytest.mark.parametrize("name", PLACES)
def test_the_values_are_the_readers(server, api, schema, name):
    good, scene_with = PLACES[name]
    for key, values in api.schema(name)["properties"].items():
        # A video's format needs something that moves.
        base = {"shape": {}, "format": {"turntable": 2}}.get(key, good)
        inside, outside = api.edge_values(values)
        for value in inside + outside + [{"?": 0}]:
            scene, is_good = scene_with({**base, key: value}), any(value is other for other in inside)
            assert (is_read(server, scene), schema.is_valid(scene)) == (is_good, is_good), (key, value)
        if "enum" in values:
            refusal = problem(server.render(scene_with({**base, key: "?"})), 422, "invalid_scene")
            assert choices_in(refusal["detail"]) == values["enum"]
        scene = scene_with({other: value for other, value in good.items() if other != key})
        assert is_read(server, scene) == schema.is_valid(scene), f"without {key}"


def test_lists_have_the_readers_limits(server, api, schema):
    lights = [{"type": "point"}] * api.schema("Scene")["properties"]["lights"]["maxItems"]
    for scene, is_good in ({"lights": lights}, True), ({"lights": lights + lights[:1]}, False), ({"views": []}, False):
        assert is_read(server, {"nodes": [], **scene}) == schema.is_valid({"nodes": [], **scene}) == is_good


def test_every_form_of_a_value_is_taken(server, schema):
    rows = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]
    meshes = [{"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0], "colors": ["red", [0, 1, 0], "#00f"], "indices": [[0, 1, 2]]},
              {"positions": "A" * 48, "indices": "A" * 16, "normals": [[0, 0, 1]] * 3, "colors": [[1, 1, 1, 1]] * 3},
              {"positions": TRIANGLE, "faces": [[0, 1, 2], {"indices": [0, 1, 2], "uvs": TRIANGLE, "material": "a"}]}]
    scene = {"materials": {"a": {"specular": 0.5, "texture": texture([[0]])}, "b": {"specular": [1, 1, 1, 1]}},
             "meshes": {"box": BOX}, "environment": "none", "background": [0, 0, 0], "output": {"passes": ["id"]},
             "animation": 0, "variant": "a", "camera": {"extrinsics": rows[:3]},
             "views": [{"name": "a b.c", "patch": [{"op": "move", "from": "/nodes/0", "path": "/nodes/1"}]}],
             "nodes": [{"mesh": "box", "matrix": rows}, {"matrix": [row[i] for i in range(4) for row in rows]},
                       {"scale": 2, "rotation": [0, 0, 0, 1], "children": [{"mesh": mesh} for mesh in meshes]}]}
    schema.validate(scene)
    assert is_read(server, scene)


def test_the_examples_and_the_manuals_scenes_fit(schema):
    examples = [path.read_text() for path in (ROOT / "examples").glob("*.json")]
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / "docs/scenes.md").read_text(), re.DOTALL)
    assert examples and blocks
    for scene in examples + blocks:
        schema.validate(json.loads(scene))
