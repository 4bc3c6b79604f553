"""What shows through glass and through translucent surfaces."""

import numpy as np
import pytest

from harness import binary_stl, box, data_uri
from look_inputs import Gltf, ball, block, light, sky, surface
from scenes import assert_near, flat_scene, matte, pixel_centres, rectangle, sun, unlit

THICKNESS = 20
CLEAR_GLASS = {"color": "white", "roughness": 0, "transmission": 1}
# White to the right of x = 0, far behind the glass.
EDGE = [unlit(rectangle(0, -200, 200, 200, z=-80)), unlit(rectangle(-200, -200, 200, 200, z=-81), "black")]


def slab(degrees=0, ior=1.5, scale=1, **volume):
    """A glTF slab, turned about Y."""
    file = Gltf()
    glass = surface(roughness=0, transmission={"transmissionFactor": 1}, ior={"ior": ior},
                    volume={"thicknessFactor": THICKNESS / scale, **volume})
    corners = box((120, 120, THICKNESS)).reshape(-1, 3) / scale
    primitive = {"attributes": {"POSITION": file.accessor(corners)}, "material": file.material(glass)}
    file.node(mesh=file.add("meshes", {"primitives": [primitive]}), scale=[scale] * 3)
    return file.model(rotation={"axis": [0, 1, 0], "degrees": degrees})


def behind(server, glass, **keys):
    """The middle row of the edge, seen through the glass."""
    return light(server.picture(flat_scene(glass, *EDGE, environment="none", **keys)))[32]


@pytest.mark.parametrize("degrees, ior", [(0, 1.5), (45, 1), (45, 1.5), (-45, 1.5), (30, 2.4)])
def test_a_slab_shifts_what_is_behind_it_by_snells_law(server, degrees, ior):
    outside = np.radians(degrees)
    inside = np.arcsin(np.sin(outside) / ior)
    row = behind(server, slab(degrees, ior))[:, 0]
    # The slab's normal leans to +X, so rays bend to -X and the edge seems to move the other way.
    assert 32 - (row / row[-4]).sum() == pytest.approx(THICKNESS * np.sin(outside - inside) / np.cos(inside), abs=0.8)


def test_a_thin_wall_shifts_nothing(server):
    row = behind(server, slab(45, thicknessFactor=0))[:, 0]
    assert (row / row[-4]).sum() == pytest.approx(32, abs=0.6)


@pytest.mark.parametrize("degrees, scale", [(0, 1), (45, 1), (0, 100)])
def test_a_slab_absorbs_by_beers_law(server, degrees, scale):
    path = THICKNESS / np.cos(np.arcsin(np.sin(np.radians(degrees)) / 1.5))
    tinted = slab(degrees, scale=scale, attenuationColor=[1, 0.8, 0.5], attenuationDistance=10)
    share = behind(server, tinted)[50] / behind(server, slab(degrees))[50]
    assert_near(share, np.power([1, 0.8, 0.5], path / 10), 0.01)


@pytest.mark.parametrize("ior", [1.5, 2.4])
def test_a_slab_loses_what_both_of_its_faces_reflect(server, ior):
    reflected = ((ior - 1) / (ior + 1)) ** 2
    # This counts the light that goes to and fro inside.
    assert_near(behind(server, slab(ior=ior), fidelity="high")[50], (1 - reflected) / (1 + reflected), 0.025)


def test_thin_glass_tints_what_is_behind_it(server):
    pane = {"mesh": rectangle(), "material": {"color": "#ffbc00", "roughness": 0, "transmission": 0.5}}
    assert_near(behind(server, pane)[50], np.multiply((1, 0.503, 0), 0.5 * 0.96), 0.01)


def test_rough_glass_blurs_an_edge_evenly(server):
    def spread(roughness):
        row = behind(server, block([200, 200, 2], color="white", transmission=1, volume=True, roughness=roughness))
        assert row[31:33].mean() == pytest.approx(0.48, abs=0.08)
        return ((row[:, 0] > 0.1) & (row[:, 0] < 0.8)).sum()
    assert spread(0) == 0 and 2 < spread(0.3) < spread(0.5)


def test_glass_shows_the_background_colour_behind_it(server):
    pane = {"mesh": rectangle(0, -32, 32, 32), "material": CLEAR_GLASS}
    picture = light(server.picture(flat_scene(pane, environment="none", background="#3366cc", exposure=2)))
    assert_near(picture[32, 50], picture[32, 10] * 0.96, 0.01)


