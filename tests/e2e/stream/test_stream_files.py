"""The viewer's files and the examples, as the program serves them."""

import re
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime

import pytest
import requests

from harness import ROOT, Server, pixels, problem

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
BUNDLED = set(ROOT.glob("web_client/*.js"))
FILES = sorted(path for path in ROOT.glob("web_client/**/*") if path.suffix in TYPES and path not in BUNDLED)


@pytest.mark.parametrize("encoding", ["gzip", "identity", "gzip;q=0"])
def test_each_file_is_served_as_it_is_written(server, encoding):
    assert FILES
    for path in FILES:
        address = "/" + str(path.relative_to(ROOT / "web_client")).removesuffix("index.html")
        reply = server.get(address, headers={"Accept-Encoding": encoding})
        assert reply.content == path.read_bytes()
        assert reply.headers["Content-Type"].partition(";")[0] == TYPES[path.suffix]
        assert reply.headers.get("Content-Encoding") == ("gzip" if encoding == "gzip" else None)
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_the_element_is_one_file_under_25_kb(server):
    reply = server.get("/farframe-view.js", headers={"Accept-Encoding": "gzip"})
    assert reply.headers["Content-Encoding"] == "gzip" and int(reply.headers["Content-Length"]) < 25_000
    assert "customElements.define" in reply.text and not re.search(r"\bimport\b(?!\.meta)", reply.text)


def test_only_the_guests_page_may_be_framed(server):
    owner, guest = server.get("/"), server.get("/guest")
    assert guest.content == owner.content
    assert owner.headers["Content-Security-Policy"] == (guest.headers["Content-Security-Policy"] +
                                                        "; frame-ancestors 'none'")


def test_the_examples_are_listed_and_served(server):
    paths = sorted(ROOT.glob("examples/*.json"))
    assert server.get("/v1/examples").json() == {"examples": [{"name": path.stem} for path in paths]}
    assert [server.get(f"/v1/examples/{path.stem}").content for path in paths] == [path.read_bytes() for path in paths]
    assert "pyramid" in problem(server.get("/v1/examples/piramid"), 404, "not_found")["detail"]


def test_an_examples_preview_is_drawn_once_for_all_visitors():
    with Server("--workers", 1) as server:
        with ThreadPoolExecutor() as threads:
            replies = list(threads.map(requests.get, [server.url + "/v1/examples/pyramid/preview"] * 4))
        drawn = server.picture((ROOT / "examples/pyramid.json").read_bytes(), width=360, height=240)
        server.workers()[0].suspend()
        for reply in *replies, server.get("/v1/examples/pyramid/preview"):
            assert (pixels(reply) == drawn).all()
        problem(server.get("/v1/examples/piramid/preview"), 404, "not_found")


def test_a_file_that_the_client_has_is_not_sent_again(server):
    known = {"If-None-Match": server.get("/v1/examples/pyramid").headers["ETag"]}
    assert [server.get(f"/v1/examples/{name}", headers=known).status_code for name in ("pyramid", "maps")] == [304, 200]


def test_nothing_else_is_served(server):
    problem(server.get("/tsconfig.json"), 404, "not_found")
    problem(server.post("/", "x"), 405, "method_not_allowed")


def test_a_reply_has_a_date(server):
    assert parsedate_to_datetime(server.get("/healthz").headers["Date"]).tzname() == "UTC"
