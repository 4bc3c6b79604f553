"""Bad input gets a problem that names the value at fault."""

import pytest

from harness import binary_stl, box, data_uri, problem

CUBE = {"mesh": {"shape": "box"}}
TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0]


def node(**keys):
    return {"nodes": [{**CUBE, **keys}]}


def mesh(**keys):
    return node(mesh={"positions": TRIANGLE, **keys})


def nested(depth):
    return '{"nodes":' + '[{"children":' * depth + "[]" + "}]" * depth + "}"


INVALID_SCENES = [
    ([], "", "object"),
    ({}, "", "nodes"),
    ({"nodes": {}}, "/nodes", "list"),
    ({"nodes": [], "camra": {}}, "/camra", "camera"),
    ({"nodes": [], "a/b~c": 1}, "/a~1b~0c", "a/b~c"),
    ('{"nodes": [], "nodes": []}', "/nodes", "twice"),
    ({"nodes": [], "background": "#12345"}, "/background", "#12345"),
    ({"nodes": [], "output": {"width": 0}}, "/output/width", "from 1 to"),
    ({"nodes": [], "output": {"format": "bmp"}}, "/output/format", "webp"),
    ({"nodes": [], "output": {"format": "gif"}}, "/output/format", "turntable"),
    ({"nodes": [], "lights": [{"type": "area"}]}, "/lights/0/type", "directional"),
    ({"nodes": [], "lights": [{"type": "spot", "direction": [0, 0, 0]}]}, "/lights/0/direction", "zero"),
    ({"nodes": [], "camera": {"fov": 180}}, "/camera/fov", "180"),
    ({"nodes": [], "camera": {"near": 2, "far": 1}}, "/camera/far", "near"),
    ({"nodes": [], "camera": {"position": [0, 0, 0]}}, "/camera", "same point"),
    ({"nodes": [], "camera": {"position": [0, 0, 1], "azimuth": 9}}, "/camera/azimuth", "position"),
    ({"nodes": [], "camera": {"position": [0, 0, 1], "up": [0, 0, 1]}}, "/camera/up", "across"),
    ({"nodes": [{"mesh": "cub"}], "meshes": {"cube": {"shape": "box"}}}, "/nodes/0/mesh", "cube"),
    ({"nodes": [], "materials": {"spare": {"opacity": 2}}}, "/materials/spare/opacity", "from 0 to 1"),
    (node(children=[{"visible": "no"}]), "/nodes/0/children/0/visible", "true"),
    (node(translation=[1, 2]), "/nodes/0/translation", "3"),
    (node(rotation=[0, 90, 0]), "/nodes/0/rotation", "quaternion"),
    (node(matrix=[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [5, 0, 0, 1]]), "/nodes/0/matrix", "transposed"),
    (node(transform=[{"scale": 2, "translate": [1, 0, 0]}]), "/nodes/0/transform/0", "exactly one"),
    (node(transform=[], scale=2), "/nodes/0/scale", "transform"),
    (node(material={"colour": "red"}), "/nodes/0/material/colour", '"color"'),
    (node(material={"color": [255, 0, 0]}), "/nodes/0/material/color/0", "from 0 to 1"),
    (node(material={"texture": data_uri("not a picture")}), "/nodes/0/material/texture", "PNG"),
    (node(material={"texture": "wood.png"}), "/nodes/0/material/texture", "data:"),
    (node(mesh={"shape": "cube"}), "/nodes/0/mesh/shape", "box"),
    (mesh(indices=[0, 1, 3]), "/nodes/0/mesh/indices/2", "from 0 to 2"),
    (mesh(indices=[0, 1, 1.5]), "/nodes/0/mesh/indices/2", "1.5"),
    (mesh(indices=[0, 1]), "/nodes/0/mesh/indices", "3 for each triangle"),
    (mesh(positions=TRIANGLE[:-1]), "/nodes/0/mesh/positions", "8 numbers"),
    (mesh(positions=[[0, 0], [1, "0"], [0, 1]]), "/nodes/0/mesh/positions/1/1", "number"),
    (mesh(positions="not base64!"), "/nodes/0/mesh/positions", "base64"),
    (mesh(normals=[0, 0, 1]), "/nodes/0/mesh/normals", "3 vertices"),
    (mesh(faces=[{"indices": [0, 1]}]), "/nodes/0/mesh/faces/0/indices", "at least 3"),
]


