"""A set of PBR textures with detail at every scale, so that they compress and decode as photographed ones do."""

import io

import numpy as np
from PIL import Image

from bench.camera import Floats
from bench.models.shapes import unit


def _noise(side: int, seed: int, falloff: float) -> Floats:
    """Tiles, has a deviation of 1, and an amplitude of 1 / frequency ** falloff."""
    frequency = np.hypot(np.fft.fftfreq(side, 1.0)[:, None], np.fft.rfftfreq(side, 1.0))
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side)))
    noise = np.fft.irfft2(spectrum / np.maximum(frequency, 4 / side) ** falloff)
    scaled: Floats = (noise - noise.mean()) / noise.std()
    return scaled


def worn_paint(side: int, image_format: str) -> dict[str, bytes]:
    """Five image files, by glTF's name for their slot in a material."""
    wear, grain, height = _noise(side, 1, 1.6), _noise(side, 2, 1.3), _noise(side, 3, 2.2)
    bare = np.clip(4 * (wear - 0.5), 0, 1)
    paint, metal = np.array([0.7, 0.3, 0.15]), np.array([0.75, 0.72, 0.66])
    slopes = [gradient * side / 100 for gradient in np.gradient(height)]
    normals = unit(np.dstack([*slopes, np.ones_like(height)]).reshape(-1, 3)).reshape(side, side, 3)
    maps = {
        "baseColorTexture": (paint + bare[..., None] * (metal - paint)) * (1 + 0.08 * grain[..., None]),
        "metallicRoughnessTexture": np.dstack([np.ones_like(bare), 0.55 - 0.2 * bare + 0.05 * grain, bare]),
        "normalTexture": 0.5 + 0.5 * normals,
        "occlusionTexture": np.dstack([0.9 + 0.1 * height] * 3),
        "emissiveTexture": np.clip(-2 - wear, 0, 1)[..., None] * [0.3, 1, 1.6],
    }
    return {slot: _encode(values, image_format) for slot, values in maps.items()}


def _encode(values: Floats, image_format: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray((255 * values.clip(0, 1)).round().astype(np.uint8)).save(file, image_format, quality=90)
    return file.getvalue()
