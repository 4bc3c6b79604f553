"""Sections, against rays that are met with the same solids here."""

import io

import numpy as np
import pytest

from harness import Server, binary_stl, box, data_uri, farframe, texture, warnings
from scenes import BLUE, CLEAR, GREEN, RED, assert_near, at, coverage, flat_scene, matte, pixel_centres, rectangle
from scenes import sun, unit, unlit
from stream_peer import Stream

X, Y = pixel_centres()
FRONT_HALF = {"point": [0, 0, 0], "normal": [0, 0, 1]}


def array(server, scene, name):
    reply = server.render(scene, pass_=name, format="npy")
    assert reply.status_code == 200, reply.text
    return np.load(io.BytesIO(reply.content))


def soup(*solids, **keys):
    return {"positions": np.concatenate(solids).reshape(-1, 3).tolist(), **keys}


def cube(side, *centre):
    return box((side, side, side), centre or (0, 0, 0))


def random_blocks(seed):
    """A scene of slanted, stretched and mirrored blocks, and the planes around what is left of each."""
    random = np.random.default_rng(seed)
    sections = [(random.uniform(-2, 5, 3), unit(random.normal(size=3) + [0, 0, 3])) for _ in range(1 + seed % 3)]
    nodes, solids = [], []
    for number, middle in enumerate([(-15, -15, 0), (15, -15, 0), (0, 15, 0)], 1):
        linear = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.uniform(12, 18, 3) * random.choice([-1, 1], 3)
        node = matte(soup(cube(1) @ linear.T), random.uniform(0.2, 1, 3).tolist())
        nodes.append({**node, "id": number, "translation": middle, "scale": [-1, 1, 1]})
        axes = (linear * [[-1], [1], [1]]).T
        solids.append([(middle + side * axis / 2, side * unit(axis)) for axis in axes for side in (-1, 1)] + sections)
    planes = [{"point": point.tolist(), "normal": normal.tolist()} for point, normal in sections]
    return flat_scene(*nodes, sections=planes), solids


@pytest.mark.parametrize("seed", range(9))
def test_every_pass_shows_what_the_planes_leave(server, seed):
    scene, solids = random_blocks(seed)
    depth, normal, ids = np.full(X.shape, np.inf), np.zeros((*X.shape, 3)), np.zeros(X.shape)
    eyes = np.dstack([X, Y, np.full(X.shape, 100)])
    for number, planes in enumerate(solids, 1):
        normals = np.array([facing for _, facing in planes])
        reaches = np.dstack([(eyes - point) @ facing / facing[2] for point, facing in planes])
        entries = np.where(normals[:, 2] > 0, reaches, -np.inf)
        is_hit = entries.max(2) < np.minimum(depth, np.where(normals[:, 2] < 0, reaches, np.inf).min(2))
        depth[is_hit], normal[is_hit], ids[is_hit] = entries.max(2)[is_hit], normals[entries.argmax(2)][is_hit], number
    assert (ids > 0).sum() > 50
    is_right = (array(server, scene, "id") == ids) & (np.abs(array(server, scene, "normal") - normal).max(2) < 1e-3)
    is_right &= np.abs(array(server, scene, "depth") - np.where(ids > 0, depth, 0)) < 0.05
    assert (~is_right).sum() <= 2  # A pixel's centre may lie on an edge.
    assert coverage(server.picture(scene)) == pytest.approx((ids > 0).sum(), rel=0.05, abs=8)


@pytest.mark.parametrize("backend", ["egl", "osmesa"])
def test_gl_cuts_as_the_cpu_does(server, backend):
    if f"{backend:<7} works" not in farframe("doctor").stdout.decode():
        pytest.skip(f"this machine has no {backend}")
    with Server("--workers", 1, "--backend", backend) as gl:
        for scene in [random_blocks(seed)[0] for seed in range(3)] + [{**random_blocks(0)[0], "sections": []}]:
            assert (np.abs(gl.picture(scene) - server.picture(scene)).max(2) > 24).mean() < 0.01


