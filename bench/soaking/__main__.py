"""Overloads a server of its own with good and bad requests and open streams, while it kills that server's workers."""

import argparse
import os
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from bench.soaking import audit
from bench.soaking.audit import MB
from bench.soaking.cases import Stored, make_case
from bench.soaking.client import Client
from bench.soaking.ledger import Fault, Ledger
from bench.soaking.load import CLIENTS, Load
from bench.soaking.pictures import store_models
from bench.soaking.target import Sample, Target, serve
from bench.soaking.viewers import keep_viewing

VIEWERS, WARM_UP_ROUNDS = 3, 2
CHECKS = ["wrong picture", "wrong answer", "unanswered", "lost asset", "growth", "idle memory", "never idle",
          "server failed", "out of time"]


def run_round(target: Target, numbers: range, seed: int, stored: Stored, spared: psutil.Process | None,
              ledger: Ledger) -> None:
    load, done, queue = Load(ledger), threading.Event(), iter(numbers)
    with ThreadPoolExecutor(CLIENTS + VIEWERS + 1) as threads:
        beside = [threads.submit(keep_viewing, target.port, stored, done, ledger) for _ in range(VIEWERS)]
        beside.append(threads.submit(target.keep_killing, spared, done, ledger))
        try:
            for client in [threads.submit(load.work_through, target.port, queue,
                                          lambda number: make_case(seed, number, stored)) for _ in range(CLIENTS)]:
                client.result()
        except BaseException:
            ledger.deadline = 0
            raise
        finally:
            done.set()
        for thread in beside:
            thread.result()


def come_to_rest(target: Target, stored: Stored, spared: psutil.Process | None, ledger: Ledger) -> Sample:
    """Leaves the same things running each time: the spared worker, a fresh one, and none for streams."""
    with closing(Client(target.port)) as client:
        while stored.batches:
            try:
                audit.check_batch(client, *stored.batches.pop(), ledger)
            except Fault as fault:
                ledger.fail(fault, "a batch")
    target.wait_until_idle()
    target.kill(target.others_than(spared), ledger)
    time.sleep(3.5)  # The server keeps spare buffers for three seconds.
    target.wait_until_idle()
    time.sleep(0.1)  # It has yet to close our connection.
    return target.sample()


def show(name: str, sample: Sample) -> None:
    print(f"| {name} | {sample.server_memory / MB:.1f} | {sample.worker_memory / MB:.1f} | {sample.server_descriptors} "
          f"| {sample.worker_descriptors} | {sample.pss / MB:.0f} |", flush=True)


def soak(target: Target, arguments: argparse.Namespace, ledger: Ledger) -> None:
    print("| At rest | Server, MB | Largest worker, MB | Server's descriptors | A worker's | PSS of all, MB |")
    print("| --- | --- | --- | --- | --- | --- |")
    samples = [target.sample()]
    show("at the start", samples[0])
    with closing(Client(target.port)) as client:
        stored = Stored(store_models(client))
    spared = None
    for index in range(arguments.rounds):
        numbers = range(*(arguments.requests * edge // arguments.rounds for edge in (index, index + 1)))
        started = time.monotonic()
        run_round(target, numbers, arguments.seed, stored, spared, ledger)
        ledger.count("milliseconds", round(1000 * (time.monotonic() - started)))
        if time.monotonic() > ledger.deadline:
            raise Fault("out of time", f"round {index + 1} was not done within {arguments.minutes:g} minutes")
        if ledger.must_stop():
            return
        samples.append(come_to_rest(target, stored, spared, ledger))
        # A leak in a worker only shows if it lives on.
        spared = min(target.process.children(), key=psutil.Process.create_time)
        age = f", worker {time.time() - spared.create_time():.0f} s old"
        show(f"after {numbers.stop:,}{' (warm-up)' if index < WARM_UP_ROUNDS else ''}{age}", samples[-1])
    with closing(Client(target.port)) as client:
        audit.check_assets(client, stored, ledger)
    for fault in audit.growth(samples[WARM_UP_ROUNDS], samples[-1]):
        ledger.fail(fault, "after the warm-up")
    audit.check_idle(max(samples, key=lambda sample: sample.pss), arguments.idle_limit)


def report(ledger: Ledger) -> None:
    counts = ledger.counts
    seconds, sent = counts["milliseconds"] / 1000, counts["answered"] + counts["busy"] + counts["killed"]
    rows = {
        "Requests": f"{counts['answered']:,} answered, {counts['mistakes']:,} of them mistakes; "
                    f"{counts['hung up']:,} hung up",
        "Load": f"{sent:,} sent in {seconds:.0f} s by {CLIENTS} clients, {sent / max(1, counts['answered']):.1f} for "
                f"each that was taken; {counts['busy']:,} got 429 and were sent again",
        "Pictures that were right": f"{counts['pictures']:,} in answers, {counts['cached']:,} of them cached; "
                                    f"{counts['batch items']:,} in batches; {counts['finals']:,} final frames",
        "Streams": f"{counts['streams']:,}; {counts['streams given up']} closed after three deaths in a row",
        "Workers killed": f"{len(ledger.kills):,}, which failed {counts['killed']:,} requests that were sent again",
        "Assets intact": f"{counts['assets']:,}",
        "Faults": ", ".join(f"{check} {counts[check]}" for check in CHECKS)}
    print("\n| What | Seen |\n| --- | --- |", *(f"| {name} | {text} |" for name, text in rows.items()), sep="\n")
    print("", *ledger.faults, "FAILED" if ledger.faults else "Passed", sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser("bench/soak", description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--requests", type=int, default=20_000, help="how many, not counting those sent again")
    parser.add_argument("--rounds", type=int, default=8, help="memory is measured after each; two are the warm-up")
    parser.add_argument("--minutes", type=float, default=30, help="the run fails if it takes longer")
    parser.add_argument("--idle-limit", type=float, default=250, help="the most PSS at rest, in MB")
    parser.add_argument("--seed", type=int, default=1, help="chooses the requests")
    arguments = parser.parse_args()
    if not WARM_UP_ROUNDS < arguments.rounds <= arguments.requests:
        parser.error(f"--rounds must be more than {WARM_UP_ROUNDS}, and no more than --requests")
    ledger, folder = Ledger(60 * arguments.minutes), Path(tempfile.mkdtemp(prefix="farframe-soak-"))
    try:
        with serve(Path(os.environ["FARFRAME_BINARY"]), folder, ledger) as target:
            soak(target, arguments, ledger)
    except Fault as fault:
        ledger.fail(fault, "the run ended there")
    finally:
        shutil.rmtree(folder / "data" if ledger.faults else folder, ignore_errors=True)
    report(ledger)
    if ledger.faults:
        print(f"The server's log is {folder / 'server.log'}", file=sys.stderr)
    return 1 if ledger.faults else 0


if __name__ == "__main__":
    sys.exit(main())