@pytest.mark.parametrize("options", [{"ambient_occlusion": True}, {"fidelity": "high"}], ids=str)
def test_a_plain_floor_is_not_speckled_through_clear_glass(server, options):
    pane = {"mesh": rectangle(-99, -99, 99, 99, z=10), "material": CLEAR_GLASS}
    picture = server.picture(flat_scene(matte(rectangle(), "gray"), pane, environment=sky(1)), **options)
    assert picture[8:-8, 8:-8, 0].std() < 3


@pytest.mark.parametrize("order", [1, -1])
def test_crossing_translucent_surfaces_blend_in_depth_order_at_each_pixel(server, order):
    x, y = pixel_centres()
    slopes = [(1, 0), (-1, 0.3), (0.1, -1)]
    sheets = []
    for (across, up), color in zip(slopes, ("red", "lime", "blue")):
        mesh = rectangle()
        mesh["positions"] = [[px, py, across * px + up * py] for px, py, _ in mesh["positions"]]
        sheets.append(unlit(mesh, color, opacity=0.5))
    heights = np.dstack([across * x + up * y for across, up in slopes])
    in_front = (heights[..., None, :] > heights[..., None]).sum(axis=3)
    is_clear_cut = np.diff(np.sort(heights), axis=2).min(axis=2) > 1.5
    picture = light(server.picture(flat_scene(*sheets[::order], background="black")))
    assert_near(picture[is_clear_cut], 0.5 ** (in_front[is_clear_cut] + 1), 0.006)


def test_dispersion_shifts_each_colour_by_its_own_index(server):
    glass = block([200, 200, 40], **CLEAR_GLASS, volume=True, dispersion=20)
    row = behind(server, {"rotation": {"axis": [0, 1, 0], "degrees": 45}, "children": [glass]})
    inside = np.arcsin(np.sin(np.pi / 4) / np.array([1.25, 1.5, 1.75]))
    assert_near(32 - (row / row[-4]).sum(axis=0), 40 * np.sin(np.pi / 4 - inside) / np.cos(inside), 0.8)


def faceted_ball():
    """An STL with no normals, and so many triangles that a picture without rays makes only those that it shows."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 13), np.linspace(0, 2 * np.pi, 25), indexing="ij")
    grid = 24 * np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)]).round(6)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.concatenate([np.stack(corners, 2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])
    specks = np.random.default_rng(1).uniform(-1, 1, (31_000, 3, 3))
    return data_uri(binary_stl(np.concatenate([triangles, specks])))


@pytest.mark.parametrize("seen_in", ["glass", "mirror"])
def test_an_stl_is_as_smooth_behind_glass_and_in_a_mirror_as_it_is_in_plain_sight(server, seen_in):
    def shading(*nodes, toward):
        fidelity = "high" if seen_in == "mirror" else "fast"
        scene = flat_scene(*nodes, lights=[sun(toward, 2)], color="white", fidelity=fidelity)
        return light(server.picture(scene))[20:44, 20:44, 0]

    model = {"model": faceted_ball(), "up": "y"}
    direct = shading(model, toward=(0, 1, 1))
    if seen_in == "glass":
        seen = shading(model, {"mesh": rectangle(z=40), "material": CLEAR_GLASS}, toward=(0, 1, 1)) / 0.96
    else:
        mirror = {"mesh": rectangle(-30, -20, 30, 20), "rotation": {"axis": [0, 1, 0], "degrees": 45},
                  "material": {"metallic": 1, "color": "white", "roughness": 0}}
        seen = shading({**model, "translation": [90, 0, 0]}, mirror, toward=(-1, 1, 0))
    # Below the highlight, flat facets would step by about 0.1.
    assert direct.mean() > 0.2 and abs(np.diff(seen[12:], axis=0)).max() < 0.06
    assert_near(seen, direct, 0.04)


def test_in_the_studio_a_glass_ball_shows_the_background_in_its_middle_and_is_outlined_against_it(server):
    picture = server.picture(flat_scene(ball(**CLEAR_GLASS, volume=True), background="#00c000"))
    rim = abs(np.hypot(*pixel_centres()) - 27) < 1
    greenness = picture[..., 1].astype(int) - picture[..., 0]
    assert greenness[32, 32] > 100 and greenness[rim].mean() < 50


def test_a_leaf_takes_light_from_behind_unless_something_there_shades_it(server):
    leaf = {"mesh": rectangle(), "material": {"color": "white", "diffuse_transmission": 1, "ior": 1}}
    scene = flat_scene(leaf, unlit(rectangle(0, -1e3, 1e3, 1e3, z=-1), "black"), shadows=True)
    from_behind = sky(lambda x, y, z: 0.5 * (z < 0))
    for lit in ({"lights": [sun((0, 0, -1), np.pi / 2)]}, {"environment": from_behind}):
        assert_near(light(server.picture({**scene, **lit}))[32, [8, 56], 0], [0.5, 0], 0.04)
