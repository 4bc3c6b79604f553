"""glTF assemblies of boxes, whose parts and measures can be worked out by hand."""

import json

import numpy as np

from harness import box
from look_inputs import Gltf


def part(name="", triangles=None, color=(0.5, 0.5, 0.5), children=(), mesh_name="", **placement):
    return {"name": name, "triangles": triangles, "color": color, "children": children, "mesh_name": mesh_name,
            "placement": placement}


def assembly(*parts):
    """Parts with the same array of triangles and colour share a mesh. A list of arrays has a primitive each."""
    file, meshes = Gltf(), {}

    def mesh_of(triangles, color, name):
        material = file.material({"pbrMetallicRoughness": {"baseColorFactor": [*color, 1]},
                                  "extensions": {"KHR_materials_unlit": {}}})
        return file.add("meshes", {"name": name, "primitives": [
            {"attributes": {"POSITION": file.accessor(np.reshape(piece, (-1, 3)))}, "material": material}
            for piece in (triangles if isinstance(triangles, list) else [triangles])]})

    def node_of(given):
        node = {"name": given["name"], **given["placement"]}
        if given["triangles"] is not None:
            key = id(given["triangles"]), given["color"]
            if key not in meshes:
                meshes[key] = mesh_of(given["triangles"], given["color"], given["mesh_name"])
            node["mesh"] = meshes[key]
        if given["children"]:
            node["children"] = [node_of(child) for child in given["children"]]
        return file.add("nodes", node)

    file.root["scenes"][0]["nodes"] = [node_of(given) for given in parts]
    return json.dumps(file.root).encode()


def cube(name, color, x=0, z=0, side=10, **keys):
    return part(name, box((side,) * 3), color, translation=[x, 0, z], **keys)
