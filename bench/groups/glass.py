"""A knot in a ball of solid glass. Farframe refracts it, which the peers do not."""

from dataclasses import replace
from pathlib import Path

from bench.groups import real
from bench.models import glb
from bench.models.shapes import ball, organic
from bench.models.store import stored


def _paperweight() -> Path:
    knot = organic(20_000)
    return stored("paperweight.glb", lambda: glb.under_glass(replace(knot, positions=knot.positions / 60), ball(64)))


CASES = real.cases_of({"paperweight": _paperweight})
