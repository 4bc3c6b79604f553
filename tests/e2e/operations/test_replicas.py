"""Several servers on one data folder, with a real NATS between them."""

import resource
import shutil
import signal
import subprocess

import pytest

from batches import ENDLESS, counts, crash_an_item_until_it_is_given_up_on, finish, results, start, wait_for_work
from harness import Server, farframe, pixels, problem, wait_until
from library import CUBE, store
from nats_peer import Nats
from scenes import coverage, flat_scene, rectangle, unlit

TURN = 32
LINKED = "batch items come from the queue"


@pytest.fixture
def nats():
    server = Nats()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """A data folder, and the number of pixels that each of its assets covers."""
    folder = tmp_path_factory.mktemp("stocked")
    sides = [(width, height) for width in range(1, 16) for height in range(1, 11)]
    with Server("--workers", 1, data_dir=folder) as server:
        return folder, {store(server, flat_scene(unlit(rectangle(0, 0, *side)))): side[0] * side[1] for side in sides}


@pytest.fixture
def areas(stocked, tmp_path):
    shutil.copytree(stocked[0], tmp_path / "data")
    return stocked[1]


@pytest.fixture
def replica(nats, tmp_path):
    return lambda url=nats.url: Server("--workers", 1, "--queue", url, data_dir=tmp_path / "data")


def assert_all_drawn(server, batch, areas):
    assert finish(server, batch) == ("done", len(areas), len(areas), 0)
    drawn = {name.removesuffix(".png"): coverage(pixels(file)) for name, file in results(server, batch)[1].items()}
    assert drawn == areas


def freeze_worker(server):
    """The server then takes two items, and holds them for as long as it lives."""
    [worker] = server.workers()
    worker.suspend()
    return worker


def items_held(nats):
    return sum(consumer["num_ack_pending"] for stream in nats.streams()
               for consumer in stream.get("consumer_detail", []))


def test_replicas_share_a_batch_and_take_over_from_a_dead_one(nats, replica, areas, tmp_path):
    nats.start()
    with replica() as first:
        freeze_worker(first)
        batch = start(first, list(areas))
        wait_until(lambda: items_held(nats) >= 2)
        with replica() as second:
            wait_until(lambda: counts(first, batch)[2] >= len(areas) - 2)
            assert counts(second, batch) == ("running", len(areas), len(areas) - 2, 0)
            first.process.kill()
            assert_all_drawn(second, batch, areas)
            wait_until(lambda: not list(tmp_path.glob("data/batches/*/assets")))
            wait_until(lambda: nats.streams()[0]["state"]["messages"] == 0)


def test_a_replica_whose_workers_cannot_start_gives_its_items_back(nats, replica, tmp_path):
    nats.start()
    vendor = tmp_path / "vendor.json"
    vendor.write_text('{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}}')
    with Server("--workers", 1, "--backend", "egl", "--queue", nats.url, data_dir=tmp_path / "data",
                env={"__EGL_VENDOR_LIBRARY_FILENAMES": str(vendor)}) as broken:
        cube = store(broken, CUBE)
        vendor.unlink()
        broken.workers()[0].kill()
        wait_until(lambda: not broken.get("/readyz").ok)
        batch = start(broken, [cube], size=8)
        wait_until(lambda: f"starts on {cube}" in broken.log())
        with replica() as sound:
            assert finish(sound, batch) == ("done", 1, 1, 0)


def test_a_replica_that_loses_its_folder_leaves_the_queue(nats, replica, tmp_path):
    nats.start()
    with replica() as server:
        wait_until(lambda: LINKED in server.log())
        server.data_dir.rename(tmp_path / "away")
        wait_until(lambda: "batches wait" in server.log())
        (tmp_path / "away").rename(server.data_dir)
        assert finish(server, start(server, [store(server, CUBE)], size=8)) == ("done", 1, 1, 0)


def test_a_batch_outlasts_a_queue_that_loses_everything(nats, replica, areas):
    nats.start()
    with replica() as server:
        worker = freeze_worker(server)
        batch = start(server, list(areas))
        wait_until(lambda: items_held(nats) >= 2)
        nats.stop()
        worker.resume()
        wait_until(lambda: counts(server, batch)[2] == 2)
        nats.start()
        assert_all_drawn(server, batch, areas)


