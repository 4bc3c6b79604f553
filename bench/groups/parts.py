"""Farframe against itself: what measuring a model costs beside its thumbnail."""

import io
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import untextured
from bench.groups.costs import relative
from bench.measure import Result, Sample
from bench.models import files
from bench.models.shapes import cad, organic
from bench.models.store import restamp


def _measure(bench: Bench, path: Path) -> Sample:
    """A picture of one pixel comes with the measures, since a file that is not stored has no other way to them."""
    restamp(path)
    sample = bench.server.post("/v1/render?measures&size=1", path)
    return replace(sample, picture=zipfile.ZipFile(io.BytesIO(sample.picture)).read("picture.png"))


def _measures(shape: untextured.Shape, bench: Bench, name: str) -> Result:
    path = untextured.model("stl", files.stl, shape, 1_000_000)
    return relative(bench, name, partial(_measure, bench, path), partial(bench.server.render, path), 3)


CASES = [Case(f"Measures against a thumbnail, STL, {shape.__name__}, 1,000,000", partial(_measures, shape))
         for shape in (organic, cad)]
