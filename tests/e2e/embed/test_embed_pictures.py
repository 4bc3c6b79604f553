"""What the element shows on a shop's page, from its still to a change of colour."""

import contextlib
import json
import time

import numpy as np
import pytest
import websocket

from access_inputs import MODEL, in_seconds
from browser import same, two_boxes
from harness import Server
from shop import DEGREES_A_PIXEL, FRONT, HEIGHT, WIDTH, Shop
from stream_peer import Stream

DARK_PAGE = "<style>html { background: #123456 }</style>"


def test_a_signed_still_is_the_live_picture_and_the_first_drag_counts_in_full(shop):
    shop.show(shop.link(azimuth=70, background="fff"), ratio=2)
    still = shop.canvas()
    assert same(still, shop.drawn(azimuth=70, width=2 * WIDTH, height=2 * HEIGHT)) and shop.view("session") is None
    shop.script("""window.changes = 0;
        const still = view.canvas.toDataURL();
        view.addEventListener('frame', () => changes += view.canvas.toDataURL() !== still)""")
    assert same(shop.go_live(), still) and shop.run("return changes") == 0, "no draft flickers over the still"

    shop.view("close()")
    shop.wait_for_state("still")
    # The server can't answer until the whole drag is over.
    with contextlib.ExitStack() as stack:
        for worker in shop.server.workers():
            worker.suspend()
            stack.callback(worker.resume)
        shop.touch([(0, 0), (80, 16)])
    shop.picture(unlike=still)
    camera = shop.view("camera")
    assert [camera["azimuth"], camera["elevation"]] == pytest.approx(
        [70 - 80 * DEGREES_A_PIXEL, 20 + 16 * DEGREES_A_PIXEL])


def test_turning_never_crops_the_model_whatever_the_elements_shape(shop):
    def clear_rim(picture):
        return (picture[[0, -1]] == 255).all() and (picture[:, [0, -1]] == 255).all()

    shop.show(shop.link(azimuth=90, elevation=0))
    shown = shop.go_live()
    for drag in (0, 90 / DEGREES_A_PIXEL), (0, -90 / DEGREES_A_PIXEL), (90 / DEGREES_A_PIXEL, 0):
        shop.drag((0, 0), drag)
        shown = shop.picture(unlike=shown)
        assert clear_rim(shown)
    shop.view("style.cssText = 'width: 160px; height: 320px'")
    assert same(shop.picture(unlike=shown), shop.drawn(**FRONT, width=160))


def test_a_signed_size_caps_the_picture_and_keeps_its_shape(shop):
    shop.show(shop.link(size=240, background="fff"))
    assert same(shop.canvas(), shop.drawn(width=240, height=160)) and same(shop.canvas(), shop.go_live())


def test_a_transparent_background_takes_the_pages_colour_in_drafts_too(shop):
    shop.show(shop.link(), before=DARK_PAGE)
    assert shop.canvas()[0, 0, 3] == 0
    shop.script("""window.corners = [];
        const context = view.canvas.getContext('2d');
        view.addEventListener('frame', () => corners.push([...context.getImageData(0, 0, 1, 1).data]))""")
    shop.drag((0, 0), (40, 0))
    assert same(shop.picture(), shop.drawn(azimuth=30 - 40 * DEGREES_A_PIXEL, background="123456"))
    opaque = [corner[:3] for corner in shop.run("return corners") if corner[3]]
    assert opaque and np.abs(np.subtract(opaque, [0x12, 0x34, 0x56])).max() < 8


def test_a_stored_scene_keeps_its_own_background_and_camera(shop):
    scene = json.dumps(two_boxes()).encode()
    shop.show(shop.link(scene), before=DARK_PAGE)
    still = shop.canvas()
    assert still[0, 0].tolist() == [0, 0, 0, 255] and same(shop.go_live(), still)


