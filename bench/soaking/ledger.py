"""What a run has seen. Any thread may write to it."""

import threading
import time
from collections import Counter

MOST_FAULTS = 50


class Fault(Exception):
    """Something that must never happen. `check` is the promise that it breaks."""

    def __init__(self, check: str, detail: str) -> None:
        super().__init__(f"{check}: {detail}")
        self.check = check


class Ledger:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.kills: list[float] = []  # When each worker was killed.
        self._lock = threading.Lock()

    def count(self, name: str, amount: int = 1) -> None:
        with self._lock:
            self.counts[name] += amount

    def fail(self, fault: Fault, where: str) -> None:
        self.count(fault.check)
        self.faults.append(f"{fault} ({where})")

    def kills_since(self, moment: float) -> int:
        """A little earlier too, since the server takes a moment to learn of a death."""
        return sum(kill > moment - 0.5 for kill in self.kills)

    def must_stop(self) -> bool:
        return len(self.faults) >= MOST_FAULTS or time.monotonic() > self.deadline