@pytest.mark.parametrize("scene, pointer, words", INVALID_SCENES, ids=[case[1] for case in INVALID_SCENES])
def test_an_invalid_scene(server, scene, pointer, words):
    body = problem(server.render(scene), 422, "invalid_scene")
    assert body["pointer"] == pointer
    assert words in body["detail"]


@pytest.mark.parametrize("body, status, code, words", [
    ('{"nodes": [\n{"name": "a",}]}', 400, "invalid_json", "line 2"),
    ('{"nodes": [', 400, "invalid_json", "end"),
    ('{"nodes": [], "exposure": NaN}', 400, "invalid_json", "line 1"),
    ('// My scene\n{"nodes": []}', 400, "invalid_json", "line 1"),
    ("Dear Sir or Madam,", 415, "unknown_format", "Dear Sir"),
    ("BLENDER-v300", 415, "unknown_format", "Blender"),
    ("ISO-10303-21;\nHEADER;", 422, "invalid_model", "cut short"),
    ("", 422, "empty_model", "empty"),
    ("solid nothing\nendsolid nothing\n", 422, "empty_model", "no triangles"),
    ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", 422, "invalid_model", "line 4"),
    (binary_stl(box())[:-75], 422, "invalid_model", "12"),
    (nested(300), 422, "limit_exceeded", "256"),
    (nested(100_000), 422, "limit_exceeded", "256"),
    ({"nodes": [], "output": {"width": 16385}}, 422, "limit_exceeded", "16384"),
    ({"nodes": [], "lights": [{"type": "point"}] * 129}, 422, "limit_exceeded", "128"),
], ids=lambda value: str(value)[:20])
def test_a_bad_body(server, body, status, code, words):
    assert words in problem(server.render(body), status, code)["detail"]


def test_the_limits_themselves_are_allowed(server):
    assert server.render(nested(256), size=8).status_code == 200
    assert server.render({**node(), "lights": [{"type": "directional"}] * 128}, size=8).status_code == 200


def test_a_bad_model_in_a_scene_is_pointed_at(server):
    scene = {"nodes": [CUBE, {"model": data_uri("Dear Sir or Madam,")}]}
    assert problem(server.render(scene), 415, "unknown_format")["pointer"] == "/nodes/1/model"


def test_the_server_opens_no_path_or_url(server, tmp_path):
    path = tmp_path / "cube.stl"
    path.write_bytes(binary_stl(box()))
    for source in str(path), path.as_uri(), f"{server.url}/v1/info":
        assert problem(server.render({"nodes": [{"model": source}]}), 422, "invalid_scene")["pointer"].endswith("model")


@pytest.mark.parametrize("query, words", [
    ("widht=5", '"width"'), ("size=-1", "from 1 to"), ("size=1.5", "whole"), ("zoom=1,5", "decimal point"),
    ("zoom=nan", "nan"), ("quality=101", "100"), ("background=", "%23"), ("up=w", "-z"), ("antialias=maybe", "true"),
    ("size=8&size=9", "twice"),
])
def test_a_bad_option(server, query, words):
    assert words in problem(server.post(f"/v1/render?{query}", node()), 400, "invalid_option")["detail"]


def test_a_wrong_path_or_method(server):
    assert "/v1/render" in problem(server.post("/v1/rendr", node()), 404, "not_found")["detail"]
    reply = server.get("/v1/render")
    problem(reply, 405, "method_not_allowed")
    assert reply.headers["Allow"] == "POST"
