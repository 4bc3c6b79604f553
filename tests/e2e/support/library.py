"""Folders of models for the tests of thumbnails and batches."""

import json

from harness import binary_stl, box, to_bytes, zipped

CUBE = binary_stl(box())


def two_plates():
    """A slicer's project with a triangle on its first plate, and two on its second."""
    plates = "".join("<plate>" + "".join(f"<model_instance><metadata key='object_id' value='1'/>"
                                         f"<metadata key='instance_id' value='{item}'/></model_instance>"
                                         for item in items) + "</plate>" for items in ([0], [1, 2]))
    items = "".join(f"<item objectid='1' transform='1 0 0 0 1 0 0 0 1 {x} 0 0'/>" for x in (0, 300, 305))
    mesh = ("<mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='4' y='0' z='0'/><vertex x='0' y='0' z='4'/>"
            "</vertices><triangles><triangle v1='0' v2='1' v3='2'/></triangles></mesh>")
    return zipped({"3D/3dmodel.model": f"<model><resources><object id='1'>{mesh}</object></resources>"
                                       f"<build>{items}</build></model>",
                   "Metadata/model_settings.config": f"<config>{plates}</config>"})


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
