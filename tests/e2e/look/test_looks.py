"""A look is a set of defaults, a finish replaces materials, and supersampling changes only how fine a picture is."""

import io

import numpy as np
import pytest
from PIL import Image

from harness import binary_stl, box, data_uri, problem, texture
from look_inputs import Gltf, lambert
from scenes import SIDE, assert_near, at, coverage, flat_scene, matte, rectangle, sun, to_level, to_linear, unlit
from stream_peer import Stream

STEP = binary_stl(np.concatenate([box((4, 3, 1)), box((1, 1, 2), (0, 0, 1.5))]))
PINNED = {"azimuth": 30, "elevation": 20, "target": [0, 0, 0], "distance": 14}
SCENE = {"nodes": [{"model": data_uri(STEP), "up": "z"}], "camera": PINNED, "output": {"size": 40}}
LIT = {"lights": [sun((0, 0, 1))]}


def test_clay_is_the_options_that_it_sets(server):
    assert np.array_equal(server.picture(SCENE, look="clay"), server.picture(SCENE, finish="clay"))


def test_what_is_given_overrides_a_look_wherever_each_stands(server):
    expected = server.picture(SCENE, look="product", ground="false")
    assert coverage(expected) < coverage(server.picture(SCENE, look="product")) - 5
    for keys, options in [({"ground": False}, {"look": "product"}), ({"look": "product"}, {"ground": "false"}),
                          ({"ground": False, "look": "product"}, {})]:
        assert np.array_equal(server.picture({**SCENE, **keys}, **options), expected), keys


@pytest.mark.parametrize("own", ["product", "technical", "clay"])
def test_a_requests_look_leaves_nothing_of_the_scenes(server, own):
    assert np.array_equal(server.picture({**SCENE, "look": own}, look="studio"), server.picture(SCENE))


def test_a_products_shadow_ends_inside_the_picture(server):
    alpha = server.picture(STEP, look="product", width=160, height=84)[..., 3]
    assert ((alpha > 10) & (alpha < 200)).sum() > 300
    assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 2


def test_a_draft_is_not_supersampled(server):
    def draft(**options):
        with Stream(server, adaptive="false", **options) as stream:
            stream.load(SCENE)
            return stream.until("frame", final=False)["image"]

    assert draft(supersample=4) == draft()


def test_a_finish_replaces_colours_of_every_kind(server):
    green = texture([[(0, 255, 0)]])
    nodes = [matte(rectangle(-32, -32, -16), "red"), unlit(rectangle(-16, -32, 0), texture=green),
             {"mesh": rectangle(0, -32, 16, colors=["#00f8"] * 4), "material": {"emissive": "red"}},
             {"mesh": rectangle(16, -32, 32), "material": {"opacity": 0.5}}]
    # Paper reflects nothing of its own, so under this sun it has exactly its colour.
    picture = server.picture(flat_scene(*nodes, **LIT), finish="paper", color="#c08040")
    assert_near(picture, (0xc0, 0x80, 0x40, 255))


def test_color_alone_leaves_a_models_colours(server):
    assert at(server.picture(flat_scene(matte(rectangle(), "red"), **LIT), color="blue"), 0, 0) == (255, 0, 0, 255)


@pytest.mark.parametrize("finish", ["matte", "glossy", "silk", "metal", "gold", "copper", "glass", "resin", "clay"])
def test_a_finish_is_tinted(server, finish):
    ball = {"nodes": [{"mesh": {"shape": "sphere"}, "material": {"color": "red"}}], "output": {"size": 24}}
    red, green, blue = server.picture(ball, finish=finish, color="lime")[8:16, 8:16, :3].mean((0, 1))
    assert green > 1.5 * max(red, blue)


def test_a_finish_keeps_holes_and_relief(server):
    holed = {"source": texture([[(255, 0, 0, 255), (255, 0, 0, 0)]]), "filter": "nearest"}
    picture = server.picture(flat_scene(unlit(rectangle(), texture=holed), **LIT), finish="paper", color="blue")
    assert_near([at(picture, -16, 0), at(picture, 16, 0)], [(0, 0, 255, 255), (0, 0, 0, 0)])
    tilted = matte(rectangle(), "red", normal_map=texture([[(238, 128, 191)]]))
    picture = server.picture(flat_scene(tilted, **LIT), finish="paper", color="white")
    assert_near(at(picture, 0, 0)[:3], to_level(np.cos(np.radians(60))), 2)


def test_a_model_node_has_a_finish_of_its_own(server):
    file = Gltf()
    file.square(lambert((1, 0, 0)), side=16)
    nodes = [{**file.model(), "translation": [x, 0, 0], **keys}
             for x, keys in ((-20, {"finish": "none"}), (0, {}), (20, {"finish": "paper"}))]
    for keys, middle in ({}, (255, 0, 0)), ({"finish": "paper"}, (0, 0, 255)):
        picture = server.picture(flat_scene(*nodes, color="blue", **LIT, **keys))
        assert_near([at(picture, x, 0)[:3] for x in (-20, 0, 20)], [(255, 0, 0), middle, (0, 0, 255)])


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_supersampling_is_the_mean_of_a_larger_picture_in_linear_light(server, factor):
    scene = flat_scene(unlit(rectangle(-20.3, -20.6, 20.1, 20.4), "navy"), unlit({"shape": "sphere"}, "yellow"))
    scene["nodes"][1]["scale"] = 45
    large = server.picture(scene, size=SIDE * factor).reshape(SIDE, factor, SIDE, factor, 4).astype(float)
    alpha = large[..., 3:].mean((1, 3))
    light = (to_linear(large[..., :3]) * large[..., 3:]).mean((1, 3)) / np.maximum(alpha, 1e-9)
    assert_near(server.picture(scene, supersample=factor), np.dstack([to_level(light), alpha]), 1.1)


def test_supersampling_keeps_the_sizes_of_lines_and_points(server):
    line = unlit({"positions": [[-40, 0], [40, 0]], "mode": "lines"}, line_width=3)
    assert coverage(server.picture(flat_scene(line), supersample=3)) == pytest.approx(3 * SIDE, rel=0.02)
    for size in {"point_size": 9}, {}:
        dots = flat_scene(unlit({"positions": [[x, y] for x in (-20.3, 0.2, 20.4) for y in (-19.9, 0.4, 20.1)],
                                 "mode": "points"}, **size))
        assert coverage(server.picture(dots, supersample=4)) == pytest.approx(coverage(server.picture(dots)), rel=0.15)


def test_exact_passes_are_not_supersampled(server):
    plain = server.render(SCENE, format="npy", **{"pass": "depth"}).content
    assert server.render(SCENE, format="npy", supersample=3, **{"pass": "depth"}).content == plain


def test_too_much_supersampling_is_refused_unless_a_look_chose_it(server):
    for size in {"size": 4097}, {"width": 8193, "height": 1}, {"sizes": "8,4097"}:
        assert "supersample" in problem(server.render(STEP, supersample=2, **size), 422, "limit_exceeded")["detail"]
    assert Image.open(io.BytesIO(server.render(STEP, look="product", width=8193, height=1).content)).size == (8193, 1)
