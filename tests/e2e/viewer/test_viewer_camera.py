"""Mouse, touch and keys move the camera and the nodes as the manual says."""

import math

import numpy as np
import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from browser import BLACK, BLUE, FRONT, GREEN, RED, area, mask, middle, same, two_boxes, unlit

FLAT = {**FRONT, "projection": "orthographic", "extent": 8}


def pixels_a_unit(picture, depth=12):
    return picture.shape[0] / (2 * depth * math.tan(math.radians(15)))


def near(expected, slack=2):
    return pytest.approx(np.asarray(expected), abs=slack)


def test_a_drag_orbits_and_the_exact_picture_follows(page, server):
    before = page.open(two_boxes())
    height, width = before.shape[:2]
    assert same(before, server.picture(two_boxes(), width=width, height=height))
    # A quarter turn to the right puts the left box in front of the other.
    page.drag((0, 0), (height * 90 / 200, 0))
    after = page.picture(unlike=before)
    assert middle(after, RED) == near([0, 0]) and area(after, GREEN) == 0
    assert same(after, server.picture(two_boxes(camera=page.view("camera")), width=width, height=height))


def test_a_throw_coasts_to_a_stop(page):
    before = page.open(two_boxes())
    page.prefer(motion="no-preference")
    start = page.run("return Date.now() / 1000")
    for step, kind in enumerate(["mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"]):
        page.mouse(kind, (min(step, 2) * 20, 0), button="left", clickCount=1, timestamp=start + step * 0.01)
    after = page.picture(unlike=before)
    dragged = 40 / before.shape[0] * 200
    assert page.view("camera.azimuth") < -1.5 * dragged
    assert middle(after, GREEN)[0] < 0.9 * middle(before, GREEN)[0]


def test_the_picture_pans_with_the_mouse_and_zooms_about_it(page):
    start = page.open(two_boxes(camera=FLAT))
    page.drag((0, 0), (40, -30), button="right")
    panned = page.picture(unlike=start)
    assert middle(panned, RED) - middle(start, RED) == near([40, -30])
    page.mouse("mouseWheel", middle(panned, RED), deltaX=0, deltaY=-300)
    zoomed = page.picture(unlike=panned)
    assert middle(zoomed, RED) == near(middle(panned, RED)) and area(zoomed, RED) > 2 * area(panned, RED)


def test_one_finger_orbits_and_two_pinch_and_pan(page):
    start = page.open(two_boxes(camera=FLAT))
    page.touch([(-40, 0), (-80, 30)], [(40, 0), (80, 30)])
    pinched = page.picture(unlike=start)
    assert area(pinched, RED) / area(start, RED) == pytest.approx(4, rel=0.1)
    assert middle(pinched, RED) == near(2 * middle(start, RED) + [0, 30], 4)
    page.touch([(0, 0), (-start.shape[0] * 90 / 200, 0)])
    assert area(page.picture(unlike=pinched), RED) == 0


def test_a_double_click_centres_the_point(page):
    before = page.open(two_boxes())
    place = (pixels_a_unit(before, 11.5), 0)
    start = page.run("return Date.now() / 1000")
    for delay in (0, 0.1):
        page.drag(place, place, timestamp=start + delay)
    after = page.picture(unlike=before)
    assert middle(after, GREEN) == near([0, 0], 3) and area(after, GREEN) > 2 * area(before, GREEN)


def test_arrows_move_the_camera_over_the_ground(page):
    shown = page.open(two_boxes(camera={**FRONT, "elevation": 30}))
    for key, direction in [(Keys.RIGHT, [1, 0, 0]), (Keys.LEFT, [-1, 0, 0]), (Keys.UP, [0, 0, -1]),
                           (Keys.DOWN, [0, 0, 1])]:
        target, before = page.view("camera.target"), shown
        page.press(key)
        shown = page.picture(unlike=before)
        assert np.sign(np.round(np.subtract(page.view("camera.target"), target), 9)).tolist() == direction
        # The scene goes the other way: left, or toward the bottom of the picture.
        assert (middle(shown, RED) - middle(before, RED)) @ [-direction[0], -direction[2]] > 5


