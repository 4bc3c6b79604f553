"""Faces that are stored twice, back to back, show the side that faces the viewer."""

import numpy as np
import pytest

from harness import Server, box
from look_inputs import Gltf, block
from scenes import BLUE, at, flat_scene, rectangle, unlit

# Turned, so that no depth is a round number.
TURN = np.linalg.qr(np.random.default_rng(5).normal(size=(3, 3)))[0]
QUADS = box((3, 2, 1)).reshape(6, 6, 3)[:, [0, 1, 2, 5]] @ (TURN * np.linalg.det(TURN))


@pytest.fixture(scope="module", params=["cpu", "gl"])
def server(request):
    with Server("--workers", 1, "--visibility", request.param) as running:
        yield running


def model(sides, alpha=1, **keys):
    """`sides` names the sets of faces, in the order that they are stored."""
    file = Gltf()
    for side in sides:
        # The lining's quads are split along the other diagonal.
        triangles = QUADS[:, [0, 1, 2, 0, 2, 3]] if side == "front" else QUADS[:, [3, 2, 1, 3, 1, 0]]
        color = [1, 0, 0, alpha] if side == "front" else [0, 1, 0, alpha]
        material = {"pbrMetallicRoughness": {"baseColorFactor": color}, "doubleSided": True,
                    "extensions": {"KHR_materials_unlit": {}}, **keys}
        drawn = {"attributes": {"POSITION": file.accessor(triangles.reshape(-1, 3))},
                 "material": file.add("materials", material)}
        file.node(mesh=file.add("meshes", {"primitives": [drawn]}))
    return file


def most_green(picture):
    return (picture[..., 1] - picture[..., 0])[picture[..., 3] > 0].max()


@pytest.mark.parametrize("sides", [("front", "back"), ("back", "front")])
@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize("scale", [1, -1], ids=["plain", "mirrored"])
@pytest.mark.parametrize("material", [{}, {"alpha": 0.9, "alphaMode": "MASK"}], ids=["opaque", "masked"])
def test_the_lining_never_shows(server, sides, projection, scale, material):
    def picture(stored):
        scene = {"nodes": [model(stored, **material).model(scale=[scale, 1, 1])]}
        return server.picture(scene, size=200, projection=projection)

    got, expected = picture(sides), picture(["front"])
    # On the outline itself, the far side's lining comes within a sample of the near side.
    is_inside = np.all([np.roll(expected[..., 3], step, axis) == 255 for step in (-1, 0, 1) for axis in (0, 1)], axis=0)
    assert is_inside.sum() > 10_000 and (got == expected)[is_inside].all()


def test_from_inside_the_lining_wins(server):
    scene = {"nodes": [model(["back", "front"]).model()], "camera": {"position": [0, 0, 0], "target": [1, 0, 0]}}
    assert (server.picture(scene, size=32)[..., :2] == (0, 255)).all()


def test_a_translucent_face_is_blended_once(server):
    def alpha(sides):
        return server.picture(model(sides, 0.5, alphaMode="BLEND").root, size=64)[28:36, 28:36, 3]

    # The near wall and the far one.
    assert np.abs(alpha(["front", "back"]) - 0.75 * 255).max() <= 1


@pytest.mark.parametrize("sides", [("front", "back"), ("back", "front")])
def test_nor_does_it_show_through_glass(server, sides):
    pane = block((9, 9, 0.1), (0, 0, 4), color="white", transmission=1, roughness=0)
    scene = {"nodes": [model(sides).model(), pane], "environment": "none",
             "camera": {"position": [0, 0, 12], "target": [0, 0, 0]}}
    picture = server.picture(scene, size=96)
    assert picture[48, 48, 0] > 150 and most_green(picture) < 10


def test_of_a_scenes_own_level_faces_the_later_wins_whichever_way_it_faces(server):
    scene = flat_scene(unlit(rectangle(), "red"), unlit(rectangle(front_face="cw"), "blue"))
    assert at(server.picture(scene), 0, 0) == BLUE
