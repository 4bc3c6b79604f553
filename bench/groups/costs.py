"""Farframe against itself: what effects, foliage and a new material cost, and what an idle server holds."""

import json
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import formats, textured, untextured
from bench.measure import FARFRAME, Contender, Result, median, race, verdict
from bench.memory import resident, wait_until_idle
from bench.models import files, foliage
from bench.models.shapes import cad, organic
from bench.models.store import stored
from bench.server import serve

EFFECTS = {"shadows": "true", "ambient_occlusion": "true", "ground": "true"}


def relative(bench: Bench, name: str, costly: Contender, plain: Contender, most: float) -> Result:
    result = race(name, {FARFRAME: costly, "plain": plain}, bench.rounds)
    if result.failures:
        return Result(name, failures={FARFRAME: "; ".join(result.failures.values())})
    return _with_cost(result, result.medians.pop("plain").milliseconds, most)


def _with_cost(result: Result, plain: float, most: float) -> Result:
    cost = result.medians[FARFRAME].milliseconds / plain
    result.columns = {"Compared with, ms": f"{plain:.1f}", "Cost": f"{cost:.2f}×",
                      **verdict(f"at most {most:g}×", cost <= most)}
    return result


def _effects(model: Callable[[], Path], bench: Bench, name: str) -> Result:
    plain = partial(bench.server.render, model())
    return relative(bench, name, partial(plain, **EFFECTS), plain, 10)


def _foliage(cards: int, options: dict[str, str], bench: Bench, name: str) -> Result:
    masked, opaque = (stored(f"foliage-{cards}-{mode}.glb", partial(foliage.tree, cards, mode))
                      for mode in ("MASK", "OPAQUE"))
    return relative(bench, name, partial(bench.server.render, masked, **options),
                    partial(bench.server.render, opaque, **options), 4)


def _first_picture(material: dict[str, object], bench: Bench, name: str) -> Result:
    """Each round has a new server, whose one worker has drawn only a plain sphere."""
    def sphere(look: dict[str, object]) -> bytes:
        return json.dumps({"nodes": [{"mesh": {"shape": "sphere"}, "material": look}]}).encode()

    first, second = [], []
    for _ in range(bench.rounds):
        with serve(bench.binary, "--workers", "1") as server:
            server.request("POST", "/v1/render", sphere({}))
            first.append(server.request("POST", "/v1/render", sphere(material)))
            second.append(server.request("POST", "/v1/render", sphere(material)))
    return _with_cost(Result(name, medians={FARFRAME: median(first)}),
                      statistics.median(sample.milliseconds for sample in second), 1.25)


def _idle_memory(bench: Bench, name: str) -> Result:
    with serve(bench.binary, "--workers", "2") as server:
        wait_until_idle(server.pid)
        whole, shared_once = resident(server.pid)
    return Result(name, columns={"Notes": f"{shared_once / 1e6:.0f} MB; {whole / 1e6:.0f} MB as a sum of resident sets",
                                 **verdict("under 60 MB", shared_once < 60e6)})


PLAIN_MODELS: dict[str, Callable[[], Path]] = {
    "STL, organic, 5,000": partial(untextured.model, "stl", files.stl, organic, 5_000),
    "STL, organic, 100,000": partial(untextured.model, "stl", files.stl, organic, 100_000),
    "STL, cad, 100,000": partial(untextured.model, "stl", files.stl, cad, 100_000),
    "GLB, 500 parts": partial(formats.many_part_glb, 500),
    "GLB, five 256 px PNG": partial(textured.model, 5_000, 256, "PNG"),
}
MATERIALS: dict[str, dict[str, object]] = {
    "metal": {"metallic": 1, "roughness": 0.3},
    "translucent": {"opacity": 0.5},
    "glass": {"transmission": 1, "roughness": 0},
}

CASES = [
    *(Case(f"Shadows, occlusion and ground, {name}", partial(_effects, model)) for name, model in PLAIN_MODELS.items()),
    *(Case(f"Foliage against opaque, {cards:,} cards{label}", partial(_foliage, cards, options))
      for label, options in (("", {}), (", shadows", {"shadows": "true"})) for cards in (10_000, 100_000)),
    *(Case(f"First picture against second, {name}", partial(_first_picture, look)) for name, look in MATERIALS.items()),
    Case("Idle server with two workers", _idle_memory),
]
