"""pyrender, reading through trimesh, with one context that lives as long as the process."""

from pathlib import Path
from typing import Any

import numpy as np
import pyrender

from bench.camera import FOV, SIZE, Camera
from bench.models.shapes import Mesh, unit
from bench.peers.peer import POINT_SIZE, Peer, finish, is_cloud, plain_color, read_parts
from bench.views import View


class Pyrender(Peer):
    def __init__(self) -> None:
        setattr(np, "infty", np.inf)  # pyrender uses a name that NumPy 2 dropped.
        self._renderer = pyrender.OffscreenRenderer(SIZE, SIZE, POINT_SIZE)

    def variants(self, path: Path) -> list[str]:
        return ["MSAA"]  # It can't be turned off for a lit picture.

    def thumbnail(self, path: Path, camera: Camera, variant: str) -> bytes:
        scene, eye = _scene(path)
        _aim(scene, eye, camera)
        color, _ = self._renderer.render(scene, pyrender.RenderFlags.RGBA)
        return finish(color, SIZE, bottom_up=False)

    def clear(self) -> None:
        empty = pyrender.Scene()
        empty.add(pyrender.PerspectiveCamera(1))
        self._renderer.render(empty, pyrender.RenderFlags.DEPTH_ONLY)

    def views(self, path: Path, cameras: list[Camera]) -> list[View]:
        scene, eye = _scene(path)
        id_colors = {node: np.array([number & 255, number >> 8 & 255, number >> 16])
                     for number, node in enumerate(scene.mesh_nodes, 1)}
        views = []
        for camera in cameras:
            _aim(scene, eye, camera)
            color, _ = self._renderer.render(scene, pyrender.RenderFlags.RGBA)
            # Only this render is free of multisampling, so its depth is the one at pixel centres.
            ids, depth = self._renderer.render(scene, pyrender.RenderFlags.SEG | pyrender.RenderFlags.RGBA, id_colors)
            numbers = np.ascontiguousarray(ids).view(np.uint32)[..., 0] & np.uint32(0xFFFFFF)
            views.append(View(color, depth, numbers))
        return views


def _scene(path: Path) -> tuple[Any, Any]:
    """The file's scene, and the node that carries its camera and one light."""
    scene = pyrender.Scene(bg_color=np.zeros(4), ambient_light=np.full(3, 0.1))
    meshes: dict[int, Any] = {}
    for part, matrix in read_parts(path):
        if id(part) not in meshes:
            meshes[id(part)] = _mesh(part)
        scene.add(meshes[id(part)], pose=matrix)
    eye = pyrender.Node(camera=pyrender.PerspectiveCamera(np.radians(FOV)),
                        light=pyrender.DirectionalLight(intensity=2.5))
    scene.add_node(eye)
    return scene, eye


def _mesh(part: Any) -> Any:
    if is_cloud(part):
        return pyrender.Mesh.from_points(part.vertices, part.colors if len(part.colors) else None)
    color = plain_color(part)
    if color is None:
        return pyrender.Mesh.from_trimesh(part)
    # This is several times faster than from_trimesh, whose normals go through a sparse matrix.
    mesh = Mesh(np.asarray(part.vertices), np.asarray(part.faces))
    unshared = np.array_equal(mesh.triangles.ravel(), np.arange(len(mesh.positions)))
    if unshared:
        normals = unit(mesh.face_normals()).astype(np.float32).repeat(3, axis=0)
    else:
        normals = part.vertex_normals if "vertex_normals" in part._cache else mesh.vertex_normals()
    material = pyrender.MetallicRoughnessMaterial(baseColorFactor=[*color, 1.0], metallicFactor=0, roughnessFactor=0.5)
    indices = None if unshared else mesh.triangles
    return pyrender.Mesh([pyrender.Primitive(mesh.positions, normals, indices=indices, material=material)])


def _aim(scene: Any, eye: Any, camera: Camera) -> None:
    scene.set_pose(eye, camera.pose)
    eye.camera.znear, eye.camera.zfar = camera.near, camera.far
