"""A case, and what it needs to time itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.measure import FARFRAME, Contender, Result, race
from bench.peers.process import PeerProcess, thumbnail
from bench.server import Server


@dataclass(frozen=True)
class Bench:
    binary: Path
    server: Server
    peers: Mapping[str, PeerProcess]
    rounds: int

    def thumbnail(self, name: str, path: Path, target: float | None) -> Result:
        """File to 512 px PNG, by Farframe with its default look and by each peer."""
        contenders: dict[str, Contender] = {FARFRAME: partial(self.server.render, path)}
        contenders |= {who: partial(peer.run, thumbnail, path) for who, peer in self.peers.items()}
        return race(name, contenders, self.rounds, target)


@dataclass(frozen=True)
class Case:
    """Nothing is generated or timed until `run` is called with the bench and the name."""

    name: str
    run: Callable[[Bench, str], Result]


def thumbnail_case(name: str, model: Callable[[], Path], target: float | None) -> Case:
    return Case(name, lambda bench, name: bench.thumbnail(name, model(), target))
