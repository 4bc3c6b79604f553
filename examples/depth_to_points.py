"""Draws a model's depth through an OpenCV camera, and turns it back into points in the model's own coordinates."""

import argparse
import io
import json
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 640, 480
FX, FY, CX, CY = 525.0, 525.0, 319.5, 239.5
# World to camera: 4 units from the origin, above it and to the right, which suits a model about 2 units across.
ROTATION = np.array([[0.8, 0, -0.6], [0.36, -0.8, 0.48], [-0.48, -0.6, -0.64]])
TRANSLATION = np.array([0, 0, 4.0])


def render_depth(farframe: str, model: Path) -> NDArray[np.float32]:
    scene = {
        "output": {"width": WIDTH, "height": HEIGHT, "pass": "depth", "format": "npy"},
        "camera": {"intrinsics": {"fx": FX, "fy": FY, "cx": CX, "cy": CY},
                   "extrinsics": np.column_stack([ROTATION, TRANSLATION]).tolist()},
        "nodes": [{"model": str(model.resolve())}],
    }
    command = [farframe, "render", "-", "-o", "-", "--root", str(model.resolve().parent)]
    file = subprocess.check_output(command, input=json.dumps(scene).encode())
    return np.asarray(np.load(io.BytesIO(file)))


def to_points(depth: NDArray[np.float32]) -> NDArray[np.float64]:
    """One point for each pixel that hit something. Pixel centres are whole numbers, so there is no half to add."""
    rows, columns = np.nonzero(depth)
    z = depth[rows, columns]
    in_camera = np.column_stack([(columns - CX) / FX * z, (rows - CY) / FY * z, z])
    return np.asarray((in_camera - TRANSLATION) @ ROTATION)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("points", type=Path, help="the text file to write, with x, y and z on each line")
    parser.add_argument("--farframe", default="farframe", help="the program, if it is not on the PATH")
    arguments = parser.parse_args()
    np.savetxt(arguments.points, to_points(render_depth(arguments.farframe, arguments.model)), fmt="%.8g")
