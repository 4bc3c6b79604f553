"""Meshes as files of each format."""

import io
import zipfile

import numpy as np

from bench.camera import Z_UP, Floats
from bench.models.shapes import Integers, Mesh, unit
from bench.models.store import STAMP

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'


def stl(mesh: Mesh) -> bytes:
    mesh = mesh.turned(Z_UP)
    records = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["normal"] = unit(mesh.face_normals())
    records["corners"] = mesh.positions.astype(np.float32)[mesh.triangles]
    return STAMP.encode().ljust(80) + len(records).to_bytes(4, "little") + records.tobytes()


def text_stl(mesh: Mesh) -> bytes:
    mesh = mesh.turned(Z_UP)
    rows = np.hstack([unit(mesh.face_normals()), mesh.positions[mesh.triangles].reshape(-1, 9)])
    facet = " facet normal %e %e %e\n  outer loop\n" + "   vertex %e %e %e\n" * 3 + "  endloop\n endfacet\n"
    return f"solid {STAMP}\n{_lines(facet, rows)}endsolid\n".encode()


def obj(mesh: Mesh) -> bytes:
    vertices, faces = _lines("v %f %f %f\n", mesh.positions), _lines("f %d %d %d\n", mesh.triangles + 1)
    return f"# {STAMP}\n{vertices}{faces}".encode()


def off(mesh: Mesh) -> bytes:
    vertices, faces = _lines("%f %f %f\n", mesh.positions), _lines("3 %d %d %d\n", mesh.triangles)
    return f"OFF\n{len(mesh.positions)} {len(mesh.triangles)} 0\n{vertices}{faces}# {STAMP}\n".encode()


def ply(mesh: Mesh) -> bytes:
    """Binary. A mesh with no triangles becomes a point cloud."""
    faces = np.zeros(len(mesh.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.triangles
    header = f"ply\nformat binary_little_endian 1.0\ncomment {STAMP}\nelement vertex {len(mesh.positions)}\n"
    header += "property float x\nproperty float y\nproperty float z\n"
    if len(faces):
        header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
    return f"{header}end_header\n".encode() + mesh.positions.astype("<f4").tobytes() + faces.tobytes()


def threemf(*parts: Mesh) -> bytes:
    objects = items = ""
    for number, part in enumerate(parts, 1):
        vertices = _lines('<vertex x="%f" y="%f" z="%f"/>\n', part.turned(Z_UP).positions)
        triangles = _lines('<triangle v1="%d" v2="%d" v3="%d"/>\n', part.triangles)
        objects += (f'<object id="{number}" type="model"><mesh><vertices>\n{vertices}</vertices>'
                    f"<triangles>\n{triangles}</triangles></mesh></object>\n")
        items += f'<item objectid="{number}"/>'
    package, core = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = STAMP.encode()
        archive.writestr("[Content_Types].xml", f"""{_XML}<Types xmlns="{package}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>""")
        archive.writestr("_rels/.rels", f"""{_XML}<Relationships xmlns="{package}/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="{core}/2013/01/3dmodel"/></Relationships>""")
        archive.writestr("3D/3dmodel.model", f"""{_XML}<model unit="millimeter" xmlns="{core}/core/2015/02">
<resources>{objects}</resources><build>{items}</build></model>""")
    return file.getvalue()


def collada(mesh: Mesh) -> bytes:
    return f"""{_XML}<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><title>{STAMP}</title><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="shape"><mesh><source id="positions">
<float_array id="numbers" count="{mesh.positions.size}">{_lines("%f %f %f ", mesh.positions)}</float_array>
<technique_common><accessor source="#numbers" count="{len(mesh.positions)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#positions"/></vertices>
<triangles count="{len(mesh.triangles)}"><input semantic="VERTEX" source="#vertices" offset="0"/>
<p>{_lines("%d %d %d ", mesh.triangles)}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node id="node"><instance_geometry url="#shape"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>""".encode()


def _lines(pattern: str, rows: Floats | Integers) -> str:
    return (pattern * len(rows)) % tuple(rows.ravel().tolist())
