"""Signing the viewer in, and signed views on another site's page."""

import contextlib
import html
import http.server
import os
import subprocess
import threading
import time

import pytest
import websocket
from selenium.webdriver.common.keys import Keys

from access_inputs import BEARER, KEY, MODEL, TOKEN, in_seconds, signed, store
from browser import Page, copied, same
from harness import PATIENCE, Server, farframe, pixels
from proxy import PREFIX, Proxy
from stream_peer import Stream


class OtherSite(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.cookie = self.headers["Cookie"] or self.server.cookie
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<!doctype html>{self.server.page}".encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(listener):
    with listener:
        threading.Thread(target=listener.serve_forever, args=[0.05]).start()
        try:
            yield listener
        finally:
            listener.shutdown()


@pytest.fixture(scope="module")
def site():
    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite)) as running:
        running.page = running.cookie = ""
        # To a browser, this is not the same site as 127.0.0.1.
        running.url = f"http://localhost:{running.server_port}"
        yield running


@pytest.fixture(scope="module")
def guarded(site):
    with Server("--workers", 1, "--token", TOKEN, "--signing-key", KEY, "--allow-origin", site.url) as running:
        yield running


@pytest.fixture
def page(guarded, tmp_path):
    with Page(guarded.url, tmp_path) as opened:
        opened.devtools("Storage.clearDataForOrigin", origin=guarded.url, storageTypes="all")
        yield opened


def link(*flags):
    return farframe("token", *flags, env={"FARFRAME_TOKEN": TOKEN}).stdout.decode().splitlines()[1]


def sign_in(page, address):
    page.visit(address)
    assert page.text("#examples .card")


def type_token(page, token):
    page.text("#sign-in")
    page.type("#token", token)
    page.press(Keys.ENTER)


def uses_the_whole_viewer(page):
    page.drop(page.write("part.stl", MODEL))
    start = page.picture()
    page.drag((0, 0), (40, 0))
    page.picture(unlike=start)
    page.click("#back")
    page.until(lambda: page.run("const image = document.querySelector('#assets img'); image?.scrollIntoView();"
                                "return image?.naturalWidth"), "no thumbnail came")


def test_the_link_signs_the_viewer_in_until_it_signs_out(page, guarded):
    sign_in(page, link("--port", guarded.port))
    uses_the_whole_viewer(page)
    history = str(page.devtools("Page.getNavigationHistory"))
    assert "ticket" not in history and TOKEN not in history + page.run("return JSON.stringify(localStorage)")
    thumbnail = page.find("#assets img").get_attribute("src")
    page.click("#sign-out")
    page.text("#sign-in")
    assert page.run("return fetch(arguments[0]).then((reply) => reply.status)", thumbnail) == 401
    page.visit()
    assert "farframe token" in page.text("#sign-in")


@pytest.mark.parametrize("address", ["#example=pyramid", "#scene=loose"])
def test_a_stranger_is_asked_for_the_token_and_then_gets_the_view(page, address):
    page.visit("/" + address)
    type_token(page, "a guess")
    assert "not this server" in page.text("#fault")
    type_token(page, f" {TOKEN} ")
    page.text("#stage")
    page.picture()
    assert address in page.driver.current_url


def test_a_bad_link_says_so(page, guarded):
    page.visit(link("--port", guarded.port)[:-1])
    assert "expired" in page.text("#fault") and "ticket" not in page.driver.current_url


def test_another_port_gets_the_cookie_and_can_do_nothing_with_it(page, guarded, site):
    picture = store(guarded, MODEL) + "/render?size=8"
    sign_in(page, link("--port", guarded.port))
    site.page = ""
    page.visit(f"http://127.0.0.1:{site.server_port}/v1/page")
    assert "farframe-" in site.cookie and page.run("return [document.cookie, localStorage.length]") == ["", 0]
    assert guarded.get(picture, headers={"Cookie": site.cookie}).status_code == 401
    assert page.run("return Object.assign(new Image(), {src: arguments[0]}).decode().then(() => 'seen', () => 'no')",
                    guarded.url + picture) == "no"


def test_the_copied_command_takes_the_token_from_the_environment(page, guarded):
    sign_in(page, link("--port", guarded.port))
    page.visit("/#example=pyramid")
    shown = page.picture()
    command = copied(page, "#copy-curl")
    assert "session" not in command and "FARFRAME_TOKEN" not in command.splitlines()[0]
    subprocess.run(["sh", "-c", command], cwd=page.folder, check=True, timeout=PATIENCE,
                   env={**os.environ, "no_proxy": "*", "FARFRAME_TOKEN": TOKEN})
    assert same(pixels(page.folder / "Pyramid.png"), shown)


@pytest.mark.parametrize("strips_prefix", [True, False])
def test_the_viewer_works_under_the_public_url(tmp_path, strips_prefix):
    with serving(Proxy(None)) as proxy:
        public_url = f"http://127.0.0.1:{proxy.server_address[1]}{PREFIX}"
        with Server("--workers", 1, "--token", TOKEN, "--public-url", public_url) as server:
            proxy.upstream = server.port
            url = public_url if strips_prefix else server.url + PREFIX
            with Page(url, tmp_path) as page:
                sign_in(page, link("--public-url", url))
                uses_the_whole_viewer(page)
                assert page.driver.current_url.startswith(url + "/")
        assert not any(TOKEN in path or "ticket" in path for path in proxy.paths)


