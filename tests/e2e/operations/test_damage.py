"""A data folder that is private, damaged, out of use or restored, and what deleting leaves in it."""

import io
import json
import os
import re
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from harness import BINARY, PATIENCE, ROOT, Server, binary_stl, box, farframe, png, problem, wait_until
from library import CUBE, store

# Too large to be hashed at once.
LARGE = binary_stl([*box((1, 2, 3))] * 400)


def alter(path):
    """Changes a count, or else a byte near the end, and puts the times back."""
    before, content = path.stat(), bytearray(path.read_bytes())
    digits = list(re.finditer(rb'"(?:triangles|total)": ?\d', content))
    content[digits[0].end() - 1 if digits else -3] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


HARMS = [alter, cut, os.unlink]


@pytest.fixture(scope="module")
def own():
    with Server("--workers", 1) as server:
        yield server


def place(server, asset):
    return server.data_dir / "assets" / asset[:2] / asset


def finished(server, batch):
    wait_until(lambda: server.get(f"/v1/batches/{batch}").json()["state"] == "done")
    return batch


def start_batch(server, *assets):
    return server.post("/v1/batches", {"assets": assets, "options": {"size": 16}}).json()["id"]


def results(server, batch):
    with zipfile.ZipFile(io.BytesIO(server.get(f"/v1/batches/{batch}/results.zip").content)) as archive:
        return archive.namelist(), json.loads(archive.read("report.json"))


def verify(folder, status):
    return farframe("verify", "--data-dir", folder, status=status).stdout.decode()


def pictures(folder):
    return [path for path in (folder / "pictures").rglob("*") if path.is_file()]


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("body, file", [(CUBE, "content"), (LARGE, "content"), (CUBE, "facts.json")],
                         ids=["small", "large", "facts"])
def test_a_damaged_asset_is_never_used_and_an_upload_mends_it(own, body, file, harm):
    asset = store(own, body)
    uses = [lambda: own.get(f"/v1/assets/{asset}/render?size=16"),
            lambda: own.render({"nodes": [{"model": asset}]}, size=16), lambda: own.get(f"/v1/assets/{asset}")]
    if file == "content":
        uses.append(lambda: own.get(f"/v1/assets/{asset}/content"))
    for first in range(2):
        harm(place(own, asset) / file)
        for use in uses[first:]:
            assert asset in problem(use(), 500, "damaged")["detail"]
        assert asset in verify(own.data_dir, 1)
        assert [set(entry) for entry in own.get("/v1/assets").json()["assets"]] == [{"id", "damaged"}]
        assert own.post("/v1/assets?name=second.stl", body).status_code == 200
    assert all(use().ok for use in uses) and own.get(f"/v1/assets/{asset}/content").content == body
    assert own.get(f"/v1/assets/{asset}").json()["name"] == ("part" if file == "content" else "second.stl")
    wait_until(lambda: f'message="asset {asset} is damaged' in own.log())
    verify(own.data_dir, 0)
    harm(place(own, asset) / file)
    assert own.request("DELETE", f"/v1/assets/{asset}").status_code == 204


def test_a_full_store_takes_the_upload_that_mends(tmp_path):
    with Server("--workers", 1, data_dir=tmp_path) as server:
        asset = store(server, LARGE)
        limit = server.get("/v1/info").json()["stored_bytes"]
    with Server("--workers", 1, "--max-stored", limit, data_dir=tmp_path) as server:
        for headers in {}, {"Expect": "100-continue"}:
            alter(place(server, asset) / "content")
            if headers:
                problem(server.get(f"/v1/assets/{asset}/content"), 500, "damaged")
            assert server.post("/v1/assets", LARGE, headers=headers).status_code == 200
            assert server.get(f"/v1/assets/{asset}/content").content == LARGE
        problem(server.post("/v1/assets", CUBE), 507, "storage_full")


def test_an_altered_cached_picture_is_drawn_again(own):
    path = f"/v1/assets/{store(own, CUBE)}"
    first = own.get(path + "/render").content
    [picture] = wait_until(lambda: pictures(own.data_dir))
    alter(picture)
    assert picture.name in verify(own.data_dir, 1)
    assert own.get(path + "/render").content == first
    own.request("DELETE", path)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("file", ["manifest.json", "items"])
