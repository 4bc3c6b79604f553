"""Starting batches, and reading how they end."""

import io
import json
import zipfile
from contextlib import suppress

import psutil

from harness import wait_until
from library import CUBE, store

# Long enough to be under way whenever a test looks. No test waits for it to end.
ENDLESS = {"size": 8192, "fidelity": "high"}


def start(server, assets, **options):
    reply = server.post("/v1/batches", {"assets": assets, "options": options})
    assert reply.status_code == 202, reply.text
    assert reply.headers["Location"] == "/v1/batches/" + reply.json()["id"]
    return reply.headers["Location"]


def counts(server, batch):
    status = server.get(batch).json()
    return status["state"], status["total"], status["succeeded"], status["failed"]


def finish(server, batch):
    wait_until(lambda: counts(server, batch)[0] != "running")
    return counts(server, batch)


def results(server, batch):
    archive = zipfile.ZipFile(io.BytesIO(server.get(batch + "/results.zip").content))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert len(files) == len(archive.namelist())
    return json.loads(files.pop("report.json")), files


def wait_for_work(server):
    worker = wait_until(server.workers)[0]
    spent = sum(worker.cpu_times()[:2])
    wait_until(lambda: sum(worker.cpu_times()[:2]) > spent + 0.2)


def crash_an_item_until_it_is_given_up_on(server):
    idle = server.workers()[0].memory_info().rss
    batch = start(server, [store(server, CUBE)], **ENDLESS)

    def has_ended():
        # A worker that is only starting, or idle, holds far less.
        for worker in server.workers():
            with suppress(psutil.NoSuchProcess):
                if worker.memory_info().rss > idle + (60 << 20):
                    worker.kill()
        return counts(server, batch)[0] == "done"

    wait_until(has_ended)
    assert "gave up after 3 attempts" in results(server, batch)[0]["items"][0]["error"]["detail"]