def swap(shop, src):
    """Sets `src`, and says whether the old picture stayed until the new one came."""
    return shop.script(f"""const old = view.canvas.toDataURL();
        let hasLoaded = false, hasStayed = true;
        view.addEventListener('load', () => hasLoaded = true);
        view.src = {json.dumps(src)};
        for (; !hasLoaded; await new Promise(requestAnimationFrame)) hasStayed &&= view.canvas.toDataURL() === old;
        return hasStayed""")


def test_a_new_src_keeps_the_old_picture_meanwhile_and_then_the_angle(shop):
    shop.show(shop.link(MODEL, color="red", background="fff"))
    assert swap(shop, shop.link(MODEL, color="blue", background="fff"))
    assert same(shop.canvas(), shop.drawn(MODEL, color="blue")) and shop.view("session") is None

    shop.drag((0, 0), (80, 0))
    shop.picture()
    azimuth = 30 - 80 * DEGREES_A_PIXEL
    assert swap(shop, shop.link(MODEL, color="green"))
    assert same(shop.picture(), shop.drawn(MODEL, color="green", azimuth=azimuth))

    shop.press("+")
    shop.picture()
    closer = shop.view("camera.distance")
    assert swap(shop, shop.link(MODEL, color="gold"))
    assert shop.view("camera.distance") == closer
    assert swap(shop, shop.link())
    assert same(shop.picture(), shop.drawn(azimuth=azimuth)), "another model is fitted anew"
    assert swap(shop, shop.link(view="top"))
    assert same(shop.picture(), shop.drawn(view="top"))


def test_an_expired_src_says_so_and_shows_no_other_picture(shop):
    shop.show(shop.link())
    shop.view(f"src = {json.dumps(shop.link(expires=in_seconds(-1)))}")
    shop.wait_for_state("failed")
    assert shop.view("canvas.width") == 0
    shop.view("wake()")
    shop.until(lambda: shop.view("session !== null") and shop.view("state") == "failed")
    assert "expired" in shop.view("shadowRoot.textContent")


def test_a_signed_picture_stays_a_still(shop):
    shop.show(shop.link(ending="/render", size=64, background="fff"), "buttons auto-rotate")
    shop.view("wake()")
    assert shop.view("state") == "still" and same(shop.canvas(), shop.drawn(fit="view", width=64, height=64))
    assert shop.view("shadowRoot.textContent") == "" and not shop.button("reset").is_displayed()


@pytest.mark.parametrize("attributes", ["", "loading=eager"])
def test_the_still_waits_until_it_is_near(shop, attributes):
    shop.show(shop.link(), attributes, before="<div style='height: 3000px'></div>", state=attributes and "still")
    if not attributes:
        shop.until(lambda: shop.view("tabIndex") == 0)
        shop.after_frames(20)
        assert shop.run("return performance.getEntriesByType('resource').filter(({name}) => /v1/.test(name))") == []
        shop.run("scrollTo(0, 2400)")
        shop.wait_for_state("still")
    assert shop.canvas().shape[:2] == (HEIGHT, WIDTH) and not shop.view("isOnScreen")


def test_a_view_that_made_way_is_a_still_until_it_is_touched(shop_site):
    with Server(*shop_site.flags, "--max-streams", 1) as server, Shop(shop_site, server) as shop:
        link = shop.link(allow="review")
        shop.show(link)
        shop.view("options = {hide: [1]}")
        shop.drag((0, 0), (80, 0))
        turned = shop.picture()

        def take_its_place():
            with contextlib.suppress(websocket.WebSocketBadStatusException):
                with Stream(server, path=link.removeprefix(server.url)):
                    return True
            time.sleep(0.5)

        def wheel():
            shop.mouse("mouseWheel", (0, 0), deltaX=0, deltaY=-100)

        def tap():
            shop.touch([(0, 0), (0, 0)])

        for wake, moves in (wheel, True), (tap, False):
            shop.until(take_its_place)
            shop.wait_for_state("still")
            time.sleep(1)  # Longer than it waits before it connects again after any other end.
            assert shop.view("state") == "still" and same(shop.canvas(), turned)
            wake()
            before, turned = turned, shop.picture(unlike=turned if moves else None)
            assert same(before, turned) != moves
