"""A model is framed on what a person would call the model, and stood the way that its file hints."""

import io
import zipfile

import numpy as np
import pytest

from harness import binary_stl, box, data_uri, obj, pixels, texture, warnings
from look_inputs import Gltf
from scenes import coverage, outline
from stream_peer import Stream

BODY = box((3, 2, 1))
RED = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}}
FAR_TRIANGLE = np.array([[(300, 0, 0), (301, 0, 0), (300, 1, 0)]])


def ball(steps=40):
    """A closed surface of radius 1, with many triangles."""
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * steps + 1), np.linspace(0, np.pi, steps + 1))
    grid = np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def ply(points, comment=""):
    header = f"ply\nformat binary_little_endian 1.0\n{comment}element vertex {len(points)}\n"
    return (header + "property float x\nproperty float y\nproperty float z\nend_header\n").encode() + \
        np.asarray(points, "<f4").tobytes()


def cloud(count=8000, seed=1):
    return np.random.default_rng(seed).uniform(-1, 1, (count, 3)) * (1.5, 1, 0.5)


def add_mesh(file, triangles, material=RED, uvs=None, **node):
    attributes = {"POSITION": file.accessor(np.reshape(triangles, (-1, 3)))}
    if uvs is not None:
        attributes["TEXCOORD_0"] = file.accessor(uvs)
    mesh = file.add("meshes", {"primitives": [{"attributes": attributes, "material": file.add("materials", material)}]})
    file.node(mesh=mesh, **node)
    return file


def on_ground(picture=None, height=-1.001, **material):
    """The body, on a square that is 40 across."""
    file = add_mesh(Gltf(), BODY)
    if picture is not None:
        image = file.add("textures", {"source": file.add("images", {"uri": texture(picture)})})
        material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": image}}
    corners = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)])
    return add_mesh(file, np.insert(corners * 40.0 - 20, 1, height, axis=1), material, corners).root


def blot():
    """From 1 in the middle to 0 at a tenth of the width from there."""
    return np.clip(1 - np.hypot(*np.mgrid[-32:32, -32:32]) / 6.4, 0, 1)


def red_area(picture):
    return ((picture[..., 0] > 2 * picture[..., 1] + 30) & (picture[..., 3] > 200)).sum()


def assert_same_frame(server, model, clean, **options):
    reply = server.render(model, size=128, **options)
    got, expected = pixels(reply), server.picture(clean, size=128, **options)
    assert outline(got) == outline(expected)
    assert coverage(got) == pytest.approx(coverage(expected), rel=0.02)
    return warnings(reply)


@pytest.mark.parametrize("model, clean", [
    (binary_stl(np.concatenate([BODY, FAR_TRIANGLE])), binary_stl(BODY)),
    (binary_stl(np.concatenate([FAR_TRIANGLE / 10, ball(), -FAR_TRIANGLE])), binary_stl(ball())),
    (binary_stl(np.concatenate([ball() + 500, np.zeros((900, 3, 3))])), binary_stl(ball() + 500)),
    (obj(BODY) + b"v 90 0 0\nv 91 0 0\nl -1 -2\n", obj(BODY)),
    (ply(np.r_[cloud(), cloud(5, 2) * 300]), ply(cloud())),
    (ply(np.r_[cloud() + (40, 0, 0), np.zeros((4000, 3))]), ply(cloud() + (40, 0, 0))),
], ids=["far triangle", "two of them", "empty records", "loose edge", "stray points", "missed points"])
def test_scraps_are_left_outside_with_a_warning(server, model, clean):
    assert "stray" in assert_same_frame(server, model, clean)["outside_frame"]


def test_a_spike_does_not_set_the_frame(server):
    spiked = ball()
    spiked[(np.abs(spiked - (1, 0, 0)) < 1e-6).all(axis=2)] = (400, 0, 0)
    top, bottom = outline(server.picture(obj(spiked), size=128, azimuth=0, elevation=0))[1::2]
    assert bottom - top == pytest.approx(0.9 * 128, abs=2)


def test_noise_all_round_a_cloud_leaves_it_large(server):
    points = np.r_[cloud(), np.random.default_rng(3).normal(0, 60, (200, 3))]
    clean = coverage(server.picture(ply(cloud()), size=128))
    assert coverage(server.picture(ply(np.random.default_rng(4).permutation(points)), size=128)) > 0.7 * clean


