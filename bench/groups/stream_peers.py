"""The peers as a live viewer would use them: the model stays loaded, and each camera gives a JPEG."""

import functools
import io
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench.camera import Camera
from bench.groups.stream_client import HEIGHT, WIDTH
from bench.measure import Sample, Stopwatch
from bench.peers import process
from bench.peers.peer import POINT_SIZE, Peer, encode_png

Draw = Callable[[Camera], Any]  # To a Pillow image.
QUALITY = 80  # As Farframe's drafts.


def _vtk(path: Path) -> Draw:
    import vtk
    from vtkmodules.util.numpy_support import vtk_to_numpy

    from bench.peers import vtk_peer
    window = vtk_peer._window(1, 0)
    window.SetSize(WIDTH, HEIGHT)
    renderer = window.GetRenderers().GetFirstRenderer()
    renderer.SetBackground(1, 1, 1)
    vtk_peer.load(path, vtk_peer.readers(path)[0], window, cull=False)

    def draw(camera: Camera) -> Any:
        vtk_peer._aim(renderer.GetActiveCamera(), camera)
        window.Render()
        pixels = vtk.vtkUnsignedCharArray()
        window.GetRGBACharPixelData(0, 0, WIDTH - 1, HEIGHT - 1, 0, pixels)
        return Image.frombuffer("RGBX", (WIDTH, HEIGHT), vtk_to_numpy(pixels), "raw", "RGBX", 0, -1)
    return draw


@functools.cache
def _offscreen_renderer() -> Any:
    """Freeing one would end the display that the others in this process use."""
    import pyrender
    return pyrender.OffscreenRenderer(WIDTH, HEIGHT, POINT_SIZE)


def _pyrender(path: Path) -> Draw:
    from bench.peers import pyrender_peer
    renderer = _offscreen_renderer()
    scene, eye = pyrender_peer._scene(path)
    scene.bg_color = np.ones(4)

    def draw(camera: Camera) -> Any:
        pyrender_peer._aim(scene, eye, camera)
        return Image.fromarray(renderer.render(scene)[0])
    return draw


@functools.lru_cache(1)
def _viewer(peer: Peer, path: Path) -> Draw:
    return (_vtk if type(peer).__name__ == "Vtk" else _pyrender)(path)


def cut_out(jpeg: bytes) -> bytes:
    """With its white background transparent, so that outlines can be compared."""
    pixels = np.array(Image.open(io.BytesIO(jpeg)).convert("RGBA"))
    pixels[..., 3] = 255 * (pixels[..., :3].min(axis=2) < 235)
    return encode_png(Image.fromarray(pixels))


def frames(peer: Peer, path: Path, cameras: list[Camera], stopwatch: Stopwatch | None = None) -> Sample:
    """The mean time of a frame. Loading counts only if a running stopwatch is given."""
    draw = _viewer(peer, path)
    stopwatch = stopwatch or Stopwatch()
    for camera in cameras:
        file = io.BytesIO()
        draw(camera).save(file, "JPEG", quality=QUALITY)
    milliseconds = stopwatch.milliseconds() / len(cameras)
    variant = "no antialiasing" if type(peer).__name__ == "Vtk" else "MSAA, which it can't turn off"
    return Sample(milliseconds, cut_out(file.getvalue()), variant=variant)


def _first_frame(name: str, path: Path, camera: Camera) -> Sample:
    stopwatch = Stopwatch()
    return process._run(name, False, frames, path, [camera], stopwatch)


def cold_start(name: str, path: Path, camera: Camera) -> Sample:
    """From importing the peer in a new process to its first frame. Starting Python is left out."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(_first_frame, name, path, camera).result()
