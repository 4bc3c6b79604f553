"""Signing the viewer in, and what another site's page may do."""

import os
import subprocess

import pytest
from selenium.webdriver.common.keys import Keys

from access_inputs import BEARER, KEY, MODEL, TOKEN, store
from browser import Page, copied, same
from harness import PATIENCE, Server, farframe, pixels
from other_site import other_site, serving
from proxy import PREFIX, Proxy


@pytest.fixture(scope="module")
def site():
    with other_site() as running:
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
