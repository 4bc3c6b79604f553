"""Each option has its effect on each way in, or is refused there by name."""

import functools
import io
import json
import tempfile
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
import websocket
from PIL import Image, ImageSequence

from access_inputs import KEY
from api_description import Description
from batches import finish, results
from harness import Server, binary_stl, box, data_uri, farframe, pixels, problem, zipped
from library import store, two_plates
from look_inputs import Gltf, hdr, lambert
from scenes import outline
from stream_peer import Stream


def gltf():
    """A step with a camera, a lamp, a variant and two animations. Its upright has no colour."""
    file = Gltf(cameras=[{"name": "lens", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
                extensions={"KHR_lights_punctual": {"lights": [{"type": "directional", "color": [1, 0, 0]}]},
                            "KHR_materials_variants": {"variants": [{"name": "Moss"}]}})
    moss = {"KHR_materials_variants": {"mappings": [{"material": file.material(lambert((0, 1, 0))), "variants": [0]}]}}

    def block(triangles, **keys):
        primitive = {"attributes": {"POSITION": file.accessor(triangles.reshape(-1, 3))}, **keys}
        return file.node(mesh=file.add("meshes", {"primitives": [primitive]}))

    block(box((4, 1, 3)), material=file.material(lambert((0.8, 0.8, 0.8))), extensions=moss)
    upright = block(box((1, 2, 1), (0, 1.5, 0)))
    file.node(camera=0, translation=[0, 0, 9], extensions={"KHR_lights_punctual": {"light": 0}})
    for end in [0, 3, 0], [5, 0, 0]:
        file.add("animations", {"samplers": [{"input": file.accessor([0, 1]), "output": file.accessor([[0] * 3, end])}],
                                "channels": [{"sampler": 0, "target": {"node": upright, "path": "translation"}}]})
    return json.dumps(file.root).encode()


RED_SKY = hdr(np.broadcast_to([2.0, 0, 0], (4, 8, 3)))
STEP, PROJECT = gltf(), two_plates()
KIT = zipped({"cube.stl": binary_stl(box()), "rod.stl": binary_stl(box((9, 1, 1))), "sky.hdr": RED_SKY})
TOWER = "\n".join(["G21", "G90", "M83", *(f"G1 X0 Y0 Z{layer * 0.2:.1f}\nG1 X2 E0.07\nG1 Y2 E0.07\nG1 X0 E0.07"
                                          for layer in range(1, 9))]).encode()
SIDE = 24

FACTS = {"stored facts", "info"}
FILES = {"query", "flag", "asset", "signed", "scene", "batch", "thumbnails"}
STREAMS = {"stream", "signed stream"}
DRAWING = FILES | STREAMS
LOADING = DRAWING | FACTS


@dataclass
class Case:
    value: object
    works_on: set = field(default_factory=lambda: DRAWING)
    model: bytes = STEP
    beside: dict = field(default_factory=dict)  # Other options, without which it would not show.
    gives: dict = None  # Each file's frames, height and width, where that is the effect.


CASES = {
    "size": Case(10, gives={"png": (1, 10, 10)}),
    "width": Case(10, gives={"png": (1, SIDE, 10)}),
    "height": Case(10, gives={"png": (1, 10, SIDE)}),
    "format": Case("webp", gives={"webp": (1, SIDE, SIDE)}),
    "quality": Case(5, beside={"format": "jpeg"}),
    "pass": Case("normal"),
    "ids": Case("parts", beside={"pass": "id"}),
    "depth_scale": Case(10, beside={"pass": "depth"}),
    "antialias": Case(False),
    "supersample": Case(3),
    "sizes": Case([8, 12], FILES, gives={"8.png": (1, 8, 8), "12.png": (1, 12, 12)}),
    "views": Case(["top", "45:10"], FILES, gives={"top.png": (1, SIDE, SIDE), "45_10.png": (1, SIDE, SIDE)}),
    "turntable": Case(3, FILES, gives={"png": (1, SIDE, SIDE), "turntable.webp": (3, SIDE, SIDE)}),
    "facts": Case(True, FILES - {"thumbnails"}, gives={"png": (1, SIDE, SIDE), "facts.json": ()}),
    "measures": Case(True, FILES | FACTS, gives={"png": (1, SIDE, SIDE), "facts.json": ()}),
    "background": Case([1, 0, 0.5]),
    "view": Case("top"),
    "fit": Case("orbit"),
    "margin": Case([0.1, 0, 0.1, 0.5]),
    "azimuth": Case(100),
    "elevation": Case(-40),
    "zoom": Case(0.5),
    "projection": Case("orthographic"),
    "fov": Case(100),
    "up": Case("x"),
    "look": Case("product"),
    "color": Case("red"),
    "finish": Case("gold"),
    "edges": Case(True),
    "crease_angle": Case(100),
    "tone_mapping": Case("aces"),
    "exposure": Case(0.25),
    "environment": Case("none"),
    "shadows": Case(True),
    "ambient_occlusion": Case(True),
    "ground": Case(True),
    "fidelity": Case("high"),
    "time": Case(1, LOADING),
    "animation": Case(1, LOADING, beside={"time": 1}),
    "camera": Case("lens"),
    "model_lights": Case(True),
    "variant": Case("Moss", LOADING),
    "plate": Case(2, LOADING, PROJECT),
    "entry": Case("rod.stl", LOADING, KIT),
    "layer": Case(2, LOADING, TOWER),
    "unit": Case("inch", LOADING),
    "hide": Case([1]),
    "only": Case(1),
    "highlight": Case([2, 1]),
    "explode": Case(1),
    "section": Case(["x:0.5", "-y@0"]),
    "name": Case("part.blend", DRAWING - {"scene", "thumbnails"}),
    "adaptive": Case(False, STREAMS),
    "codec": Case("vp9", STREAMS),
    "window": Case(4, STREAMS),
}
# These show in something other than the picture, and have tests of their own.
ELSEWHERE = {(name, way) for names, ways in [(("format", "quality", "adaptive", "codec", "window"), STREAMS),
                                             (("name", "unit"), DRAWING), (("variant", "unit", "measures"), FACTS),
                                             (("measures",), {"thumbnails"})] for name in names for way in ways}


class Refused(Exception):
    pass


def text_of(value):
    if isinstance(value, list):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, bool) else str(value)


def query_of(options):
    return urlencode({name: text_of(value) for name, value in options.items()})


def accepted(reply):
    if reply.status_code in (400, 422):
        raise Refused(reply.json()["detail"])
    assert reply.ok, reply.text
    return reply


def run(*arguments, options={}, **keywords):
    flags = [f"--{name.replace('_', '-')}={text_of(value)}" for name, value in options.items()]
    done = farframe(*arguments, *flags, status=None, **keywords)
    if done.returncode == 2:
        raise Refused(done.stderr)
    assert done.returncode == 0, done.stderr
    return done.stdout


def decoded(name, content):
    """Frames of pixels, or the number of triangles in facts."""
    if name.endswith(".json"):
        return np.array(json.loads(content)["triangles"])
    with Image.open(io.BytesIO(content)) as image:
        assert name.endswith(image.format.lower().replace("jpeg", "jpg"))
        return np.array([np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)])


