"""Sharing a view, and what a guest can do with it."""

import math
import time

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from access_inputs import BEARER, TOKEN
from browser import BLUE, GREEN, RED, Page, area, mask, same, two_boxes
from cad_files import cart
from firefox import FirefoxPage
from harness import Server, farframe
from other_site import other_site
from library import two_plates
from review_tools import measure, numbers_in, open_asset, rig, rows


@pytest.fixture(scope="module")
def server():
    """It has a token, and is given no signing key."""
    with Server("--workers", 1, "--token", TOKEN) as guarded:
        guarded.session.headers.update(BEARER)
        yield guarded


@pytest.fixture
def owner(page, server):
    page.visit(farframe("token", "--port", server.port, env={"FARFRAME_TOKEN": TOKEN}).stdout.decode().split()[1])
    page.text("#library")
    return page


def share(page, field="#guest-link", seconds=None):
    """Makes a link, and then forgets the sign-in, so that the browser is a guest's."""
    page.click("#open-share")
    if seconds:
        page.choose("#expiry", str(seconds))
    page.until(lambda: "Works until" in page.text("#share-until"))
    page.devtools("Storage.clearDataForOrigin", origin=page.url, storageTypes="all")
    return page.find(field).get_property("value")


def is_mostly(picture, channel):
    return picture[..., channel] > np.delete(picture[..., :3], channel, axis=-1).max(axis=-1) + 40


def guest_address(server, model, name="rig.gltf", **terms):
    asset = server.post("/v1/assets", model, params={"name": name}).json()["id"]
    link = server.post(f"/v1/assets/{asset}/links", params={"allow": "review", **terms}).json()["stream"]
    return f"/guest#asset={asset}&{link.partition('?')[2]}"


@pytest.mark.parametrize("browser", [Page, FirefoxPage], ids=["chromium", "firefox"])
def test_a_guest_finds_isolates_cuts_and_measures_a_part_of_a_step_assembly(browser, server, tmp_path):
    with browser(server.url, tmp_path) as page:
        page.screen(1500, 560)
        page.visit(guest_address(server, cart(), "cart.step"))
        whole = page.picture()
        assert page.text("#title") == "cart.step" and page.text("#part-count") == "5 parts"
        assert numbers_in(page.text("#part-facts"))[:3] == pytest.approx([60, 38, 30], rel=5e-3)

        page.click("#part-search")
        page.press("wheel")
        assert "tub" not in rows(page) and page.text("#part-count") == "4 found"
        page.press(Keys.ENTER)
        page.click("#isolate-part")
        wheel = page.picture(unlike=whole)
        assert is_mostly(whole, 0).sum() > 1000 and not is_mostly(wheel, 0).any()
        *size, surface, volume = numbers_in(page.text("#part-facts"))
        assert size == pytest.approx([20, 4, 20], rel=5e-3) and page.text("#part-facts dd").startswith("≈")
        assert [surface, volume] == pytest.approx([2 * math.pi * 10 * (10 + 4), math.pi * 10 ** 2 * 4], rel=1e-4)

        # The wheel stands in the picture's world with its centre at x = y = 10, from z = 0 to 4.
        page.click("#section-tool")
        page.click("#cut-y")
        page.click("#cut-x")
        half = page.picture(unlike=wheel)
        assert page.view("options.section") == "x@10"
        assert 0.4 < is_mostly(half, 2).sum() / is_mostly(wheel, 2).sum() < 0.7

        on_rim = [(10 + 10 * math.cos(turn), 10 + 10 * math.sin(turn), 4) for turn in np.radians([110, 185, 250])]
        assert measure(page, "diameter", *on_rim) == "Ø 20 mm"
        assert measure(page, "distance", (10, 20, 4), (10, 20, 0)) == "4 mm"
        # The cut may pass between two of the mesh's vertices, and so a little inside the true circle.
        across = numbers_in(measure(page, "distance", (10, 0, 4), (10, 20, 0)))
        assert across == pytest.approx([math.hypot(20, 4)], rel=5e-3)
        assert not page.shows(".notice")


