"""TIFF and OpenEXR images, as textures and as environments."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from harness import data_uri, problem
from look_inputs import ball, hdr
from scenes import assert_near, flat_scene, matte, rectangle, sun, to_level, unlit

# Four flat quarters, in linear light.
QUARTERS = np.array([[(1, 0, 0), (0, 0.5, 0)], [(0, 0, 0.25), (0.125, 0.125, 2)]]).repeat(16, 0).repeat(16, 1)
LEVELS = np.round(to_level(QUARTERS)).astype(np.uint8)


def exr(channels, dtype="<f2", corner=(0, 0), packed=False):
    """A file with one row to a block, from a map of names to planes."""
    def attribute(name, kind, value):
        return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value

    def pack(row):
        shuffled = np.frombuffer(row[::2] + row[1::2], np.uint8).astype(int)
        smaller = zlib.compress(np.r_[shuffled[0], np.diff(shuffled) + 128].astype(np.uint8).tobytes())
        return smaller if packed and len(smaller) < len(row) else row

    names = sorted(channels)
    height, width = channels[names[0]].shape
    window = struct.pack("<4i", *corner, corner[0] + width - 1, corner[1] + height - 1)
    listed = b"".join(name.encode() + struct.pack("<xi4x2i", 1 if dtype == "<f2" else 2, 1, 1) for name in names)
    head = b"".join([
        b"v/1\1\2\0\0\0", attribute("channels", "chlist", listed + b"\0"),
        attribute("compression", "compression", bytes([2 * packed])), attribute("dataWindow", "box2i", window),
        attribute("displayWindow", "box2i", window), attribute("lineOrder", "lineOrder", b"\0"),
        attribute("pixelAspectRatio", "float", struct.pack("<f", 1)), attribute("screenWindowCenter", "v2f", bytes(8)),
        attribute("screenWindowWidth", "float", struct.pack("<f", 1)), b"\0"])
    rows = [pack(b"".join(channels[name][y].astype(dtype).tobytes() for name in names)) for y in range(height)]
    blocks = [struct.pack("<2i", corner[1] + y, len(row)) + row for y, row in enumerate(rows)]
    places = len(head) + 8 * height + np.cumsum([0, *map(len, blocks[:-1])])
    return head + places.astype("<u8").tobytes() + b"".join(blocks)


def planes(values, names="RGBA", layer=""):
    return {layer + name: plane for name, plane in zip(names, np.moveaxis(values, 2, 0))}


def plain_tiff(values, order="<", planar=False, tile=None, alpha_kind=2):
    """An uncompressed file of any type of sample, as one strip or as square tiles."""
    height, width, samples = values.shape
    values = values.astype(values.dtype.newbyteorder(order))
    blocks = [plane[y:y + (tile or height), x:x + (tile or width)].tobytes()
              for plane in (np.moveaxis(values, 2, 0) if planar else [values])
              for y in range(0, height, tile or height) for x in range(0, width, tile or width)]
    places, sizes = 8 + len(blocks[0]) * np.arange(len(blocks)), [len(blocks[0])] * len(blocks)
    tags = {256: [width], 257: [height], 258: [8 * values.itemsize] * samples, 262: [2 if samples > 2 else 1],
            277: [samples], 284: [1 + planar], 339: [3 if values.dtype.kind == "f" else 1] * samples,
            **({322: [tile], 323: [tile], 324: places, 325: sizes} if tile else {273: places, 279: sizes}),
            **({338: [alpha_kind]} if samples % 2 == 0 else {})}
    body, directory = b"".join(blocks), b""
    for tag, numbers in sorted(tags.items()):
        value = 8 + len(body) if len(numbers) > 1 else numbers[0]
        directory += struct.pack(order + "2H2I", tag, 4, len(numbers), value)
        body += struct.pack(f"{order}{len(numbers)}I", *numbers)
    start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return start + body + struct.pack(order + "H", len(tags)) + directory + bytes(4)


def saved_tiff(mode="RGB", **keys):
    file = io.BytesIO()
    Image.fromarray(LEVELS).convert(mode).save(file, "TIFF", **keys)
    return file.getvalue()


def shown(server, file):
    """The middle of each quarter."""
    return server.picture(flat_scene(unlit(rectangle(), texture=data_uri(file))))[16::32, 16::32]


FILES = {
    "lzw": saved_tiff(compression="tiff_lzw"),
    "deflate": saved_tiff(compression="tiff_adobe_deflate"),
    "cmyk": saved_tiff("CMYK"),
    "16 bits, big-endian": plain_tiff(LEVELS.astype(np.uint16) * 257, ">"),
    "tiled planes": plain_tiff(LEVELS, planar=True, tile=16),
    "floats": plain_tiff(QUARTERS.astype(np.float32), ">"),
    "tiled planes of halves": plain_tiff(QUARTERS.astype(np.float16), planar=True, tile=16),
    "exr of halves": exr(planes(QUARTERS)),
    "packed exr of floats, off the origin": exr(planes(QUARTERS), "<f4", (-5, 7), packed=True),
    "exr of layers": exr({**planes(0 * QUARTERS, layer="View.AO."), **planes(QUARTERS, layer="View.Combined.")}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_texture_shows_its_colours(server, name):
    assert_near(shown(server, FILES[name])[..., :3], LEVELS[::16, ::16])


@pytest.mark.parametrize("file", [exr({"Y": np.full((600, 3), 0.5)}), plain_tiff(np.full((3, 3, 1), 0.5, np.float32))],
                         ids=["exr", "tiff"])
def test_one_channel_is_grey(server, file):
    assert_near(shown(server, file), (188, 188, 188, 255))


@pytest.mark.parametrize("file", [
    plain_tiff(np.full((2, 2, 4), (188, 0, 0, 128), np.uint8)),
    plain_tiff(np.full((2, 2, 4), (94, 0, 0, 128), np.uint8), alpha_kind=1),
    plain_tiff(np.full((2, 2, 4), (0.5, 0, 0, 0.5), np.float32)),
    exr(planes(np.full((2, 2, 4), (0.25, 0, 0, 0.5)))),
], ids=["straight", "multiplied", "floats", "exr"])
def test_alpha_does_not_darken_a_colour(server, file):
    assert_near(shown(server, file), (188, 0, 0, 128))


@pytest.mark.parametrize("values, expected", [((0.5, 0, 0, 0), (188, 0, 0, 255)), ((0, 0, 0, 0), (0, 0, 0, 0))])
def test_floats_with_colour_but_no_alpha_anywhere_are_opaque(server, values, expected):
    assert_near(shown(server, exr(planes(np.full((2, 2, 4), values)))), expected)


def test_floats_in_a_normal_map_are_not_taken_as_a_colour(server):
    tilted = data_uri(exr(planes(np.full((2, 2, 3), (0.8, 0.5, 0.9)))))
    picture = server.picture(flat_scene(matte(rectangle(), normal_map=tilted), lights=[sun((0, 0, 1))]))
    assert_near(picture[32, 32, :3], to_level(0.8))


@pytest.mark.parametrize("encode", [lambda sky: exr(planes(sky), packed=True), plain_tiff], ids=["exr", "tiff"])
def test_an_environment_of_floats_lights_as_an_hdr_does(server, encode):
    sky = (QUARTERS * 4).astype(np.float32)
    ours, expected = (server.picture(flat_scene(ball(), exposure=0.2, environment={"source": data_uri(file)}))
                      for file in (encode(sky), hdr(sky)))
    assert_near(ours, expected)


def test_light_that_is_no_number_or_negative_is_dark(server):
    sky = data_uri(exr(planes(np.full((4, 8, 3), (np.nan, -1, 0.5)))))
    picture = server.picture(flat_scene(matte(rectangle()), environment={"source": sky}))
    assert_near(picture[32, 32, :3], (0, 0, 188))


@pytest.mark.parametrize("name, kind, ending", [("lzw", "image", "tiff"), ("exr of halves", "environment", "exr")])
def test_an_image_can_be_stored(server, name, kind, ending):
    facts = server.post("/v1/assets", FILES[name]).json()
    assert (facts["kind"], facts["format"], facts["width"]) == (kind, ending, 32)


def with_width(file, width):
    at = file.index(b"dataWindow") + len("dataWindow box2i ") + 12
    return file[:at] + struct.pack("<i", width - 1) + file[at + 4:]


@pytest.mark.parametrize("file, code", [
    (FILES["exr of halves"][:-9], "invalid_scene"),
    (FILES["exr of halves"].replace(b"box2i\0\x10\0\0\0", b"box2i\0\xff\xff\xff\x7f"), "invalid_scene"),
    (with_width(FILES["exr of halves"], 20000), "limit_exceeded"),
    (FILES["floats"][:-40], "invalid_scene"),
    (FILES["lzw"][:8] + b"\xff" * 40 + FILES["lzw"][48:], "invalid_scene"),
    (plain_tiff(np.zeros((1, 20000, 1), np.uint8)), "limit_exceeded"),
], ids=lambda value: value if isinstance(value, str) else f"{len(value)} bytes")
def test_a_damaged_or_huge_image_is_refused(server, file, code):
    problem(server.render(flat_scene(unlit(rectangle(), texture=data_uri(file)))), 422, code)
