"""The part tree, and selection in it and in the picture."""

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from browser import BLUE, GREEN, RED, area, mask, middle, same
from harness import binary_stl, box
from look_inputs import Gltf
from review_tools import add_mesh, numbers_in, open_asset, rig, rows


def colours(picture):
    return [color for color in (RED, GREEN, BLUE) if area(picture, color)]


def selected(page):
    return page.run("return [...document.querySelectorAll('#tree [aria-selected=true]')].map((row) => row.textContent)")


def test_a_part_is_picked_hidden_isolated_and_fitted(page, server):
    name = "<img src=x onerror=alert(1)>"
    start = open_asset(page, server, rig(post_name=name))
    assert rows(page) == ["Rig", "Base", "Top", name, "Pïn"]
    page.click("#part-3 .fold")
    page.drag(middle(start, GREEN), middle(start, GREEN))
    marked = page.picture(unlike=start)
    assert colours(marked) == [RED, BLUE] and selected(page) == [name] and page.text("#selected-name") == name
    assert page.text("#part-facts dd") == "10 × 30 × 10 m"
    assert numbers_in(page.text("#part-facts"))[3:] == [1400, 3000]
    assert not page.run("return document.querySelector('[onerror]')")

    page.click("#isolate-part")
    alone = page.picture(unlike=marked)
    assert colours(alone) == [GREEN] and area(alone, GREEN) > 1.5 * area(start, GREEN)
    assert page.text("#part-count") == "3 parts, 2 hidden"
    page.click("#part-2 .eye")
    assert area(page.picture(unlike=alone), RED) > 0 and page.text("#part-count") == "3 parts, 1 hidden"
    page.click("#show-all")
    page.click("#hide-part")
    page.click("#part-5 .name")
    page.click("#fit-part")
    page.press(Keys.ESCAPE)
    close = page.picture()
    assert not area(close, GREEN) and middle(close, BLUE) == pytest.approx([0, 0], abs=8)
    assert np.ptp(np.nonzero(mask(close, BLUE))[0]) > close.shape[0] / 2


def test_the_tree_is_worked_by_keys(page, server):
    start = open_asset(page, server, rig())
    page.press("/", "PIN")
    assert rows(page) == ["Rig", "Top", "Pïn"] and page.text("#part-count") == "1 found"
    page.press(Keys.ENTER, " ")
    assert selected(page) == ["Pïn"] and page.find("#part-5").get_attribute("aria-checked") == "false"
    assert colours(page.picture(unlike=start)) == [RED, GREEN]
    page.press("/", Keys.ESCAPE, Keys.LEFT, Keys.LEFT)
    assert rows(page) == ["Rig", "Base", "Top"] and selected(page) == ["Top"]
    assert page.find("#tree").get_attribute("aria-activedescendant") == "part-3"
    page.press(Keys.RIGHT, Keys.RIGHT, "o")
    assert selected(page) == ["Post"] and colours(page.picture()) == [GREEN]
    page.press("o")
    assert colours(page.picture()) == [RED, BLUE], "all are back, and the post is tinted"
    page.press(Keys.HOME, Keys.DOWN, "h", Keys.ESCAPE)
    assert selected(page) == [] and colours(page.picture()) == [GREEN, BLUE]
    page.press("h", holding=Keys.SHIFT)
    assert same(page.picture(), start)


def test_ten_thousand_parts_make_few_rows_and_short_lists(page, server):
    file = Gltf()
    mesh = add_mesh(file, box((0.8, 0.8, 0.8)), RED)
    file.node(name="Wall", children=[
        file.add("nodes", {"name": f"Brick {number}", "mesh": mesh, "translation": [number % 100, number // 100, 0]})
        for number in range(10_000)])
    start = open_asset(page, server, file.root)
    assert page.text("#part-count") == "10,000 parts"
    page.click("#part-1 .eye")
    page.click("#part-3 .eye")
    assert page.view("options.only") == "3" and not page.view("options.hide")
    page.press(Keys.END)
    assert selected(page) == ["Brick 9999"] and len(rows(page)) < 30
    page.press("/", "777 brick")
    assert page.text("#part-count") == "19 found"
    page.click("#select-found")
    page.click("#isolate-part")
    page.picture(unlike=start)
    assert numbers_in(page.text("#part-facts"))[-1] == pytest.approx(19 * 0.8 ** 3, rel=1e-4)
    assert page.text("#part-count") == "19 found" and len(page.view("options.only").split(",")) == 19


def test_a_part_with_parts_under_it_is_hidden_apart_from_them(page, server):
    file = Gltf()
    lid = file.add("nodes", {"name": "Lid", "mesh": add_mesh(file, box(centre=(0, 2, 0)), GREEN)})
    file.node(name="Jar", mesh=add_mesh(file, box(), RED), children=[lid])
    start = open_asset(page, server, file.root)
    page.click("#part-2 .name")
    page.press("o")
    assert colours(page.picture(unlike=start)) == [GREEN]
    page.press("o", "h")
    assert colours(page.picture()) == [RED]


def test_the_whole_has_its_measures_or_a_reason(page, server):
    open_asset(page, server, binary_stl(box((2, 3, 4))), "block.stl")
    assert not page.shows("#parts-tab") and not page.shows("#explode-tool")
    page.click("#about-tab")
    page.choose("#unit", "inch")
    assert page.text("#facts").split("\n")[:6] == ["Size", "2 × 3 × 4 in", "Area", "52 in²", "Volume", "24 in³"]
    open_asset(page, server, binary_stl(box((2, 3, 4))[:-2]), "tray.stl")
    page.click("#about-tab")
    assert page.text("#facts").split("\n")[3:5] == ["46", "Volume"] and "None: " in page.text("#facts")