def test_a_batch_outlasts_a_submitter_that_never_reached_the_queue(nats, replica, areas):
    with replica() as survivor:
        with replica() as submitter:
            batch = start(submitter, list(areas))
            submitter.process.kill()
        wait_until(lambda: f"batches wait for the queue at {nats.url}" in survivor.log())
        assert survivor.get("/readyz").ok and counts(survivor, batch) == ("running", len(areas), 0, 0)
        nats.start()
        assert_all_drawn(survivor, batch, areas)


def test_a_queue_that_hangs_holds_up_only_batches(nats, replica):
    nats.start()
    with replica() as server:
        wait_until(lambda: LINKED in server.log())
        nats.process.send_signal(signal.SIGSTOP)
        batch = start(server, [store(server, CUBE)], size=8)
        wait_until(lambda: server.render(CUBE, size=8).raise_for_status() or "batches wait" in server.log())
        assert counts(server, batch) == ("running", 1, 0, 0)
        nats.process.send_signal(signal.SIGCONT)
        assert finish(server, batch) == ("done", 1, 1, 0)


def test_restarts_neither_flood_the_queue_nor_count_against_items(nats, replica, areas):
    nats.start()
    batch = None
    for _ in range(6):
        with replica() as server:
            freeze_worker(server)
            batch = batch or start(server, list(areas), size=512)
            wait_until(lambda: items_held(nats) >= 2)
            # The batch's next items, its turn and a sweep.
            assert nats.streams()[0]["state"]["messages"] <= TURN + 2
    with replica() as server:
        assert finish(server, batch) == ("done", len(areas), len(areas), 0)


def test_a_small_batch_does_not_wait_for_a_large_one(nats, replica, areas, tmp_path):
    nats.start()
    with replica() as server:
        worker = freeze_worker(server)
        large = start(server, list(areas))
        wait_until(lambda: items_held(nats) >= 2)
        small = start(server, list(areas)[:1])
        wait_until(lambda: nats.streams()[0]["state"]["messages"] >= TURN + 2)
        worker.resume()
        finish(server, large), finish(server, small)

    def times(batch):
        return [path.stat().st_mtime_ns for path in (tmp_path / "data" / batch.removeprefix("/v1/")).glob("results/*")]
    [ended] = times(small)
    assert sum(time < ended for time in times(large)) <= 3 * TURN + 2 < len(areas)


def test_cancelling_through_one_replica_stops_another(nats, replica):
    nats.start()
    with replica() as drawing:
        batch = start(drawing, [store(drawing, CUBE)], **ENDLESS)
        wait_for_work(drawing)
        with replica() as other:
            assert other.request("DELETE", batch).json()["state"] == "cancelled"
            wait_until(lambda: "its client has gone" in drawing.log())
            assert counts(drawing, batch) == ("cancelled", 1, 0, 0)
            assert drawing.request("DELETE", batch).status_code == 204
            problem(other.get(batch), 404, "not_found")


def test_an_item_that_keeps_crashing_workers_fails(nats, replica):
    nats.start()
    with replica() as server:
        crash_an_item_until_it_is_given_up_on(server)


@pytest.mark.parametrize("losses, status", [(3, "succeeded"), (4, "failed")])
def test_an_item_that_keeps_ending_replicas_fails(nats, replica, losses, status):
    with replica() as server:
        cube = store(server, CUBE)
        batch = start(server, [cube], size=8)
    nats.start()
    with Server("--workers", 1, "--queue", nats.url, data_dir=server.data_dir.with_name("empty")) as maker:
        wait_until(lambda: LINKED in maker.log())
    # That server has made a queue for us, and has drawn nothing.
    shutil.copy(maker.data_dir / "queue-name", server.data_dir)
    stream = nats.streams()[0]["name"]
    with nats.client() as request:
        request(f"$JS.API.STREAM.PURGE.{stream}")
        request(f"{stream.replace('-', '.')}.work.{batch.rpartition('/')[2]}.{cube}")
        for _ in range(losses):
            request(request(f"$JS.API.CONSUMER.MSG.NEXT.{stream}.replicas"), "-NAK")
    with replica() as server:
        finish(server, batch)
        [item] = results(server, batch)[0]["items"]
        assert item["status"] == status
        assert status == "succeeded" or "gave up after 4 attempts" in item["error"]["detail"]


