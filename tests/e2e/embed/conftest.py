import functools
import http.server
import threading

import pytest

from access_inputs import KEY, TOKEN
from harness import Server
from shop import Shop


class Files(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def shop_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=folder)) as site:
        # To a browser, this is not the same site as 127.0.0.1.
        site.url, site.folder = f"http://localhost:{site.server_port}", folder
        site.flags = "--workers", 1, "--token", TOKEN, "--signing-key", KEY, "--allow-origin", site.url
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        yield site
        site.shutdown()


@pytest.fixture(scope="module")
def shop_server(shop_site):
    with Server(*shop_site.flags) as running:
        yield running


@pytest.fixture
def shop(shop_site, shop_server):
    with Shop(shop_site, shop_server) as page:
        yield page