@pytest.mark.parametrize("paint", [
    lambda mesh: unlit(mesh, "red"),
    lambda mesh: unlit({**mesh, "colors": [[1, 0, 0]] * 36}),
    lambda mesh: unlit({**mesh, "uvs": [[0.5, 0.9]] * 36}, texture=texture([[RED]] * 2 + [[GREEN]] * 2)),
], ids=["material", "vertices", "texture"])
def test_a_cap_has_its_solids_colour(server, paint):
    scene = flat_scene(paint(soup(cube(40))), unlit(soup(cube(10, 0, 0, -10)), "blue"), sections=[FRONT_HALF])
    assert at(server.picture(scene), 0, 0) == RED


def test_shells_of_one_mesh_keep_their_own_colours(server):
    mesh = soup(cube(20, -15, 0, 0), cube(20, 15, 0, 0), colors=[[1, 0, 0]] * 36 + [[0, 0, 1]] * 36)
    picture = server.picture(flat_scene(unlit(mesh), sections=[FRONT_HALF]))
    assert (at(picture, -15, 0), at(picture, 15, 0)) == (RED, BLUE)


def test_a_solid_within_another_shows_whole(server):
    normal = unit([1, 2, 5]).tolist()
    inner, outer = unlit(soup(cube(20)), "blue"), unlit(soup(cube(50)), "red")
    for nodes in [(inner, outer), (outer, inner)]:
        picture = server.picture(flat_scene(*nodes, sections=[{"point": [0, 0, 0], "normal": normal}]))
        assert (picture[np.maximum(abs(X), abs(Y)) < 9] == BLUE).all() and at(picture, 20, 0) == RED


def test_a_face_on_the_plane_goes_with_its_solid(server):
    """The left block hangs in front of the plane, and the right one ends at it."""
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    blocks = np.concatenate([cube(20, -15, 0, 10), cube(20, 15, 0, -10)]) @ turn.T
    scene = flat_scene(unlit(soup(blocks)), sections=[{"point": [0, 0, 0], "normal": turn[:, 2].tolist()}])
    scene["camera"] |= {"position": (100 * turn[:, 2]).tolist(), "up": turn[:, 1].tolist()}
    assert_near(array(server, scene, "depth"), np.where((abs(X - 15) < 10) & (abs(Y) < 10), 100, 0), 0.01)


def test_an_open_mesh_has_no_cap_and_shows_its_inside(server):
    scene = flat_scene(unlit(soup(cube(40)[2:]), double_sided=False), sections=[FRONT_HALF])
    assert array(server, scene, "depth")[32, 32] == pytest.approx(120)


def test_smooth_shading_stays_as_it_was(server):
    turns = np.linspace(0, 2 * np.pi, 25)
    rim = np.column_stack([25 * np.cos(turns), 0 * turns, 25 * np.sin(turns)])
    cone = np.array([[a, b, tip] for a, b in zip(rim, rim[1:]) for tip in ([0, 25, 0], [0, -25, 0])])
    scene = flat_scene({"model": data_uri(binary_stl(cone))}, up="y")
    whole, cut = (array(server, {**scene, "sections": sections}, "normal")
                  for sections in ([], [{"point": [4, 0, 0], "normal": [1, 0, 0]}]))
    assert len(np.unique(whole[24, :36, 0])) > 15
    assert (cut[X < 4] == whole[X < 4]).all() and not cut[X > 4].any()


