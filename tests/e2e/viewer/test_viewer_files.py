"""The list of examples and assets, and opening files."""

import hashlib
import io
import zipfile

import pytest

from browser import RED, Page, area, same, two_boxes, unlit
from harness import ROOT, Server, binary_stl, box, obj, png, zipped

MARKUP = "<img src=x onerror=alert(1)>"
# Somewhere to drop files without waiting for the list's thumbnails.
EMPTY = "/#scene=empty"
BLUE_BOX = {"box.obj": obj(box(), "mtllib paint/box.mtl\nusemtl blue"), "paint/box.mtl": b"newmtl blue\nKd 0 0 1\n"}


@pytest.fixture(scope="module")
def server():
    """Not the shared one, whose other assets could push these off the list's first page."""
    with Server("--workers", 1) as own:
        yield own


def is_blue(picture):
    red, _, blue, _ = picture[picture.shape[0] // 2, picture.shape[1] // 2]
    return blue > 2 * red + 50


def test_the_viewer_is_under_100_kb_compressed(page):
    page.devtools("Network.clearBrowserCache")
    page.visit(EMPTY)
    page.wait_for_state("ready")
    assert 20_000 < page.run("return performance.getEntries().filter(({name}) => !name.includes('/v1/'))"
                             ".reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0)") < 100_000


def test_it_opens_on_the_examples(page, server):
    page.visit()
    card = "#examples [href$=pyramid]"
    assert "Pyramid" in page.text(card)
    assert page.run("return examples.children.length") == len(list((ROOT / "examples").glob("*.json")))
    scene = (ROOT / "examples/pyramid.json").read_bytes()
    page.run("arguments[0].scrollIntoView()", page.find(card))
    page.until(lambda: page.find(f"{card} img").get_property("naturalWidth") == 360)
    page.click(card)
    picture = page.picture()
    assert same(picture, server.picture(scene, fit="orbit", width=picture.shape[1], height=picture.shape[0]))
    page.driver.back()
    page.text("#library")


def test_stored_assets_are_listed_a_page_at_a_time_and_deleted(tmp_path):
    with Server("--workers", 1) as own, Page(own.url, tmp_path) as page:
        for number in range(31):
            own.post(f"/v1/assets?name={number}.stl", binary_stl(box(size=(1, 1, number + 1))))
        page.visit()
        page.click("#more-assets")
        page.until(lambda: page.run("return assets.children.length") == 31)
        page.until(lambda: page.run("return assets.lastChild.querySelector('img').naturalWidth") == 480)
        assert "STL · 12 triangles" in page.text("#assets .card") and not page.shows("#more-assets")
        page.click("#assets .card")
        page.picture()
        page.click("#about-tab")
        page.click("#delete")
        page.driver.switch_to.alert.accept()
        page.text("#library")
        assert len(own.get("/v1/assets").json()["assets"]) == 30


def test_a_dropped_file_shows_its_progress_and_then_the_model(page, server):
    model = binary_stl(box(size=(1, 2, 3)).repeat(400, axis=0))
    page.visit(EMPTY)
    page.wait_for_state("ready")
    page.devtools("Network.enable")
    speed = {"offline": False, "latency": 0, "downloadThroughput": -1}
    page.devtools("Network.emulateNetworkConditions", **speed, uploadThroughput=50_000)
    try:
        page.drop(page.write("part.stl", model))
        page.until(lambda: page.run("const {value} = document.querySelector('progress'); return value && value < 1"))
        assert "of 234.5 KiB" in page.text("#upload")
    finally:
        page.devtools("Network.emulateNetworkConditions", **speed, uploadThroughput=-1)
        page.devtools("Network.disable")
    page.until(lambda: page.text("#title") == "part.stl")
    picture = page.picture()
    height, width = picture.shape[:2]
    assert same(picture, server.picture(model, fit="orbit", width=width, height=height, background="e9ecf1"))
    page.click("#about-tab")
    assert "4,800" in page.text("#facts") and "1 × 2 × 3" in page.text("#facts")


@pytest.mark.parametrize("packing", ["folder", "files", "zip", "chosen folder"])
def test_a_model_comes_with_its_companions(page, packing):
    paths = [page.write(f"crate/{name}", content) for name, content in BLUE_BOX.items()]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in BLUE_BOX.items():
            archive.writestr(name, content)
    page.visit(EMPTY)
    page.wait_for_state("ready")
    if packing == "chosen folder":
        page.find("#folder").send_keys(str(paths[0].parent))
    else:
        page.drop(*{"folder": [paths[0].parent], "files": [paths[0], paths[1].parent],
                    "zip": [page.write("crate.zip", packed.getvalue())]}[packing])
    page.until(lambda: page.text("#title") == {"files": "box.obj", "zip": "crate.zip"}.get(packing, "crate"))
    assert is_blue(page.picture()) and not page.shows(".notice")


def test_warnings_and_errors_are_shown_in_words(page):
    page.visit()
    page.drop(page.write("notes.txt", "nothing to see"))
    assert "not a format that Farframe reads" in page.text(".notice.error")
    page.drop(page.write("bare.obj", obj(box(), "mtllib lost.mtl\nusemtl gone")))
    page.picture()
    assert "lost.mtl" in page.text(".notice.warning") and not page.shows(".notice.error")
    for address, words in [("/#asset=" + "0" * 64, "not on the server"), ("/#example=pyramid&view=e", "damaged")]:
        page.visit(address)
        assert words in page.text(".notice.error") and page.shows("#library")


def test_a_dropped_scene_with_a_mistake_opens_in_the_editor(page):
    page.visit()
    page.drop(page.write("scene.json", two_boxes(exposure="bright")))
    assert "bright" in page.text("#fault")
    page.click("#fault")
    page.press("1")
    assert area(page.picture(), RED) > 0 and not page.shows("#fault")


def test_a_scene_that_failed_can_be_tried_again(page, server):
    model = binary_stl(box(size=(3, 1, 1)))
    page.visit(EMPTY)
    node = {"model": hashlib.sha256(model).hexdigest(), "material": unlit("#ff0000")}
    page.drop(page.write("scene.json", {"nodes": [node]}))
    page.wait_for_state("failed")
    # A late change of size sends the scene again by itself, which hides the fault and the button for a moment.
    page.until(lambda: page.text("#status") == "Stopped" and "asset" in page.text("#fault") and page.shows("#retry"))
    server.post("/v1/assets", model)
    page.run("retry.click()")
    assert area(page.picture(), RED) > 0 and not page.shows("#fault")


def test_a_stored_scene_opens_live_and_an_image_is_not_listed(page, server):
    scene, image = (server.post("/v1/assets", content).json()["id"] for content in (two_boxes(), png([[1]])))
    page.visit(f"/#asset={scene}")
    assert area(page.picture(), RED) > 0
    page.visit(f"/#asset={image}")
    assert "is an image" in page.text(".notice.error")
    page.text(f"[href$='{scene}']")
    assert not page.shows(f"[href*='{image}']")


def test_a_scene_in_a_zip_opens_live(page):
    scene = two_boxes(nodes=[{"model": "parts/box.stl", "material": unlit("#ff0000")}])
    page.visit(EMPTY)
    page.wait_for_state("ready")
    page.drop(page.write("room.zip", zipped({"scene.json": scene, "parts/box.stl": binary_stl(box())})))
    page.until(lambda: page.text("#title") == "room.zip")
    start = page.picture()
    page.press("+")
    assert area(page.picture(unlike=start), RED) > area(start, RED) > 0 and not page.shows("#source-tab")


def test_names_stay_text(page):
    page.visit()
    page.drop(page.write(f"{MARKUP}.obj", obj(box(size=(2, 1, 1)), f"mtllib {MARKUP}\nusemtl gone")))
    page.picture()
    assert page.text("#title") == f"{MARKUP}.obj" and "<img" in page.text(".notice")
    page.click("#back")
    page.until(lambda: MARKUP in page.text("#assets"))
    assert not page.run("return document.querySelector('[onerror]')")
    scene = two_boxes()
    scene["nodes"][0]["name"] = MARKUP
    page.open(scene)
    page.press("n")
    assert page.text("#selected-name") == MARKUP and not page.run("return document.querySelector('[onerror]')")
