"""Meshes as files of each format."""

import numpy as np

from bench.camera import Z_UP
from bench.models.shapes import Mesh, unit
from bench.models.store import STAMP


def stl(mesh: Mesh) -> bytes:
    mesh = mesh.turned(Z_UP)
    records = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["normal"] = unit(mesh.face_normals())
    records["corners"] = mesh.positions.astype(np.float32)[mesh.triangles]
    return STAMP.encode().ljust(80) + len(records).to_bytes(4, "little") + records.tobytes()