def test_a_link_brings_the_view_and_nothing_else(owner, server):
    page = owner
    page.screen(1500, 560)
    open_asset(page, server, rig())
    page.click("#part-5 .eye")
    reading = measure(page, "distance", (5, 35, 5), (15, 35, 5))
    page.click("#section-tool")
    page.click("#look-tab")
    page.choose("#look-name", "technical")
    page.drag((0, -200), (-40, -190))
    shown = page.picture()
    link = share(page, seconds=3600)
    expires = int(link.partition("expires=")[2].partition("&")[0])
    assert expires == pytest.approx(time.time() + 3600, abs=300) and "session" not in link

    page.visit(link)
    assert same(page.picture(), shown) and page.text("#labels b") == reading == "10 m"
    assert page.text("#title") == "rig.gltf" and page.text("#tabs").split() == ["Parts", "View", "Info"]
    page.click("#about-tab")
    assert not any(page.shows(selector) for selector in ("#back", "#open-share", "#delete", "#library", ".notice"))
    assert page.run("""
        const {asset, view, ...query} = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
        return Promise.all([['GET', ''], ['GET', `/${asset}/content`], ['DELETE', `/${asset}`]].map(([method, path]) =>
            fetch(`v1/assets${path}?${new URLSearchParams(query)}`, {method}).then((reply) => reply.ok)));
    """) == [False] * 3


def test_a_link_from_a_desk_fits_a_phone(owner, server):
    page = owner
    open_asset(page, server, rig())
    link = share(page)
    page.screen(360, 700)
    page.visit(link)
    start = page.picture()
    columns = np.nonzero(mask(start, RED))[1]
    assert 0 < columns.min() and columns.max() < 359 and np.ptp(columns) > 200
    page.click("#toggle-panel")
    page.until(lambda: page.picture().shape[0] < 360)
    short = page.picture()
    assert np.ptp(np.nonzero(mask(short, RED))[1]) / short.shape[0] == pytest.approx(np.ptp(columns) / 360, rel=0.15)
    page.click("#part-4 .name")
    page.click("#isolate-part")
    for tool in ("section", "explode", "measure"):
        page.click(f"#{tool}-tool")
        assert page.run("""return [...stage.querySelectorAll('button, input')].filter((control) => {
            const {left, right, bottom} = control.getBoundingClientRect();
            return left < 0 || right > innerWidth || bottom > innerHeight;
        }).map((control) => control.id)""") == []
    assert area(page.picture(unlike=start), GREEN) > 0


def test_the_embed_code_works_on_a_site_that_was_never_allowed(owner, server):
    name = '"><img src=x onerror=alert(1)>'
    open_asset(owner, server, rig(post_name="Embedded"), name)
    code = share(owner, "#embed-code")
    with other_site() as site:
        site.page = code
        owner.visit(site.url)
        assert owner.run("return [...document.body.children].map((child) => child.title)") == [name]
        owner.driver.switch_to.frame(0)
        try:
            assert area(owner.picture(), BLUE) > 0
        finally:
            owner.driver.switch_to.default_content()


def test_a_scene_is_stored_to_be_shared(owner, server):
    shown = owner.open(two_boxes())
    owner.visit(share(owner))
    assert area(owner.picture(), GREEN) == area(shown, GREEN) and not owner.shows("#source-tab")
    assert measure(owner, "distance", (-1.5, 0.5, 0.5), (-0.5, 0.5, 0.5)) == "1 scene units"


def test_options_that_were_signed_count_in_a_measurement(page, server):
    page.screen(1500, 560)
    page.visit(guest_address(server, rig(), explode=1, hide=5))
    page.picture()
    assert page.text("#part-count") == "3 parts, 1 hidden"
    assert measure(page, "distance", (-20, -10, 10), (15, 40, 5)) == f"{math.hypot(25, 30, 5):.5g} m assembled"
    page.click("#show-all")
    assert area(page.picture(), BLUE) > 0


def test_a_guest_chooses_a_plate_and_gets_its_parts(page, server):
    page.visit(guest_address(server, two_plates(), "print.3mf", plate=1))
    first = page.picture()
    page.choose("#plate", "2")
    page.picture(unlike=first)
    page.click("#parts-tab")
    assert page.text("#part-count") == "2 parts" and page.text("#part-facts dd") == "9 × 0 × 4 mm"


def test_a_link_that_leads_nowhere_says_why(page, server):
    address = guest_address(server, rig(post_name="Doomed"))
    for broken in (address[:-1], "/guest", "/guest#" + address.partition("#")[2].partition("&")[0]):
        page.visit(broken)
        page.until(lambda: page.text("#doorstep h1") == "This link doesn’t work")
        assert not page.shows("#library") and not page.shows("#stage")
    page.visit(address)
    page.picture()
    server.request("DELETE", "/v1/assets/" + address.partition("=")[2][:64])
    assert page.text("#doorstep h1") == "This model is no longer shared"

    page.visit(guest_address(server, rig(), expires_in=3))
    for _ in "while it is open", "from the start":
        page.until(lambda: page.text("#doorstep h1") == "This link has expired")
        assert "Ask whoever sent it" in page.text("#doorstep p")
        page.driver.refresh()
