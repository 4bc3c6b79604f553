"""Every back end, both searches for visible triangles and the command line draw the same picture."""

import numpy as np
import pytest

from harness import Server, farframe, pixels, texture, to_bytes

SEEDS = range(12)


def random_scene(seed):
    random = np.random.default_rng(seed)

    def numbers(low, high, *shape):
        return random.uniform(low, high, shape).tolist()

    def node():
        if random.random() < 0.5:
            mesh = {"shape": random.choice(["box", "plane", "sphere", "cylinder", "cone"])}
        else:
            mesh = {"mode": random.choice(["triangles", "triangle_strip", "lines", "points"]),
                    "positions": numbers(-1, 1, 12, 3), "colors": numbers(0, 1, 12, 3), "uvs": numbers(-1, 2, 12, 2)}
        material = {"type": random.choice(["pbr", "phong", "unlit"]), "color": numbers(0.2, 1, 3),
                    "roughness": numbers(0.3, 1), "line_width": numbers(1, 5), "point_size": numbers(1, 9)}
        rarities = {"opacity": 0.5, "double_sided": False, "wireframe": True, "depth_test": False,
                    "flat_shading": True, "texture": texture(random.integers(0, 256, (4, 4, 3)))}
        material.update({key: value for key, value in rarities.items() if random.random() < 0.15})
        return {"mesh": mesh, "material": material, "rotation": numbers(-1, 1, 4), "translation": numbers(-1, 1, 3),
                "scale": (random.uniform(0.5, 1.5, 3) * random.choice([-1, 1], 3)).tolist()}

    cameras = [{}, {"projection": "orthographic"}, {"position": numbers(0.5, 1.5, 3), "fov": 80, "near": 0.3}]
    return {"nodes": [node() for _ in range(7)], "camera": cameras[seed % 3], "background": "#445566",
            "output": {"width": 150, "height": 110, "antialias": seed % 4 != 0}}


def draw_all(*flags):
    with Server("--workers", 1, *flags) as server:
        return [server.picture(random_scene(seed)) for seed in SEEDS]


def assert_alike(first, second):
    """A sample that lies right on an edge may fall either way."""
    for seed, one, other in zip(SEEDS, first, second):
        assert len(np.unique(one.reshape(-1, 4), axis=0)) > 50, f"seed {seed} shows too little"
        difference = np.abs(one - other).max(axis=2)
        assert difference.mean() < 0.5 and (difference > 8).mean() < 0.01, f"seed {seed}"


def test_the_cpu_finds_what_gl_finds():
    assert_alike(draw_all("--visibility", "cpu"), draw_all("--visibility", "gl"))


@pytest.mark.parametrize("backend", ["osmesa", "gpu"])
def test_back_ends_agree(backend):
    if f"{backend:<7} works" not in farframe("doctor").stdout.decode():
        pytest.skip(f"this machine has no {backend}")
    assert_alike(draw_all("--backend", "egl"), draw_all("--backend", backend))


def test_a_picture_does_not_depend_on_what_was_drawn_before(server):
    forwards = [server.picture(random_scene(seed)) for seed in SEEDS[:4]]
    for seed in reversed(SEEDS[:4]):
        assert (server.picture(random_scene(seed)) == forwards[seed]).all()


def test_the_command_line_gives_the_servers_pixels(server):
    scene = to_bytes(random_scene(1))
    assert (pixels(farframe("render", "-", "-o", "-", stdin=scene).stdout) == server.picture(scene)).all()