def files_in(content):
    """A zip's files, or one picture. "picture.png" is named "png"."""
    if not content.startswith(b"PK"):
        return {Image.open(io.BytesIO(content)).format.lower().replace("jpeg", "jpg"): content}
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name.removeprefix("picture."): archive.read(name) for name in archive.namelist()}


class Ways:
    """Each method gives the files that a model and options come to on one way in, or raises Refused."""

    def __init__(self, server):
        self.server, self.api = server, Description(server)
        self.id_of = functools.cache(lambda model: store(server, model))

    def take(self, way, model, options):
        files = getattr(self, way.replace(" ", "_"))(model, options)
        return files if way in FACTS else {name: decoded(name, content) for name, content in files.items()}

    def query(self, model, options):
        return files_in(accepted(self.server.post("/v1/render?" + query_of(options), model)).content)

    def flag(self, model, options):
        return files_in(run("render", "-", "-o", "-", options=options, stdin=model))

    def path(self, model, ending, options):
        return f"/v1/assets/{self.id_of(model)}{ending}?{query_of(options)}"

    def sign(self, path):
        return run("sign", path, "--signing-key", KEY).decode().strip()

    def asset(self, model, options):
        return files_in(accepted(self.server.get(self.path(model, "/render", options))).content)

    def signed(self, model, options):
        return files_in(accepted(self.server.get(self.sign(self.path(model, "/render", options)))).content)

    def scene(self, model, options):
        scene = {"nodes": [{"model": self.id_of(model)}], "up": "auto"}
        for name, value in options.items():
            place = next((key for key in ("output", "camera") if name in self.api.schema(key.title())["properties"]
                          and name != "up"), None)
            (scene.setdefault(place, {}) if place else scene)[name] = value
        reply = self.server.render(scene)
        assert self.api.validator(self.api.schema("Scene")).is_valid(scene) == reply.ok
        return files_in(accepted(reply).content)

    def batch(self, model, options):
        body = {"assets": [self.id_of(model)], "options": options}
        batch = accepted(self.server.post("/v1/batches", body)).headers["Location"]
        assert finish(self.server, batch) == ("done", 1, 1, 0)
        return {name.partition(".")[2]: content for name, content in results(self.server, batch)[1].items()}

    def thumbnails(self, model, options):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "part").write_bytes(model)
            run("thumbnails", "part", "-o", "out", "--workers", 1, options=options, cwd=folder)
            return {path.name.partition(".")[2]: path.read_bytes() for path in Path(folder, "out").glob("part.*")}

    def open_stream(self, path):
        try:
            return Stream(self.server, path=path)
        except websocket.WebSocketBadStatusException:
            upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"}
            raise Refused(problem(self.server.get(path, headers=upgrade), 400, "invalid_option")["detail"])

    def stream(self, model, options):
        with self.open_stream("/v1/stream?" + query_of(options)) as stream:
            stream.load({"nodes": [{"model": self.id_of(model), "up": "auto"}]})
            return {"png": stream.until("frame", final=True)["image"]}

    def signed_stream(self, model, options):
        with self.open_stream(self.sign(self.path(model, "/stream", options))) as stream:
            return {"png": stream.until("frame", final=True)["image"]}

    def stored_facts(self, model, options):
        facts = accepted(self.server.get(self.path(model, "", options))).json()
        assert facts.pop("created") and facts.pop("name") == "part"
        return facts

    def info(self, model, options):
        facts = json.loads(run("info", "-", "--json", options=options, stdin=model))
        del facts["name"]
        return facts


