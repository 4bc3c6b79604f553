"""A small assembly whose every dimension is known, and ways to use the viewer's tools on it."""

import re

import numpy as np

from browser import BLUE, GREEN, RED
from harness import box
from look_inputs import Gltf

PIN_SIDES = 24


def rim(step):
    """A vertex on the front rim of the pin, which is 12 across."""
    turn = 2 * np.pi * step / PIN_SIDES
    return np.array([-10 + 6 * np.cos(turn), 20 + 6 * np.sin(turn), 5])


def pin():
    centre, back = np.array([-10, 20, 5]), np.array([0, 0, -10])
    sides = [(rim(step), rim((step + 1) % PIN_SIDES)) for step in range(PIN_SIDES)]
    return np.array([triangle for a, b in sides for triangle in (
        (centre, a, b), (centre + back, b + back, a + back), (a, a + back, b), (b, a + back, b + back))]).round(5)


def add_mesh(file, triangles, color):
    material = file.material({"pbrMetallicRoughness": {"baseColorFactor": [value / 255 for value in color] + [1]},
                              "extensions": {"KHR_materials_unlit": {}}})
    positions = file.accessor(np.reshape(triangles, (-1, 3)))
    return file.add("meshes", {"primitives": [{"attributes": {"POSITION": positions}, "material": material}]})


def rig(post_name="Post"):
    """Parts 1 to 5: Rig holds a red Base and Top, which holds a green Post and a blue Pin."""
    file = Gltf()
    base, post, peg = (file.add("nodes", {"name": name, "mesh": add_mesh(file, triangles, color)})
                       for name, triangles, color in [("Base", box((40, 10, 20)), RED),
                                                      (post_name, box((10, 30, 10), (10, 20, 0)), GREEN),
                                                      ("Pïn", pin(), BLUE)])
    file.node(name="Rig", children=[base, file.add("nodes", {"name": "Top", "children": [post, peg]})])
    return file.root


def open_asset(page, server, content, name="rig.gltf"):
    page.visit("/#asset=" + server.post("/v1/assets", content, params={"name": name}).json()["id"])
    page.until(lambda: "Volume" in page.run("return facts.textContent"), "the measures never came")
    return page.picture()


def place_of(page, point):
    """A point of the world, as (right, down) from the picture's centre."""
    return np.array(page.run("const [x, y] = view.project(arguments[0]);"
                             "return [x - view.clientWidth / 2, y - view.clientHeight / 2]", list(map(float, point))))


def measure(page, kind, *points):
    """Clicks two pixels beside each point of the world, and returns the reading."""
    if not page.shows("#measure"):
        page.click("#measure-tool")
    page.click(f"#measure-kinds [value={kind}]")
    page.picture()
    before = page.run("return measurements.children.length")
    for point in points:
        place = place_of(page, point) + [2, -1]
        page.drag(place, place)
    page.until(lambda: page.run("return measurements.children.length") > before, "no measurement was made")
    return page.text("#measurements b")


def rows(page):
    return page.run("return [...document.querySelectorAll('[role=treeitem]')].map((row) => row.textContent)")


def numbers_in(text):
    return [float(number.replace(",", "")) for number in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def slide(page, selector, value):
    page.run("const [slider, value] = arguments; slider.value = value;"
             "for (const type of ['input', 'change']) slider.dispatchEvent(new Event(type))",
             page.find(selector), value)
