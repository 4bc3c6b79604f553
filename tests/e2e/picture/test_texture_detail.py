"""A texture is decoded no finer than the picture needs, and nothing shows that it was."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import Server, data_uri, problem, texture, warnings, zipped
from scenes import RED, SIDE, assert_near, flat_scene, matte, rectangle, sun, to_level, to_linear, unit, unlit
from stream_peer import Stream

LARGE = 1024
GREYS = np.random.default_rng(1).integers(0, 256, (LARGE, LARGE), np.uint8)
NOISE = texture(GREYS)


def saved(image, kind, **keys):
    file = io.BytesIO()
    image.save(file, kind, **keys)
    return file.getvalue()


def tiles(images):
    """An OBJ with a square for each image, ten to a row."""
    model, library = "mtllib a.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n", ""
    for i in range(len(images)):
        model += "".join(f"v {i % 10 + x} {i // 10 + y} 0\n" for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)])
        model += f"usemtl m{i}\nf -4/1 -3/2 -2/3 -1/4\n"
        library += f"newmtl m{i}\nmap_Kd {i}.img\n"
    return zipped({"a.obj": model, "a.mtl": library, **{f"{i}.img": image for i, image in enumerate(images)}})


def peak_memory(server):
    return max(int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) << 10
               for worker in server.workers())


def zoomed(scene, extent):
    return {**scene, "camera": {**scene["camera"], "extent": extent}}


def middle(side):
    return GREYS[(LARGE - side) // 2:(LARGE + side) // 2, (LARGE - side) // 2:(LARGE + side) // 2]


def with_whole_texture(scene):
    """A patch that shows a few texels, hidden behind the rest, makes the picture need every level."""
    patch = rectangle(z=-1, uvs=[[0, 0], [1e-3, 0], [1e-3, 1e-3], [0, 1e-3]])
    return {**scene, "nodes": [*scene["nodes"], {**scene["nodes"][0], "mesh": patch, "scale": 0.5}]}


def test_a_close_camera_sees_each_texel(server):
    picture = server.picture(zoomed(flat_scene(unlit(rectangle(), texture=NOISE)), SIDE * SIDE / LARGE))
    assert_near(picture[..., 0], middle(SIDE), 2)


def test_a_small_piece_of_an_atlas_is_sharp_beside_a_dense_one(server):
    piece = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 16 / LARGE
    label, rest = rectangle(-32, -32, -16, -16, uvs=piece.tolist()), rectangle(left=-16)
    mesh = {key: label[key] + rest[key] for key in ("positions", "uvs")}
    mesh["indices"] = label["indices"] + [index + 4 for index in rest["indices"]]
    assert_near(server.picture(flat_scene(unlit(mesh, texture=NOISE)))[-16:, :16, 0], GREYS[-16:, :16], 2)


@pytest.mark.parametrize("tiling", [(1, 1), (0.3, 0.3), (1, 0.05), (0.13, 0.13), (3, 3)])
@pytest.mark.parametrize("slot", ["texture", "bump_map", "normal_map"])
def test_the_picture_is_that_of_the_whole_texture(server, tiling, slot):
    mesh = rectangle(uvs=(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * tiling).tolist())
    scene = flat_scene(matte(mesh, **{slot: NOISE}), lights=[sun((1, 2, 3))])
    picture = server.picture(scene)
    assert picture[..., 0].std() > 0.3
    assert_near(picture, server.picture(with_whole_texture(scene)), 2)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_bump_map_keeps_its_strength(server, kind):
    ramp = Image.fromarray(np.tile(np.arange(LARGE) // 4, (LARGE, 1)).astype(np.uint8))
    light = unit((1, 2, 3))
    scene = flat_scene(matte(rectangle(), bump_map=data_uri(saved(ramp, kind)), bump_scale=25), lights=[sun(light)])
    assert_near(server.picture(scene)[8:-8, 8:-8, 0].mean(), to_level(unit((-0.5, 0, 1)) @ light), 2)


@pytest.mark.parametrize("kind, keys", [("PNG", {}), ("JPEG", {}), ("JPEG", {"progressive": True})])
def test_a_picture_does_not_depend_on_those_before(server, kind, keys):
    asset = server.post("/v1/assets", saved(Image.fromarray(GREYS), kind, **keys)).json()["id"]
    scene, extents = flat_scene(matte(rectangle(), texture=asset, bump_map=asset)), [64, 4, 32, 16, 8]
    inline = data_uri(saved(Image.fromarray(GREYS), kind, **keys))
    alone = [server.picture(zoomed(flat_scene(matte(rectangle(), texture=inline, bump_map=inline)), extent))
             for extent in extents]
    with Stream(server) as stream:
        stream.load(scene)
        for extent, expected in zip(extents * 2, alone * 2):
            stream.patch("/camera/extent", extent)
            assert np.array_equal(stream.final(), expected), extent


@pytest.mark.parametrize("kind, keys", [("PNG", {"compress_level": 1}), ("JPEG", {}), ("JPEG", {"progressive": True}),
                                        ("TIFF", {"compression": "packbits"})])
def test_a_large_texture_takes_a_thumbnail_little_memory(kind, keys):
    side = 8192
    with Server("--workers", "1") as server:
        server.picture(flat_scene())
        before = peak_memory(server)
        picture = server.picture(tiles([saved(Image.new("L", (side, side), 200), kind, **keys)]), size=128)
        assert picture[64, 64, 0] > 100
        assert peak_memory(server) - before < side * side / 2


def test_a_swatch_keeps_its_colour_without_the_whole_of_a_large_texture():
    side = 8192
    image = Image.new("L", (side, side), 255)
    image.paste(60, (4096, 4096, 4104, 4104))
    swatch = rectangle(uvs=[[4100 / side, 1 - 4100 / side]] * 4)
    with Server("--workers", "1") as server:
        server.picture(flat_scene())
        before = peak_memory(server)
        picture = server.picture(flat_scene(unlit(swatch, texture=data_uri(saved(image, "PNG", compress_level=1)))))
        assert_near(picture[..., 0], 60)
        assert peak_memory(server) - before < side * side


def test_textures_count_toward_the_limit_at_the_size_that_is_needed(server):
    image = saved(Image.new("1", (4096, 4096), 1), "PNG")
    model = tiles([image] * 70)
    assert warnings(server.render(model, size=256)) == {}
    refusal = problem(server.render(model, size=16384, projection="orthographic", zoom=4, shadows="true"), 422,
                      "limit_exceeded")
    assert "pixels of its textures" in refusal["detail"]


def test_images_of_the_same_length_keep_their_own_pixels(server):
    red, blue = (saved(Image.new("RGB", (8, 8), color), "BMP") for color in ("red", "blue"))
    picture = server.picture(tiles([red, red, blue, blue, red]), azimuth=0, elevation=0, size=100)
    row = picture[50][picture[50, :, 3] == 255]
    middles = row[np.arange(1, 10, 2) * len(row) // 10]
    assert list(middles[:, 0] > middles[:, 2]) == [True, True, False, False, True]


def test_a_texture_out_of_view_is_not_decoded(server):
    whole = saved(Image.new("RGB", (64, 64), RED[:3]), "PNG")
    model = tiles([whole] * 5 + [whole[:-40]])
    assert list(warnings(server.render(model, azimuth=0, elevation=0))) == ["invalid_texture"]
    assert warnings(server.render(model, azimuth=0, elevation=0, zoom=4)) == {}


def test_a_texture_out_of_view_shows_in_a_mirror(server):
    stripes = texture(np.tile(np.arange(LARGE) // 64 % 2 * 255, (LARGE, 1)))
    mirror = {"mesh": rectangle(), "material": {"color": "white", "metallic": 1, "roughness": 0}}
    scene = flat_scene(mirror, unlit(rectangle(z=200), texture=stripes), fidelity="high", environment="none")
    row = to_linear(server.picture(scene)[32, :, 0])
    assert_near(row[1::4], np.arange(16) % 2, 0.15)
