"""What CAD files are read as, against what geometry says of the solids in them."""

import gzip
import json
import re
from math import hypot, pi

import numpy as np
import pytest

from bench.models.step import Raw, Step
from cad_files import BLUE, GREEN, RED, brep_boxes, cart, fcstd, iges_box, step_part
from harness import box, problem, warnings, zipped
from library import store

FROM_ABOVE = {"view": "top", "projection": "orthographic", "size": 128}


def parts_of(server, model):
    reply = server.get(f"/v1/assets/{store(server, model)}/parts")
    assert reply.status_code == 200, reply.text
    return reply.json()


def assert_bounds(facts, low, high):
    assert np.allclose([facts["bounds"]["min"], facts["bounds"]["max"]], [low, high], atol=1e-3 * np.ptp([low, high]))


def tree(facts):
    return [(part["name"], part["parent"]) for part in facts["parts"]]


def strongest_channel(picture, across=0.5):
    return "rgb"[picture[len(picture) // 2, int(across * len(picture)), :3].argmax()]


@pytest.mark.parametrize("make, area, volume", [
    (lambda step: step.box((2, 3, 4)), 52, 24),
    (lambda step: step.box((10, 10, 2), holes=[(3, 3, 1), (7, 7, 2)]), 280 - 10 * pi + 12 * pi, 200 - 10 * pi),
    (lambda step: step.box((6, 6, 2), bulge=1), None, 108),
    (lambda step: step.cylinder(2, 5), 28 * pi, 20 * pi),
    (lambda step: step.cylinder(2, 5, seam=True), 28 * pi, 20 * pi),
    (lambda step: step.cone(3, 4), 9 * pi + 3 * pi * hypot(3, 4), 12 * pi),
    (lambda step: step.sphere(3), 36 * pi, 36 * pi),
    (lambda step: step.torus(5, 1), 20 * pi ** 2, 10 * pi ** 2),
], ids=["box", "drilled", "spline", "cylinder", "seam", "cone", "sphere", "torus"])
def test_a_solid_has_its_exact_measures(server, make, area, volume):
    facts = parts_of(server, step_part(make))
    assert (facts["format"], facts["unit"], facts["up"], facts["shells"], facts["watertight"]) == (
        "step", "millimeter", "z", 1, True)
    assert facts["volume"] == pytest.approx(volume, rel=1e-5)
    assert area is None or facts["area"] == pytest.approx(area, rel=1e-5)
    assert tree(facts) == [("part", None)]


@pytest.mark.parametrize("inches", [False, True])
def test_an_assembly_keeps_its_names_and_places(server, inches):
    facts, scale = parts_of(server, cart(inches)), 25.4 if inches else 1
    assert tree(facts) == [("tub", None), ("axle", None), ("wheel", 2), ("wheel", 2), ("axle", None), ("wheel", 5),
                           ("wheel", 5)]
    assert_bounds(facts, np.multiply((0, -4, 0), scale), np.multiply((60, 34, 30), scale))
    assert_bounds(facts["parts"][6], np.multiply((40, 30, 0), scale), np.multiply((60, 34, 20), scale))
    assert facts["shells"] == 5 and facts["volume"] == pytest.approx((36000 + 1600 * pi) * scale ** 3, rel=1e-5)


def test_each_body_of_a_part_can_be_hidden(server):
    step = Step()
    step.product("valve", step.box((1, 1, 1), "seat"), step.sphere(1, Raw(r"'\X2\041A\X0\ugel \X\E4 d''or'")),
                 step.cone(1, 1))
    assert tree(parts_of(server, step.file())) == [("seat", None), ("Кugel ä d'or", None), ("valve (3)", None)]


def test_a_face_and_an_instance_have_colours_of_their_own(server):
    step = Step()
    solid = step.paint(step.box((10, 10, 10)), RED)
    step.paint(step.faces[solid][5], GREEN)
    whole, part = step.product("pair"), step.product("block", solid)
    step.place(whole, part)
    step.place(whole, part, (10, 0, 0), color=BLUE)
    model = step.file()
    above, front = (server.picture(model, **FROM_ABOVE | {"view": view}) for view in ("top", "front"))
    assert [strongest_channel(picture, across) for picture in (above, front) for across in (0.3, 0.7)] == [*"gbrb"]


@pytest.mark.parametrize("radius", [0.01, 10, 20_000])
def test_a_circle_is_round_at_any_size(server, radius):
    model = step_part(lambda step: step.cylinder(radius, radius))
    alpha = server.picture(model, **FROM_ABOVE | {"size": 800})[..., 3] / 255
    rows, columns = np.nonzero((alpha > 0.3) & (alpha < 0.7))
    distances = np.hypot(rows - 399.5, columns - 399.5)
    assert distances.min() > 300 and np.ptp(distances) < 1.1


def test_normals_are_the_surfaces_own(server):
    picture = server.picture(step_part(lambda step: step.sphere(5)), **FROM_ABOVE, pass_="normal")
    rows, columns = np.nonzero(picture[..., 3] == 255)
    across = picture[rows, columns, 0] / 127.5 - 1
    slope, offset = np.polyfit(columns, across, 1)
    assert np.abs(slope * columns + offset - across).max() < 0.012


def test_edges_are_the_models_own(server):
    """A slight bulge meets its box at no crease, and a seam is no edge."""
    def ink(model, **view):
        plain, lined = (server.picture(model, **FROM_ABOVE | view, edges=edges, background="white")
                        for edges in (False, True))
        return (plain - lined)[..., 0] > 60

    shallow = step_part(lambda step: step.box((10, 10, 0.001), holes=[(5, 5, 2)]))
    assert ink(shallow)[64, 20:108].sum() in range(2, 7)
    for view in ("right", "left"):
        wall = ink(step_part(lambda step: step.cylinder(5, 10, seam=True)), view=view)
        assert not wall[40:88, 30:98].any() and wall[64, :30].any() and wall[64, 98:].any()


def test_a_face_that_is_left_out_is_named_and_spoils_the_volume(server):
    step = Step()
    solid = step.cylinder(2, 5, "pin")
    step.product("part", solid)
    model = step.file().replace(b"CYLINDRICAL_SURFACE", b"BLENDED_SURFACE")
    said = warnings(server.render(model))["missing_face"]
    assert f'face {step.faces[solid][0]} of "pin"' in said and "BLENDED_SURFACE" in said
    facts = parts_of(server, model)
    assert (facts["volume"], facts["watertight"]) == (None, False) and step.faces[solid][0] in facts["no_volume_reason"]


def test_a_face_with_slits_is_meshed_whole(server):
    """Open CASCADE's mesher leaves a hole beside them, and says nothing."""
    corners = [(22, -14), (22, -9), (10, 0), (0, -5), (-10, 0), (-22, -9), (-22, -14), (-8, -14), (-8, -10), (-8, -14),
               (8, -14), (8, -10), (8, -14)]
    step = Step()
    loop = step.add("POLY_LOOP", "", [step.point((x, y, 0)) for x, y in corners])
    step.product("sheet", step.add("FACE_SURFACE", "", [step.add("FACE_OUTER_BOUND", "", loop, True)],
                                   step.add("PLANE", "", step.axes()), True))
    assert parts_of(server, step.file())["area"] == pytest.approx(44 * 14 - 12 * 9 - 10 * 5)


def test_a_solid_that_is_only_a_recipe_is_named(server):
    step = Step()
    recipe = step.add("CSG_SOLID", "", step.add("SPHERE", "", 1.0, step.point((0, 0, 0))))
    step.product("part", step.box((1, 1, 1)), recipe)
    assert f"{recipe}, a CSG_SOLID" in warnings(server.render(step.file()))["missing_solid"]


def test_a_cavity_is_subtracted(server):
    step = Step()
    outer, inner = (step.add("CLOSED_SHELL", "", step.faces[step.sphere(radius)]) for radius in (3, 2))
    step.product("ball", step.add("BREP_WITH_VOIDS", "", outer,
                                  [step.add("ORIENTED_CLOSED_SHELL", "", Raw("*"), inner, False)]))
    assert parts_of(server, step.file())["volume"] == pytest.approx(4 / 3 * pi * 19, rel=1e-5)


def test_a_face_that_is_turned_the_wrong_way_is_turned_back(server):
    model = step_part(lambda step: step.box((2, 3, 4)))
    for pattern in (rb"(FACE_BOUND\(.*)\.T\.", rb"(ADVANCED_FACE\(.*)\.T\."):
        assert parts_of(server, re.sub(pattern, rb"\1.F.", model, count=2))["volume"] == pytest.approx(24)


def test_faceted_and_tessellated_solids(server):
    triangles = box((2, 3, 4), (1, 1.5, 2))
    corners, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)

    def faceted(step):
        points = [step.point(corner) for corner in corners]
        loops = [step.add("POLY_LOOP", "", [points[i] for i in triangle]) for triangle in indices.reshape(-1, 3)]
        faces = [step.add("FACE", "", [step.add("FACE_OUTER_BOUND", "", loop, True)]) for loop in loops]
        return step.add("FACETED_BREP", "", step.add("CLOSED_SHELL", "", faces))

    def tessellated(step):
        points = step.add("COORDINATES_LIST", "", 8, corners.tolist())
        face = step.add("TRIANGULATED_FACE", "", points, 8, [], None, [], (indices.reshape(-1, 3) + 1).tolist())
        return step.add("TESSELLATED_SOLID", "", [face], None)

    for make in (faceted, tessellated):
        facts = parts_of(server, step_part(make))
        assert [facts["area"], facts["volume"]] == pytest.approx([52, 24])


@pytest.mark.parametrize("save", [
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.decode().encode("utf-16"),
    lambda text: text.lower(),
    lambda text: b"/* ; ' */\n" + text.replace(b",#", b", /* # */ #"),
    lambda text: re.sub(rb"(.{72})", rb"\1\n", text),
    gzip.compress,
    lambda text: zipped({"cart.stp": text}),
], ids=["CRLF", "BOM", "UTF-16", "lower case", "comments", "wrapped", "gzip", "zip"])
def test_however_it_is_saved_a_step_file_is_the_same(server, save):
    assert np.array_equal(server.picture(save(cart()), size=64), server.picture(cart(), size=64))


@pytest.mark.parametrize("unit, scale", [("MM", 1), ("INCH", 25.4)])
def test_iges(server, unit, scale):
    model = iges_box((2, 3, 4), unit, color=2)
    facts = parts_of(server, model)
    assert_bounds(facts, (0, 0, 0), np.multiply((2, 3, 4), scale))
    assert facts["format"] == "iges" and facts["area"] == pytest.approx(52 * scale ** 2, rel=1e-4)
    picture = server.picture(model, **FROM_ABOVE)
    assert picture[64, 64, 0] > picture[64, 64, 1:3].max() + 60
    assert np.array_equal(server.picture(model.replace(b"\n", b"\r\n"), **FROM_ABOVE), picture)


def test_brep(server):
    model = brep_boxes((2, 3, 4), [(0, 0, 0), (10, 0, 0)])
    for saved in (model, model.replace(b"\n", b" \r\n"), model.replace(b"\n", b"\r"), model.rstrip()):
        facts = parts_of(server, saved)
        assert_bounds(facts, (0, 0, 0), (12, 3, 4))
        assert [facts[key]
                for key in ("format", "shells", "area", "volume")] == ["brep", 2, pytest.approx(104), pytest.approx(48)]


def test_freecad_shows_what_was_visible(server):
    block = brep_boxes((2, 2, 2))
    model = fcstd({"name": "Kit", "type": "App::Part", "at": (0, 0, 10), "group": ["Body", "Link"]},
                  {"name": "Body", "type": "PartDesign::Body", "label": "Lid &amp; hinge", "shape": block,
                   "group": ["Pad"],
                   "colors": [0xff0000] * 5 + [0x00ff00]},
                  {"name": "Pad", "shape": block},
                  {"name": "Tool", "shape": block, "at": (100, 0, 0), "hidden": True, "colors": [0x0000ff]},
                  {"name": "Link", "type": "App::Link", "link": "Tool", "at": (2, 0, 0)})
    facts = parts_of(server, model)
    assert [name for name, _ in tree(facts)] == ["Lid & hinge", "Link"] and facts["volume"] == pytest.approx(16)
    assert_bounds(facts, (0, 0, 10), (4, 2, 12))
    above, front = (server.picture(model, **FROM_ABOVE | {"view": view}) for view in ("top", "front"))
    assert [strongest_channel(picture, across) for picture in (above, front) for across in (0.3, 0.7)] == [*"gbrb"]


@pytest.mark.parametrize("model", [cart(), iges_box((2, 3, 4)), brep_boxes((2, 3, 4)),
                                   fcstd({"name": "Box", "shape": brep_boxes((2, 3, 4))})],
                         ids=["STEP", "IGES", "BREP", "FCStd"])
def test_a_file_that_is_cut_short_is_refused(server, model):
    for size in np.linspace(100, len(model) - 40, 25, dtype=int):
        problem(server.render(model[:size]), 422, "invalid_model")


def test_limits_and_files_with_nothing_to_draw(server):
    step = Step()
    part = step.product("part", step.box((1, 1, 1)))
    for level in range(30):
        inner, part = part, step.product(f"level {level}")
        step.place(part, inner)
        step.place(part, inner, (2 ** level, 0, 0))
    assert "nodes" in problem(server.render(step.file()), 422, "limit_exceeded")["detail"]
    point, building = step_part(lambda step: step.point((0, 0, 0))), cart().replace(b"AUTOMOTIVE_DESIGN", b"IFC4")
    assert "no solids" in problem(server.render(point), 422, "empty_model")["detail"]
    assert "IFC" in problem(server.render(building), 415, "unknown_format")["detail"]


TETRAHEDRON = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
AMF = ('<?xml version="1.0" encoding="UTF-8"?>\n<amf unit="inch"><object id="1"><mesh><vertices>'
       + "".join(f"<vertex><coordinates><x>{x}</x><y>{y}</y><z>{z}</z></coordinates></vertex>"
                 for x, y, z in TETRAHEDRON[0])
       + "</vertices><volume>"
       + "".join(f"<triangle><v1>{a}</v1><v2>{b}</v2><v3>{c}</v3></triangle>" for a, b, c in TETRAHEDRON[1])
       + "</volume></mesh></object></amf>").encode()
X3D = ('<?xml version="1.0"?>\n<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 3.0//EN" "x3d-3.0.dtd">\n<!-- <amf> -->\n'
       '<X3D profile="Interchange" version="3.0"><Scene><Shape>'
       '<Appearance><Material diffuseColor="1 0 0"/></Appearance>'
       f'<IndexedFaceSet coordIndex="{" ".join(f"{a} {b} {c} -1" for a, b, c in TETRAHEDRON[1])}">'
       f'<Coordinate point="{re.sub("[][,]", "", json.dumps(TETRAHEDRON[0]))}"/>'
       '</IndexedFaceSet></Shape></Scene></X3D>').encode()


@pytest.mark.parametrize("model, expected", [(AMF, ["amf", "inch", "z"]), (X3D, ["x3d", "meter", "y"])],
                         ids=["AMF", "X3D"])
def test_amf_and_x3d(server, model, expected):
    for saved in (model, gzip.compress(model), zipped({f"part.{expected[0]}": model}), zipped({"part.zip.xml": model})):
        facts = parts_of(server, saved)
        assert [facts["format"], facts["unit"], facts["up"]] == expected and facts["volume"] == pytest.approx(1)
        assert_bounds(facts, (0, 0, 0), (1, 2, 3))
    problem(server.render(model[:-60]), 422, "invalid_model")
