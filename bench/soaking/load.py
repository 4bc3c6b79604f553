"""Sends each request until it has its real answer, at ten times the pace that the server takes work."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from bench.soaking.cases import Case
from bench.soaking.client import Answer, Client
from bench.soaking.ledger import Fault, Ledger
from bench.soaking.target import WAITING, WORKERS

OVERLOAD = 10
CLIENTS = OVERLOAD * (WORKERS + WAITING)


class Load:
    """One round, shared by all its clients."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._start, self._answered_before = time.monotonic(), ledger.counts["answered"]

    def work_through(self, port: int, numbers: Iterator[int], make: Callable[[int], Case]) -> None:
        with closing(Client(port)) as client:
            for number in numbers:
                if self._ledger.must_stop():
                    return
                try:
                    self.see_through(client, make(number))
                except Fault as fault:
                    self._ledger.fail(fault, f"request {number}")

    def see_through(self, client: Client, case: Case) -> None:
        if not case.check:
            client.hang_up_after(case.request)
            return self._ledger.count("hung up")
        while not self._ledger.must_stop():
            sent = time.monotonic()
            answer = client.ask(case.request)
            if answer.status == 429:
                self._back_off(answer)
            elif self._was_killed(answer, sent):
                self._ledger.count("killed")
            else:
                self._ledger.count("answered")
                case.check(answer)
                self._ledger.count("pictures", case.pictures)
                self._ledger.count("cached", answer.headers.get("Server-Timing", "").startswith("cache"))
                return self._ledger.count("mistakes", answer.status >= 400)

    def _back_off(self, answer: Answer) -> None:
        """Not for as long as Retry-After asks, which would end the overload."""
        if answer.json()["code"] != "busy" or not answer.headers.get("Retry-After", "").isdigit():
            raise Fault("wrong answer", f"{answer} is not a proper refusal")
        self._ledger.count("busy")
        counts = self._ledger.counts
        taken_a_second = (counts["answered"] - self._answered_before + 10) / (time.monotonic() - self._start + 0.1)
        # The load falls off at the end of each round, so it is made up for until the whole run is ahead.
        pace = OVERLOAD * (2.5 if counts["busy"] < OVERLOAD * counts["answered"] else 1)
        time.sleep(min(1, random.uniform(0.5, 1.5) * CLIENTS / (pace * taken_a_second)))

    def _was_killed(self, answer: Answer, sent: float) -> bool:
        """A request may fail only because we killed its worker."""
        if answer.is_whole and not (answer.status == 500 and b"signal 9" in answer.body):
            return False
        if not self._ledger.kills_since(sent):
            raise Fault("wrong answer" if answer.is_whole else "unanswered", f"{answer} failed, with no worker killed")
        return True
