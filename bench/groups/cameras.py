"""A file to decoded colour, depth and id arrays from 24 cameras, against pyrender."""

import base64
import io
import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bench.camera import FOV, Camera, fit
from bench.case import Bench, Case
from bench.groups import formats, textured, untextured
from bench.measure import FARFRAME, Contender, Failure, Result, Sample, Stopwatch, race
from bench.models import glb
from bench.models.shapes import organic
from bench.models.store import restamp
from bench.peers.peer import placed_points, read_parts
from bench.server import Server
from bench.views import View, montage

if TYPE_CHECKING:
    from bench.peers.pyrender_peer import Pyrender

TARGET = 3.0
PASSES = ("color", "depth", "id")


def _camera_json(camera: Camera) -> dict[str, object]:
    _, up, back, eye = camera.pose[:3].T
    return {"position": eye.tolist(), "target": (eye - back).tolist(), "up": up.tolist(), "fov": FOV}


def _farframe(server: Server, path: Path, cameras: list[Camera]) -> Sample:
    restamp(path)
    server.connect()
    names = [f"view{number}" for number in range(len(cameras))]
    stopwatch = Stopwatch()
    scene = json.dumps({
        "output": {"passes": PASSES, "format": "npy", "ids": "parts"},
        "nodes": [{"model": "data:model/gltf-binary;base64," + base64.b64encode(path.read_bytes()).decode()}],
        "views": [{"name": name, "camera": _camera_json(camera)} for name, camera in zip(names, cameras)],
    })
    reply = server.request("POST", "/v1/render", scene.encode())
    try:
        with zipfile.ZipFile(io.BytesIO(reply.picture)) as archive:
            views = [View(*(np.load(archive.open(f"{name}.{kind}.npy")) for kind in PASSES)) for name in names]
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise Failure(f"the answer is not a zip of every view and pass: {error}") from error
    return Sample(stopwatch.milliseconds(), montage(views, cameras), reply.stages)


def _pyrender(peer: "Pyrender", path: Path, cameras: list[Camera]) -> Sample:
    peer.clear()
    stopwatch = Stopwatch()
    views = peer.views(path, cameras)
    return Sample(stopwatch.milliseconds(), montage(views, cameras), variant="two renders a view")


def _run(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    path = model()
    points = placed_points(read_parts(path))
    cameras = [fit(points, azimuth, elevation) for elevation in (-10, 20, 50) for azimuth in range(0, 360, 45)]
    contenders: dict[str, Contender] = {FARFRAME: partial(_farframe, bench.server, path, cameras)}
    if "pyrender" in bench.peers:
        contenders["pyrender"] = partial(bench.peers["pyrender"].run, _pyrender, path, cameras)
    return race(name, contenders, bench.rounds, TARGET)


CASES = [
    Case("24 cameras, organic, 100,000", partial(_run, partial(untextured.model, "glb", glb.plain, organic, 100_000))),
    Case("24 cameras, 27 parts", partial(_run, partial(formats.many_part_glb, 27))),
    Case("24 cameras, five 256 px PNG", partial(_run, partial(textured.model, 5_000, 256, "PNG"))),
]
