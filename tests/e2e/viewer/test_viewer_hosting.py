"""The viewer and its element behind a proxy: under a prefix, under a strict policy, and through a restart."""

import json
import threading

import pytest
from selenium.webdriver.common.keys import Keys

from browser import RED, Page, area, same, two_boxes
from harness import Server, binary_stl, box
from proxy import PREFIX, Proxy

MODEL = binary_stl(box(size=(1, 2, 3)))


@pytest.fixture
def proxy(server):
    with Proxy(server.port) as running:
        threading.Thread(target=running.serve_forever, args=[0.05]).start()
        yield running
        running.shutdown()


@pytest.fixture
def page(proxy, tmp_path):
    with Page(f"http://127.0.0.1:{proxy.server_address[1]}{PREFIX}", tmp_path) as opened:
        yield opened


def embed(page, proxy, src):
    proxy.pages["/shop"] = (f'<!doctype html><script type="module" src="{PREFIX}/farframe-view.js"></script>'
                            f'<farframe-view src="{PREFIX}{src}"></farframe-view>')
    page.screen(496, 400)
    page.visit(page.url.replace(PREFIX, "/shop"))


def test_the_viewer_works_under_a_prefix_and_a_strict_policy(page, proxy):
    page.visit()
    page.text("#examples .card")
    page.drop(page.write("part.stl", MODEL))
    start = page.picture()
    page.click("#source-tab")
    page.type("#json", "{")
    page.text("#fault")
    page.drag((0, 0), (40, 0))
    page.picture(unlike=start)
    assert [path for path in proxy.paths if not path.startswith(PREFIX)] == []


def test_it_comes_back_to_the_same_view_after_a_restart(page, proxy, tmp_path):
    with Server("--workers", 1, data_dir=tmp_path / "data") as first:
        proxy.upstream = first.port
        page.visit("/#asset=" + first.post("/v1/assets", MODEL).json()["id"])
        start = page.picture()
        page.drag((0, 0), (60, 20))
        page.press("wq")
        before = page.picture(unlike=start)
        proxy.upstream = None
    page.wait_for_state("reconnecting")
    assert page.text("#status") == "Reconnecting" and same(page.canvas(), before)
    page.view("canvas.width = 1")
    with Server("--workers", 1, data_dir=tmp_path / "data") as second:
        proxy.upstream = second.port
        assert same(page.picture(), before)
        page.drag((0, 0), (60, 0))
        page.picture(unlike=before)
        proxy.upstream = None


def test_a_stream_that_will_not_open_is_explained(page, proxy):
    proxy.pages[f"{PREFIX}/v1/stream"] = "no WebSockets here"
    page.visit("/#example=pyramid")
    assert "Still trying" in page.text(".notice.error")
    proxy.pages.clear()
    page.picture()
    assert not page.shows(".notice")


def test_the_element_is_a_still_until_it_is_touched(page, proxy, server):
    asset = server.post("/v1/assets", MODEL).json()["id"]
    embed(page, proxy, f"/v1/assets/{asset}/render?azimuth=70&amp;background=123456&amp;color=orange&amp;size=64")
    page.wait_for_state("still")
    still = server.picture(MODEL, fit="orbit", azimuth=70, background="123456", color="orange", width=480, height=320)
    assert same(page.canvas(), still) and proxy.streams() == 0
    page.touch([(0, 0), (0, 0)])
    assert same(page.picture(), still) and proxy.streams() == 1
    page.touch([(0, 0), (80, 0)])
    page.picture(unlike=still)
    assert page.view("camera.azimuth") == pytest.approx(70 - 80 / 320 * 200)
    page.view("close()")
    page.wait_for_state("still")
    assert same(page.canvas(), still)


def test_the_element_shows_a_scene_and_wakes_by_keyboard(page, proxy):
    proxy.pages[f"{PREFIX}/boxes.json"] = json.dumps(two_boxes())
    embed(page, proxy, "/boxes.json")
    page.wait_for_state("still")
    still = page.canvas()
    page.press(Keys.TAB, Keys.ENTER)
    assert same(page.picture(), still)
    page.press("+")
    assert area(page.picture(unlike=still), RED) > area(still, RED) > 0


def test_the_element_says_why_it_has_no_picture(page, proxy):
    embed(page, proxy, f"/v1/assets/{'0' * 64}")
    page.wait_for_state("failed")
    assert "asset" in page.view("shadowRoot.textContent")
