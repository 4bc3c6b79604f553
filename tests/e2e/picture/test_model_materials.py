"""Materials and cameras as exporters of OBJ, glTF and 3MF write them."""

import numpy as np
import pytest

from harness import data_uri, png, zipped
from look_inputs import Gltf, lambert, surface, swatch
from scenes import assert_near, at, coverage, flat_scene, outline, sun, to_level

BLENDER = "# Blender 4.2 MTL File\n"
SQUARE = "v -32 -32 0\nv 32 -32 0\nv 32 32 0\nv -32 32 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n"


def draw_obj(server, statements, heading="", scene=None, **images):
    files = {"a.obj": "mtllib a.mtl\n" + SQUARE, "a.mtl": f"{heading}newmtl a\nKd 1 1 1\n{statements}\n",
             **{f"{name}.png": png(rows) for name, rows in images.items()}}
    return server.picture(flat_scene({"model": data_uri(zipped(files))}, **(scene or {})))


def halves(left, right):
    return np.array([[left, right]]).repeat(128, 1)


@pytest.mark.parametrize("heading, more, left, right, covered", [
    ("", "", (200, 0, 0, 0), (0, 200, 0, 255), 0.5),
    (BLENDER, "", (200, 0, 0, 0), (0, 200, 0, 255), 1),
    (BLENDER, "map_d t.png", (200, 0, 0, 0), (0, 200, 0, 255), 0.5),
    (BLENDER, "", (0, 0, 0, 0), (0, 200, 0, 255), 0.5),
    ("", "newmtl leaf\nmap_d t.png", (200, 0, 0, 0), (0, 200, 0, 255), 1),
    ("", "map_d white.png", (200, 0, 0, 0), (0, 200, 0, 255), 1),
    ("", "", (200, 0, 0, 0), (0, 200, 0, 0), 1),
    ("", "", (200, 0, 0, 40), (0, 200, 0, 160), 1),
    ("", "", (200, 0, 0, 128), (0, 200, 0, 128), 0.5),
], ids=["unsaid", "unlinked", "linked", "blank where clear", "linked elsewhere", "another map", "all clear", "gloss",
        "glass"])
def test_alpha_is_opacity_only_where_it_is_meant_to_be(server, heading, more, left, right, covered):
    picture = draw_obj(server, f"map_Kd t.png\n{more}", heading, t=halves(left, right), white=[[255]])
    assert coverage(picture) / 64 ** 2 == pytest.approx(covered, abs=0.02)


def test_relief_is_told_by_its_content(server):
    lit = {"lights": [sun((1, 0, 1))]}
    normals, heights = halves((204, 128, 230), (51, 128, 230)), [np.arange(256)]
    as_normals = draw_obj(server, "norm t.png", scene=lit, t=normals)
    assert at(as_normals, -16, 0)[0] > at(as_normals, 16, 0)[0] + 80
    assert_near(draw_obj(server, "map_Bump t.png", scene=lit, t=normals), as_normals)
    as_heights = draw_obj(server, "bump -bm 20 t.png", scene=lit, t=heights)
    assert at(as_heights, 0, 0)[0] < at(draw_obj(server, "", scene=lit), 0, 0)[0] - 20
    assert_near(draw_obj(server, "norm -bm 20 t.png", scene=lit, t=heights), as_heights)


@pytest.mark.parametrize("heading, maps", [
    ("", "map_Pr rough.png\nmap_Pm metal.png"),
    ("", "Pm 0.8\nmap_Pr rough.png"),
    ("", "map_Pr both.png\nmap_Pm both.png"),
    (BLENDER, "map_Ns rough.png\nmap_refl metal.png"),
    (BLENDER, "map_Ns rough.png\nrefl metal.png"),
])
def test_even_maps_of_roughness_and_metal_equal_their_numbers(server, heading, maps):
    lit = {"lights": [sun((0.3, 0, 1), 1)]}
    mapped = draw_obj(server, maps, heading, lit, rough=[[102]], metal=[[204]], both=[[(255, 102, 204)]])
    assert_near(mapped, draw_obj(server, "Pr 0.4\nPm 0.8", heading, lit))
    assert abs(mapped - draw_obj(server, "Pr 0.4", heading, lit)).max() > 10


