"""The evidence that all contenders drew the same thing."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from bench.measure import FARFRAME, Result

CELL = 256
CAPTION = 30


def _open(picture: bytes) -> Any:
    return Image.open(io.BytesIO(picture)).convert("RGBA")


def _silhouettes(result: Result) -> tuple[Any, dict[str, Any]]:
    """Farframe's, and each peer's."""
    masks = {who: np.asarray(_open(sample.outline or sample.picture))[..., 3] >= 127
             for who, sample in result.medians.items()}
    return masks.pop(FARFRAME), masks


def overlaps(result: Result) -> dict[str, float]:
    """For each peer, the intersection over union of its silhouette and Farframe's."""
    if result.ratio() is None:
        return {}
    ours, masks = _silhouettes(result)
    return {who: (mask & ours).sum() / max(1, (mask | ours).sum()) for who, mask in masks.items()}


def coverage(result: Result, peer: str) -> float:
    """The pixels that a peer covers, as a share of those that Farframe does."""
    ours, masks = _silhouettes(result)
    return float(masks[peer].sum() / max(1, ours.sum()))


def drop_other_pictures(result: Result) -> None:
    """A peer that lost much of the model, or drew it elsewhere, did other work. It counts as having failed."""
    for who, overlap in overlaps(result).items():
        if overlap < 0.5:
            del result.medians[who]
            result.failures[who] = f"its picture overlaps Farframe's by only {overlap:.0%}"


def write_sheet(results: list[Result], path: Path) -> None:
    """Each case's pictures side by side, in the report's order."""
    per_case = max(1, *(len(result.medians) for result in results))
    per_row = 6 // per_case
    sheet = Image.new("RGB", (6 * CELL, -(-len(results) // per_row) * (CELL + CAPTION)), "white")
    pen = ImageDraw.Draw(sheet)
    for place, result in enumerate(results):
        overlap = overlaps(result)
        for column, (who, sample) in enumerate(result.medians.items()):
            x, y = (place % per_row * per_case + column) * CELL, place // per_row * (CELL + CAPTION)
            image = _open(sample.picture)
            image.thumbnail((CELL, CELL))
            sheet.paste(image, (x, y + CAPTION), image)
            note = f", overlap {overlap[who]:.1%}" if who in overlap else ""
            pen.text((x + 4, y + 2), f"{result.name}\n{who}{note}", "black")
    sheet.save(path)