def test_a_session_moves_to_another_replica_and_ends_with_the_token(tmp_path):
    with serving(Proxy(None)) as proxy, Page(f"http://127.0.0.1:{proxy.server_address[1]}{PREFIX}", tmp_path) as page:
        with Server("--workers", 1, "--token", TOKEN) as first:
            proxy.upstream = first.port
            sign_in(page, link("--public-url", page.url))
            page.visit("/#example=pyramid")
            before = page.picture()
            proxy.upstream = None
        page.wait_for_state("reconnecting")
        with Server("--workers", 1, "--token", TOKEN) as second, Server("--workers", 1, "--token", KEY) as rotated:
            proxy.upstream = second.port
            assert same(page.picture(), before)
            proxy.upstream = rotated.port
            second.process.terminate()
            page.text("#sign-in")


def embed(page, site, guarded, path):
    site.page = (f'<script type="module" src="{guarded.url}/farframe-view.js"></script>'
                 f'<farframe-view src="{html.escape(guarded.url + path)}"></farframe-view>')
    page.screen(496, 400)
    page.visit(site.url)


def test_a_signed_view_is_live_on_another_site(page, site, guarded):
    def drawn(**changes):
        return pixels(guarded.render(MODEL, BEARER, **{**options, "width": 480, "height": 320, **changes}))
    options = {"azimuth": 70, "background": "123456", "color": "orange"}
    embed(page, site, guarded, signed(store(guarded, MODEL) + "/stream", expires=in_seconds(600), **options))
    page.wait_for_state("still")
    assert same(page.canvas(), drawn(width=512, height=512))
    page.touch([(0, 0), (0, 0)])
    start = page.picture()
    assert same(start, drawn())
    page.touch([(0, 0), (80, 0)])
    turned = page.picture(unlike=start)
    assert page.view("camera.azimuth") == pytest.approx(70 - 80 / 320 * 200)
    page.view("controls.fit('left')")
    assert same(page.picture(unlike=turned), drawn(azimuth=-90, elevation=0, fit="orbit"))


def test_a_signed_picture_stays_a_still(page, site, guarded):
    options = {"size": 64, "background": "fff"}
    embed(page, site, guarded, signed(store(guarded, MODEL) + "/render", **options))
    page.wait_for_state("still")
    page.view("wake()")
    assert page.view("state") == "still" and same(page.canvas(), pixels(guarded.render(MODEL, BEARER, **options)))
    assert not page.view("shadowRoot.querySelector('p').checkVisibility()")


def test_an_expired_view_says_so(page, site, guarded):
    embed(page, site, guarded, signed(store(guarded, MODEL) + "/stream", expires=in_seconds(-1)))
    page.wait_for_state("failed")
    page.view("wake()")
    page.until(lambda: page.view("session !== null") and page.view("state") == "failed")
    assert "expired" in page.view("shadowRoot.textContent")


def test_an_allowed_site_can_call_with_the_token(page, site, guarded):
    site.page = ""
    page.visit(site.url)
    said = page.run("return fetch(arguments[0], {method: 'POST', body: '{\"nodes\": []}', headers: arguments[1]})"
                    ".then((reply) => reply.headers.get('Farframe-Warnings'))",
                    guarded.url + "/v1/render?size=8", {**BEARER, "Content-Type": "application/json"})
    assert "empty_scene" in said


OPEN_WITH_TOKEN = """
  const [address, token, message] = arguments;
  const encoded = btoa(token).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  const socket = new WebSocket(address, ['farframe', `bearer.${encoded}`]);
  return new Promise((resolve) => {
    socket.onopen = () => message && socket.send(message);
    socket.onmessage = ({data}) => typeof data === 'string' && resolve([socket.protocol, JSON.parse(data).type]);
    socket.onerror = () => resolve('refused');
  });"""


def test_an_allowed_site_can_open_a_stream_with_the_token(page, site, guarded):
    def opens(path, token, message=None):
        return page.run(OPEN_WITH_TOKEN, guarded.url.replace("http", "ws") + path, token, message)

    site.page, own = "", store(guarded, MODEL) + "/stream"
    page.visit(site.url)
    assert opens("/v1/stream", TOKEN, '{"type": "scene", "seq": 1, "scene": {"nodes": []}}') == ["farframe", "loaded"]
    assert opens(own, TOKEN) == ["farframe", "loaded"]
    assert opens(own, TOKEN[:-1]) == "refused"
    page.visit(f"http://127.0.0.1:{site.server_port}")
    assert opens(own, TOKEN) == "refused", "that origin is not allowed"


def test_a_view_that_made_way_is_a_still_until_it_is_touched(site, tmp_path):
    flags = "--workers", 1, "--token", TOKEN, "--signing-key", KEY, "--allow-origin", site.url, "--max-streams", 1
    with Server(*flags) as server, Page(server.url, tmp_path) as page:
        path = signed(store(server, MODEL) + "/stream", background="123456")
        embed(page, site, server, path)
        page.wait_for_state("still")
        page.touch([(0, 0), (0, 0)])
        start = page.picture()
        page.drag((0, 0), (80, 0))
        turned = page.picture(unlike=start)

        def take_its_place():
            with contextlib.suppress(websocket.WebSocketBadStatusException), Stream(server, path=path):
                return True
            time.sleep(0.5)

        def wheel():
            page.mouse("mouseWheel", (0, 0), deltaX=0, deltaY=100)

        def tap():
            page.touch([(0, 0), (0, 0)])

        for wake, moves in (tap, False), (wheel, True), (lambda: page.press("+"), True):
            page.until(take_its_place)
            page.wait_for_state("still")
            time.sleep(1)  # Longer than it waits before it connects again after any other end.
            assert page.view("state") == "still" and same(page.canvas(), turned)
            wake()
            before, turned = turned, page.picture(unlike=turned if moves else None)
            assert same(before, turned) != moves