def test_a_damaged_batch_spoils_no_list_and_can_be_deleted(own, file, harm):
    damaged, whole = (finished(own, start_batch(own, store(own, CUBE))) for _ in range(2))
    harm(own.data_dir / "batches" / damaged / file)
    assert {batch["id"]: batch["state"] for batch in own.get("/v1/batches").json()["batches"]} == {
        damaged: "damaged", whole: "done"}
    for path in "", "/results.zip":
        problem(own.get(f"/v1/batches/{damaged}{path}"), 500, "damaged")
    assert damaged in verify(own.data_dir, 1)
    assert [own.request("DELETE", f"/v1/batches/{batch}").status_code for batch in (damaged, whole)] == [204, 204]


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_result_is_a_failed_item(own, harm):
    lost, kept = store(own, CUBE), store(own, LARGE)
    batch = finished(own, start_batch(own, lost, kept))
    wait_until(lambda: not (own.data_dir / "batches" / batch / "assets").exists())
    harm(own.data_dir / "batches" / batch / "results" / lost)
    assert lost in verify(own.data_dir, 1)
    names, report = results(own, batch)
    assert names == [f"{kept}.png", "report.json"] and report["items"][0]["error"]["code"] == "damaged"
    status = own.get(f"/v1/batches/{batch}").json()
    assert (status["state"], status["succeeded"], status["failed"]) == ("done", 1, 1)
    own.request("DELETE", f"/v1/batches/{batch}")


def test_a_damaged_asset_fails_only_its_own_item():
    with Server("--workers", 1) as server:
        damaged, whole = store(server, LARGE), store(server, CUBE)
        alter(place(server, damaged) / "content")
        names, report = results(server, finished(server, start_batch(server, damaged, whole)))
        assert names == [f"{whole}.png", "report.json"] and report["items"][0]["error"]["code"] == "damaged"


def test_an_upload_mends_the_copy_that_a_running_batch_holds():
    with Server("--workers", 1) as server:
        assets = [store(server, binary_stl(box((width, 1, 1)))) for width in (2, 3, 4)] + [store(server, CUBE)]
        [worker] = server.workers()
        worker.suspend()
        batch = start_batch(server, *assets)
        alter(place(server, assets[-1]) / "content")
        assert f"in batch {batch}" in verify(server.data_dir, 1)
        store(server, CUBE)
        worker.resume()
        assert results(server, finished(server, batch))[1]["succeeded"] == 4


def test_records_with_no_checksum_are_read():
    with Server("--workers", 1) as server:
        asset = store(server, CUBE)
        batch = finished(server, start_batch(server, asset))
        expected = server.get(f"/v1/assets/{asset}").json(), results(server, batch)
        folder = server.data_dir / "batches" / batch
        for path in place(server, asset) / "facts.json", folder / "manifest.json", folder / "results" / asset:
            line, _, rest = path.read_bytes().partition(b"\n")
            record = {key: value for key, value in json.loads(line).items() if not re.search("checksum|sha256", key)}
            path.write_bytes(json.dumps(record).encode() + b"\n" + rest)
        assert (server.get(f"/v1/assets/{asset}").json(), results(server, batch)) == expected
        verify(server.data_dir, 0)


def test_a_vanished_folder_is_named_and_all_recovers_with_it(tmp_path):
    with Server("--workers", 1, data_dir=tmp_path / "data") as server:
        assets = [store(server, binary_stl(box((width, 1, 1)))) for width in range(1, 6)]
        [worker] = server.workers()
        worker.suspend()
        batch = start_batch(server, *assets)
        server.data_dir.rename(tmp_path / "away")
        worker.resume()
        for method, path in [("GET", "/readyz"), ("GET", "/v1/assets"), ("GET", f"/v1/assets/{assets[0]}/render"),
                             ("DELETE", f"/v1/assets/{assets[0]}"), ("GET", "/v1/batches"),
                             ("GET", f"/v1/batches/{batch}")]:
            problem(server.request(method, path), 503, "storage_failed")
        problem(server.post("/v1/assets", LARGE), 503, "storage_failed")
        assert server.render(CUBE, size=16).ok and not server.data_dir.exists()
        wait_until(lambda: str(server.data_dir) in server.log())
        (tmp_path / "away").rename(server.data_dir)
        assert server.get("/readyz").ok
        assert results(server, finished(server, batch))[1]["succeeded"] == 5


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write to any folder")
def test_a_read_only_folder_is_named_and_still_read():
    with Server("--workers", 1) as server:
        path = f"/v1/assets/{store(server, CUBE)}"
        subprocess.run(["chmod", "-R", "a-w", server.data_dir], check=True)
        for reply in server.get("/readyz"), server.post("/v1/assets", LARGE), server.request("DELETE", path):
            problem(reply, 503, "storage_failed")
        assert server.get(path + "/render?size=16").ok
        subprocess.run(["chmod", "-R", "u+w", server.data_dir], check=True)
        assert server.get("/readyz").ok and server.post("/v1/assets", LARGE).ok


