"""Decodes a stream's video drafts with the system's libvpx, for the benchmarks and the tests."""

import ctypes
import ctypes.util
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ABI_VERSION, _BT_601, _LIMITED_RANGE = 12, 1, 0


class _Image(ctypes.Structure):
    """The start of vpx_image_t."""

    _fields_ = [("format", ctypes.c_int), ("color_space", ctypes.c_int), ("range", ctypes.c_int),
                ("stored", ctypes.c_uint * 3), ("width", ctypes.c_uint), ("height", ctypes.c_uint),
                ("shown_and_shifts", ctypes.c_uint * 4), ("planes", ctypes.POINTER(ctypes.c_uint8) * 4),
                ("strides", ctypes.c_int * 4)]


def _to_rgb(image: Any) -> NDArray[np.uint8]:
    if (image.color_space, image.range) != (_BT_601, _LIMITED_RANGE):
        raise ValueError("the frame is not marked as BT.601 in the limited range")

    def plane(index: int, step: int) -> NDArray[np.float64]:
        rows = np.ctypeslib.as_array(image.planes[index], (-(-image.height // step), image.strides[index]))
        return np.asarray(rows.repeat(step, 0).repeat(step, 1)[:image.height, :image.width], float)

    luma, blue, red = (plane(0, 1) - 16) / 219, (plane(1, 2) - 128) / 224, (plane(2, 2) - 128) / 224
    r, b = luma + 1.402 * red, luma + 1.772 * blue
    g = (luma - 0.299 * r - 0.114 * b) / 0.587
    return np.asarray(np.clip(255 * np.dstack([r, g, b]), 0, 255).round(), np.uint8)


def decode(frames: list[bytes]) -> NDArray[np.uint8]:
    """The RGB of the last frame. The first must be a key frame."""
    library = ctypes.CDLL(ctypes.util.find_library("vpx"))
    library.vpx_codec_vp9_dx.restype = ctypes.POINTER(ctypes.c_char)
    library.vpx_codec_get_frame.restype = ctypes.POINTER(_Image)
    context = ctypes.create_string_buffer(256)
    if library.vpx_codec_dec_init_ver(context, library.vpx_codec_vp9_dx(), None, ctypes.c_long(0), _ABI_VERSION):
        raise ValueError("libvpx gives no decoder")
    try:
        for number, frame in enumerate(frames):
            if library.vpx_codec_decode(context, frame, len(frame), None, ctypes.c_long(0)):
                raise ValueError(f"frame {number} can't be decoded")
        return _to_rgb(library.vpx_codec_get_frame(context, ctypes.byref(ctypes.c_void_p())).contents)
    finally:
        library.vpx_codec_destroy(context)
