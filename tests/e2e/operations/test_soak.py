"""The soak passes on a sound server, and each of its checks can fail."""

import hashlib
import http.server
import os
import random
import shutil
import subprocess
import threading
from contextlib import ExitStack, closing
from dataclasses import replace

import psutil
import pytest

from harness import BINARY, PATIENCE, ROOT, Server, png, wait_until
from wire import Connection
from workers import stopped_worker

from bench.soaking import audit, target
from bench.soaking.cases import Case, Stored, make_case
from bench.soaking.client import Answer, Client, Request
from bench.soaking.ledger import Fault, Ledger
from bench.soaking.load import Load
from bench.soaking.pictures import Card, check_picture, store_models
from bench.soaking.viewers import Viewer

CARD = Card(64, (3, 5, 40, 60), b"\x10\x20\x30", b"\xf0\xe0\xd0")
DRAW_CARD = Case(Request("POST", "/v1/render", CARD.file()), lambda answer: check_picture(answer.body, CARD.pixels()))


@pytest.fixture(scope="module")
def server():
    with Server("--workers", 2, "--max-body", "64MB") as running:
        yield running


@pytest.fixture
def client(server):
    with closing(Client(server.port)) as opened:
        yield opened


@pytest.fixture
def ledger():
    return Ledger(PATIENCE)


def test_a_short_run_fails_only_on_the_limit_that_it_cannot_meet(tmp_path):
    done = subprocess.run([ROOT / "bench/soak", "--requests", "90", "--rounds", "3", "--idle-limit", "1"], text=True,
                          capture_output=True, env={**os.environ, "FARFRAME_BINARY": BINARY, "TMPDIR": tmp_path})
    # So short a warm-up does not fill the caches.
    faults = [line for line in done.stdout.split("\n\n")[-1].splitlines() if not line.startswith("growth")]
    assert [line.partition(":")[0] for line in faults] == ["idle memory", "FAILED"], done.stdout + done.stderr
    assert done.returncode == 1


def test_each_picture_is_told_from_another_requests(client, ledger):
    stored = Stored(store_models(client))
    cases = [case for case in (make_case(1, number, stored) for number in range(40)) if case.pictures]
    answers = [client.ask(case.request) for case in cases]
    assert {case.pictures for case in cases} == {1, 3}
    for case, own in zip(cases, answers):
        case.check(own)
        for other in random.sample([answer for answer in answers if answer.body != own.body], 3):
            with pytest.raises(Fault, match="wrong picture"):
                case.check(other)


def test_one_wrong_level_in_one_pixel_is_noticed():
    pixels = CARD.pixels()
    pixels[9, 9, 0] += 1
    with pytest.raises(Fault, match="wrong picture: 1 pixels differ"):
        check_picture(png(pixels), CARD.pixels())


def test_a_wrong_final_frame_is_noticed(server, ledger):
    with closing(Viewer(server.port, ledger)) as viewer:
        viewer.send("scene", scene=CARD.scene())
        viewer.expect(CARD.pixels())
        viewer.send("scene", scene=replace(CARD, color=b"abc").scene())
        with pytest.raises(Fault, match="wrong picture"):
            viewer.expect(CARD.pixels())


def test_a_request_that_hangs_is_noticed(ledger):
    with Server("--workers", 1) as server, closing(Client(server.port, patience=0.3)) as client:
        stopped_worker(server)
        with pytest.raises(Fault, match="unanswered"):
            Load(ledger).see_through(client, DRAW_CARD)


@pytest.mark.parametrize("answer, check", [
    (b"", "unanswered"),
    (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", "unanswered"),
    (b"HTTP/1.1 500 Oops\r\n\r\nthe worker was ended by signal 9", "wrong answer"),
    (b'HTTP/1.1 429 Busy\r\n\r\n{"code": "busy"}', "wrong answer"),
])
def test_an_answer_that_no_kill_explains_is_noticed(ledger, answer, check):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(answer)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as stub:
        threading.Thread(target=stub.handle_request).start()
        Load(ledger).work_through(stub.server_port, iter([7]), lambda number: DRAW_CARD)
    assert [fault.partition(":")[0] for fault in ledger.faults] == [check]


def test_a_mistake_with_the_wrong_code_is_noticed(client):
    stored = Stored(store_models(client))
    case, answer = next((case, answer) for case in (make_case(1, number, stored) for number in range(100))
                        if case.check and (answer := client.ask(case.request)).status >= 400)
    with pytest.raises(Fault, match="wrong answer"):
        case.check(Answer(answer.status, answer.headers, b'{"code": "other"}'))


def test_a_lost_or_changed_asset_is_noticed(server, client, ledger):
    cards = [replace(CARD, side=side) for side in (70, 71, 72)]
    ids = [server.post("/v1/assets", card.file()).json()["id"] for card in cards]
    assert ids[0] == hashlib.sha256(cards[0].file()).hexdigest()
    shutil.rmtree(next(server.data_dir.rglob(ids[1])))
    content = next(server.data_dir.rglob(ids[2])) / "content"
    content.unlink()
    content.write_bytes(cards[0].file())
    audit.check_assets(client, Stored([], list(zip(ids, cards))), ledger)
    assert [fault[-65:-1] for fault in ledger.faults] == ids[1:] and ledger.counts["lost asset"] == 2
    with pytest.raises(Fault, match="lost asset"):
        audit.check_batch(client, "0" * 32, {}, ledger)


def test_growth_and_work_that_never_ends_are_noticed():
    def grown():
        return [str(fault).split()[1] for fault in audit.growth(warm, soaked.sample())]

    with Server("--workers", 2) as server, ExitStack() as held:
        soaked = target.Target(psutil.Process(server.pid), server.port)
        warm = soaked.sample()
        assert grown() == []
        upload = held.enter_context(Connection(server))
        wait_until(lambda: grown() == ["server_descriptors"])
        upload.begin("POST /v1/render", f"Content-Length: {20 * audit.MB}")
        upload.send(bytes(10 * audit.MB))
        wait_until(lambda: grown() == ["server_memory", "server_descriptors"])
        server.render(CARD.file(), size=4000)
        assert "worker_memory" in grown()
        with pytest.raises(Fault, match="never idle.*upload_bytes"):
            soaked.wait_until_idle(patience=0)
    assert len(list(audit.growth(warm, replace(warm, worker_descriptors=warm.worker_descriptors + 1)))) == 1


def test_a_server_that_dies_is_noticed(tmp_path, ledger):
    with target.serve(BINARY, tmp_path, ledger) as soaked:
        soaked.process.kill()
    assert ledger.counts["server failed"] == 1


def test_a_run_ends_at_its_deadline(client):
    ledger = Ledger(-1)
    Load(ledger).see_through(client, DRAW_CARD)
    assert ledger.must_stop() and not ledger.counts