@pytest.mark.parametrize("tangent", [None, (1, 0, 0, 1)])
@pytest.mark.parametrize("transform, leans", [
    ({"scale": [3, 2]}, (0.6, 0)),
    ({"scale": [-1, 1]}, (-0.6, 0)),
    # U of the image rises with V of the mesh, which runs down the square.
    ({"rotation": np.pi / 2}, (0, -0.6)),
    ({"rotation": np.pi / 2, "scale": [1, -2]}, (0, 0.6)),
])
def test_a_normal_map_turns_with_its_transform(server, tangent, transform, leans):
    tilted = {"index": (204, 128, 230), "extensions": {"KHR_texture_transform": transform}}
    for toward in ((0.6, 0, 0.8), (0, 0.6, 0.8)):
        scene = swatch(lambert(keys={"normalTexture": tilted}), {"tangent": tangent}, lights=[sun(toward)])
        assert_near(at(server.picture(scene), 0, 0)[0], to_level(np.dot(toward, (*leans, 0.8))), 2)


@pytest.mark.parametrize("mode", [0, 1])
def test_lines_and_points_without_normals_glow(server, mode):
    def brightest(**extensions):
        file = Gltf()
        file.square(surface((0.25, 0, 0), keys={"emissiveFactor": [0, 0.5, 0]}, **extensions), 40,
                    primitive={"mode": mode})
        del file.root["meshes"][0]["primitives"][0]["attributes"]["NORMAL"]
        picture = server.picture(flat_scene(file.model())).reshape(-1, 4)
        return picture[picture[:, 3].argmax(), :3]
    assert_near(brightest(), to_level([0.25, 0.5, 0]))
    assert_near(brightest(unlit={}), to_level([0.25, 0, 0]))


@pytest.mark.parametrize("lens", [
    {"type": "perspective", "perspective": {"yfov": np.pi / 2, "aspectRatio": 2, "znear": 0.1}},
    {"type": "orthographic", "orthographic": {"xmag": 16, "ymag": 8, "znear": 0.1, "zfar": 99}}])
@pytest.mark.parametrize("width, height, side", [(64, 64, 16), (64, 32, 16), (128, 32, 16), (32, 64, 8)])
def test_a_cameras_whole_frame_shows_at_any_shape(server, lens, width, height, side):
    file = Gltf(cameras=[lens])
    file.square(surface(unlit={}), side=8)
    file.node(camera=0, translation=[0, 0, 8])
    left, top, right, bottom = outline(server.picture(file.root, width=width, height=height, camera=0))
    assert (right - left, bottom - top) == (side, side)


def draw_3mf(server, resources, entries, files=None):
    """A square, with one entry of group 9 at each corner, under a light that shows its own colours."""
    corners = "".join(f'<vertex x="{x}" y="{y}" z="0"/>' for x, y in ((-32, -32), (32, -32), (32, 32), (-32, 32)))
    faces = "".join(f'<triangle v1="0" v2="{b}" v3="{c}" pid="9" p1="{entries[0]}" p2="{entries[b]}" '
                    f'p3="{entries[c]}"/>' for b, c in ((1, 2), (2, 3)))
    model = (f'<model><resources>{resources}<object id="1"><mesh><vertices>{corners}</vertices><triangles>{faces}'
             '</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')
    node = {"model": data_uri(zipped({"3D/3dmodel.model": model, **(files or {})})), "up": "y"}
    return server.picture(flat_scene(node, lights=[{"type": "ambient", "intensity": 1}]))


def test_3mf_colours_are_interpolated_in_srgb(server):
    picture = draw_3mf(server, '<colorgroup id="9"><color color="#000000"/><color color="#FFFFFF"/></colorgroup>',
                       [0, 1, 1, 0])
    assert_near(picture[20, :, 0], (np.arange(64) + 0.5) / 64 * 255, 3)


@pytest.mark.parametrize("along_v, area", [("none", 16 * 16), ("clamp", 16 * 64), ("wrap", 16 * 64)])
def test_a_3mf_decal_ends_at_its_edge(server, along_v, area):
    uvs = "".join(f'<tex2coord u="{u}" v="{v}"/>' for u, v in ((-1, -2), (3, -2), (3, 2), (-1, 2)))
    layers = "".join(f'<multi pindices="0 {corner}"/>' for corner in range(4))
    picture = draw_3mf(server, '<colorgroup id="2"><color color="#0000FF"/></colorgroup>'
                       f'<texture2d id="3" path="/t.png" tilestyleu="none" tilestylev="{along_v}"/>'
                       f'<texture2dgroup id="4" texid="3">{uvs}</texture2dgroup>'
                       f'<multiproperties id="9" pids="2 4">{layers}</multiproperties>',
                       range(4), {"t.png": png([[(255, 0, 0)]])})
    assert (picture[..., 0] > picture[..., 2]).sum() == area
    assert_near(at(picture, -8, 8)[:3], (255, 0, 0), 3)
    assert_near(at(picture, 20, 8)[:3], (0, 0, 255), 3)
