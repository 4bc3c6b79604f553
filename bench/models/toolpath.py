"""The path of a printer's nozzle: very many short lines round the walls, and long ones that fill them."""

from pathlib import Path

import numpy as np

from bench.camera import Floats
from bench.models import glb
from bench.models.store import stored


def vase(lines: int) -> Floats:
    """The points of one line strip. Each layer has two fluted walls and 100 lines of infill."""
    layers, infill = 500, 100
    angle = np.linspace(0, 2 * np.pi, (lines // layers - infill) // 2)
    across = np.linspace(-0.98, 0.98, infill)
    zigzag = across + 1j * np.sqrt(1 - across**2) * (-1) ** np.arange(infill)
    path = []
    for layer, height in enumerate(np.linspace(0, 100, layers)):
        radius = 35 + 10 * np.sin(height / 16)
        wall = (radius + 2 * np.sin(12 * angle + height / 8)) * np.exp(1j * angle)
        plan = np.concatenate([wall, 0.99 * wall, (radius - 3) * zigzag * 1j ** (layer % 2)])
        path.append(np.column_stack([plan.real, np.full(len(plan), height), plan.imag]))
    return np.concatenate(path)


def model(lines: int) -> Path:
    return stored(f"toolpath-{lines}.glb", lambda: glb.line_strip(vase(lines)))