def test_items_wait_for_room_on_a_full_disk(nats, replica):
    with replica() as server:
        batch = start(server, [store(server, CUBE)], size=2048)
        # The log is a file too, and far smaller than the picture.
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (10_000, -1))
        nats.start()
        wait_until(lambda: "batch work failed" in server.log())
        assert counts(server, batch) == ("running", 1, 0, 0)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (-1, -1))
        assert finish(server, batch) == ("done", 1, 1, 0)


def test_clusters_with_their_own_folders_share_a_nats(nats, replica, areas):
    nats.start()
    with replica() as ours, Server("--workers", 1, "--queue", nats.url) as theirs:
        wait_until(lambda: LINKED in theirs.log())
        assert_all_drawn(ours, start(ours, list(areas)), areas)
        assert len(nats.streams()) == 2


def test_any_replica_answers_for_what_is_stored(nats, replica):
    nats.start()
    with replica() as one, replica() as other:
        cube = store(one, CUBE, "cube.stl")
        scene = store(other, {"nodes": [{"model": cube}]})
        assert other.post("/v1/assets", CUBE).status_code == 200
        for path in ("/v1/assets", f"/v1/assets/{cube}"):
            assert one.get(path).json() == other.get(path).json() and "cube.stl" in other.get(path).text

        picture = f"/v1/assets/{scene}/render?size=24"
        drawn = one.get(picture)
        wait_until(lambda: any(one.data_dir.glob("pictures/*/*")))
        worker = freeze_worker(other)
        cached = other.get(picture)
        worker.resume()
        assert (cached.content, cached.headers["ETag"]) == (drawn.content, drawn.headers["ETag"])

        batch = start(other, [cube, scene], size=8)
        assert finish(one, batch) == finish(other, batch) == ("done", 2, 2, 0)
        assert one.get("/v1/batches").json() == other.get("/v1/batches").json()
        assert results(one, batch) == results(other, batch)

        # Both have the model in memory by now, and one has its picture.
        pixels(other.render({"nodes": [{"model": cube}]}, size=8))
        assert one.request("DELETE", f"/v1/assets/{cube}").status_code == 204
        for server in (one, other):
            problem(server.get(f"/v1/assets/{cube}/render"), 404, "not_found")
            for reply in (server.get(picture), server.render({"nodes": [{"model": cube}]})):
                assert not reply.ok and cube in reply.text
            assert [asset["id"] for asset in server.get("/v1/assets").json()["assets"]] == [scene]


@pytest.mark.parametrize("flags, secret", [(["--user", "s3cret1", "--pass", "s3cret@:/"], "s3cret1:s3cret@:%2F"),
                                           (["--auth", "s3cret"], "s3cret")])
def test_credentials_are_used_and_never_shown(nats, replica, flags, secret):
    nats.start(*flags)
    with replica(f" NATS://{secret}@127.0.0.1:{nats.port}/\r\n") as right, \
            replica(f"nats://{secret}x@127.0.0.1:{nats.port}") as wrong:
        wait_until(lambda: "authorization" in wrong.log().lower())
        assert finish(right, start(right, [store(right, CUBE)], size=8)) == ("done", 1, 1, 0)
        for server in (right, wrong):
            assert "s3cret" not in server.log() + server.get("/v1/info").text


def test_tls_checks_the_server(nats, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-addext",
                    "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    nats.start("--tls", "--tlscert", certificate, "--tlskey", key)
    flags = "--workers", 1, "--queue", f"tls://localhost:{nats.port}"
    with Server(*flags, env={"SSL_CERT_FILE": str(certificate)}) as trusting, Server(*flags) as doubting:
        wait_until(lambda: "queue" in trusting.log() and "queue" in doubting.log())
        assert LINKED in trusting.log() and LINKED not in doubting.log()


def test_a_nats_without_jetstream_is_named(nats, replica):
    nats.start(jetstream=False)
    with replica() as server:
        wait_until(lambda: "batches wait" in server.log())
        assert "start it with --jetstream" in server.log()


@pytest.mark.parametrize("url", ["s3cret", "redis://s3cret@127.0.0.1", "nats://user:s3cret", "nats://s3cret@",
                                 "nats://s3cret@127.0.0.1:70000", "nats://s3cret@127.0.0.1,nats://127.0.0.1"])
def test_a_bad_address_is_refused_without_repeating_it(url, tmp_path):
    said = farframe("serve", "--port", 0, "--workers", 1, "--data-dir", tmp_path, "--queue", url, status=2).stderr
    assert "--queue: expected" in said and "s3cret" not in said
