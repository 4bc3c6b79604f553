"""Inputs whose pictures are known before they are asked for."""

import io
import json
import random
import zipfile
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench.models import files, shapes
from bench.soaking.client import Client, Request
from bench.soaking.ledger import Fault

Pixels = NDArray[np.uint8]


def decode(image: bytes) -> Pixels:
    try:
        with Image.open(io.BytesIO(image)) as picture:
            return np.asarray(picture.convert("RGBA"))
    except (OSError, SyntaxError) as error:
        raise Fault("wrong picture", f"it can't be decoded: {error}") from error


def check_picture(image: bytes, expected: Pixels) -> None:
    got = decode(image)
    if got.shape != expected.shape:
        raise Fault("wrong picture", f"its shape is {got.shape}, not {expected.shape}")
    if wrong := (got != expected).any(axis=2).sum():
        raise Fault("wrong picture", f"{wrong} pixels differ")


def check_zip(content: bytes, expected: dict[str, Pixels]) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name, pixels in expected.items():
                check_picture(archive.read(name), pixels)
    except (zipfile.BadZipFile, KeyError) as error:
        raise Fault("wrong picture", f"its zip is damaged: {error}") from error


@dataclass(frozen=True)
class Card:
    """An unlit rectangle on a background, at one unit to a pixel, so that every pixel follows from the numbers."""

    side: int
    edges: tuple[int, int, int, int]  # Left, top, right and bottom.
    color: bytes
    background: bytes

    @staticmethod
    def draw_from(chance: random.Random) -> "Card":
        side = chance.randrange(64, 257)
        (left, right), (top, bottom) = (sorted(chance.sample(range(side), 2)) for _ in range(2))
        return Card(side, (left, top, right, bottom), chance.randbytes(3), chance.randbytes(3))

    def scene(self, **more: object) -> dict[str, object]:
        left, top, right, bottom = self.edges
        corners = [[left, -bottom], [right, -bottom], [right, -top], [left, -top]]
        middle = [self.side / 2, -self.side / 2]
        return {"output": {"size": self.side}, "background": "#" + self.background.hex(),
                "camera": {"projection": "orthographic", "extent": self.side, "position": [*middle, 100],
                           "target": [*middle, 0]},
                "nodes": [{"mesh": {"positions": corners, "mode": "polygon"},
                           "material": {"type": "unlit", "color": "#" + self.color.hex()}}], **more}

    def file(self, **more: object) -> bytes:
        return json.dumps(self.scene(**more)).encode()

    def pixels(self) -> Pixels:
        left, top, right, bottom = self.edges
        pixels = np.full((self.side, self.side, 4), [*self.background, 255], np.uint8)
        pixels[top:bottom, left:right, :3] = list(self.color)
        return pixels


@dataclass(frozen=True)
class Model:
    """A stored model, with its pictures as the server drew them before the load began."""

    id: str
    content: bytes
    pictures: dict[str, Pixels]  # By query.


def store_models(client: Client) -> list[Model]:
    contents = [files.stl(shapes.organic(5000)), files.obj(shapes.cad(3000)), files.ply(shapes.organic(20_000)),
                files.threemf(*shapes.assembly(8))]
    models = []
    for content in contents:
        asset = client.ask(Request("POST", "/v1/assets", content)).expect(201, 200).json()["id"]
        queries = [f"size=256&azimuth={azimuth}" for azimuth in range(10, 360, 47)]
        pictures = {query: decode(client.ask(Request("POST", f"/v1/render?{query}", content)).expect(200).body)
                    for query in queries}
        models.append(Model(asset, content, pictures))
    distinct = {pixels.tobytes() for model in models for pixels in model.pictures.values()}
    if len(distinct) < sum(len(model.pictures) for model in models):
        raise Fault("wrong picture", "two of the models' views are the same")
    return models
