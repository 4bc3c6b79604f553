"""Folders of models for the tests of thumbnails and batches."""

import json

from harness import binary_stl, box, to_bytes

CUBE = binary_stl(box())


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(to_bytes(content))


def store(server, body, name="part"):
    reply = server.post("/v1/assets", body, params={"name": name})
    assert reply.ok, reply.text
    return reply.json()["id"]


def made(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.suffix in (".png", ".webp")}


def report(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
