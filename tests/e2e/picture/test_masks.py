"""Alpha masks, which are tested as their triangles are found."""

import numpy as np
import pytest

from harness import texture
from look_inputs import Gltf, surface
from scenes import assert_near, flat_scene, pixel_centres, rectangle, unlit

X, Y = pixel_centres()
CHECKS = np.indices((4, 4)).sum(axis=0) % 2 == 0


def cards(*nodes, alpha=CHECKS * 255):
    """Unlit masked squares, each given as its colour and its node's keys."""
    file = Gltf()
    for color, keys in nodes:
        material = surface(color, core={"baseColorTexture": (0, 0, 0)}, unlit={},
                           keys={"alphaMode": "MASK", "doubleSided": True})
        file.square(material, **keys)
    texels = np.dstack([np.full((*alpha.shape, 3), 255), alpha]).repeat(16, axis=0).repeat(16, axis=1)
    for image in file.root["images"]:
        image["uri"] = texture(texels.tolist())
    return file.model()


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_each_hole_shows_the_nearest_whole_thing_behind_it(server, order, antialias):
    stack = [((1, 0, 0), {"translation": [0, 0, 9]}), ((0, 1, 0), {"translation": [8, 0, 5]})]
    picture = server.picture(flat_scene(cards(*stack[::order]), unlit(rectangle(), "blue")), antialias=antialias)

    def is_whole(x):
        return ((x + 32) // 16 + (32 - Y) // 16) % 2 == 0
    red, green = is_whole(X), is_whole(X - 8) & (X > -24)
    assert_near(picture[..., :3], 255 * np.dstack([red, green & ~red, ~green & ~red]), 0)


def test_holes_keep_their_places_in_perspective_on_a_floor_that_passes_the_camera(server):
    floor = cards(((1, 1, 1), {"side": 16, "rotation": [-0.5 ** 0.5, 0, 0, 0.5 ** 0.5]}))
    scene = {"output": {"size": 64}, "nodes": [floor],
             "camera": {"position": [0, 2, 1], "target": [0, 2, 0], "fov": 90}}
    distance = 2 * 32 / -Y
    x, z = X / 32 * distance, 1 - distance
    expected = (Y < 0) & (abs(x) < 8) & (z > -8) & ((x // 4 + z // 4) % 2 == 0)
    assert expected.sum() > 500
    assert ((server.picture(scene, antialias=False)[..., 3] > 0) != expected).sum() <= 4


def test_a_mask_is_whole_or_absent_whatever_its_alpha(server):
    picture = server.picture(flat_scene(cards(((1, 1, 1), {}), alpha=np.array([[120, 135]]))))
    assert (picture[:, :30, 3] == 0).all() and (picture[:, 34:] == 255).all()
