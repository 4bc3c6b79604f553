"""Each scene in examples/ shows what the gallery says that it does."""

import json

import numpy as np
import pytest
from PIL import Image

from harness import ROOT, pixels, warnings
from scenes import coverage


def example(name):
    return json.loads((ROOT / f"examples/{name}.json").read_text())


def count(picture, color):
    return (picture[..., :3] == tuple(bytes.fromhex(color[1:]))).all(axis=2).sum()


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.json")))
def test_the_gallery_shows_todays_picture(server, name):
    reply = server.render(example(name))
    assert warnings(reply) == {}
    assert f"images/{name}.webp" in (ROOT / "docs/gallery.md").read_text()
    # Reducing both takes away what WebP changed.
    drawn, shown = (np.asarray(Image.fromarray(picture.astype(np.uint8)).reduce(8), int)[..., :3]
                    for picture in (pixels(reply), pixels(ROOT / f"docs/images/{name}.webp")))
    assert np.abs(drawn - shown).mean() < 2, "run scripts/gallery, and look at the result"


def test_the_pyramid_pierces_the_floor(server):
    scene = example("pyramid")
    scene["nodes"][1]["material"] = {"type": "unlit", "color": "#010203"}
    bare = {**scene, "nodes": [{**scene["nodes"][0], "material": {"type": "unlit", "color": "black"}},
                               scene["nodes"][1]]}
    from_above, from_below = (count(server.picture(bare, elevation=degrees), "#000000") for degrees in (90, -90))
    assert from_above > from_below > 1000
    red, green, blue = np.moveaxis(server.picture(scene, elevation=90)[..., :3], 2, 0)
    assert (red > blue + 60).sum() > 100 and (blue > red + 60).sum() > 100


@pytest.mark.parametrize("key", ["texture", "bump_map", "light_map"])
def test_each_map_changes_the_wall(server, key):
    scene = example("maps")
    whole = server.picture(scene)
    del scene["nodes"][0]["material"][key]
    assert (np.abs(server.picture(scene) - whole).max(axis=2) > 16).mean() > 0.05


def test_only_the_unlit_shapes_are_one_flat_colour(server):
    scene = example("materials")
    for row in scene["nodes"]:
        picture = server.picture({**scene, "nodes": [row]}, background="transparent")
        shades = len(np.unique(picture[picture[..., 3] == 255], axis=0))
        assert shades == 1 if row["name"] == "unlit" else shades > 200


def test_lines_and_particles_keep_their_size_in_pixels(server):
    scene = example("particles")

    def growth(meshes):
        arm = {"children": [child for child in scene["nodes"][2]["children"] if child["mesh"] in meshes][:1]}
        small, large = (coverage(server.picture({**scene, "nodes": [arm]}, size=size, background="transparent"))
                        for size in (600, 1200))
        return large / small

    assert growth({"trail"}) == pytest.approx(2, rel=0.1)
    assert growth({"dust"}) == pytest.approx(1, rel=0.1)


def test_each_letter_has_the_area_that_its_transform_gives(server):
    scene = example("transforms")
    picture = server.picture(scene, antialias=False)
    # The letter is 8.5 square units, and a unit is 30 pixels.
    areas = [count(picture, node["material"]["color"]) / 30 ** 2 / 8.5 for node in scene["nodes"]]
    assert areas == pytest.approx([1, 1, 1, 1.5, 1.5, 1], rel=0.02)
