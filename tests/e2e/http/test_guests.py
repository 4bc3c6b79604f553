"""Links that the server signs with a key of its own, and what their visitors may do."""

import stat

import pytest

from access_inputs import BEARER, KEY, MODEL, TOKEN, in_seconds, signed, store
from harness import Server, farframe, pixels, png, problem
from review_inputs import blocks
from stream_peer import Stream


@pytest.fixture(scope="module")
def host():
    with Server("--workers", 1, "--token", TOKEN) as running:
        yield running


def links(server, asset, **query):
    reply = server.post(asset + "/links", headers=BEARER, params=query)
    assert reply.ok, reply.text
    return reply.json()


def test_a_server_keeps_one_key_of_its_own(host):
    asset, file = store(host, MODEL), host.data_dir / "signing-key"
    key = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and len(key) == 64 and key not in host.log()
    earliest = in_seconds(60)
    made = links(host, asset, size=8, expires_in=60)
    assert earliest <= made["expires"] <= in_seconds(60) and made["parts"] is None
    assert made["stream"] == signed(asset + "/stream", key, expires=made["expires"], size=8)
    by_command = farframe("sign", asset + "/render?size=8", "--data-dir", host.data_dir).stdout.decode().strip()
    with Server("--workers", 1, "--token", TOKEN, data_dir=host.data_dir) as replica:
        assert replica.get(made["render"]).content == replica.get(by_command).content == host.get(by_command).content
    with Server("--workers", 1, "--signing-key", KEY, data_dir=host.data_dir) as other:
        problem(other.get(made["render"]), 403, "forbidden")
    farframe("verify", "--data-dir", host.data_dir)


def test_links_that_would_not_work_are_refused(host):
    asset = store(host, MODEL)
    problem(host.post(asset + "/links"), 401, "unauthorized")
    problem(host.post(f"/v1/assets/{'0' * 64}/links", headers=BEARER), 404, "not_found")
    problem(host.post(store(host, png([[0]])) + "/links", headers=BEARER), 422, "invalid_model")
    for query in "allow=all", "expires_in=0", "expires_in=1d", "expires=4102444800", "sizee=1", "turntable=2":
        problem(host.post(f"{asset}/links?{query}", headers=BEARER), 400, "invalid_option")


def test_a_guest_reviews_the_model(host):
    made = links(host, store(host, blocks()), allow="review", size=64, view="front", hide=1)
    assert [part["name"] for part in host.get(made["parts"]).json()["parts"]] == ["left", "Part 2"]
    assert host.get(made["parts"] + "&unit=inch").json()["unit"] == "inch"
    with Stream(host, path=made["stream"] + "&window=4&fit=orbit") as stream:
        assert stream.pick(32, 32)["part"] == 2
        stream.options(hide=None, only=[1] * 10_000, look="technical")
        stream.fit()
        assert stream.pick(32, 32, snap=True)["part_name"] == "left"


def test_a_guest_reaches_nothing_else(host):
    asset, other = store(host, blocks()), store(host, MODEL)
    made = links(host, asset, allow="review", size=16)
    query = made["stream"].split("/stream")[1]
    for path in "/v1/assets", asset, asset + "/content", other + "/parts", other + "/render", "/v1/stream":
        problem(host.get(path + query), 403, "forbidden")
    for method, path in ("DELETE", asset), ("POST", asset + "/links"):
        problem(host.request(method, path + query), 403, "forbidden")
    for added in "&entry=2", "&plate=1&plate=2", "&codec=vp9", "&allow=review":
        problem(host.get(made["parts"] + added), 403, "forbidden")
    with Stream(host, path=made["stream"]) as stream:
        for name, value in ("environment", other[-64:]), ("size", None), ("fidelity", "high"), ("entry", 2):
            stream.options(hide=1, **{name: value})
            assert stream.until("error")["code"] == "forbidden"
        stream.send("scene", asset=other[-64:])
        assert stream.until("error")["code"] == "forbidden"


def test_a_plain_link_plays_the_model_and_opens_no_review(host):
    made = links(host, store(host, blocks()), size=16, background="red")
    parts = made["stream"].replace("/stream", "/parts")
    for url in parts, parts + "&allow=review":
        problem(host.get(url), 403, "forbidden")
    with Stream(host, path=made["stream"]) as stream:
        for kind, keys in [("fit", {}), *(("options", {"options": {name: None}}) for name in ("hide", "background"))]:
            stream.send(kind, **keys)
            assert stream.until("error")["code"] == "forbidden"
        stream.send("options", options={"time": 1}, report=True)
        assert stream.until("loaded", seq=stream.seq)["bounds"]["max"][1] == 3


def test_a_visitor_may_shape_the_still_within_the_streams_limit(host):
    made = links(host, store(host, MODEL), width=40, height=40, azimuth=10, codec="vp9")
    still = pixels(host.get(made["render"] + "&width=4000&height=2000&azimuth=70&fit=orbit"))
    assert (still == pixels(host.render(MODEL, BEARER, width=40, height=20, azimuth=70, fit="orbit"))).all()
    for added in "&size=8", "&hide=1", "&size=8&zoom=2":
        problem(host.get(made["render"] + added), 403, "forbidden")
