"""VTK, with one window that lives as long as the process."""

from pathlib import Path
from typing import Any

import numpy as np
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from bench.camera import FOV, SIZE, Camera, Floats
from bench.peers.peer import DEFAULT_COLOR, POINT_SIZE, Peer, finish, is_cloud, plain_color, read_parts

READERS = {".stl": vtk.vtkSTLReader, ".obj": vtk.vtkOBJReader, ".ply": vtk.vtkPLYReader, ".off": vtk.vtkOFFReader}
GLTF = (".glb", ".gltf")
# The scale at which to draw, and the samples a pixel. Both give four samples on an edge.
ANTIALIASING = {"drawn at 2×": (2, 0), "MSAA": (1, 4)}


class Vtk(Peer):
    def __init__(self, cull: bool) -> None:
        self._cull = cull
        vtk.vtkObject.GlobalWarningDisplayOff()
        self._windows = {name: _window(*settings) for name, settings in ANTIALIASING.items()}

    def variants(self, path: Path) -> list[str]:
        return [f"{reader}, {antialiasing}" for reader in readers(path) for antialiasing in ANTIALIASING]

    def thumbnail(self, path: Path, camera: Camera, variant: str) -> bytes:
        reader, antialiasing = variant.split(", ")
        window = self._windows[antialiasing]
        renderer = window.GetRenderers().GetFirstRenderer()
        load(path, reader, window, self._cull)
        _aim(renderer.GetActiveCamera(), camera)
        window.Render()
        side = window.GetSize()[0]
        pixels = vtk.vtkUnsignedCharArray()
        window.GetRGBACharPixelData(0, 0, side - 1, side - 1, 0, pixels)
        return finish(vtk_to_numpy(pixels).reshape(side, side, 4), SIZE, bottom_up=True)

    def clear(self) -> None:
        for window in self._windows.values():
            renderer = window.GetRenderers().GetFirstRenderer()
            renderer.RemoveAllViewProps()
            renderer.RemoveAllLights()


def readers(path: Path) -> list[str]:
    """The ways to load this file that keep its textures and colours."""
    suffix = path.suffix.lower()
    try:
        parts = [part for part, _ in read_parts(path)]
    except Exception:  # trimesh fails in many ways, and VTK may still read the file.
        parts = []
    # trimesh reads more formats, and some of them faster, but only plain colours are carried over from it.
    plain = all(plain_color(part) for part in parts)
    if suffix in GLTF or (suffix == ".obj" and not plain and path.with_suffix(".mtl").exists()):
        ways = ["importer"]
    else:
        ways = ["own reader"] if suffix in READERS else []
    if parts and (plain or not ways) and not any(map(is_cloud, parts)):
        ways.append("trimesh")
    if not ways:
        raise ValueError("neither VTK nor trimesh reads this file")
    return ways


def load(path: Path, reader: str, window: Any, cull: bool) -> None:
    renderer = window.GetRenderers().GetFirstRenderer()
    if reader == "importer":
        _import(path, window)
    elif reader == "own reader":
        renderer.AddActor(_actor(_read(path), np.eye(4), DEFAULT_COLOR, cull))
    else:
        for part, matrix in read_parts(path):
            material = getattr(part.visual, "material", None)
            one_sided = path.suffix.lower() in GLTF and not getattr(material, "doubleSided", False)
            renderer.AddActor(_actor(_poly_data(part), matrix, plain_color(part) or DEFAULT_COLOR, cull or one_sided))


def _window(scale: int, samples: int) -> Any:
    window = vtk.vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetAlphaBitPlanes(True)
    window.SetMultiSamples(samples)
    window.SetSize(SIZE * scale, SIZE * scale)
    window.SwapBuffersOff()  # Saves a copy of the frame, since the back buffer is what is read.
    renderer = vtk.vtkRenderer()
    renderer.SetBackgroundAlpha(0)
    window.AddRenderer(renderer)
    return window


def _read(path: Path) -> Any:
    reader = READERS[path.suffix.lower()]()
    if isinstance(reader, vtk.vtkSTLReader):
        reader.MergingOff()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def _import(path: Path, window: Any) -> None:
    if path.suffix.lower() in GLTF:
        importer = vtk.vtkGLTFImporter()
    else:
        importer = vtk.vtkOBJImporter()
        importer.SetFileNameMTL(str(path.with_suffix(".mtl")))
        importer.SetTexturePath(str(path.parent))
    importer.SetFileName(str(path))
    importer.SetRenderWindow(window)
    if not importer.Update():
        raise ValueError(f"{importer.GetClassName()} can't read this file")


def _poly_data(part: Any) -> Any:
    points = vtk.vtkPoints()
    points.SetData(numpy_to_vtk(np.asarray(part.vertices, np.float32)))
    cells = vtk.vtkCellArray()
    cells.SetData(3, numpy_to_vtk(np.asarray(part.faces, np.int32).ravel(), deep=True))
    data = vtk.vtkPolyData()
    data.SetPoints(points)
    data.SetPolys(cells)
    return data


def _actor(data: Any, matrix: Floats, color: list[float], cull: bool) -> Any:
    if data.GetNumberOfPolys():
        mapper = vtk.vtkPolyDataMapper()
    else:  # With no scale, this draws plain points and needs no cells, which makes it VTK's fastest way.
        mapper = vtk.vtkPointGaussianMapper()
        mapper.SetScaleFactor(0)
        mapper.EmissiveOff()
    mapper.SetInputData(data)
    actor = vtk.vtkActor()
    actor.SetMapper(mapper)
    actor.GetProperty().SetColor(color)
    actor.GetProperty().SetPointSize(POINT_SIZE)
    actor.GetProperty().SetBackfaceCulling(cull)
    placement = vtk.vtkMatrix4x4()
    placement.DeepCopy(matrix.ravel())
    actor.SetUserMatrix(placement)
    return actor


def _aim(vtk_camera: Any, camera: Camera) -> None:
    _, up, back, eye = camera.pose[:3].T
    vtk_camera.SetPosition(eye)
    vtk_camera.SetFocalPoint(eye - back * camera.far)
    vtk_camera.SetViewUp(up)
    vtk_camera.SetViewAngle(FOV)
    vtk_camera.SetClippingRange(camera.near, camera.far)
