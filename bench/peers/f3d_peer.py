"""F3D, which reads STEP through Open CASCADE as it comes. It needs a process of its own, apart from VTK's."""

from pathlib import Path

import f3d

from bench.camera import SIZE, Camera
from bench.peers.peer import Peer


class F3d(Peer):
    """It fits its own camera, and has its default settings but for the up axis and the background."""

    def __init__(self) -> None:
        f3d.Log.set_verbose_level(f3d.Log.QUIET)
        f3d.Engine.autoload_plugins()
        self._engine = f3d.Engine.create_egl()
        self._engine.window.size = (SIZE, SIZE)
        self._engine.options["scene.up_direction"] = "+Z"

    def variants(self, path: Path) -> list[str]:
        return [""]

    def thumbnail(self, path: Path, camera: Camera | None, variant: str) -> bytes:
        self._engine.scene.add(str(path))
        camera_of_window = self._engine.window.camera
        camera_of_window.azimuth(30)
        camera_of_window.elevation(25)
        camera_of_window.reset_to_bounds()
        return bytes(self._engine.window.render_to_image(no_background=True).save_buffer())

    def clear(self) -> None:
        self._engine.scene.clear()
