"""The /v1/assets requests, the store behind them, and `farframe info`."""

import hashlib
import json
import os
import signal
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import requests

from harness import (PATIENCE, Server, binary_stl, box, farframe, obj, pixels, png, problem, to_bytes, wait_until,
                     warnings, zipped)

RED, GREEN = (255, 0, 0), (0, 255, 0)


def model(width):
    """A box that no other width shares an id with."""
    return binary_stl(box((width, 2, 4), (10, 0, 0)))


def large_model(triangles=60_000):
    return binary_stl(np.random.default_rng(1).random((triangles, 1, 3)) + np.eye(3) / 100)


def large_painted_glb(triangles=60_000):
    corners = (np.random.default_rng(1).random((triangles, 1, 3)) + np.eye(3) / 100).astype("<f4").tobytes()
    image = png([[RED]])
    root = json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"bufferView": 1, "mimeType": "image/png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * triangles, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(corners)},
                        {"buffer": 0, "byteOffset": len(corners), "byteLength": len(image)}],
        "buffers": [{"byteLength": len(corners) + len(image)}]}).encode()
    chunks = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in [
        (b"JSON", root + b" " * (-len(root) % 4)), (b"BIN\0", corners + image + bytes(-len(image) % 4))])
    return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


def hdr(colour):
    """Four by two pixels of one light, each channel as a multiple of 1/128."""
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([*colour, 129]) * 8


def painted(source):
    return {"nodes": [{"mesh": {"shape": "box"}, "material": {"type": "unlit", "texture": source}}]}


def upload(server, body, name=""):
    reply = server.post("/v1/assets", body, params={"name": name})
    assert reply.status_code in (200, 201), reply.text
    return reply.json()["id"]


def render(server, asset, headers=None, **options):
    return server.get(f"/v1/assets/{asset}/render", params=options, headers=headers)


def delete(server, asset):
    assert server.request("DELETE", f"/v1/assets/{asset}").status_code == 204


