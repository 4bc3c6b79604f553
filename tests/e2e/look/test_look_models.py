"""A model's own cameras, lights and animation."""

import numpy as np
import pytest

from harness import problem
from look_inputs import Gltf, lambert, light, surface
from scenes import assert_near, flat_scene, outline

FLAT = surface(unlit={})


def test_a_models_camera_is_chosen_by_name_or_number(server):
    file = Gltf(cameras=[
        {"name": "lens", "type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 0.1}},
        {"name": "plan", "type": "orthographic", "orthographic": {"xmag": 4, "ymag": 4, "znear": 0.1, "zfar": 99}}])
    file.square(FLAT, side=2)
    file.node(camera=0, translation=[1, 0, 8])
    file.node(camera=1, translation=[0, 1, 8])
    moved = {"nodes": [file.model(scale=1000, translation=[5, 6, 7], rotation={"axis": [1, 2, 3], "degrees": 70})]}
    for body in (file.root, moved):
        assert outline(server.picture(body, size=64, camera="lens")) == (24, 28, 32, 36)
        assert outline(server.picture(body, size=64, camera=1)) == (24, 32, 40, 48)
    assert "plan" in problem(server.render(file.root, camera="top"), 400, "invalid_option")["detail"]


def test_many_instances_of_many_cameras_are_refused(server):
    file = Gltf(cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}] * 400)
    file.square(FLAT)
    for number in range(400):
        file.node(camera=number)
    asset = server.post("/v1/assets", file.root).json()["id"]
    assert server.render({"nodes": [{"model": asset}] * 250}, size=8, camera=0).ok
    reply = server.render({"nodes": [{"model": asset}] * 251}, size=8, camera=0)
    assert "100000 cameras" in problem(reply, 422, "limit_exceeded")["detail"]


@pytest.mark.parametrize("lamp, node, illuminance", [
    ({"type": "directional", "intensity": 2}, {"rotation": [0, 0.5, 0, 0.75 ** 0.5]}, 2 * 0.5),
    ({"type": "point", "intensity": 3200}, {"translation": [0, 0, 40]}, 2),
    ({"type": "spot", "intensity": 3200, "spot": {}}, {"translation": [0, 0, 40]}, 2),
    ({"type": "spot", "intensity": 3200, "spot": {}}, {"translation": [0, 0, 40], "rotation": [0, 1, 0, 0]}, 0),
], ids=["directional", "point", "spot", "spot turned away"])
def test_a_models_lights_replace_the_studio_only_when_asked_for(server, lamp, node, illuminance):
    file = Gltf(extensions={"KHR_lights_punctual": {"lights": [{"color": [1, 0.5, 0], **lamp}]}})
    file.square(lambert())
    unlit_by_it = server.picture(flat_scene(file.model()))
    file.node(extensions={"KHR_lights_punctual": {"light": 0}}, **node)
    scene = flat_scene(file.model())
    assert (server.picture(scene) == unlit_by_it).all()
    assert_near(light(server.picture(scene, model_lights=True))[32, 32],
                np.multiply((1, 0.5, 0), illuminance / np.pi), 0.01)


@pytest.mark.parametrize("options, x, y", [
    ({}, -20, 0), ({"time": 0}, 0, 0), ({"time": 0.5}, 5, 0), ({"time": 2}, 20, 0),
    ({"time": 1, "animation": "rise"}, 0, 10),
], ids=str)
def test_time_poses_the_model(server, options, x, y):
    file = Gltf()
    target = {"node": file.square(FLAT, side=4, translation=[-20, 0, 0]), "path": "translation"}
    for name, end in [("slide", (20, 0, 0)), ("rise", (0, 20, 0))]:
        sampler = {"input": file.accessor([0, 2]), "output": file.accessor([(0, 0, 0), end])}
        file.add("animations", {"name": name, "samplers": [sampler], "channels": [{"sampler": 0, "target": target}]})
    for picture in (server.picture(flat_scene(file.model()), **options),
                    server.picture(flat_scene(file.model(), **options))):
        assert outline(picture) == (30 + x, 30 - y, 34 + x, 34 - y)