@pytest.fixture(scope="module")
def ways():
    with Server("--workers", 1, "--signing-key", KEY) as server:
        yield Ways(server)


def are_same(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


def test_every_option_has_a_case_and_is_described_where_it_works(ways):
    api = ways.api
    others = {"id", "asset_id", "limit", "after", "expires"}
    assert set(api.document["components"]["parameters"]) - others == set(CASES)
    described = {"query": api.parameters("POST", "/v1/render", "query"),
                 "asset": api.parameters("GET", "/v1/assets/{id}/render", "query"),
                 "stream": api.parameters("GET", "/v1/stream", "query"),
                 "signed stream": api.parameters("GET", "/v1/assets/{id}/stream", "query"),
                 "stored facts": api.parameters("GET", "/v1/assets/{id}", "query"),
                 "batch": api.schema("BatchOptions")["properties"]}
    for way, names in described.items():
        assert set(names) - others == {name for name, case in CASES.items() if way in case.works_on}, way


@pytest.mark.parametrize("name", CASES)
def test_an_option_works_or_is_refused_on_every_way_in(ways, name):
    case = CASES[name]
    for way in sorted(LOADING - case.works_on):
        with pytest.raises(Refused, match=f'unknown key "{name}"' if way == "scene" else f"{name}: .* no meaning"):
            ways.take(way, case.model, {name: case.value})
    tried = {way for way in case.works_on if (name, way) not in ELSEWHERE}
    given = {**case.beside, name: case.value}

    if tried & FACTS:
        facts = ways.take("info", case.model, given)
        assert facts["bounds"] != ways.take("stored facts", case.model, case.beside)["bounds"]
        assert ways.take("stored facts", case.model, given) == facts
    if tried - FACTS:
        small = {} if name == "sizes" else {"size": SIDE}
        expected = ways.take("query", case.model, {**small, **given})
        assert not are_same(expected, ways.take("query", case.model, {"size": SIDE, **case.beside}))
        assert case.gives in (None, {file: content.shape[:3] for file, content in expected.items()})
        for way in sorted(tried - FACTS - {"query"}):
            assert are_same(ways.take(way, case.model, {**small, **given}), expected), way


def test_a_name_tells_what_the_content_does_not(ways):
    assert "Blender" not in ways.server.render(b"what is this").text
    assert "Blender" in ways.server.render(b"what is this", name="part.blend").text
    assert "Blender" in farframe("render", "-", "-o", "-", "--name", "a.blend", stdin=b"what is this", status=1).stderr
    plain = ways.take("query", STEP, {"size": 8})
    for way in CASES["name"].works_on:
        assert are_same(ways.take(way, STEP, {"size": 8, "name": "part.blend"}), plain), way


@pytest.mark.parametrize("way", FACTS)
def test_facts_are_those_of_what_is_chosen(ways, way):
    assert [ways.take(way, PROJECT, {"plate": plate})["triangles"] for plate in (1, 2)] == [1, 2]
    assert ways.take(way, STEP, {"time": 1})["bounds"]["max"] == [2, 5.5, 1.5]
    file = Gltf(extensions={"KHR_materials_variants": {"variants": [{"name": "Plain"}]}})
    file.square(lambert())
    to_the_first = {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}}
    file.square(lambert((1, 0, 0)), primitive={"extensions": to_the_first})
    model = json.dumps(file.root).encode()
    assert [ways.take(way, model, options)["materials"] for options in ({}, {"variant": "Plain"})] == [2, 1]