def test_strays_are_still_counted_and_drawn(server):
    model = binary_stl(np.concatenate([BODY, FAR_TRIANGLE]))
    facts = server.post("/v1/assets", model).json()
    assert (facts["triangles"], facts["vertices"], facts["bounds"]["max"][0]) == (13, 39, 301)
    scene = {"nodes": [{"model": facts["id"]}], "camera": {"position": [300.3, 0.3, 5], "target": [300.3, 0.3, 0]}}
    assert server.picture(scene, size=16)[8, 8, 3] == 255


def test_a_stream_and_a_turntable_frame_it_as_a_still_does(server):
    asset = server.post("/v1/assets", obj(np.concatenate([BODY, FAR_TRIANGLE]))).json()["id"]
    with Stream(server, size=64) as stream:
        assert stream.load({"nodes": [{"model": asset}]})["bounds"]["max"] == [1.5, 1, 0.5]
        assert outline(stream.final()) == outline(server.picture(obj(BODY), size=64))

    def turning(model):
        with zipfile.ZipFile(io.BytesIO(server.render(model, size=64, turntable=4).content)) as files:
            return outline(pixels(files.read("turntable.webp")))

    assert turning(obj(np.concatenate([BODY, FAR_TRIANGLE]))) == turning(obj(BODY))


@pytest.mark.parametrize("other", [
    box(0.3, (12, 0, 0)), box(1, (60, 0, 0)), box((20, 0.05, 0.05), (10, 0, 0)), ball(6) * 0.2 + (15, 0, 0),
    np.array([[(-20, -1, -20), (-20, -1, 20), (20, -1, 20)], [(-20, -1, -20), (20, -1, 20), (20, -1, -20)]]),
], ids=["screw", "second part", "mast", "moon", "floor"])
def test_real_parts_stay_in(server, other):
    triangles = np.concatenate([ball(), other])
    as_scene = {"nodes": [{"mesh": {"positions": triangles.reshape(-1, 3).tolist()}}]}
    assert assert_same_frame(server, obj(triangles), as_scene) == {}
    with_scrap = obj(np.r_[triangles, FAR_TRIANGLE + (9000, 0, 0)])
    assert "1 stray" in assert_same_frame(server, with_scrap, as_scene)["outside_frame"]


def test_a_second_cloud_stays_in(server):
    reply = server.render(ply(np.r_[cloud(), cloud(100, 2) / 3 + (30, 0, 0)]), size=128, azimuth=0, elevation=0)
    _, top, _, bottom = outline(pixels(reply))
    assert warnings(reply) == {} and bottom - top < 20


def test_only_the_lost_copy_of_a_shared_mesh_is_left_out(server):
    file = add_mesh(Gltf(), BODY)
    file.node(mesh=0, translation=[200, 0, 0], scale=[0, 0, 0])
    file.node(mesh=0, translation=[0, 90, 0], scale=[0, 1, 0])
    assert assert_same_frame(server, file.root, add_mesh(Gltf(), BODY).root) == {}


def test_a_clear_ground_is_left_out(server):
    clear = on_ground(alphaMode="BLEND", pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 0]})
    assert assert_same_frame(server, clear, add_mesh(Gltf(), BODY).root) == {}


@pytest.mark.parametrize("model", [
    on_ground(np.dstack([np.zeros((64, 64, 3)), blot() * 200]), alphaMode="BLEND"), on_ground(255 - blot() * 200),
], ids=["in alpha", "in grey"])
def test_a_baked_shadow_is_drawn_but_not_framed(server, model):
    reply, clean = server.render(model, size=128), server.picture(add_mesh(Gltf(), BODY).root, size=128)
    assert red_area(pixels(reply)) == pytest.approx(red_area(clean), rel=0.03)
    assert coverage(pixels(reply)) > coverage(clean) + 100 and "ground" in warnings(reply)["outside_frame"]


