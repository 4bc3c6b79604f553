"""The options hide, only, highlight and explode."""

import io
import json
import zipfile

import numpy as np
import pytest

from assemblies import assembly, cube, part
from harness import binary_stl, box, data_uri, problem, warnings
from library import store
from scenes import BLUE, CLEAR, GREEN, RED, at, flat_scene, outline

# Parts 1 to 5. The yellow one lies behind the blue one.
ROW = assembly(part("pair", children=[cube("red", (1, 0, 0), -12), cube("", (0, 1, 0))]),
               cube("blue", (0, 0, 1), 12, children=[cube("yellow", (1, 1, 0), z=-20, side=4)]))
YELLOW = (255, 255, 0, 255)


def scene_of(model=ROW, **keys):
    return flat_scene({"model": data_uri(model), **keys})


def array(server, scene, pass_, **options):
    reply = server.render(scene, format="npy", pass_=pass_, **options)
    assert reply.status_code == 200, reply.text
    return np.load(io.BytesIO(reply.content))


@pytest.mark.parametrize("keys, shown", [
    ({}, [RED, GREEN, BLUE]),
    ({"hide": [2]}, [CLEAR, GREEN, BLUE]),
    ({"hide": [1]}, [CLEAR, CLEAR, BLUE]),
    ({"hide": [4, 2]}, [CLEAR, GREEN, CLEAR]),
    ({"only": [1]}, [RED, GREEN, CLEAR]),
    ({"only": 5}, [CLEAR, CLEAR, YELLOW]),
    ({"only": [1, 5], "hide": [3]}, [RED, CLEAR, YELLOW]),
    ({"only": []}, [RED, GREEN, BLUE]),
], ids=str)
def test_a_part_stands_for_all_that_is_under_it(server, keys, shown):
    picture = server.picture(scene_of(**keys))
    assert [at(picture, x, 0) for x in (-12, 0, 12)] == shown


def test_each_instance_of_a_mesh_or_a_model_is_its_own(server):
    block = box((10, 10, 10))
    twins = assembly(*(part("", block, (1, 0, 0), translation=[x, 0, 0]) for x in (-12, 12)))
    scene = flat_scene(*({"model": data_uri(twins), "translation": [0, y, 0], **keys}
                         for y, keys in ((12, {"hide": [1]}), (-12, {}))), hide=[2])
    picture = server.picture(scene)
    assert [at(picture, x, y) for y in (12, -12) for x in (-12, 12)] == [CLEAR, RED, RED, CLEAR]


def test_the_camera_fits_what_shows(server):
    left, top, right, bottom = outline(server.picture(ROW, only=2, size=100, view="front", projection="orthographic"))
    assert (left, top, right, bottom) == (5, 5, 95, 95)


def test_a_number_that_is_no_parts_is_refused(server):
    assert "no part 6; the model has 5" in problem(server.render(ROW, highlight="1,6"), 400, "invalid_option")["detail"]
    assert problem(server.render(scene_of(only=[6])), 422, "invalid_scene")["pointer"] == "/nodes/0"
    for text in "0", "1.5", "lid", "1,,2":
        problem(server.render(ROW, hide=text), 400, "invalid_option")
    assert "empty_scene" in warnings(server.render(binary_stl(box()), hide=1))


def test_a_highlighted_part_shows_through_and_changes_no_other_pass(server):
    plain, marked = server.picture(scene_of()), server.picture(scene_of(highlight=[5, 3]))
    x, y = np.nonzero((plain != marked).any(axis=2))[::-1]
    assert set(x) == {*range(27, 37), *range(42, 46)} and set(y[x > 40]) == set(range(30, 34))
    for place in 0, 12:
        red, green, blue, alpha = at(marked, place, 0)
        assert red > 150 and red > green and alpha == 255
    for pass_ in "depth", "normal", "id":
        assert np.array_equal(*(array(server, scene_of(**keys), pass_, ids="parts") for keys in ({}, {"highlight": 5})))


def test_ids_and_names_hold_when_parts_are_hidden(server):
    whole, less = (array(server, scene_of(**keys), "id", ids="parts") for keys in ({}, {"hide": 2}))
    assert np.array_equal(whole[:, 27:], less[:, 27:])
    scene = scene_of()
    scene["output"] |= {"passes": ["color", "id"], "ids": "parts"}
    index = json.loads(zipfile.ZipFile(io.BytesIO(server.render(scene).content)).read("views.json"))
    assert [index["ids"][str(whole[32, column])] for column in (20, 32, 44)] == ["red", "Part 3", "blue"]


def test_exploding_doubles_each_parts_distance_from_the_centre(server):
    picture = server.picture(scene_of(explode=1))
    assert [at(picture, x, 0) for x in (-28.5, -19.5, -18.5, 0, 18.5, 19.5, 28.5, 29.5)] == [
        RED, RED, CLEAR, GREEN, CLEAR, BLUE, BLUE, CLEAR]
    # The model runs from z = -22 to 5, so the yellow part's centre is 11.5 behind the model's.
    assert array(server, scene_of(explode=0.5, only=5), "depth")[32, 50] == pytest.approx(100 + 20 + 5.75 - 2)
    parts = server.get(f"/v1/assets/{store(server, ROW)}/parts").json()["parts"]
    assert [each.get("explode") for each in parts] == [None, [-12, 0, 8.5], [0, 0, 8.5], [12, 0, 8.5], [12, 0, -11.5]]


def test_parts_under_a_turned_and_scaled_parent_move_in_the_models_axes(server):
    quarter_turn = [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]
    model = assembly(part("arm", children=[cube("", (1, 0, 0), x, side=2) for x in (-4, 4)], rotation=quarter_turn,
                          scale=[2, 2, 2]))
    assert outline(server.picture(scene_of(model, explode=1), antialias=False)) == (30, 14, 34, 50)
