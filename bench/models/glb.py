"""Meshes, materials and textures as binary glTF."""

import json
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bench.camera import Floats
from bench.models.shapes import Mesh
from bench.models.store import STAMP

FLOAT, UNSIGNED_INT, LINE_STRIP = 5126, 5125, 3


class _Builder:
    def __init__(self) -> None:
        self._lists: dict[str, list[object]] = defaultdict(list)
        self._buffer = bytearray()

    def add(self, kind: str, **entry: object) -> int:
        self._lists[kind].append(entry)
        return len(self._lists[kind]) - 1

    def add_texture(self, image: bytes) -> int:
        media_type = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
        source = self.add("images", bufferView=self._add_view(image), mimeType=media_type)
        trilinear = self.add("samplers", magFilter=9729, minFilter=9987, wrapS=10497, wrapT=10497)
        return self.add("textures", source=source, sampler=trilinear)

    def add_part(self, mesh: Mesh, material: int) -> None:
        self.add("nodes", mesh=self.add_mesh(mesh, material))

    def add_mesh(self, mesh: Mesh, material: int) -> int:
        attributes = {"POSITION": self._add_vectors(mesh.positions), "NORMAL": self._add_vectors(mesh.vertex_normals())}
        if mesh.uvs is not None:
            attributes["TEXCOORD_0"] = self._add_vectors(mesh.uvs)
        indices = self.add("accessors", bufferView=self._add_view(mesh.triangles.astype("<u4").tobytes()),
                           componentType=UNSIGNED_INT, count=mesh.triangles.size, type="SCALAR")
        primitive = {"attributes": attributes, "indices": indices, "material": material}
        return self.add("meshes", primitives=[primitive])

    def add_line_strip(self, positions: Floats, colors: Floats) -> None:
        attributes = {"POSITION": self._add_vectors(positions), "COLOR_0": self._add_vectors(colors)}
        self.add("nodes", mesh=self.add("meshes", primitives=[{"attributes": attributes, "mode": LINE_STRIP}]))

    def file(self, **more: object) -> bytes:
        document = {"asset": {"version": "2.0", "generator": STAMP}, "buffers": [{"byteLength": len(self._buffer)}],
                    "scene": 0, "scenes": [{"nodes": list(range(len(self._lists["nodes"])))}], **self._lists, **more}
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self._buffer), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self._buffer)) + chunks + self._buffer

    def _add_view(self, data: bytes) -> int:
        start = len(self._buffer)
        self._buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def _add_vectors(self, vectors: Floats) -> int:
        floats = vectors.astype("<f4")
        return self.add("accessors", bufferView=self._add_view(floats.tobytes()), componentType=FLOAT,
                        count=len(floats), type=f"VEC{floats.shape[1]}",
                        min=floats.min(axis=0).tolist(), max=floats.max(axis=0).tolist())


def plain(*parts: Mesh) -> bytes:
    """A node for each part, in up to a dozen colours."""
    return instanced(parts, [(number, (0, 0, 0)) for number in range(len(parts))])


def instanced(parts: Sequence[Mesh], places: Iterable[tuple[int, tuple[float, float, float]]]) -> bytes:
    """As `plain`, with a node for each of `places`: a part's number and a translation."""
    builder = _Builder()
    colors = np.random.default_rng(2).uniform(0.1, 0.7, (min(len(parts), 12), 3))
    for color in colors:
        factors = {"baseColorFactor": [*color.tolist(), 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.5}
        builder.add("materials", pbrMetallicRoughness=factors)
    for number, part in enumerate(parts):
        builder.add_mesh(part, number % len(colors))
    for number, translation in places:
        builder.add("nodes", mesh=number, **({"translation": translation} if any(translation) else {}))
    return builder.file()


def line_strip(positions: Floats) -> bytes:
    """Coloured by position."""
    builder = _Builder()
    builder.add_line_strip(positions, (positions - positions.min(axis=0)) / np.ptp(positions, axis=0))
    return builder.file()


def under_glass(inner: Mesh, cover: Mesh) -> bytes:
    """An opaque part, and one of solid, clear glass."""
    builder = _Builder()
    paint = {"baseColorFactor": [0.7, 0.2, 0.1, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.5}
    glass = {"KHR_materials_transmission": {"transmissionFactor": 1.0},
             "KHR_materials_volume": {"thicknessFactor": 1.0}}
    builder.add_part(inner, builder.add("materials", pbrMetallicRoughness=paint))
    builder.add_part(cover, builder.add("materials", extensions=glass,
                                        pbrMetallicRoughness={"metallicFactor": 0.0, "roughnessFactor": 0.0}))
    return builder.file(extensionsUsed=list(glass))


def textured(mesh: Mesh, images: Mapping[str, bytes]) -> bytes:
    """`images` holds image files by glTF's name for their slot in a material."""
    builder = _Builder()
    slots: dict[str, Any] = {slot: {"index": builder.add_texture(image)} for slot, image in images.items()}
    inner = {slot: slots.pop(slot) for slot in ("baseColorTexture", "metallicRoughnessTexture")}
    builder.add_part(mesh, builder.add("materials", pbrMetallicRoughness=inner, emissiveFactor=[1, 1, 1], **slots))
    return builder.file()


def cards(mesh: Mesh, image: bytes, alpha_mode: str) -> bytes:
    """Two-sided, with one colour texture."""
    builder = _Builder()
    surface = {"baseColorTexture": {"index": builder.add_texture(image)}, "metallicFactor": 0.0}
    material = builder.add("materials", pbrMetallicRoughness=surface, alphaMode=alpha_mode, doubleSided=True)
    builder.add_part(mesh, material)
    return builder.file()