def test_keys_orbit_zoom_and_fit(page):
    start = page.open(two_boxes())
    page.press("+")
    closer = page.picture(unlike=start)
    assert area(closer, RED) > 1.15 * area(start, RED)
    page.press("-")
    farther = page.picture(unlike=closer)
    assert area(farther, RED) < area(closer, RED) / 1.15
    page.press(Keys.RIGHT * 6, holding=Keys.SHIFT)
    turned = page.picture(unlike=farther)
    assert middle(turned, GREEN)[0] > -middle(turned, RED)[0] + 2, "the right box is now the nearer"
    page.press("f")
    columns = np.nonzero(~mask(page.picture(unlike=turned), BLACK).all(axis=0))[0]
    assert 0.7 < np.ptp(columns) / start.shape[0] < 0.9, "the boxes would fit the height if they were turned upright"


def test_standard_views_show_each_side(page):
    sides = {"1": ([0, 0, 1], RED), "2": ([0, 0, -1], GREEN), "3": ([-1, 0, 0], BLUE), "4": ([1, 0, 0], (255, 255, 0)),
             "5": ([0, 1, 0], (0, 255, 255)), "6": ([0, -1, 0], (255, 0, 255))}
    shown = page.open(two_boxes(nodes=[
        {"mesh": {"shape": "box"}, "material": unlit([value / 255 for value in color]), "translation": place}
        for place, color in sides.values()], camera={"azimuth": 40}))
    for key, (_, color) in sides.items():
        page.press(key)
        shown = page.picture(unlike=shown)
        assert middle(shown, color) == near([0, 0]), key
    page.choose("#standard-view", "corner")
    shown = page.picture(unlike=shown)
    assert middle(shown, RED)[0] < 0 and middle(shown, RED)[1] > 0
    page.press("1")
    front = page.picture(unlike=shown)
    page.press("0")
    assert same(page.picture(unlike=front), shown)


def test_orthographic_keeps_the_size_at_the_target(page):
    before = page.open(two_boxes())
    page.press("p")
    flat = page.picture(unlike=before)
    assert math.sqrt(area(flat, RED)) == pytest.approx(pixels_a_unit(flat), abs=2)
    assert page.find("#orthographic").get_attribute("aria-pressed") == "true"
    page.click("#orthographic")
    assert area(page.picture(unlike=flat), RED) == pytest.approx(area(before, RED), rel=0.01)


def test_first_person_looks_around_from_where_it_stands(page):
    start = page.open(two_boxes())
    page.press("v")
    wide = page.picture(unlike=start)
    page.drag((0, 0), (60, 0))
    turned = page.picture(unlike=wide)
    assert middle(turned, GREEN)[0] < middle(wide, GREEN)[0] - 20
    camera = page.view("camera")
    heading = math.radians(camera["azimuth"])
    assert np.add(camera["target"], [12 * math.sin(heading), 0, 12 * math.cos(heading)]) == near([0, 0, 12], 0.01)
    page.press(Keys.UP * 20)
    closer = page.picture(unlike=turned)
    assert area(closer, GREEN) > 1.05 * area(turned, GREEN)
    page.press(Keys.ESCAPE)
    page.picture(unlike=closer)
    assert page.view("camera.fov") == 30 and page.shows("#stage")


def test_wasd_move_the_main_node_while_the_camera_stays(page):
    # A camera that is fitted, and so would follow the node if the viewer did not pin it.
    scene = two_boxes(camera={"azimuth": 0, "elevation": 0, "zoom": 0.5, "projection": "orthographic"})
    start = shown = page.open(scene)
    for key, direction in {"w": [0, -1], "a": [-1, 0], "s": [0, 1], "d": [1, 0]}.items():
        page.press(key * 2)
        before, shown = shown, page.picture(unlike=shown)
        moved = middle(shown, RED) - middle(before, RED)
        assert moved / np.linalg.norm(moved) == near(direction, 0.1), key
        assert same(mask(shown, GREEN), mask(start, GREEN))
    assert page.text("#selected-name") == "left"