@pytest.mark.parametrize("way", FACTS)
def test_facts_take_a_unit_and_measures(ways, way):
    facts = ways.take(way, STEP, {"unit": "cm", "measures": True})
    assert (facts["unit"], facts["volume"]) == ("centimeter", pytest.approx(4 * 3 + 2))


def test_facts_refuse_a_plate_that_is_not_there_and_an_image(ways):
    for model, cause in (PROJECT, "Plate 2"), (RED_SKY, "no meaning"):
        with pytest.raises(Refused, match=cause):
            ways.take("stored facts", model, {"plate": 3})


@pytest.mark.parametrize("is_signed", [False, True])
def test_quality_and_adaptive_set_a_streams_drafts_and_format_sets_its_still(ways, is_signed):
    def path_of(**options):
        path = ways.path(STEP, "/stream", options)
        return ways.sign(path) if is_signed else path

    def slow_clients_draft(rounds, **options):
        with Stream(ways.server, path=path_of(size=400, **options)) as stream:
            for step in range(rounds):
                stream.send("camera", camera={"azimuth": step})
                while (draft := stream.receive(acknowledge=False))["type"] != "frame" or draft["seq"] < stream.seq:
                    if draft["type"] == "frame":
                        stream.acknowledge(draft)
                time.sleep(0.08)
                stream.acknowledge(draft)
            return draft

    assert slow_clients_draft(8, adaptive=1)["width"] < slow_clients_draft(8, adaptive=0)["width"] == 400
    coarse, fine = (len(slow_clients_draft(1, adaptive=0, quality=quality)["image"]) for quality in (5, 95))
    assert coarse < fine / 1.5
    path = path_of(size=8, format="webp", adaptive="false")
    with Stream(ways.server, path=path) as stream:
        assert stream.until("frame", final=True)["format"] == "png"
    if is_signed:
        assert ways.server.get(path.replace("/stream", "/render")).headers["Content-Type"] == "image/webp"


