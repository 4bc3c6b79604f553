"""Timing contenders against each other."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

FARFRAME = "Farframe"
# A peer compiles its shaders in the first, and Farframe's workers may take turns.
WARM_UP_ROUNDS = 2


class Failure(Exception):
    """A contender could not do the work. The run goes on without it."""


@dataclass(frozen=True)
class Sample:
    milliseconds: float
    picture: bytes  # An image file, for the contact sheet.
    stages: Mapping[str, float] = field(default_factory=dict)
    variant: str = ""
    outline: bytes = b""  # An image whose alpha is the silhouette, where the picture's is not.


Contender = Callable[[], Sample]


@dataclass
class Result:
    """One row of the report."""

    name: str
    target: float | None = None
    medians: dict[str, Sample] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # Further figures that a group reports.
    kind: str = ""  # The ratios of each kind are summed up below the table.

    def ratio(self) -> float | None:
        peers = [sample.milliseconds for name, sample in self.medians.items() if name != FARFRAME]
        return min(peers) / self.medians[FARFRAME].milliseconds if peers and FARFRAME in self.medians else None


def verdict(target: str, is_met: bool) -> dict[str, str]:
    """The column for a target that is no ratio to a peer."""
    return {"Target": f"{target}, {'met' if is_met else 'missed'}"}


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    def milliseconds(self) -> float:
        return (time.perf_counter() - self._start) * 1000


def median(samples: list[Sample]) -> Sample:
    last = samples[-1]
    stages = {name: statistics.median(sample.stages.get(name, 0) for sample in samples) for name in last.stages}
    return replace(last, milliseconds=statistics.median(sample.milliseconds for sample in samples), stages=stages)


def race(name: str, contenders: Mapping[str, Contender], rounds: int, target: float | None = None) -> Result:
    """Runs each contender once a round, so that a slow spell of the machine falls on all alike."""
    result = Result(name, target)
    samples: dict[str, list[Sample]] = {who: [] for who in contenders}
    for _ in range(WARM_UP_ROUNDS + rounds):
        for who, contender in contenders.items():
            if who not in result.failures and not _far_behind(who, samples):
                try:
                    samples[who].append(contender())
                except Failure as failure:
                    result.failures[who] = str(failure)
                    del samples[who]
        if FARFRAME in result.failures and all(len(taken) > WARM_UP_ROUNDS for taken in samples.values()):
            break
    result.medians = {who: median(taken[WARM_UP_ROUNDS:]) for who, taken in samples.items()}
    return result


def _far_behind(who: str, samples: Mapping[str, list[Sample]]) -> bool:
    """Whether more rounds of this peer would take long and could not change the ratio."""
    if who == FARFRAME or len(samples[who]) <= WARM_UP_ROUNDS:
        return False
    best = {peer: min(sample.milliseconds for sample in taken) for peer, taken in samples.items() if peer != FARFRAME}
    return best[who] > max(200, 2 * min(best.values()))
