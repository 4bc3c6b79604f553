"""Gzipped bodies and forms."""

import gzip
import hashlib

import numpy as np
import pytest

from harness import Server, binary_stl, box, obj, pixels, problem, to_bytes

MODEL = obj(box((3, 2, 1)))
GZIP = {"Content-Encoding": "gzip"}


def large_model():
    return binary_stl(np.random.default_rng(1).integers(0, 9, (60_000, 3, 3)))


@pytest.mark.parametrize("body", [MODEL, to_bytes({"nodes": [{"mesh": {"shape": "cone"}}]}), large_model()],
                         ids=["model", "scene", "large"])
@pytest.mark.parametrize("pack", [
    gzip.compress, lambda body: gzip.compress(body[:20]) + gzip.compress(body[20:]),
    lambda body: (piece.tobytes() for piece in np.array_split(np.frombuffer(gzip.compress(body), np.uint8), 23)),
], ids=["whole", "two members", "chunked"])
def test_a_gzipped_body_is_the_same_body(server, body, pack):
    reply = server.post("/v1/render?size=32", pack(body), headers=GZIP)
    assert (pixels(reply) == server.picture(body, size=32)).all()
    asset = server.post("/v1/assets", pack(body), headers=GZIP).json()
    assert (asset["id"], asset["size"]) == (hashlib.sha256(body).hexdigest(), len(body))


def test_a_gzipped_batch(server):
    request = to_bytes({"assets": [server.post("/v1/assets", MODEL).json()["id"]], "options": {"size": 8}})
    assert server.post("/v1/batches", gzip.compress(request), headers={"Content-Encoding": "GZip"}).status_code == 202


@pytest.mark.parametrize("path", ["/v1/render", "/v1/assets"])
@pytest.mark.parametrize("body, words", [
    (MODEL, "not gzipped"), (gzip.compress(MODEL)[:-3], "cut short"), (gzip.compress(MODEL)[:-8] + bytes(8), "damaged"),
], ids=["plain", "cut", "wrong sum"])
def test_a_bad_gzip_is_named(server, path, body, words):
    assert words in problem(server.post(path, body, headers=GZIP), 400, "bad_request")["detail"]


@pytest.mark.parametrize("coding", ["br", "gzip, gzip"])
def test_another_coding_is_refused(server, coding):
    assert coding in problem(server.render(MODEL, {"Content-Encoding": coding}), 415, "unknown_format")["detail"]
    assert server.render(MODEL, {"Content-Encoding": "identity"}, size=8).ok


def test_the_limit_holds_for_what_a_body_unpacks_to():
    with Server("--workers", 1, "--max-body", 3 << 20) as server:
        for path in ("/v1/render?size=8", "/v1/assets"):
            assert server.post(path, gzip.compress(MODEL.ljust(3 << 20)), headers=GZIP).ok
            for size in ((3 << 20) + 1, 100 << 20):
                problem(server.post(path, gzip.compress(MODEL.ljust(size), 1), headers=GZIP), 413, "too_large")


def form(*parts, preamble=b""):
    texts = [b"--cut\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % part for part in parts]
    return b"".join([preamble, *texts, b"--cut--\r\n"])


FILE = (b'name="file"; filename="box.obj"', MODEL)


@pytest.mark.parametrize("preamble", [b"\r\n", b"This is a multi-part message -- in MIME format.\r\n--\r\n\r\n"])
def test_a_form_may_have_a_preamble(server, preamble):
    assert (server.picture(form(FILE, preamble=preamble), size=32) == server.picture(MODEL, size=32)).all()


@pytest.mark.parametrize("path", ["/v1/render", "/v1/render?sizes=8,16", "/v1/assets"])
@pytest.mark.parametrize("name, option", [("size", "size"), ("Tone-Mapping", "tone_mapping"), ("views", "views")])
def test_an_option_in_a_form_is_refused(server, path, name, option):
    reply = server.post(path, form((b'name="%s"' % name.encode(), b"64"), FILE))
    assert f"?{option}=" in problem(reply, 400, "invalid_option")["detail"]


def test_other_fields_and_files_with_an_options_name_are_not(server):
    parts = (b'name="submit"', b"Send"), (b'name="environment"; filename=""', b"")
    assert server.render(form(*parts, (b'name="up"; filename="a.obj"', MODEL)), size=8).ok
