"""Any real models, each to a 512 px PNG and as a moving 720p frame. The peers are given Farframe's own camera."""

import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bench.camera import SIZE, Y_UP, Z_UP, Camera, orbit
from bench.case import Bench, Case
from bench.groups.stream import race_frames
from bench.groups.stream_client import HEIGHT, WIDTH, Client
from bench.measure import FARFRAME, Contender, Failure, Result, race
from bench.models import real
from bench.peers.process import thumbnail
from bench.server import Server
from bench.sheet import drop_other_pictures

TARGET, GLASS_TARGET = 4.0, 2.0
UP_AXES = {"y": Y_UP, "z": Z_UP}


def _cameras(server: Server, body: Path, size: tuple[int, int], turns: Iterable[float]) -> tuple[str, list[Camera]]:
    """The model's up axis, and Farframe's automatic camera in the file's coordinates, turned by each of `turns`."""
    facts = json.loads(server.post("/v1/assets", body).picture)
    up = facts["up"] if facts["up"] in UP_AXES else "y"
    with closing(Client(server.port, facts["id"], up=up)) as client:
        fitted = client.fitted_camera(*size)
    # The stored copy would stay ready in a worker, which the timed uploads are not to gain from.
    server.request("DELETE", f"/v1/assets/{facts['id']}", status=204)
    bounds = np.array([facts["bounds"]["min"], facts["bounds"]["max"]])
    return up, [orbit(np.array(fitted["target"]), fitted["distance"], fitted["azimuth"] + turn, fitted["elevation"],
                      UP_AXES[up], bounds) for turn in turns]


def _with_outline(result: Result, server: Server, body: Path, up: str, size: tuple[int, int]) -> Result:
    """Farframe's silhouette comes from its ids, in which glass is solid, as the peers draw it."""
    if FARFRAME in result.medians:
        ids = server.render(body, up=up, width=str(size[0]), height=str(size[1]), **{"pass": "id"})
        result.medians[FARFRAME] = replace(result.medians[FARFRAME], outline=ids.picture)
    return result


def _still(bench: Bench, name: str, path: Path, body: Path, target: float) -> Result:
    up, (camera,) = _cameras(bench.server, body, (SIZE, SIZE), [0])
    contenders: dict[str, Contender] = {FARFRAME: partial(bench.server.render, body, up=up)}
    contenders |= {who: partial(peer.run, thumbnail, path, camera) for who, peer in bench.peers.items()}
    return _with_outline(race(name, contenders, bench.rounds, target), bench.server, body, up, (SIZE, SIZE))


def _frame(bench: Bench, name: str, path: Path, body: Path, target: float) -> Result:
    """The last frame of the turn, whose picture is kept, is from the automatic camera."""
    up, cameras = _cameras(bench.server, body, (WIDTH, HEIGHT), range(60, 361, 60))
    result = race_frames(bench, name, path, body, cameras, target)
    return _with_outline(result, bench.server, body, up, (WIDTH, HEIGHT))


def _run(kind: str, work: Callable[[Bench, str, Path, Path, float], Result], model: Callable[[], Path], bench: Bench,
         name: str) -> Result:
    path = model()
    glass = real.has_glass(path)
    with tempfile.TemporaryDirectory(prefix="farframe-bench-") as scratch:
        try:
            result = work(bench, name, path, real.upload(path, Path(scratch)), GLASS_TARGET if glass else TARGET)
        except Failure as failure:
            result = Result(name, failures={FARFRAME: str(failure)})
    drop_other_pictures(result)
    result.kind = f"{kind} with glass" if glass else kind
    return result


def cases_of(models: Mapping[str, Callable[[], Path]]) -> list[Case]:
    return [Case(f"{kind}, {name}", partial(_run, kind, work, model))
            for kind, work in (("PNG", _still), ("Frame", _frame)) for name, model in models.items()]


def cases(places: Iterable[Path]) -> list[Case]:
    return cases_of({name: partial(Path, path) for name, path in real.find(places).items()})
