"""Batches on the server."""

import numpy as np
import pytest

from batches import ENDLESS, counts, crash_an_item_until_it_is_given_up_on, finish, results, start, wait_for_work
from harness import Server, binary_stl, box, pixels, png, problem, texture, wait_until
from library import CUBE, store


@pytest.fixture
def server():
    with Server("--workers", 1) as running:
        yield running


def bricks(server, count):
    return [store(server, binary_stl(box((1, 1, 1 + number / 8))), f"{number}.stl") for number in range(count)]


def test_each_item_ends_as_a_picture_or_an_error(server):
    cube, image = store(server, CUBE, "cube.stl"), store(server, png([[0]]), "a.png")
    batch = start(server, [cube, image, cube], size=40, background=[1, 0, 0], antialias=False)
    assert finish(server, batch) == ("done", 2, 1, 1)
    report, files = results(server, batch)
    assert list(files) == [cube + ".png"]
    assert np.array_equal(pixels(files[cube + ".png"]),
                          server.picture(CUBE, size=40, background="red", antialias=False))
    good, bad = report["items"]
    assert good == {"asset": cube, "name": "cube.stl", "status": "succeeded", "files": list(files), "warnings": []}
    assert (bad["asset"], bad["status"], bad["error"]["code"]) == (image, "failed", "unknown_format")
    assert (report["state"], report["succeeded"], report["failed"]) == ("done", 1, 1)


def test_other_formats_sizes_and_views(server):
    cube = store(server, CUBE)
    scene = store(server, {"nodes": [{"mesh": {"shape": "box"}, "material": {"texture": texture([[9]])}}],
                           "views": [{"name": "a"}]})
    for asset, options, suffixes in [(cube, {"format": "jpeg", "size": 8}, [".jpg"]),
                                     (cube, {"sizes": [8, 16]}, [".8.png", ".16.png"]),
                                     (cube, {"size": 8, "turntable": 2}, [".png", ".turntable.webp"]),
                                     (scene, {"size": 8}, [".a.color.png", ".views.json"])]:
        batch = start(server, [asset], **options)
        finish(server, batch)
        assert list(results(server, batch)[1]) == [asset + suffix for suffix in suffixes]


def test_a_batch_outlasts_kills_and_its_assets(tmp_path):
    with Server("--workers", 1, data_dir=tmp_path) as server:
        assets = bricks(server, 30)
        scene = store(server, {"nodes": [{"model": assets[0]}]})
        batch = start(server, [*assets[1:], scene], size=1024)
        server.process.kill()
    with Server("--workers", 1, data_dir=tmp_path) as server:
        for asset in [*assets, scene]:
            assert server.request("DELETE", "/v1/assets/" + asset).status_code == 204
        wait_until(lambda: counts(server, batch)[2] > 0)
        server.process.kill()
    with Server("--workers", 1, data_dir=tmp_path) as server, Server("--workers", 1, data_dir=tmp_path) as twin:
        assert finish(server, batch) == finish(twin, batch) == ("done", 30, 30, 0)
        assert list(results(twin, batch)[1]) == [asset + ".png" for asset in [*assets[1:], scene]]
        wait_until(lambda: not list(tmp_path.glob("batches/*/assets")))


def test_an_item_that_keeps_crashing_is_given_up_on(server):
    crash_an_item_until_it_is_given_up_on(server)
    assert finish(server, start(server, bricks(server, 1), size=8)) == ("done", 1, 1, 0)


def test_a_request_goes_ahead_of_a_batch(server):
    batch = start(server, bricks(server, 3), **ENDLESS)
    wait_for_work(server)
    assert server.picture(CUBE, size=16).shape == (16, 16, 4)
    assert counts(server, batch) == ("running", 3, 0, 0)
    server.request("DELETE", batch)


def test_cancel_list_and_delete(server):
    assets = bricks(server, 3)
    long = start(server, assets, **ENDLESS)
    wait_for_work(server)
    assert server.request("DELETE", long).json()["state"] == "cancelled"
    short = start(server, assets, size=8)
    assert finish(server, short) == ("done", 3, 3, 0) and counts(server, long) == ("cancelled", 3, 0, 0)
    assert [item["status"] for item in results(server, long)[0]["items"]] == ["unfinished"] * 3

    first = server.get("/v1/batches?limit=1").json()
    second = server.get("/v1/batches", params={"after": first["next"]}).json()
    assert [batch["state"] for batch in first["batches"] + second["batches"]] == ["cancelled", "done"]
    assert second["next"] is None
    for batch in (long, short):
        assert server.request("DELETE", batch).status_code == 204
        problem(server.get(batch), 404, "not_found")
        problem(server.get(batch + "/results.zip"), 404, "not_found")
    assert list((server.data_dir / "batches").iterdir()) == []


def test_refusals(server):
    cube = store(server, CUBE)
    for body, status, code, said in [
        ("{", 400, "invalid_json", ""), ("", 400, "invalid_json", ""), ({"asset": []}, 400, "bad_request", '"assets"'),
        ({"assets": []}, 400, "bad_request", "at least one"), ({"assets": ["../x"]}, 400, "bad_request", "../x"),
        ({"assets": [cube, "0" * 64]}, 404, "not_found", "0" * 64),
        ({"assets": [cube], "options": {"sise": 1}}, 400, "invalid_option", '"size"'),
        ({"assets": [cube], "options": {"sizes": list(range(1, 99))}}, 422, "limit_exceeded", "64"),
        ({"assets": [cube] * 100_001}, 422, "limit_exceeded", "100000"),
    ]:
        assert said in problem(server.post("/v1/batches", body), status, code)["detail"]
    assert server.get("/v1/batches").json()["batches"] == []
    problem(server.request("DELETE", "/v1/batches/%2E%2E"), 404, "not_found")
