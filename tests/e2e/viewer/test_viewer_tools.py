"""Sections, the explode slider, measuring and the axes cube."""

import math

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from browser import BLUE, GREEN, RED, area, copied, mask, middle, same, two_boxes
from harness import binary_stl, box
from review_tools import measure, numbers_in, open_asset, place_of, rig, rim, slide


def place_in_view(page, selector):
    return page.centre_of(selector) - page.centre_of("#view")


def columns(picture, color):
    """The left and right ends of a colour, from the picture's centre."""
    found = np.nonzero(mask(picture, color))[1]
    return np.array([found.min(), found.max() + 1]) - picture.shape[1] / 2


@pytest.fixture
def page(page):
    """With room for a tool's card beside the model."""
    page.screen(1500, 560)
    return page


def test_a_section_is_dragged_typed_flipped_and_joined_by_others(page, server):
    open_asset(page, server, rig())
    page.press("1p")
    whole = page.picture()
    unit = np.ptp(columns(whole, RED)) / 40
    page.click("#section-tool")
    assert page.view("options.section") == "z@0"
    page.click("#cut-z")
    page.click("#cut-x")
    half = page.picture(unlike=whole)
    assert columns(half, RED) == pytest.approx([-20 * unit, 0], abs=2) and not area(half, GREEN)

    handle = place_in_view(page, "#cut-x-handle")
    page.drag(handle, handle + [10 * unit, 25])
    dragged = page.picture(unlike=half)
    assert columns(dragged, GREEN) == pytest.approx([5 * unit, 10 * unit], abs=2)
    assert page.find("#cut-x-at").get_property("valueAsNumber") == pytest.approx(10, abs=0.2)
    assert place_in_view(page, "#cut-x-handle") == pytest.approx(handle + [10 * unit, 0], abs=2)

    page.type("#cut-x-at", -10)
    page.click("#cut-x-flip")
    page.type("#cut-y-at", 20)
    page.click("#cut-z")
    quartered = page.picture(unlike=dragged)
    assert page.view("options.section") == "-x@-10,y@20,z@0"
    assert area(quartered, BLUE) == pytest.approx(area(whole, BLUE) / 4, rel=0.1)
    page.click("#clear-sections")
    assert same(page.picture(unlike=quartered), whole)


def test_sections_the_cube_and_readings_use_the_files_axes(page, server):
    # An STL stands on its Z, so its Y runs into the picture.
    start = open_asset(page, server, binary_stl(box((20, 30, 40), (0, 100, 0))), "block.stl")
    assert measure(page, "distance", (-10, 20, -85), (10, 20, -115)) == f"{math.hypot(20, 30):.5g}"
    assert page.text("#measurements span") == "ΔX 20 · ΔY 30 · ΔZ 0" and "names no unit" in page.text("#measure")
    page.click("#section-tool")
    page.type("#cut-y-at", 90)
    page.picture(unlike=start)
    assert page.view("options.section") == "z@-90"
    x, z = (page.centre_of(f"#cube .along-{axis} text") for axis in "xz")
    assert z[1] < x[1] - 40 and x[0] > z[0] + 30


def test_the_cube_turns_with_the_view_and_turns_it(page, server):
    shown = open_asset(page, server, rig())
    for toward, angles in [("1,0,0", [90, 0]), ("1,1,-1", [135, 35.264]), ("0,1,0", [0, 90])]:
        page.click(f"#cube g:not([style*=none]) > [data-toward='{toward}']")
        shown = page.picture(unlike=shown)
        assert [page.view("camera.azimuth"), page.view("camera.elevation")] == pytest.approx(angles, abs=1e-2)
    page.press("2")
    page.picture(unlike=shown)
    assert page.run("return [...cube.querySelectorAll(':scope > g:has(rect)')]"
                    ".filter((face) => !face.style.display).map((face) => face.textContent)") == ["BACK"]


def test_distances_angles_and_diameters_snap_and_follow_the_camera(page, server):
    open_asset(page, server, rig())
    assert measure(page, "distance", (-20, 5, 10), (5, 35, 5)) == f"{math.hypot(25, 30, 5):.5g} m"
    assert measure(page, "angle", (15, 35, 5), (5, 35, 5), (15, 5, 5)) == f"{math.degrees(math.atan(3)):.2f}°"
    assert measure(page, "diameter", rim(2), rim(9), rim(17)) == "Ø 12 m"

    page.press(Keys.ESCAPE, "1p")
    front = page.picture()
    assert place_in_view(page, "#labels .diameter") == pytest.approx(middle(front, BLUE), abs=1.5)
    page.drag((0, -200), (-60, -170), button="right")
    panned = page.picture(unlike=front)
    assert place_in_view(page, "#labels .diameter") == pytest.approx(middle(panned, BLUE), abs=1.5)
    page.visit(copied(page, "#copy-link"))
    page.picture()
    assert page.text("#labels .diameter") == "Ø 12 m"


def test_points_that_decide_nothing_give_no_number(page, server):
    open_asset(page, server, rig())
    page.press("m")
    page.click("#measure-kinds [value=diameter]")
    for x, prompt in [(-20, "second"), (-20, "same point"), (20, "third"), (0, "in a line")]:
        place = place_of(page, (x, -5, 10))
        page.drag(place, place)
        page.until(lambda: prompt in page.text("#measure-prompt"), prompt)
    assert not page.shows("#measurements li")


def test_an_exploded_model_measures_as_it_is_assembled(page, server):
    start = open_asset(page, server, rig())
    page.click("#explode-tool")
    slide(page, "#explode-amount", 1)
    page.picture(unlike=start)
    # The model's centre is at (0, 15, 0), so the base drops by 15 and the post moves by (10, 5, 0).
    wanted = f"{math.hypot(25, 30, 5):.5g} m"
    assert measure(page, "distance", (-20, -10, 10), (15, 40, 5)) == f"{wanted} assembled"
    page.click("#explode-tool")
    slide(page, "#explode-amount", 0)
    page.picture()
    assert page.text("#labels b") == wanted
    assert place_in_view(page, "#marks circle") == pytest.approx(place_of(page, (-20, 5, 10)), abs=1)


def test_a_scene_that_scales_its_model_changes_no_reading(page, server):
    model = server.post("/v1/assets", rig()).json()["id"]
    marker = {"mesh": {"shape": "box"}, "scale": 10, "translation": [-60, 0, 0]}
    page.open({"nodes": [{"model": model, "scale": [2, 1, 1], "translation": [0, 7, 0]}, marker]})
    page.text("#part-count")
    assert measure(page, "distance", (-40, 12, 10), (40, 12, 10)) == "40 m"
    assert measure(page, "distance", (-55, 5, 5), (-40, 12, 10)) == f"{math.hypot(15, 7, 5):.5g} scene units"
    page.open(two_boxes())
    assert numbers_in(measure(page, "distance", (-1.5, 0.5, 0.5), (1.5, 0.5, 0.5))) == [3]
