"""The element shares its page: scrolling, keys, buttons, hotspots and what moves by itself."""

import pytest
from selenium.webdriver.common.keys import Keys

from browser import same
from scenes import project
from shop import FRONT, HEIGHT, WIDTH, centroid, is_blue

HOTSPOTS = """<button slot="hotspot" id="near" data-position="2 0.5 1" data-normal="0 0 1">Near</button>
              <button slot="hotspot" id="far" data-position="-2m 0m -1m" data-normal="0, 0, -1">Far</button>"""


def scrolled(shop):
    return shop.run("return scrollY")


def test_the_wheel_scrolls_the_page_until_the_model_is_taken_hold_of(shop):
    def wheel(pixels):
        shop.mouse("mouseWheel", (0, 0), deltaX=0, deltaY=pixels)

    shop.show(shop.link())
    start = shop.go_live()
    distance = shop.view("camera.distance")
    for pixels, top in (50, 50), (-50, 0):
        wheel(pixels)
        shop.until(lambda: scrolled(shop) == top)
    assert shop.view("camera.distance") == distance

    shop.drag((0, 0), (0, 0))
    wheel(-100)
    closer = shop.picture(unlike=start)
    wheel(100)
    shop.picture(unlike=closer)
    assert scrolled(shop) == 0
    wheel(100)
    shop.until(lambda: scrolled(shop) == 100)
    assert shop.view("camera.distance") == pytest.approx(distance)


def test_a_finger_scrolls_the_page_and_opens_no_stream_unless_it_is_a_stage(shop):
    shop.show(shop.link())
    shop.touch([(0, 100), (10, -100)])
    shop.until(lambda: scrolled(shop) > 0)
    assert shop.view("session") is None

    shop.show(shop.link(), "stage")
    shop.touch([(0, 100), (0, 60)])
    shop.picture()
    assert shop.view("camera.elevation") == pytest.approx(20 - 40 / HEIGHT * 200) and scrolled(shop) == 0


def test_keys_and_buttons_turn_reset_and_fill_the_screen(shop):
    shop.show(shop.link(azimuth=70, background="fff"), "buttons alt='Two <b>blocks'")
    start = shop.canvas()
    assert shop.find("farframe-view").accessible_name == "Two <b>blocks"
    for reset in lambda: shop.press(Keys.HOME), lambda: shop.press(Keys.TAB, Keys.ENTER):
        shop.view("focus()")
        shop.press(Keys.RIGHT * 2)
        turned = shop.picture(unlike=start)
        assert shop.view("camera.azimuth") >= 80
        reset()
        assert same(shop.picture(unlike=turned), start)

    shop.button("full-screen").click()
    shop.until(lambda: shop.button("full-screen").accessible_name == "Leave full screen")
    whole = shop.picture(unlike=start)
    width, height = shop.run("return [innerWidth, innerHeight]")
    assert same(whole, shop.drawn(azimuth=70, width=width, height=height))
    shop.button("full-screen").click()
    assert same(shop.picture(unlike=whole), start)


def test_hotspots_lie_on_their_points_and_dim_when_they_face_away(shop):
    def spot(name):
        return shop.run("""const spot = document.getElementById(arguments[0]), box = spot.getBoundingClientRect();
            return [[box.x + box.width / 2, box.y + box.height / 2], getComputedStyle(spot).opacity < 1]""", name)

    shop.show(shop.link(**FRONT), children=HOTSPOTS, state="ready")
    for side, azimuth in (1, 0), (-1, 180):
        shop.view(f"camera = {{azimuth: {azimuth}, elevation: 0}}")
        shop.picture()
        eye = [0, 0, side * shop.view("camera.distance")]
        for name, point in ("near", [2, 0.5, 1]), ("far", [-2, 0, -1]):
            place, is_dim = spot(name)
            assert place == pytest.approx(project(point, eye, [0, 0, 0], 30, WIDTH, HEIGHT), abs=0.5)
            assert is_dim == (point[2] != side)

    shop.run("far.onclick = () => far.textContent = 'Clicked'")
    shop.click("#far")
    assert shop.text("#far") == "Clicked"
    shop.run("far.dataset.position = '90 0 0'")
    assert not shop.find("#far").is_displayed()


def test_it_turns_by_itself_only_while_it_is_seen_and_wanted(shop):
    def comes_to_rest():
        shop.wait_for_state("ready")
        azimuth = shop.view("camera.azimuth")
        shop.after_frames()
        return shop.view("camera.azimuth") == azimuth

    def turns():
        start = shop.view("camera?.azimuth") or 30
        return shop.until(lambda: abs((shop.view("camera?.azimuth") or 30) - start) > 5)

    shop.prefer(motion="no-preference")
    shop.show(shop.link(), "auto-rotate=90", state=None)
    assert turns()
    shop.run("scrollTo(0, 2000)")
    assert comes_to_rest()
    shop.run("scrollTo(0, 0)")
    assert turns()
    shop.button("play").click()
    assert comes_to_rest() and shop.button("play").accessible_name == "Play"


def test_with_reduced_motion_an_animation_waits_for_its_button(shop):
    shop.show(shop.link(**FRONT, background="fff"), "autoplay auto-rotate")
    shop.after_frames()
    assert shop.view("paused") and shop.view("session") is None
    start = shop.canvas()
    shop.view("removeAttribute('auto-rotate')")
    shop.button("play").click()
    shop.script("""let latest = 0;
        for (; view.player.time >= latest; await next('optionschange')) latest = view.player.time;
        view.pause()""")
    assert shop.view("player.duration") == 2, "and it has looped"
    shop.view("player.time = 0.5")
    risen = centroid(is_blue(start)) - centroid(is_blue(shop.picture()))
    assert risen[1] == pytest.approx(shop.view("project([2, 0, 0])")[1] - shop.view("project([2, 1, 0])")[1], abs=3)
    shop.view("player.load(null)")
    assert same(shop.picture(), start)
