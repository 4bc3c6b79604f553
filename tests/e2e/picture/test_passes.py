"""Depth, normals and ids, against rays worked out here."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from harness import BINARY, PATIENCE, ROOT, binary_stl, box, pixels, problem, texture, warnings
from look_inputs import Gltf, ball, lambert
from scenes import assert_near, flat_scene, matte, pixel_centres, rectangle, unit

X, Y = pixel_centres()
LENS = {"fx": 90, "fy": 70, "cx": 37.25, "cy": 20.5}
COLUMNS, ROWS = np.meshgrid(np.arange(80), np.arange(50))
RAYS = np.dstack([(COLUMNS - LENS["cx"]) / LENS["fx"], (ROWS - LENS["cy"]) / LENS["fy"], np.ones(ROWS.shape)])


def array(server, scene, name, **options):
    reply = server.render(scene, pass_=name, format="npy", **options)
    assert reply.status_code == 200, reply.text
    return np.load(io.BytesIO(reply.content))


def ramp(across, up, reach=200, **material):
    """The plane z = across * x + up * y."""
    corners = [[x, y, across * x + up * y] for x, y, _ in rectangle(-reach, -reach, reach, reach)["positions"]]
    return matte(rectangle(positions=corners), **material)


def test_each_pass_has_its_type_and_is_zero_where_nothing_is(server):
    scene = flat_scene(matte(rectangle(0, 0, 32, 32)), ground=True, background="red")
    scene["output"]["height"] = 70
    for name, kind, value in [("depth", "<f4", 100), ("normal", "<f4", (0, 0, 1)), ("id", "<u4", 1)]:
        expected = np.zeros((70, 64, *np.shape(value)))
        expected[3:35, 32:] = value
        got = array(server, scene, name)
        assert (got.dtype, got.shape) == (np.dtype(kind), expected.shape)
        assert_near(got, expected, 1e-4)
    assert (array(server, scene, "color") == server.picture(scene)).all()


def test_a_planes_depth_in_an_orthographic_view(server):
    assert_near(array(server, flat_scene(ramp(0.5, -0.25)), "depth"), 100 - 0.5 * X + 0.25 * Y, 1e-3)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e6])
@pytest.mark.parametrize("reach", [200, 20000])
def test_a_planes_depth_in_perspective_runs_along_the_view_axis(server, scale, reach):
    scene = flat_scene({**ramp(0.5, -0.25, reach), "scale": scale}, camera={"position": [0, 0, 50 * scale], "fov": 90})
    np.testing.assert_allclose(array(server, scene, "depth"), 50 * scale / (1 + (0.5 * X - 0.25 * Y) / 32), rtol=2e-5)


@pytest.mark.parametrize("seed", range(4))
def test_an_opencv_camera_sees_a_triangle_to_the_pixel(server, seed):
    random = np.random.default_rng(seed)
    rotation = np.linalg.qr(random.normal(size=(3, 3)))[0]
    rotation *= np.linalg.det(rotation)
    shift = random.normal(size=3) * 10 ** seed
    seen = np.array([(-1.2, -0.6, 3), (1.5, -0.3, 4), (0, 1.4, 5)]) + random.uniform(-0.2, 0.2, (3, 3))
    scene = {"output": {"width": 80, "height": 50},
             "camera": {"intrinsics": LENS, "extrinsics": np.c_[rotation, shift].tolist()},
             "nodes": [{"mesh": {"positions": ((seen - shift) @ rotation).tolist()}}]}
    weights = RAYS @ np.linalg.inv(seen)
    inside, is_clear_cut = weights.min(axis=2) > 0, abs(weights).min(axis=2) > 2e-5
    depth = array(server, scene, "depth")
    assert inside.sum() > 500
    np.testing.assert_allclose(depth[is_clear_cut], (inside / weights.sum(axis=2))[is_clear_cut], rtol=2e-5)
    normal = unit(np.cross(seen[1] - seen[0], seen[2] - seen[0]))
    assert_near(array(server, scene, "normal")[depth > 0], -np.sign(normal @ seen[0]) * normal @ rotation, 1e-4)
    assert ((server.picture(scene, antialias=False)[..., 3] > 0) == (depth > 0)).all()


def test_a_stretched_balls_normals_are_in_world_space(server):
    scene = flat_scene(ball([20, 60, 40]))
    scene["camera"]["position"] = [100, 0, 0]
    inside = np.hypot(X / 20, Y / 30) < 0.9
    y, z = Y[inside], -X[inside]
    x = 10 * np.sqrt(1 - (y / 30) ** 2 - (z / 20) ** 2)
    assert_near(array(server, scene, "normal")[inside], unit(np.c_[x / 10 ** 2, y / 30 ** 2, z / 20 ** 2]), 0.01)


def stripe(place, **keys):
    return {"mesh": rectangle(8 * place - 32, -32, 8 * place - 24, 32), **keys}


def test_ids_count_nodes_depth_first_unless_they_are_given(server):
    scene = flat_scene(stripe(0), {"children": [stripe(1), stripe(2, visible=False), stripe(3, id=2 ** 32 - 1)]},
                       stripe(4, id=70, children=[stripe(5)]), stripe(6, material={"opacity": 0.1}))
    assert (array(server, scene, "id") == np.repeat([1, 3, 0, 2 ** 32 - 1, 70, 70, 8, 0], 8)).all()


def test_no_id_is_given_twice(server):
    scene = flat_scene(stripe(0), stripe(1), {"id": 1, "children": [{"children": [stripe(2)]}, stripe(3, id=9)]},
                       stripe(4), stripe(5, id=7))
    # There are eight nodes, so the first and the seventh take 10 and 11, past the given 9.
    assert list(array(server, scene, "id")[32, 4:48:8]) == [10, 2, 1, 9, 11, 7]
    assert list(array(server, scene, "id", ids="parts")[32, 4:48:8]) == [10, 2, 1, 9, 11, 7]


def test_ids_of_parts_go_round_past_the_greatest_id(server):
    file = Gltf()
    file.square({}, side=8, translation=[-28, 0, 0])
    scene = flat_scene(file.model(), stripe(1, id=2 ** 32 - 1))
    assert list(array(server, scene, "id", ids="parts")[32, 4:16:8]) == [2, 2 ** 32 - 1]


def test_ids_of_parts_follow_the_highest_id_in_the_scene(server):
    file = Gltf()
    for x in (-28, -20):
        file.square(lambert(), side=8, translation=[x, 0, 0])
    scene = flat_scene(file.model(), file.model(translation=[16, 0, 0]), stripe(4, id=40))
    assert list(array(server, scene, "id")[32, 4:40:8]) == [1, 1, 2, 2, 40]
    assert list(array(server, scene, "id", ids="parts")[32, 4:40:8]) == [41, 42, 43, 44, 40]


@pytest.mark.parametrize("mode, shows", [("MASK", [0, 0, 1, 1]), ("BLEND", [0, 1, 1, 1]), ("OPAQUE", [1, 1, 1, 1])])
def test_passes_see_through_holes_and_never_blend(server, mode, shows):
    file = Gltf(samplers=[{"magFilter": 9728}])
    file.square(lambert(core={"baseColorTexture": (0, 0, 0)}, keys={"alphaMode": mode}), translation=[0, 0, 40])
    file.root["images"][0]["uri"] = texture([[(255, 255, 255, alpha) for alpha in (0, 100, 150, 255)]])
    file.root["textures"][0]["sampler"] = 0
    scene, front = flat_scene(file.model(), ramp(0.75, 0)), np.repeat(shows, 16) == 1
    assert (array(server, scene, "id") == np.where(front, 1, 2)).all()
    assert_near(array(server, scene, "depth"), np.where(front, 60, 100 - 0.75 * X), 1e-3)
    assert_near(array(server, scene, "normal"), np.where(front[:, None], (0, 0, 1), (-0.6, 0, 0.8)), 1e-4)


def test_pictures_of_passes_can_be_read_by_eye(server):
    scene = flat_scene(ramp(0.75, 0, reach=16))
    depth = server.picture(scene, pass_="depth")
    assert depth[0, 0, 3] == 0
    assert_near(depth[32, 16:48, 0], np.linspace(0.15, 1, 32) * 255, 1)
    assert_near(server.picture(scene, pass_="normal")[32, 32], (51, 127.5, 229.5, 255), 0.6)
    colors = server.picture(flat_scene(*map(stripe, range(8))), pass_="id")[32, ::8, :3]
    assert abs(np.diff(colors, axis=0)).max(axis=1).min() > 60 and len(np.unique(colors, axis=0)) == 8


@pytest.mark.parametrize("scale", [1, 500, 700])
def test_sixteen_bit_depth_is_rounded_and_zero_where_it_does_not_fit(server, scale):
    reply = server.render(flat_scene(ramp(0.6, 0, reach=30)), pass_="depth", depth_scale=scale)
    steps = (100 - 0.6 * X) * scale * (np.maximum(abs(X), abs(Y)) < 30)
    assert reply.content[24:26] == bytes([16, 0])
    assert_near(np.asarray(Image.open(io.BytesIO(reply.content))), np.where(steps > 65535, 0, steps), 0.51)
    assert list(warnings(reply)) == ["depth_out_of_range"] * (scale == 700)


def test_sixteen_bit_depth_must_be_a_png(server):
    reply = server.render(flat_scene(ramp(0, 0)), pass_="depth", depth_scale=100, format="jpeg")
    assert "png" in problem(reply, 400, "invalid_option")["detail"]


def test_passes_ignore_the_look(server):
    scene = flat_scene(ball(transmission=1, normal_map=texture([[(200, 128, 200)]])))
    for name in ("depth", "normal", "id"):
        assert (pixels(server.render(scene, pass_=name, fidelity="high", exposure=0.1, antialias=False))
                == server.picture(flat_scene(ball()), pass_=name)).all()


def test_the_example_turns_depth_into_points_on_the_model(tmp_path):
    half, centre = np.array([0.5, 0.3, 0.4]), (0.1, 0, -0.2)
    (tmp_path / "box.stl").write_bytes(binary_stl(box(2 * half, centre)))
    example = [sys.executable, ROOT / "examples/depth_to_points.py", "--farframe", BINARY]
    subprocess.run([*example, "box.stl", "points.xyz"], cwd=tmp_path, check=True, timeout=PATIENCE)
    points = np.loadtxt(tmp_path / "points.xyz") - centre
    assert len(points) > 10000
    assert_near((abs(points) - half).max(axis=1), 0, 1e-5)
    assert_near(abs(points).max(axis=0), half, 1e-5)


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_passes_that_are_found_together_are_what_each_gives_alone(server, seed, antialias):
    """Specks smaller than the gaps between samples, in sheets that hide most of one another."""
    random = np.random.default_rng(seed)

    def specks(count, size, **material):
        corners = random.uniform(-1, 1, (count, 1, 3)) + random.normal(0, size, (count, 3, 3))
        return {"mesh": {"positions": corners.reshape(-1, 3).round(4).tolist()}, "material": material}

    scene = {"nodes": [specks(6000, 0.01), specks(3000, 0.12), specks(200, 0.1, opacity=0.5)],
             "camera": {"projection": ["perspective", "orthographic"][seed % 2]},
             "output": {"width": 90, "height": 70, "antialias": antialias}}
    reply = server.render({**scene, "output": {**scene["output"], "passes": ["color", "depth", "id"], "format": "npy"}})
    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    for name in "color", "depth", "id":
        (file,) = [file for file in archive.namelist() if name in file]
        assert (np.load(io.BytesIO(archive.read(file))) == array(server, scene, name)).all(), name
