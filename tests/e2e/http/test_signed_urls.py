"""Signed pictures and live views."""

import contextlib
import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
import websocket

from access_inputs import BEARER, KEY, MODEL, OLD_KEY, SCENE, SHOP, TOKEN, in_seconds, signature, signed, store
from harness import PATIENCE, ROOT, Server, box, farframe, obj, pixels, png, problem, warnings
from stream_peer import Stream


class AssetStream(Stream):
    def __init__(self, server, path, **keywords):
        self.socket = websocket.create_connection(f"ws://127.0.0.1:{server.port}{path}", PATIENCE, http_no_proxy=["*"],
                                                  **keywords)
        self.seq = 0

    def first_picture(self):
        return pixels(self.until("frame", final=True, seq=0)["image"])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    keys = tmp_path_factory.mktemp("keys") / "keys.txt"
    keys.write_bytes(f"\ufeff{KEY}\r\n\r\n{OLD_KEY}\r\n".encode())
    with Server("--workers", 1, "--max-streams", 8, "--token", TOKEN, "--signing-key-file", keys, "--allow-origin",
                SHOP) as running:
        yield running


@pytest.fixture(scope="module")
def asset(shop):
    return store(shop, MODEL)


def picture(server, body, **options):
    return pixels(server.render(body, BEARER, **options))


def sign(*arguments, status=0):
    return farframe("sign", *arguments, env={"FARFRAME_SIGNING_KEY": f"{KEY},{OLD_KEY}"}, status=status)


def test_the_manuals_test_vector_and_code():
    manual = (ROOT / "docs/access.md").read_text()
    vector = re.search(r"key: +(\S+)\nURL: +(\S+)\nmessage: +(\S+ ?\S*)\nsignature: +(\w+)", manual)
    key, url, message, expected = vector.groups()
    path, parameters = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
    assert signature(key, path, parameters) == signature(key, message.replace("\\n", "\n"), {}) == expected
    assert farframe("sign", url, "--signing-key", key).stdout.decode().endswith(f"&signature={expected}\n")
    example = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], example)
    assert example["sign"](key, path, parameters).endswith(f"&signature={expected}")


@pytest.mark.parametrize("key", [KEY, OLD_KEY])
def test_any_key_opens_the_picture_in_any_spelling(shop, asset, key):
    options = {"size": 40, "color": "#ff8800", "name": "a b&c=\N{DEGREE SIGN}+.stl", "shadows": ""}
    url = signed(asset + "/render", key, **options)
    assert (pixels(shop.get(url)) == picture(shop, MODEL, **options)).all()
    path, query = url.split("?")
    respelled = "&".join(reversed(query.replace("+", "%20").replace("shadows=", "shadows").split("&")))
    assert shop.get(f"{path}?{respelled}").content == shop.get(url).content


def test_a_signature_opens_nothing_else(shop, asset):
    other, expires = store(shop, SCENE), in_seconds(600)
    url = signed(asset + "/render", size=8, zoom=2, expires=expires)
    assert shop.get(url).status_code == 200
    proof = url[url.index("&signature="):]
    changed = [
        url + "&width=4000", url + "&size=8", url + proof, url + "&session=1", url + "&environment=" + other[-64:],
        url.replace("size=8", "size=9"), url.replace("&zoom=2", ""), url.replace(f"&expires={expires}", ""),
        url.replace(str(expires), str(expires + 1)), url.replace("8&zoom=2", "8%0Azoom=2"), url[:-1], url[:-64],
        url.replace(asset, other), *(url.replace("/render", ending) for ending in ("", "/content", "/stream")),
        signed(asset + "/render", "another-key", size=8), signed(asset + "/render", TOKEN),
    ]
    # Not even the key's holder can sign these.
    unsignable = [
        *(signed(path) for path in (asset, asset + "/content", "/v1/assets", "/v1/stream", "/v1/info", "/metrics")),
        signed(asset + "/render", environment=other[-64:]), signed(asset + "/stream", environment=other[-64:]),
        *(signed(asset + "/render", expires=time) for time in (in_seconds(-1), expires * 1000, "", "1e12", -1)),
    ]
    for each in changed + unsignable:
        reply = shop.get(each)
        assert (reply.status_code, reply.headers["Cache-Control"]) == (403, "private, no-store"), each
    for method in ("POST", "DELETE"):
        problem(shop.request(method, url), 403, "forbidden")