@pytest.mark.parametrize("mode, for_others", [(None, 0), (0o755, 0), (0o750, 0o050)])
def test_what_is_stored_is_private(tmp_path, mode, for_others):
    folder, inherited = tmp_path / "data", os.umask(0o022)
    if mode:
        folder.mkdir(mode)
    with Server("--workers", 1, data_dir=folder) as server:
        os.umask(inherited)
        asset = store(server, CUBE)
        finished(server, start_batch(server, asset))
        server.get(f"/v1/assets/{asset}/render?size=16")
        wait_until(lambda: pictures(folder))
    assert folder.stat().st_mode & 0o777 == (mode or 0o700)
    assert (folder / "signing-key").stat().st_mode & 0o077 == 0
    for path in set(folder.rglob("*")) - {folder / "signing-key"}:
        assert path.stat().st_mode & 0o077 == for_others & (0o077 if path.is_dir() else 0o066), path


def test_deleting_removes_every_picture_made_from_an_asset(tmp_path):
    (tmp_path / "pictures/ab").mkdir(parents=True)
    (tmp_path / "pictures/ab" / ("ab" * 32)).write_text("a picture whose name tells no asset")
    with Server("--workers", 1, data_dir=tmp_path) as one, Server("--workers", 1, data_dir=tmp_path) as other:
        wait_until(lambda: not pictures(tmp_path))
        cube, image = store(one, CUBE), store(one, png([[(0, 255, 0)]]))
        scene = store(one, {"nodes": [{"mesh": {"shape": "box"}, "material": {"texture": image}}]})
        kept = [one.get(f"/v1/assets/{asset}/render?size={size}").content
                for asset, size in [(cube, 16), (cube, 17), (scene, 16)]][:2]
        wait_until(lambda: len(pictures(tmp_path)) == 3)
        other.request("DELETE", f"/v1/assets/{image}")
        assert sorted(any(path.read_bytes().endswith(picture) for picture in kept)
                      for path in pictures(tmp_path)) == [True, True]

        [worker] = one.workers()
        worker.suspend()
        with ThreadPoolExecutor(1) as thread:
            drawing = thread.submit(requests.get, f"{one.url}/v1/assets/{cube}/render?size=18", timeout=PATIENCE)
            wait_until(lambda: 'workers_busy{pool="request"} 1' in one.get("/metrics").text)
            other.request("DELETE", f"/v1/assets/{cube}")
            worker.resume()
            drawing.result()
    assert pictures(tmp_path) == []


def test_the_manuals_backup_restores(tmp_path):
    steps = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/backup.md").read_text(), re.DOTALL))
    with Server("--workers", 1, data_dir=tmp_path / "DATA") as server:
        asset = store(server, CUBE)
        [worker] = server.workers()
        worker.suspend()
        batch = start_batch(server, asset)
        subprocess.run(["sh", "-ec", steps], cwd=tmp_path, check=True,
                       env={"PATH": f"{BINARY.parent}:{os.environ['PATH']}"})
        worker.resume()
    with Server("--workers", 1, data_dir=tmp_path / "RESTORED") as server:
        assert server.get(f"/v1/assets/{asset}/content").content == CUBE
        assert results(server, finished(server, batch))[0] == [f"{asset}.png", "report.json"]


def test_verify_makes_no_folder_and_calls_none_whole(tmp_path):
    assert "--data-dir" in farframe("verify", "--data-dir", tmp_path / "typo", status=1).stderr
    assert os.listdir(tmp_path) == []