def test_every_switch_takes_the_same_words(ways):
    options = ways.api.document["components"]["parameters"]
    switches = [name for name in CASES if isinstance(options[name]["schema"].get("default"), bool)]
    assert {"facts", "turntable", "shadows"} < set(switches)
    for name in set(switches) - {"adaptive"}:
        on, off = (ways.take("query", STEP, {"size": 8, name: word}) for word in ("true", "false"))
        for word, expected in ("1", on), ("", on), ("TRUE", on), ("0", off), ("False", off):
            assert are_same(ways.take("query", STEP, {"size": 8, name: word}), expected), (name, word)
        with pytest.raises(Refused, match=name):
            ways.take("query", STEP, {name: "maybe"})


@pytest.mark.parametrize("way", ["query", "flag", "asset", "signed", "batch", "stream", "signed stream"])
def test_the_environment_may_lie_in_the_models_zip(ways, way):
    picture = ways.take(way, KIT, {"size": SIDE, "entry": "cube.stl", "color": "white", "environment": "sky.hdr"})
    red, green, blue, alpha = picture["png"][0, SIDE // 2, SIDE // 2].tolist()
    assert red > 200 and red > green + 60 and green == blue


def test_a_scene_in_a_zip_may_be_lit_by_a_file_outside_it(tmp_path):
    (tmp_path / "sky.hdr").write_bytes(RED_SKY)
    (tmp_path / "a.zip").write_bytes(zipped({"scene.json": {"nodes": [{"mesh": {"shape": "box"}}], "color": "white"}}))
    picture = pixels(run("render", "a.zip", "-o", "-", "--size", 8, "--environment", "sky.hdr", cwd=tmp_path))
    assert picture[4, 4, 0] > picture[4, 4, 1] + 60


def test_each_model_node_may_choose_for_itself(ways):
    def triangles(nodes, **keys):
        scene = {"nodes": [{"model": data_uri(PROJECT), **node} for node in nodes], **keys}
        return ways.take("query", scene, {"size": 8, "facts": True})["facts.json"]

    assert triangles([{"plate": 1}, {"plate": 2}, {"plate": 1}]) == 1 + 2 + 1
    assert triangles([{"plate": 1}, {}], plate=2) == 1 + 2
    refusal = problem(ways.server.render({"nodes": [{"plate": 1}]}), 422, "invalid_scene")
    assert refusal["pointer"] == "/nodes/0/plate"


def test_options_override_a_scenes_keys(ways):
    def names(options, **keys):
        return set(ways.take("query", {"nodes": [{"model": ways.id_of(STEP)}], **keys}, options))

    assert names({"size": 8}, output={"sizes": [4, 6]}) == {"png"}
    assert names({"turntable": False}, output={"size": 8, "turntable": 2}) == {"png"}
    assert names({"sizes": [4, 6]}, views=[{"name": "a"}]) == {"4.png", "6.png"}
    for keys in {"views": [{}], "output": {"facts": True}}, {"output": {"sizes": [4], "width": 4}}:
        with pytest.raises(Refused, match="can't go with"):
            names({}, **keys)
    rod = {"nodes": [{"model": ways.id_of(KIT)}], "entry": "cube.stl", "camera": {"azimuth": 0, "elevation": 0}}
    left, top, right, bottom = outline(ways.server.picture(rod, size=60, entry="rod.stl"))
    assert right - left > 5 * (bottom - top)


def test_a_patch_may_change_a_streams_plate(ways):
    with Stream(ways.server, size=SIDE) as stream:
        stream.load({"nodes": [{"model": ways.id_of(PROJECT)}], "up": "auto"})
        stream.patch("/plate", 2)
        assert np.array_equal(stream.final(), ways.server.picture(PROJECT, size=SIDE, plate=2))