def test_a_cdn_may_keep_a_picture_until_it_expires(shop, asset):
    def seconds(reply):
        assert reply.headers["Vary"] == "Origin"
        return int(re.fullmatch(r"public, max-age=(\d+), must-revalidate", reply.headers["Cache-Control"])[1])
    url = signed(asset + "/render", size=8, expires=in_seconds(600))
    first = shop.get(url)
    again = shop.get(url, headers={"If-None-Match": first.headers["ETag"]})
    assert again.status_code == 304 and 600 - PATIENCE < seconds(again) <= seconds(first) <= 600
    for lasting in ({}, {"expires": in_seconds(10**6)}):
        assert seconds(shop.get(signed(asset + "/render", size=8, **lasting))) == 86400
    missing = shop.get(signed(f"/v1/assets/{'0' * 64}/render"))
    assert (missing.status_code, missing.headers["Cache-Control"]) == (404, "private, no-store")


def test_warnings_stay_with_the_tokens_holders(shop):
    path = store(shop, obj(box(), "mtllib private-name.mtl\nusemtl paint"))
    assert "private-name" in str(warnings(shop.get(path + "/render?size=8", headers=BEARER)))
    assert warnings(shop.get(signed(path + "/render", size=8))) == {}
    with AssetStream(shop, signed(path + "/stream", size=8)) as stream:
        assert stream.until("loaded")["warnings"] == stream.until("frame", final=True)["warnings"] == []


def test_the_command_signs(shop, asset):
    url = sign(f"{asset}/render?size=8&color=#f80&name=a b").stdout.decode().strip()
    assert url == signed(asset + "/render", color="#f80", name="a b", size=8).replace("+", "%20")
    assert sign(url).stdout.decode().strip() == url and shop.get(url).status_code == 200
    for arguments in ([f"{SHOP}/3d{url}"], [url, "--public-url", SHOP + "/3d/"]):
        assert sign(*arguments).stdout.decode().strip() == f"{SHOP}/3d{url}"
    earliest = in_seconds(7200)
    lasting = sign(asset + "/stream?adaptive=false&size=8", "--expires-in", "2h").stdout.decode().strip()
    assert earliest <= int(dict(parse_qsl(urlsplit(lasting).query))["expires"]) <= in_seconds(7200)
    assert shop.get(lasting.replace("/stream", "/render")).status_code == 200


@pytest.mark.parametrize("ending, cause", [
    ("/content", "can be signed"), ("/render?sizee=8", '"size"'), ("/render?size=8&size=9", "only once"),
    ("/render?expires=3600", "has passed"), ("/render?name=100%", "%25"),
])
def test_the_command_refuses_what_would_not_work(asset, ending, cause):
    assert cause in sign(asset + ending, status=2).stderr


def test_the_command_needs_a_key(asset, tmp_path):
    refusal = farframe("sign", asset + "/render", "--data-dir", tmp_path, env={"FARFRAME_SIGNING_KEY": ""}, status=2)
    assert "no key" in refusal.stderr


@pytest.mark.parametrize("content", [MODEL, "\ufeff" + json.dumps({**SCENE, "background": "red"})], ids=["stl", "json"])
def test_a_signed_stream_loads_its_asset(shop, content):
    options = {"size": 48, "azimuth": 70, "up": "x", "color": "orange"}
    url = signed(store(shop, content) + "/stream", **options)
    with AssetStream(shop, url, origin=SHOP) as stream:
        assert stream.until("loaded", seq=0)["camera"]["azimuth"] == 70
        still = picture(shop, content, **options)
        assert (stream.first_picture() == still).all()
        assert (pixels(shop.get(url.replace("/stream", "/render"))) == still).all()
        stream.send("camera", camera={"azimuth": 10})
        stream.send("resize", width=40, height=20, report=True)
        assert stream.until("loaded", seq=2)["camera"]["azimuth"] == 10
        assert (stream.final() == picture(shop, content, **{**options, "azimuth": 10}, width=40, height=20)).all()


