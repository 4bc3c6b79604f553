"""The limit on what is stored, on one server and on several that share a folder."""

import fcntl
import io
import json
import shutil
import zipfile

from harness import Server, problem, to_bytes, wait_until
from wire import Connection

BLOCK = 4096
# Its content, its facts and its folder.
ASSET = 102 * BLOCK


def scene(number):
    return to_bytes({"nodes": [{"mesh": {"shape": "box"}, "scale": number}]}).ljust(100 * BLOCK)


def store(server, number):
    reply = server.post("/v1/assets", scene(number))
    assert reply.ok, reply.text
    return reply.json()["id"]


def stored(server):
    return server.get("/v1/info").json()["stored_bytes"]


def test_the_default_is_half_of_the_disk(server):
    assert server.get("/v1/info").json()["limits"]["stored_bytes"] == shutil.disk_usage(server.data_dir).total // 2


def test_servers_that_share_a_folder_share_its_limit(tmp_path):
    flags = "--workers", 1, "--max-stored", 2 * ASSET + 101 * BLOCK
    with Server(*flags, data_dir=tmp_path) as one, Server(*flags, data_dir=tmp_path) as other:
        first, second = store(one, 1), store(other, 2)
        assert store(other, 1) == first and stored(one) == stored(other) == 2 * ASSET
        # The content alone would fit.
        assert "--max-stored" in problem(one.post("/v1/assets", scene(3)), 507, "storage_full")["detail"]
        problem(one.post("/v1/assets", iter([scene(3) * 5])), 507, "storage_full")
        with Connection(other) as connection:
            connection.begin("POST /v1/assets", f"Content-Length: {ASSET}", "Expect: 100-continue")
            assert connection.reply().status == 507
        assert one.get(f"/v1/assets/{second}/content").content == scene(2)
        assert one.get(f"/v1/assets/{second}/render?size=8").ok
        other.request("DELETE", f"/v1/assets/{first}")
        store(one, 3)
        assert stored(other) == 2 * ASSET
        wait_until(lambda: not any((tmp_path / "tmp").iterdir()))


def test_a_replica_that_freezes_with_the_lock_stops_no_other():
    with Server("--workers", 1) as server:
        store(server, 1)
        with (server.data_dir / "stored-bytes").open() as count:
            fcntl.flock(count, fcntl.LOCK_EX)
            store(server, 2)
            assert stored(server) == 2 * ASSET


def test_a_lost_count_is_made_again(tmp_path):
    with Server("--workers", 1, data_dir=tmp_path) as server:
        removed, _ = store(server, 1), store(server, 2)
    shutil.rmtree(tmp_path / "assets" / removed[:2] / removed)
    (tmp_path / "stored-bytes").write_text("damaged")
    with Server("--workers", 1, data_dir=tmp_path) as server:
        wait_until(lambda: stored(server) == ASSET)


def test_batches_count_and_an_item_with_no_room_fails():
    picture = 256 * 256 * 4
    with Server("--workers", 1, "--max-stored", 2 * ASSET + picture * 3 // 2) as server:
        assets = [store(server, 1), store(server, 2)]
        for asset, succeeded in zip(assets, (1, 0)):
            request = {"assets": [asset], "options": {"size": 256, "format": "npy"}}
            place = server.post("/v1/batches", request).headers["Location"]
            wait_until(lambda: server.get(place).json()["state"] == "done")
            assert server.get(place).json()["succeeded"] == succeeded
            wait_until(lambda: stored(server) > 2 * ASSET + picture)
        with zipfile.ZipFile(io.BytesIO(server.get(place + "/results.zip").content)) as results:
            assert json.loads(results.read("report.json"))["items"][0]["error"]["code"] == "storage_full"
        for batch in server.get("/v1/batches").json()["batches"]:
            server.request("DELETE", "/v1/batches/" + batch["id"])
        wait_until(lambda: stored(server) == 2 * ASSET)
