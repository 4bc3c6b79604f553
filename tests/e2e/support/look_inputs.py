"""HDR skies and glTF files for the tests of the look and the passes."""

import numpy as np

from harness import data_uri, texture
from scenes import flat_scene, to_linear


def hdr(texels):
    """A Radiance file from rows of linear RGB, top row first."""
    exponent = np.frexp(np.max(texels, axis=2, keepdims=True))[1]
    mantissas = np.minimum(np.round(np.ldexp(texels, 8 - exponent)), 255)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(texels)} +X {len(texels[0])}\n"
    return header.encode() + np.dstack([mantissas, exponent + 128]).astype(np.uint8).tobytes()


def sky(radiance, rows=32, **keys):
    """An environment. `radiance` is one number, or takes a direction's x, y and z to a grey or an RGB."""
    around, down = (np.array(np.meshgrid(range(-rows, rows), range(rows))) + 0.5) * np.pi / rows
    direction = np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)
    values = np.atleast_3d(radiance(*direction) if callable(radiance) else radiance).astype(float)
    return {"source": data_uri(hdr(np.broadcast_to(values, (rows, 2 * rows, 3)))), **keys}


def light(picture):
    """A picture's linear RGB."""
    return to_linear(picture[..., :3])


def ball(diameter=60, **material):
    return {"mesh": {"shape": "sphere"}, "scale": diameter, "material": {"color": "white", **material}}


def block(size, centre=(0, 0, 0), **material):
    return {"mesh": {"shape": "box"}, "scale": size, "translation": centre, "material": material}


class Gltf:
    """A glTF file that grows a piece at a time. Each method returns what refers to the piece."""

    def __init__(self, **keys):
        self.root = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], **keys}

    def add(self, kind, item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def accessor(self, rows):
        values = np.asarray(rows, "<f4").reshape(len(rows), -1)
        buffer = self.add("buffers", {"uri": data_uri(values.tobytes()), "byteLength": values.nbytes})
        view = self.add("bufferViews", {"buffer": buffer, "byteLength": values.nbytes})
        return self.add("accessors", {"bufferView": view, "componentType": 5126, "count": len(values),
                                      "type": ["SCALAR", "VEC2", "VEC3", "VEC4"][values.shape[1] - 1],
                                      "min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()})

    def node(self, **keys):
        self.root["scenes"][0]["nodes"].append(self.add("nodes", keys))
        return len(self.root["nodes"]) - 1

    def material(self, keys):
        """A key that ends in Texture holds one texel, alone or as the `index` beside its settings."""
        def resolved(key, value):
            if key.endswith("Texture"):
                reference = value if isinstance(value, dict) else {"index": value}
                image = self.add("images", {"uri": texture([[reference["index"]]])})
                return {**reference, "index": self.add("textures", {"source": image})}
            return {name: resolved(name, item) for name, item in value.items()} if isinstance(value, dict) else value
        return self.add("materials", resolved("", keys))

    def square(self, material, side=64, mirrored_uvs=False, tangent=None, primitive=None, **node):
        """It faces +Z. U runs to the right and the top of the image is up."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
        attributes = {"POSITION": np.c_[(corners - 0.5) * side, np.zeros(6)], "NORMAL": [(0, 0, 1)] * 6,
                      "TEXCOORD_0": abs(corners - (mirrored_uvs, 1)), **({"TANGENT": [tangent] * 6} if tangent else {})}
        drawn = {"attributes": {name: self.accessor(rows) for name, rows in attributes.items()},
                 "material": self.material(material), **(primitive or {})}
        return self.node(mesh=self.add("meshes", {"primitives": [drawn]}), **node)

    def model(self, **keys):
        """A node for a scene."""
        return {"model": data_uri(self.root), **keys}


def surface(color=(1, 1, 1), metallic=0, roughness=1, core=None, keys=None, **extensions):
    """A glTF material. Each extension is named without its KHR_materials_."""
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": metallic,
                                     "roughnessFactor": roughness, **(core or {})},
            "extensions": {f"KHR_materials_{name}": value for name, value in extensions.items()}, **(keys or {})}


def lambert(color=(1, 1, 1), **keys):
    return surface(color, specular={"specularFactor": 0}, **keys)


def swatch(material, square=None, **scene):
    """A flat scene that one glTF material fills."""
    file = Gltf()
    file.square(material, **(square or {}))
    return flat_scene(file.model(), **scene)