def test_a_held_key_keeps_moving(page):
    start = page.open(two_boxes())
    ActionChains(page.driver).key_down("w").perform()
    page.until(lambda: page.view("scene.nodes[0].translation[1]") > 0.6)
    ActionChains(page.driver).key_up("w").perform()
    assert middle(page.picture(unlike=start), RED)[1] < -0.6 * pixels_a_unit(start)


@pytest.mark.parametrize("placement", [
    {"translation": [0, -1, 0], "rotation": {"axis": [0, 0, 1], "degrees": 90}},
    {"transform": [{"rotate": [0, 0, 1, 1]}, {"translate": [0, -1, 0]}]},
    {"matrix": [[0, -1, 0, 0], [1, 0, 0, -1], [0, 0, 1, 0], [0, 0, 0, 1]]},
    {"matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1]},
], ids=["parts", "steps", "rows", "columns"])
def test_a_clicked_node_moves_and_turns_in_world_space(page, placement):
    # Under a mirrored and turned parent, the node lies at x = 1 and its blue tip at x = 2. Seen from above.
    tip = {"mesh": {"shape": "box"}, "material": unlit("#0000ff"), "translation": [-1, 0, 0], "scale": 0.5}
    node = {"name": "inner", "mesh": {"shape": "box"}, "material": unlit("#00ff00"), "children": [tip], **placement}
    parent = {"scale": [1, 1, -1], "rotation": {"axis": [0, 0, 1], "degrees": 90}, "children": [node]}
    start = page.open(two_boxes(nodes=[two_boxes()["nodes"][0], parent], camera={**FLAT, "elevation": 90}))
    unit = start.shape[0] / 8
    assert middle(start, BLUE) == near([2 * unit, 0])
    page.drag((unit, 0), (unit, 0))
    assert page.text("#selected-name") == "inner"
    page.press("q" * 18)
    turned = page.picture(unlike=start)
    assert middle(turned, BLUE) == near([unit, -unit])
    page.press("e" * 18 + "d" * 3)
    moved = page.picture(unlike=turned)
    assert middle(moved, BLUE) - middle(moved, GREEN) == near([unit, 0])
    assert middle(moved, GREEN)[0] > unit + 10 and same(mask(moved, RED), mask(start, RED))


def test_a_lone_node_turns_about_its_middle(page):
    far_off = {"mesh": {"positions": [[99, 0, 0], [101, 0, 0], [101, 0, 1], [99, 0, 1]], "mode": "polygon"}}
    start = page.open(two_boxes(nodes=[{**far_off, "material": unlit("#ff0000")}],
                                camera={**FLAT, "elevation": 90, "target": [100, 0, 0.5]}))
    page.press("e" * 9)
    assert middle(page.picture(unlike=start), RED) == near([0, 0])


def test_the_other_keys(page):
    start = page.open(two_boxes())
    page.press("nnw")
    assert middle(page.picture(unlike=start), GREEN)[1] < -2 and page.text("#selected-name") == "right"
    page.press("?")
    assert "First person" in page.text("#keys")
    page.press(Keys.ESCAPE)
    page.until(lambda: not page.shows("#keys"))
    page.press("i")
    page.until(lambda: page.picture().shape[1] == 900)
    page.press("x")
    page.until(lambda: page.run("return Boolean(document.fullscreenElement)"))
    page.press(Keys.ESCAPE)
    page.until(lambda: page.run("return !document.fullscreenElement"))
    assert page.shows("#stage")
    page.until(lambda: page.press(Keys.ESCAPE) or page.shows("#library"))
    assert page.view("session") is None
