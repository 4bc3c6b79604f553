"""F3D, which reads STEP through Open CASCADE as it comes.

It runs as a script that imports little else, since the OpenSSL that it brings must be the first to load. For each path
on its standard input, it prints the milliseconds to a PNG, and that as base64.
"""

import binascii
import sys
import time

import f3d


def main(size: int) -> None:
    """It has its default settings but for the up axis, the angle and the background."""
    f3d.Log.set_verbose_level(f3d.Log.QUIET)
    f3d.Engine.autoload_plugins()
    engine = f3d.Engine.create_egl()
    engine.window.size = (size, size)
    engine.options["scene.up_direction"] = "+Z"
    for line in sys.stdin:
        engine.scene.clear()
        start = time.perf_counter()
        engine.scene.add(line.rstrip("\n"))
        engine.window.camera.azimuth(30).elevation(25).reset_to_bounds()
        picture = engine.window.render_to_image(no_background=True).save_buffer()
        print((time.perf_counter() - start) * 1000, binascii.b2a_base64(picture, newline=False).decode(), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
