"""Models with parts, holes and animations, whose measures are known."""

import json

import numpy as np

from harness import box
from look_inputs import Gltf, lambert


def blocks(seconds=2):
    """Parts 1 and 2: a red cube of side 2 at x = -2, and a blue one with no name at x = 2, which rises by 4."""
    file = Gltf()
    for x, color, keys in (-2, (1, 0, 0), {"name": "left"}), (2, (0, 0, 1), {}):
        primitive = {"attributes": {"POSITION": file.accessor(box((2, 2, 2)).reshape(-1, 3))},
                     "material": file.material(lambert(color))}
        node = file.node(mesh=file.add("meshes", {"primitives": [primitive]}), translation=[x, 0, 0], **keys)
    sampler = {"input": file.accessor([0, seconds]), "output": file.accessor([[2, 0, 0], [2, 4, 0]])}
    file.add("animations", {"name": "rise", "samplers": [sampler],
                            "channels": [{"sampler": 0, "target": {"node": node, "path": "translation"}}]})
    return json.dumps(file.root).encode()


def tube(inner, outer, length, sides):
    """A mesh for a scene. It runs along Z, about the origin."""
    angles = np.arange(sides) * 2 * np.pi / sides
    profile = [(inner, length / 2), (outer, length / 2), (outer, -length / 2), (inner, -length / 2)]
    positions = [[radius * np.cos(angle), radius * np.sin(angle), z] for radius, z in profile for angle in angles]
    indices = []
    for ring in range(4):
        for side in range(sides):
            a, b, c, d = ((ring + i) % 4 * sides + (side + j) % sides for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
            indices += [a, b, c, a, c, d]
    return {"positions": positions, "indices": indices}