def centre(reply):
    picture = pixels(reply)
    return tuple(picture[len(picture) // 2, len(picture) // 2, :3])


def files_under(folder):
    return [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]


def is_cached(reply):
    assert reply.status_code == 200, reply.text
    return reply.headers["Server-Timing"].startswith("cache")


def begin_upload(server, body):
    """A connection that has sent all but the last byte."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)
    connection.sendall(b"POST /v1/assets HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body))
    connection.sendall(body[:-1])
    wait_until(lambda: any(os.path.getsize(path) for path in files_under(server.data_dir / "tmp")))
    return connection


def test_an_upload_is_stored_once_with_its_facts(server):
    body = model(1)
    first = server.post("/v1/assets?name=crate.stl", body)
    facts = first.json()
    expected = {"id": hashlib.sha256(body).hexdigest(), "kind": "model", "format": "stl", "name": "crate.stl",
                "size": 684, "triangles": 12, "lines": 0, "points": 0, "vertices": 36, "up": "z", "unit": None,
                "bounds": {"min": [9.5, -1, -2], "max": [10.5, 1, 2]}, "textures": 0, "warnings": []}
    assert first.status_code == 201
    assert {key: facts[key] for key in expected} == expected
    again = server.post("/v1/assets?name=other.stl", body)
    assert (again.status_code, again.json()) == (200, facts)
    assert server.get(first.headers["Location"]).json() == facts


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_upload_arrives_whole(server, chunked):
    body = large_model(60_000 + chunked)
    sent = (body[at:at + 70_001] for at in range(0, len(body), 70_001)) if chunked else body
    asset = upload(server, sent)
    assert asset == hashlib.sha256(body).hexdigest()
    assert (pixels(render(server, asset, size=64)) == server.picture(body, size=64)).all()


@pytest.mark.parametrize("body, status, code", [
    (b"", 422, "empty_model"),
    (b"just some words", 415, "unknown_format"),
    (b'{"nodes": [', 400, "invalid_json"),
    ({"nodes": [{"model": "0" * 64}]}, 422, "invalid_scene"),
    (png(np.random.default_rng(1).integers(0, 255, (32, 32)))[:500], 415, "unknown_format"),
], ids=["empty", "text", "json", "missing asset", "cut image"])
def test_what_cannot_be_used_is_not_stored(server, body, status, code):
    problem(server.post("/v1/assets", body), status, code)
    problem(server.get("/v1/assets/" + hashlib.sha256(to_bytes(body)).hexdigest()), 404, "not_found")


@pytest.mark.parametrize("asset", ["0" * 64, "short", "%2e%2e", "A" * 64])
def test_an_unknown_id_is_not_found(server, asset):
    for method, path in ("GET", ""), ("GET", "/render"), ("DELETE", ""):
        problem(server.request(method, f"/v1/assets/{asset}{path}"), 404, "not_found")


def test_the_list_is_paged():
    with Server("--workers", 1) as server:
        assert server.get("/v1/assets").json() == {"assets": [], "next": None}
        ids = sorted(upload(server, model(width)) for width in range(1, 7))
        first = server.get("/v1/assets?limit=3").json()
        # A page's place does not depend on its last asset being there.
        delete(server, first["next"])
        second = server.get(f"/v1/assets?limit=3&after={first['next']}").json()
        assert [asset["id"] for asset in first["assets"] + second["assets"]] == ids
        assert second["next"] is None
        for query in "limit=0", "limit=1001", "limit=x", "after=x", "page=2":
            problem(server.get("/v1/assets?" + query), 400, "invalid_option")


def test_pictures_are_cached_with_their_warnings_and_tag(server):
    asset = upload(server, obj(box(), "mtllib gone.mtl"))
    first = render(server, asset, size=48)
    wait_until(lambda: is_cached(render(server, asset, size=48)))
    cached = render(server, asset, size=48)
    assert not is_cached(first)
    assert (cached.content, cached.headers["ETag"]) == (first.content, first.headers["ETag"])
    assert "gone.mtl" in warnings(cached)["missing_file"]

    known = {"If-None-Match": f'"other", W/{first.headers["ETag"]}'}
    unchanged = render(server, asset, known, size=48)
    assert (unchanged.status_code, unchanged.content, unchanged.headers["ETag"]) == (304, b"", first.headers["ETag"])
    assert pixels(render(server, asset, known, size=40)).shape == (40, 40, 4)
    problem(render(server, asset, sise=48), 400, "invalid_option")
    delete(server, asset)
    problem(render(server, asset, known, size=48), 404, "not_found")
    problem(render(server, asset, sise=48), 400, "invalid_option")


def test_a_damaged_cache_file_is_drawn_again():
    with Server("--workers", 1) as server:
        asset = upload(server, model(1))
        first = render(server, asset)
        wait_until(lambda: is_cached(render(server, asset)))
        [path] = files_under(server.data_dir / "pictures")
        os.truncate(path, os.path.getsize(path) - 1)
        assert render(server, asset).content == first.content


def test_identical_requests_share_one_render():
    # With its worker stopped, the server has room for one job to run and one to wait.
    with Server("--workers", 1, "--max-waiting", 1, "--cache-size", 0) as server:
        asset = upload(server, model(1))
        [worker] = server.workers()
        worker.suspend()
        request = f"GET /v1/assets/{asset}/render HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode()
        clients = [socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE) for _ in range(8)]
        for client in clients:
            client.sendall(request)
        server.get("/healthz")
        # The one that asked first may go without harming the rest.
        clients.pop(0).close()
        worker.resume()
        replies = set()
        for client in clients:
            with client, client.makefile("rb") as file:
                head, _, picture = file.read().partition(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200")
            replies.add(picture)
        assert len(replies) == 1


def test_only_the_cache_is_evicted_and_the_oldest_first():
    with Server("--workers", 1, "--cache-size", "40KB") as server:
        asset = upload(server, model(1))
        for azimuth in range(30):
            wait_until(lambda: is_cached(render(server, asset, size=16, azimuth=azimuth)))
            assert is_cached(render(server, asset, size=16, azimuth=0))
        wait_until(lambda: len(files_under(server.data_dir / "pictures")) <= 10)
        assert not is_cached(render(server, asset, size=16, azimuth=1))


def test_scenes_name_stored_models_and_images(server):
    asset, image = upload(server, model(2)), upload(server, png([[RED]]), "red.png")
    assert (server.picture({"nodes": [{"model": asset, "up": "auto"}]}) == server.picture(model(2))).all()
    assert centre(server.render(painted(image))) == RED
    facts = server.get(f"/v1/assets/{image}").json()
    assert (facts["kind"], facts["format"], facts["width"], facts["height"]) == ("image", "png", 1, 1)
    problem(render(server, image), 422, "invalid_model")

    # The worker still has both ready.
    delete(server, asset)
    delete(server, image)
    assert problem(server.render({"nodes": [{"model": asset}]}), 422, "invalid_scene")["pointer"] == "/nodes/0/model"
    assert image in problem(server.render(painted(image)), 422, "invalid_scene")["detail"]


def test_a_stored_hdr_lights_a_model_until_it_is_deleted(server):
    asset, light = upload(server, model(3)), upload(server, hdr((0, 128, 0)))
    assert server.get(f"/v1/assets/{light}").json()["format"] == "hdr"
    red, green, blue = centre(render(server, asset, environment=light, color="white", tone_mapping="none"))
    assert green > 200 and red < 5 and blue < 5
    wait_until(lambda: is_cached(render(server, asset, environment=light)))
    delete(server, light)
    assert light in problem(render(server, asset, environment=light), 400, "invalid_option")["detail"]


def test_a_stored_scene_is_not_served_once_its_assets_are_gone(server):
    image = upload(server, png([[GREEN]]))
    scene = upload(server, painted(image))
    assert server.get(f"/v1/assets/{scene}").json()["assets"] == [image]
    first = render(server, scene)
    assert centre(first) == GREEN
    wait_until(lambda: is_cached(render(server, scene)))
    problem(server.render({"nodes": [{"model": scene}]}), 422, "invalid_scene")
    delete(server, image)
    for headers in {}, {"If-None-Match": first.headers["ETag"]}:
        problem(render(server, scene, headers), 422, "invalid_scene")


@pytest.mark.parametrize("budget, is_kept", [("64MB", True), ("1MB", False)])
def test_workers_keep_what_fits_their_budget(budget, is_kept):
    with Server("--workers", 2, "--ready-memory", budget) as server:
        body = large_painted_glb()
        asset = upload(server, body)
        before = pixels(render(server, asset, size=32))
        with ThreadPoolExecutor(2) as threads:
            # The other worker is now as likely to have been used last.
            list(threads.map(lambda _: requests.post(server.url + "/v1/render", data=body, timeout=PATIENCE), range(4)))
        assert (server.picture({"nodes": [{"model": asset, "up": "auto"}]}, size=32) == before).all()

        # A GLB's image is a slice of its file, so a worker has the file mapped for as long as it keeps the model.
        def keepers():
            return sum(any(asset in mapping.path for mapping in worker.memory_maps()) for worker in server.workers())

        wait_until(lambda: keepers() == is_kept)


@pytest.mark.parametrize("folder", ["", "project/"])
def test_a_bundle_with_a_scene_is_drawn_as_that_scene(server, folder):
    files = {"scene.json": painted("maps/paint.png"), "maps/paint.png": png([[GREEN]]), "old/paint.png": png([[RED]]),
             "unused.stl": model(1)}
    body = zipped({folder + name: content for name, content in files.items()})
    assert centre(server.render(body)) == GREEN
    assert centre(render(server, upload(server, body))) == GREEN


def test_a_form_may_hold_a_scene_and_its_model(server):
    scene = json.dumps({"nodes": [{"model": "parts/crate.stl", "up": "auto"}]})
    files = [("file", ("scene.json", scene)), ("file", ("crate.stl", model(1)))]
    assert (pixels(server.post("/v1/render", files=files)) == server.picture(model(1))).all()
    missing = problem(server.post("/v1/render", files=files[:1]), 422, "invalid_scene")
    assert missing["pointer"] == "/nodes/0/model" and "parts/crate.stl" in missing["detail"]


def test_other_json_beside_a_model_is_passed_over(server):
    body = zipped({"crate.stl": model(1), "about.json": {"author": "someone", "stats": {"nodes": 3}}})
    assert (server.picture(body) == server.picture(model(1))).all()


def test_a_kill_keeps_what_was_acknowledged_and_nothing_else(tmp_path):
    with Server("--workers", 1, data_dir=tmp_path) as server:
        with begin_upload(server, large_model()):
            asset = upload(server, model(1))
            server.process.send_signal(signal.SIGKILL)
            server.process.wait()
    [partial] = (tmp_path / "tmp").iterdir()
    recent = partial.with_name(partial.name + "0")
    recent.write_bytes(b"another server may be writing this")
    os.utime(partial, (0, 0))
    with Server("--workers", 1, data_dir=tmp_path) as server:
        assert [found["id"] for found in server.get("/v1/assets").json()["assets"]] == [asset]
        assert (pixels(render(server, asset)) == server.picture(model(1))).all()
        wait_until(lambda: not partial.exists())
        assert recent.exists()


def test_an_abandoned_upload_leaves_nothing(server):
    begin_upload(server, large_model()).close()
    wait_until(lambda: not files_under(server.data_dir / "tmp"))


def test_a_full_disk_is_a_clear_error_and_loses_nothing():
    with Server("--workers", 1) as server:
        asset = upload(server, model(1))
        psutil.Process(server.pid).rlimit(psutil.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        assert "disk is full" in problem(server.post("/v1/assets", large_model()), 507, "storage_full")["detail"]
        assert [found["id"] for found in server.get("/v1/assets").json()["assets"]] == [asset]
        assert render(server, asset).status_code == 200


def test_an_upload_past_the_limit_is_refused():
    with Server("--workers", 1, "--max-body", "1MB") as server:
        problem(server.post("/v1/assets", large_model()), 413, "too_large")
        problem(server.post("/v1/assets", iter([large_model()])), 413, "too_large")


def test_a_newer_data_folder_is_refused(tmp_path):
    (tmp_path / "format-version").write_text("2\n")
    assert "format 2" in farframe("serve", "--port", 0, "--data-dir", tmp_path, status=1).stderr
    assert os.listdir(tmp_path) == ["format-version"]


def test_info_gives_the_same_facts_as_the_server(server, tmp_path):
    (tmp_path / "crate.stl").write_bytes(model(5))
    stored = server.post("/v1/assets?name=crate.stl", model(5)).json()
    del stored["created"]
    assert json.loads(farframe("info", tmp_path / "crate.stl", "--json").stdout) == stored
    lines = dict(line.split(None, 1) for line in farframe("info", tmp_path / "crate.stl").stdout.decode().splitlines())
    assert (lines["triangles"], lines["bounds"]) == ("12", "min (7.5, -1, -2), max (12.5, 1, 2)")


def test_info_reads_companions_and_names_a_bad_file(tmp_path):
    (tmp_path / "a.obj").write_bytes(obj(box(), "mtllib a.mtl\nusemtl paint") + b"vt 0 0\nf 1/1 2/1 3/1\nl 1 2 3\n")
    (tmp_path / "a.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
    (tmp_path / "paint.png").write_bytes(png([[RED]]))
    facts = json.loads(farframe("info", "--json", tmp_path / "a.obj").stdout)
    assert (facts["format"], facts["triangles"], facts["lines"], facts["textures"]) == ("obj", 13, 2, 1)
    assert "a.mtl" in farframe("info", tmp_path / "a.mtl", status=1).stderr


def test_an_asset_comes_back_as_a_download(server):
    model = binary_stl(box(size=(7, 1, 1)))
    reply = server.get(f"/v1/assets/{server.post('/v1/assets', model).json()['id']}/content")
    assert reply.content == model and reply.headers["Content-Disposition"] == "attachment"
    problem(server.get(f"/v1/assets/{'0' * 64}/content"), 404, "not_found")
