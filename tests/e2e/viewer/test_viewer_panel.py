"""The panel: settings, the JSON editor, and taking a view away."""

import json
import os
import re
import subprocess

import numpy as np
import pytest

from browser import BLACK, BLUE, FRONT, GREEN, RED, area, copied, middle, same, two_boxes
from harness import PATIENCE, binary_stl, box, pixels
from look_inputs import Gltf, lambert
from review_tools import add_mesh, measure, open_asset, slide


def sliding_box():
    """Its animations move it 0.3 units: right in 1.5 seconds, and up in 40. Its variant is green."""
    file = Gltf(extensions={"KHR_materials_variants": {"variants": [{"name": "<b>Mint"}]}})
    node = file.node(mesh=add_mesh(file, box(), RED))
    mapping = {"material": file.material(lambert((0, 1, 0))), "variants": [0]}
    file.root["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": [mapping]}}
    for name, seconds, end in [("right", 1.5, [0.3, 0, 0]), ("up", 40, [0, 0.3, 0])]:
        sampler = {"input": file.accessor([0, seconds]), "output": file.accessor([[0, 0, 0], end])}
        file.add("animations", {"name": name, "samplers": [sampler],
                                "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}]})
    return file.root


def test_background_pass_shadows_and_wireframe(page, server):
    floor = {"mesh": {"shape": "plane"}, "scale": 4, "translation": [0, -1, 0]}
    scene = {"camera": {**FRONT, "elevation": 30}, "nodes": [{"mesh": {"shape": "box"}}, floor]}
    shown = page.open(scene)
    options = {"width": shown.shape[1], "height": shown.shape[0]}
    for act, option in [(lambda: page.click("#swatches [value='#171b24']"), {"background": "171b24"}),
                        (lambda: page.click("#shadows"), {"shadows": True}),
                        (lambda: page.choose("#pass", "normal"), {"pass_": "normal"}),
                        (lambda: page.choose("#pass", "color"), {"pass_": "color"})]:
        act()
        options.update(option)
        shown = page.picture(unlike=shown)
        assert same(shown, server.picture(scene, **options)), option
    page.click("#wireframe")
    wires = page.picture(unlike=shown)
    assert 0 < (wires != wires[0, 0]).sum() < (shown != shown[0, 0]).sum() / 5
    page.click("#wireframe")
    assert same(page.picture(unlike=wires), shown)


def test_the_up_axis_and_the_theme(page, server):
    model = binary_stl(box(size=(1, 1, 4)))
    standing = open_asset(page, server, model)
    page.choose("#up", "y")
    lying = page.picture(unlike=standing)
    size = {"width": lying.shape[1], "height": lying.shape[0]}
    assert np.abs(lying - server.picture(model, fit="orbit", up="y", background="e9ecf1", **size)).mean() < 0.01
    assert not page.shows("#playback")
    page.prefer(scheme="dark")
    assert page.picture(unlike=lying)[0, 0].tolist() == [0x17, 0x1b, 0x24, 255]


def test_each_animation_is_scrubbed_and_played_over_its_length(page, server):
    start = open_asset(page, server, sliding_box())
    assert page.text("#clock") == "0.00 / 1.50 s"
    slide(page, "#time", 1.5)
    right = page.picture(unlike=start)
    assert (middle(right, RED) - middle(start, RED))[0] > 30 and page.text("#clock") == "1.50 / 1.50 s"
    page.choose("#animation", "1")
    assert page.text("#clock") == "0.00 / 40.00 s"
    slide(page, "#time", 30)
    assert (middle(page.picture(unlike=right), RED) - middle(start, RED))[1] < -30
    page.click("#play")
    page.until(lambda: page.find("#time").get_property("valueAsNumber") != 30)
    page.press("k")
    page.picture()
    assert not page.view("player.isPlaying")
    page.click("#rewind")
    page.until(lambda: same(page.picture(), start))


def test_a_measurement_goes_with_its_pose(page, server):
    open_asset(page, server, sliding_box())
    page.screen(1300, 700)
    page.until(lambda: page.picture().shape[1] == 1000)
    assert measure(page, "distance", (-0.5, 0.5, 0.5), (0.5, 0.5, 0.5)) == "1 m"
    slide(page, "#time", 1)
    assert not page.shows("#measurements li") and not page.shows("#labels b")


def test_variant_look_and_finish(page, server):
    shown = open_asset(page, server, sliding_box())
    options = {"width": shown.shape[1], "height": shown.shape[0], "background": "e9ecf1", "fit": "orbit"}
    assert page.text("#variant").split("\n") == ["Default", "<b>Mint"] and not page.shows("#plate")
    for menu, name, value in [("#variant", "variant", "0"), ("#look-name", "look", "technical"),
                              ("#finish", "finish", "gold")]:
        page.choose(menu, value)
        options[name] = value
        shown = page.picture(unlike=shown)
        assert np.abs(shown - server.picture(sliding_box(), **options)).mean() < 0.01, name
    assert page.find("#edges").is_selected()


def test_a_print_is_drawn_up_to_a_layer(page, server):
    moves = (f"G1 X0 Y0 Z{layer * 0.2:.1f}\nG1 X2 E0.07\nG1 Y2 E0.07\nG1 X0 E0.07\n" for layer in range(1, 13))
    whole = open_asset(page, server, "G21\nG90\nM83\n" + "".join(moves), "tower.gcode")
    assert page.text("#layer-number") == "12 of 12"
    slide(page, "#layer", 3)
    low = page.picture(unlike=whole)
    assert page.text("#layer-number") == "3 of 12" and 0 < (low != low[0, 0]).sum() < (whole != whole[0, 0]).sum() / 2
    slide(page, "#layer", 12)
    assert same(page.picture(unlike=low), whole)


def test_frame_rate_and_latency_are_measured(page):
    page.open(two_boxes())
    page.click("#about-tab")
    figures = re.compile(r"Frame rate\s+\d+ fps\s+Latency\s+\d+ ms")
    page.until(lambda: page.drag((0, 0), (30, 0)) or figures.search(page.text("#meter")))


def test_the_editor_applies_edits_and_points_at_mistakes(page):
    page.open(two_boxes())
    page.click("#source-tab")
    page.until(lambda: page.picture().shape[1] < 600)
    start = page.picture()
    assert json.loads(page.find("#json").get_attribute("value")) == two_boxes()
    good = json.dumps(two_boxes(), indent=1).replace("#ff0000", "#0000ff")
    page.type("#json", good)
    blue = page.picture(unlike=start)
    assert (area(blue, BLUE), area(blue, RED)) == (area(start, RED), 0)

    for old, new, fault, words in [('"#00ff00"', '"greenish"', '"greenish"', "greenish"),
                                   ('"right",', '"right" ?', "?", "expected a comma")]:
        text = good.replace(old, new)
        above = text[:text.index(fault)].split("\n")
        page.type("#json", text)
        page.until(lambda: words in page.text("#fault"))
        assert page.text("#fault").startswith(f"Line {len(above)}, column {len(above[-1]) + 1}: ")
        page.click("#fault")
        assert page.run("return json.value.slice(json.selectionStart, json.selectionEnd)") == fault
        assert same(page.picture(), blue)

    page.type("#json", good.replace('"azimuth": 0', '"azimuth": 180'))
    assert middle(page.picture(unlike=blue), BLUE)[0] > 0 and not page.shows("#fault")


def test_an_edit_made_while_a_bad_one_is_on_its_way_is_kept(page):
    start = page.open(two_boxes())
    page.run("""
        const [bad, good] = arguments;
        view.scene = bad;
        view.session.pick([0, 0]);  // Sends the bad edit at once.
        view.scene = good;
        view.session.pick([0, 0]);
    """, two_boxes(background="#0000ff", exposure="?"), two_boxes(background="#0000ff"))
    assert area(page.picture(unlike=start), BLUE) == area(start, BLACK)


@pytest.mark.parametrize("is_clear", [False, True])
def test_a_png_is_saved_at_any_size(page, server, is_clear):
    page.open(two_boxes())
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(page.folder))
    page.click("#export-tab")
    page.type("#save-width", 1500)
    page.type("#save-height", 333)
    if is_clear:
        page.click("#save-clear")
    page.click("#save")
    saved = page.folder / "test.png"
    page.until(lambda: saved.exists() and saved.stat().st_size)
    background = "transparent" if is_clear else "black"
    assert same(pixels(saved), server.picture(two_boxes(), width=1500, height=333, background=background))


def test_a_copied_link_and_a_reload_come_back_to_the_view(page):
    page.visit("/#example=pyramid")
    start = page.picture()
    page.drag((0, 0), (50, 20))
    page.press("wq")
    page.click("#wireframe")
    shown = page.picture(unlike=start)
    link = copied(page, "#copy-link")
    page.until(lambda: page.driver.current_url == link)
    page.visit(link)
    assert same(page.picture(), shown) and page.find("#wireframe").is_selected()


def test_the_copied_command_renders_the_view(page):
    scene = two_boxes()
    scene["nodes"][0]["name"] = "it's\nSCENE\n$(touch ran) `touch ran`"
    start = page.open(scene)
    page.drag((0, 0), (50, 20))
    shown = page.picture(unlike=start)
    # As on plain http://, where there is no clipboard API.
    page.run("navigator.clipboard.writeText = undefined")
    subprocess.run(["sh", "-c", copied(page, "#copy-curl")], cwd=page.folder, check=True, timeout=PATIENCE,
                   env={**os.environ, "no_proxy": "*"})
    assert [path.name for path in page.folder.iterdir()] == ["test.png"]
    assert same(pixels(page.folder / "test.png"), shown)


def test_the_picture_follows_the_window_and_its_pixel_ratio(page, server):
    scene = two_boxes(camera={"azimuth": 10})
    page.open(scene)
    page.click("#toggle-panel")
    # The bar is 52 pixels high, and a phone has another below the picture.
    for screen, (width, height) in [((800, 400, 1), (800, 348)), ((800, 400, 1.5), (1200, 522)),
                                    ((360, 640, 2), (720, 1072))]:
        page.screen(*screen)
        # Unlike a real screen, an emulated one tells media queries nothing until a preference changes.
        page.prefer(motion="no-preference")
        page.prefer()
        page.until(lambda: page.picture().shape[:2] == (height, width), f"no picture for {screen}")
        assert same(page.picture(), server.picture(scene, fit="orbit", width=width, height=height))
    page.click("#toggle-panel")
    page.click("#shadows")
    assert area(page.picture(), GREEN) > 0
    for address in ("#stage", "#library"):
        page.text(address)
        assert page.run("return document.querySelector(arguments[0]).scrollWidth", address) <= 360
        page.run("back.click()")