@pytest.mark.parametrize("model", [
    on_ground(np.dstack([blot() * 255, np.full((64, 64, 2), 200)])),
    on_ground(np.dstack([np.zeros((64, 64, 3)), blot() * 200]), height=1.5, alphaMode="BLEND"),
], ids=["a map", "a canopy"])
def test_other_wide_sheets_stay_in(server, model):
    reply = server.render(model, size=128)
    assert warnings(reply) == {} and red_area(pixels(reply)) < 200


@pytest.mark.parametrize("sheet", [BODY[-2:], ball()[(ball()[..., 2] > -1e-9).all(axis=1)]], ids=["flat", "domed"])
@pytest.mark.parametrize("azimuth", [30, 200])
def test_a_one_sided_sheet_shows_from_both_sides(server, sheet, azimuth):
    two_sided = add_mesh(Gltf(), sheet, {**RED, "doubleSided": True}).root
    assert_same_frame(server, add_mesh(Gltf(), sheet).root, two_sided, azimuth=azimuth)


def test_a_placed_camera_still_sees_through_the_back_of_a_sheet(server):
    scene = {"nodes": [add_mesh(Gltf(), BODY[-2:]).model()], "camera": {"position": [0, 0, -9], "target": [0, 0, 0]}}
    assert coverage(server.picture(scene, size=32)) == 0


def test_a_room_still_opens_toward_a_camera_above_it(server):
    room = box((4, 2, 4))[[0, 1, 2, 3, 4, 5, 8, 9, 10, 11], ::-1]
    file = add_mesh(add_mesh(Gltf(), room, {}), box(0.6, (0, -0.7, 0)))
    assert red_area(server.picture(file.root, size=128, elevation=10)) > 100


@pytest.mark.parametrize("name", ["UCX_crate_00", "UBX_crate", "props:UCP_crate", "crate-colonly.001"])
def test_collision_hulls_are_left_out(server, name):
    file = add_mesh(add_mesh(Gltf(), BODY), box(5), name=name)
    assert name in assert_same_frame(server, file.root, add_mesh(Gltf(), BODY).root)["collision_hulls"]
    assert assert_same_frame(server, add_mesh(Gltf(), BODY, name=name).root, add_mesh(Gltf(), BODY).root) == {}


TOWER = box((1, 1, 4), (0, 0, 2))


@pytest.mark.parametrize("model, up", [
    (obj(TOWER, "# Object Export From Tinkercad Server 2015"), "z"),
    (obj(TOWER + 7, "mtllib a.mtl\r\n#File generated by IFCOPENSHELL 0.7"), "z"),
    (obj(TOWER, "# Created by FreeCAD <https://www.freecad.org>"), "z"),
    (obj(TOWER, "# generated by PrusaSlicer-2.9"), "z"),
    (obj(TOWER, "# Z-up, in metres"), "z"),
    (obj(TOWER, "# Rhino"), "z"),
    (obj(TOWER[..., [0, 2, 1]], "# Rhino"), "y"),
    (obj(TOWER, "# Blender v2.93 OBJ File: 'freecad.blend'"), "y"),
    (obj(TOWER, "# an accurate copy\n# object rhino"), "y"),
    (obj(TOWER) + b"# Tinkercad\n", "y"),
    (ply(cloud(9), "comment Created in Blender version 4.2\n"), "z"),
    (ply(cloud(9), "comment TextureFile freecad.png\n"), "y"),
    (obj(TOWER + (412_000, 5_270_000, 310)), "z"),
    (ply(np.r_[cloud(90) * 50 + (-2_600_000, 1_200_000, 450), np.zeros((2, 3))]), "z"),
    (add_mesh(Gltf(), TOWER, translation=[412_000, 5_270_000, 310]).root, "z"),
    (obj(TOWER + (412_000, 310, -5_270_000)), "y"),
    (obj(box((400_000, 300_000, 9000), (200_000, 150_000, 0))), "y"),
], ids=range(17))
def test_up_follows_the_files_hint(server, model, up):
    assert server.post("/v1/assets", model).json()["up"] == up


def test_a_hinted_model_stands_unless_the_option_says_otherwise(server):
    model = obj(TOWER, "# OpenSCAD obj exporter")
    assert_same_frame(server, model, binary_stl(TOWER))
    assert_same_frame(server, {"nodes": [{"model": data_uri(model), "up": "auto"}]}, binary_stl(TOWER))
    assert_same_frame(server, model, obj(TOWER), up="y")
