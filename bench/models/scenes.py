"""JSON scenes that are large in one way each."""

import json

import numpy as np

from bench.models.shapes import organic
from bench.models.store import STAMP


def _file(nodes: list[dict[str, object]], **more: object) -> bytes:
    return json.dumps({"nodes": [{"name": STAMP, "children": nodes}], **more}).encode()


def inline_vertices(count: int) -> bytes:
    mesh = organic(2 * count)
    return _file([{"mesh": {"positions": mesh.positions.round(5).ravel().tolist(),
                            "indices": mesh.triangles.ravel().tolist()}}])


def scattered_shapes(nodes: int, materials: int) -> bytes:
    random = np.random.default_rng(3)
    shapes = ["box", "sphere", "cylinder", "cone"]
    places = random.uniform(0, 1.5 * nodes ** (1 / 3), (nodes, 3)).round(3).tolist()
    return _file(
        [{"mesh": shapes[node % len(shapes)], "material": f"m{node % materials}", "translation": place}
         for node, place in enumerate(places)],
        meshes={shape: {"shape": shape} for shape in shapes},
        materials={f"m{material}": {"color": random.uniform(0.2, 1, 3).tolist(), "metallic": material % 2,
                                    "roughness": random.uniform(0.2, 0.9)} for material in range(materials)})