def test_a_signed_stream_takes_nothing_else(shop, asset):
    with AssetStream(shop, signed(asset + "/stream", size=32)) as stream:
        before = stream.first_picture()
        scene = json.dumps(SCENE)
        for text, code in [
            (f'{{"type": "scene", "seq": 1, "scene": {scene}}}', "forbidden"),
            ('{"type": "patch", "seq": 1, "patch": [{"op": "remove", "path": "/nodes/0"}]}', "forbidden"),
            ('{"type": "pick", "seq": 1, "x": 0, "y": 0}', "forbidden"), ("{", "forbidden"),
            (f'{{"type": "camera", "type": "scene", "seq": 1, "scene": {scene}}}', "bad_request"),
            (f'{{"type": "scene", "seq": 1, "scene": {scene}}}'.rjust(20_000), "too_large"),
            ('{"type": "resize", "seq": 1, "width": 0, "height": 1}', "bad_request"),
        ]:
            stream.socket.send(text)
            assert stream.until("error")["code"] == code, text
        stream.send("resize", width=32, height=32)
        assert (stream.final() == before).all()


@pytest.mark.parametrize("options, shape", [({"width": 30, "height": 100}, (2, 100)), ({}, (38, 1920))])
def test_a_resize_is_scaled_down_to_the_cap(shop, asset, options, shape):
    with AssetStream(shop, signed(asset + "/stream", **options)) as stream:
        stream.send("resize", width=10_000, height=200)
        assert stream.final().shape[:2] == shape


def test_a_signed_stream_outlives_its_worker():
    with Server("--workers", 1, "--signing-key", KEY) as server:
        others = server.workers()
        with AssetStream(server, signed(store(server, MODEL) + "/stream", size=32)) as stream:
            stream.first_picture()
            [worker] = set(server.workers()) - set(others)
            worker.kill()
            stream.send("camera", camera={"azimuth": 5})
            assert (stream.final() == server.picture(MODEL, size=32, azimuth=5)).all()


def test_a_signed_stream_ends_when_it_expires(shop, asset):
    with AssetStream(shop, signed(asset + "/stream", size=8, expires=in_seconds(4))) as stream:
        assert stream.until("error")["code"] == "forbidden"
        assert stream.until("close")["code"] == 1008


def test_a_stream_whose_asset_will_not_load_says_why_and_ends(shop):
    part = store(shop, obj(box(size=(5, 6, 7))))
    scene = store(shop, {"nodes": [{"model": part[-64:]}]})
    assert shop.request("DELETE", part, headers=BEARER).ok
    with AssetStream(shop, signed(scene + "/stream")) as stream:
        assert "there is no asset" in stream.receive()["detail"]
        assert stream.receive()["type"] == "error" and stream.receive()["code"] == 1011


def test_handshakes_that_are_refused(shop, asset):
    image = store(shop, png([[0]]))
    for path, keywords, status in [
        (asset + "/stream", {}, 401), (signed(asset + "/stream"), {"origin": "https://other.example"}, 403),
        (signed(f"/v1/assets/{'0' * 64}/stream"), {}, 404), (signed(image + "/stream"), {}, 422),
    ]:
        with pytest.raises(websocket.WebSocketBadStatusException, match=str(status)):
            AssetStream(shop, path, **keywords)


def test_the_public_leaves_streams_for_the_token():
    with Server("--workers", 1, "--max-streams", 4, "--token", TOKEN, "--signing-key", KEY) as server:
        path = store(server, MODEL) + "/stream"
        with contextlib.ExitStack() as streams:
            for _ in range(3):
                streams.enter_context(AssetStream(server, signed(path, size=8)))
            with pytest.raises(websocket.WebSocketBadStatusException, match="429"):
                AssetStream(server, signed(path, size=8))
            with AssetStream(server, path + "?size=8", header=BEARER) as stream:
                assert stream.pick(4, 4)["position"]