def test_lines_and_points_are_cut(server):
    slab = [{"point": [side * 10, 0, 0], "normal": [side, 0, 0]} for side in (-1, 1)]
    line = unlit({"mode": "lines", "positions": [[-30, 0.5, 0], [30, 0.5, 0]]})
    assert coverage(server.picture(flat_scene(line, sections=slab))) == pytest.approx(20, abs=1.1)
    few = unlit({"mode": "points", "positions": [[-20, 0, 0], [0, 0, 0], [20, 0, 0]]}, point_size=2)
    assert coverage(server.picture(flat_scene(few, sections=slab))) == 4
    # So many are thinned to the nearest in each pixel, and those in front must not hide the rest.
    sheets = np.column_stack([X.repeat(2), Y.repeat(2), np.tile([5, -5], X.size)])
    cloud = unlit({"mode": "points", "positions": sheets.tolist()}, point_size=1)
    assert_near(array(server, flat_scene(cloud, sections=[FRONT_HALF]), "depth"), 105, 0.3)


def test_what_is_cut_away_casts_no_shadow_and_a_cap_does(server):
    """The sun is 45 degrees to the left, so the block's shadow ends as far to its right as it is high."""
    scene = flat_scene(matte(rectangle(z=-1)), matte(soup(box((10, 20, 30), (-20, 0, 14)))), shadows=True,
                       lights=[sun((-1, 0, 1))])
    whole, cut = (server.picture({**scene, "sections": sections})[..., 0]
                  for sections in ([], [{"point": [0, 0, 9], "normal": [0, 0, 1]}]))
    assert whole[32, 17:42].max() < 30 and cut[32, 17:24].max() < 30
    assert cut[32, 29:].min() > 200 and cut[32, 9:15].min() > 200


def test_neighbours_are_hatched_differently(server):
    blocks = [{"mesh": soup(cube(28, x, 0, 0))} for x in (-14, 14)]
    scene = flat_scene(*blocks, sections=[FRONT_HALF], output={"size": 512}, look="technical")

    def strongest_wave(picture, left):
        patch = picture[176:336, left:left + 160, 0]
        waves = np.abs(np.fft.rfft2(patch - patch.mean())) / patch.size
        return np.unravel_index(waves.argmax(), waves.shape), waves.max()

    hatched = server.picture(scene)
    (one, strength), (other, other_strength) = strongest_wave(hatched, 64), strongest_wave(hatched, 288)
    assert one != other and min(strength, other_strength) > 2
    assert strongest_wave(server.picture(scene, look="studio", edges=True), 64)[1] < 0.5


def test_edges_outline_caps_and_the_corner_between_two(server):
    corner = [{"point": [0, 0, 0], "normal": [side, 0, 1]} for side in (-1, 1)]
    picture = server.picture(flat_scene(unlit(soup(box((40, 40, 60)))), sections=corner, edges=True))[..., 0]
    assert picture[32, 30:34].min() < 200 and picture[32, 16:29].min() == 255
    assert picture[32, 12] < 255 and picture[12, 22] < 255


def test_the_camera_fits_the_uncut_model(server):
    model = binary_stl(box((4, 1, 1)))
    view = {"azimuth": 0, "elevation": 0, "projection": "orthographic", "size": 100}
    whole, cut = server.picture(model, **view), server.picture(model, section="x:0.5", **view)
    assert (cut[:, :49, 3] == whole[:, :49, 3]).all() and (cut[:, 51:] == CLEAR).all()
    assert "cut away" in warnings(server.render(model, section="x:0"))["out_of_view"]


def test_a_dragged_section_ends_as_a_still_and_is_picked(server):
    scene = flat_scene({**unlit({"shape": "sphere"}, "red"), "scale": [50] * 3}, sections=[FRONT_HALF])
    with Stream(server) as stream:
        stream.load(scene)
        for z in range(1, 13):
            stream.patch("/sections/0/point/2", z, "replace")
        scene["sections"] = [{**FRONT_HALF, "point": [0, 0, 12]}]
        assert (stream.final() == server.picture(scene)).all()
        picked = stream.pick(32, 32)
        assert_near([picked["position"][2], *picked["normal"]], [12, 0, 0, 1], 1e-3)
