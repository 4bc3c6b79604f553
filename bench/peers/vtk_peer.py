"""VTK, with one window that lives as long as the process."""

from pathlib import Path
from typing import Any

import numpy as np
import vtk
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from bench.camera import FOV, SIZE, Camera, Floats
from bench.peers.peer import Peer, finish, placed_points, read_parts

READERS = {".stl": vtk.vtkSTLReader, ".obj": vtk.vtkOBJReader, ".ply": vtk.vtkPLYReader, ".off": vtk.vtkOFFReader}
GLTF = (".glb", ".gltf")
# The scale at which to draw, and the samples a pixel. Both give four samples on an edge.
ANTIALIASING = {"drawn at 2×": (2, 0), "MSAA": (1, 4)}


class Vtk(Peer):
    def __init__(self) -> None:
        vtk.vtkObject.GlobalWarningDisplayOff()
        self._windows = {name: _window(*settings) for name, settings in ANTIALIASING.items()}

    def variants(self, path: Path) -> list[str]:
        suffix = path.suffix.lower()
        # Only the importer draws a glTF file's materials. trimesh lets VTK draw the formats that it can't read.
        readers = ["importer"] if suffix in GLTF else ["own reader", "trimesh"] if suffix in READERS else ["trimesh"]
        return [f"{reader}, {antialiasing}" for reader in readers for antialiasing in ANTIALIASING]

    def points(self, path: Path) -> Floats:
        return placed_points(read_parts(path))

    def thumbnail(self, path: Path, camera: Camera, variant: str) -> bytes:
        reader, antialiasing = variant.split(", ")
        window = self._windows[antialiasing]
        renderer = window.GetRenderers().GetFirstRenderer()
        try:
            if reader == "importer":
                _import_gltf(path, window)
            elif reader == "own reader":
                renderer.AddActor(_actor(_read(path), np.eye(4)))
            else:
                for part, matrix in read_parts(path):
                    renderer.AddActor(_actor(_poly_data(part), matrix))
            _aim(renderer.GetActiveCamera(), camera)
            window.Render()
            side = window.GetSize()[0]
            pixels = vtk.vtkUnsignedCharArray()
            window.GetRGBACharPixelData(0, 0, side - 1, side - 1, 0, pixels)
            return finish(vtk_to_numpy(pixels).reshape(side, side, 4), SIZE, bottom_up=True)
        finally:
            renderer.RemoveAllViewProps()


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


def _import_gltf(path: Path, window: Any) -> None:
    importer = vtk.vtkGLTFImporter()
    importer.SetFileName(str(path))
    importer.SetRenderWindow(window)
    if not importer.Update():
        raise ValueError("vtkGLTFImporter can't read this file")


def _poly_data(part: Any) -> Any:
    points = vtk.vtkPoints()
    points.SetData(numpy_to_vtk(np.asarray(part.vertices, np.float32)))
    cells = vtk.vtkCellArray()
    cells.SetData(3, numpy_to_vtk(np.asarray(part.faces, np.int32).ravel(), deep=True))
    data = vtk.vtkPolyData()
    data.SetPoints(points)
    data.SetPolys(cells)
    return data


def _actor(data: Any, matrix: Floats) -> Any:
    mapper = vtk.vtkPolyDataMapper()
    mapper.SetInputData(data)
    actor = vtk.vtkActor()
    actor.SetMapper(mapper)
    actor.GetProperty().SetColor(0.6, 0.68, 0.78)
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
