"""Every back end, and the command line, draw the same picture."""

import io
import zipfile

import numpy as np
import pytest

from harness import Server, binary_stl, box, data_uri, farframe, pixels, texture, to_bytes, warnings
from look_inputs import Gltf, ball, block, sky, surface
from scenes import flat_scene, rectangle, sun, unlit

SEEDS = range(6)
SIZE = {"width": 150, "height": 110}


def random_scene(seed, only_opaque_surfaces=False):
    random = np.random.default_rng(seed)
    modes = ["triangles", "triangle_strip"] + ([] if only_opaque_surfaces else ["lines", "points"])
    rarities = {"double_sided": False, "depth_test": False, "flat_shading": True,
                **({} if only_opaque_surfaces else {"opacity": 0.5, "wireframe": True})}

    def numbers(low, high, *shape):
        return random.uniform(low, high, shape).tolist()

    def node():
        if random.random() < 0.5:
            mesh = {"shape": random.choice(["box", "plane", "sphere", "cylinder", "cone"])}
        else:
            mesh = {"mode": random.choice(modes),
                    "positions": numbers(-1, 1, 12, 3), "colors": numbers(0, 1, 12, 3), "uvs": numbers(-1, 2, 12, 2)}
        material = {"type": random.choice(["pbr", "phong", "unlit"]), "color": numbers(0.2, 1, 3),
                    "roughness": numbers(0.3, 1), "line_width": numbers(1, 5), "point_size": numbers(1, 9)}
        choices = {**rarities, "texture": texture(random.integers(0, 256, (4, 4, 3)))}
        material.update({key: value for key, value in choices.items() if random.random() < 0.15})
        return {"mesh": mesh, "material": material, "rotation": numbers(-1, 1, 4), "translation": numbers(-1, 1, 3),
                "scale": (random.uniform(0.5, 1.5, 3) * random.choice([-1, 1], 3)).tolist()}

    cameras = [{}, {"projection": "orthographic"}, {"position": numbers(0.5, 1.5, 3), "fov": 80, "near": 0.3}]
    return {"nodes": [node() for _ in range(7)], "camera": cameras[seed % 3], "background": "#445566",
            "output": {**SIZE, "antialias": seed % 4 != 0}}


def waves(seed, side=32, channels=3, low=0, high=255):
    """Smooth texels that repeat without a seam."""
    phases = np.random.default_rng(seed).uniform(0, 6, (2, channels))
    y, x = np.indices((side, side, 1))[:2] * 4 * np.pi / side
    return low + (high - low) * (0.5 + 0.25 * np.sin(x + phases[0]) + 0.25 * np.sin(y + phases[1]))


TILTS = np.dstack([waves(1, channels=2, low=60, high=195), np.full((32, 32), 230)])


def dome(material, tangents=False, normals=True, copies=({},)):
    """A glTF model with two sets of UVs. Each key of the material that ends in Texture holds rows of texels."""
    file = Gltf()

    def resolved(key, value):
        if key.endswith("Texture"):
            reference = value if isinstance(value, dict) else {"index": value}
            image = file.add("images", {"uri": texture(reference["index"])})
            return {**reference, "index": file.add("textures", {"source": image})}
        return {name: resolved(name, item) for name, item in value.items()} if isinstance(value, dict) else value

    side = 12
    cells = np.indices((side, side)).reshape(2, -1).T
    uv = (cells[:, None] + [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]).reshape(-1, 2) / side
    places = np.c_[uv - 0.5, np.full(len(uv), 0.7)]
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    attributes = {"POSITION": places, "TEXCOORD_0": uv, "TEXCOORD_1": uv[:, ::-1] * 1.7,
                  **({"NORMAL": places} if normals else {}),
                  **({"TANGENT": [(0.6, 0.8, 0, -1)] * len(uv)} if tangents else {})}
    drawn = {"attributes": {name: file.accessor(rows) for name, rows in attributes.items()},
             "material": file.add("materials", resolved("", material))}
    mesh = file.add("meshes", {"primitives": [drawn]})
    for copy in copies:
        file.node(mesh=mesh, **copy)
    return file.model()


def shot(*nodes, **keys):
    return {"nodes": list(nodes), "output": SIZE, **keys}


def prism(sides=24):
    """Its sides meet at a shallow angle, and its end at a sharp one."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    low, high = (np.c_[np.cos(angles), np.sin(angles), np.full(sides + 1, z)] for z in (0, 1))
    return np.array([triangle for i in range(sides) for triangle in (
        [low[i], low[i + 1], high[i + 1]], [low[i], high[i + 1], high[i]], [high[i], high[i + 1], (0, 0, 1)])])


COLOR = (0.8, 0.4, 0.2)
SUNSET = sky(lambda x, y, z: np.dstack([1.2 + x, 0.7 + 0.6 * y, 0.5 + 0.4 * z]), visible=True, rotation=40)
LAMPS = [{"type": "ambient", "intensity": 0.2}, {"type": "directional", "direction": [-1, -1, -1]},
         {"type": "point", "position": [0, 1, 1], "color": "red", "intensity": 3, "range": 4},
         {"type": "spot", "position": [1, 0, 2], "color": "lime", "intensity": 6, "outer_angle": 12}]
MIRRORED = [{}, {"translation": [1.7, 0, 0], "scale": [-1, 1, 1]}]
TURNED = {"extensions": {"KHR_texture_transform": {"rotation": 1, "scale": [2, -1], "offset": [0.2, 0]}}}
STEPS = [block([3, 3, 0.2]), *(block(0.5, (x, y, 0.3)) for x in (-0.7, 0, 0.7) for y in (-0.7, 0.7)),
         block([2, 0.4, 0.1], (0, 0, 0.1), type="unlit", color="orange")]
FEATURES = {
    "plain": shot(ball(1, color="teal")),
    "metal": shot(ball(1, color="gold", metallic=1, roughness=0.3)),
    "phong": shot(ball(1, type="phong", color="teal", specular="white", emissive="#200")),
    "lamps and ACES": shot(ball(1), lights=LAMPS, tone_mapping="aces", exposure=1.3),
    "panorama": shot(ball(1, metallic=0.7, roughness=0.25), environment=SUNSET),
    "orthographic sky": shot(ball(1), environment={"source": "studio", "visible": True},
                             camera={"projection": "orthographic"}),
    "see-through background": shot(ball(1, color="teal"), background="#ff800080"),
    "creased normals": shot({"model": data_uri(binary_stl(prism()))}),
    "a finish": shot(ball(1), {"mesh": rectangle(-1, -1, 1, 1, colors=["red"] * 4)}, finish="silk"),
    "flat normals": shot(dome(surface(COLOR), normals=False)),
    "far from the origin": shot({"model": data_uri(binary_stl(prism() + 20000)), "translation": [1e9, 0, 0]}),
    "near and far planes": shot(ball(1), camera={"position": [0, 0, 2], "near": 1.55, "far": 1.8}),
    "wraps and filters": shot(*[
        {"mesh": rectangle(uvs=[[-1, -1], [2, -1], [2, 2], [-1, 2]]), "translation": [70 * i, 0, 0], "material": {
            "texture": {"source": texture(waves(2, 8)), "wrap": wrap, "filter": kind}}}
        for i, (wrap, kind) in enumerate([("clamp", "linear"), ("mirror", "linear"), ("repeat", "nearest")])]),
    "mipmaps": shot({"mesh": {"positions": [[-1, 0, 1], [1, 0, 1], [0, 0, -4]], "uvs": [[0, 0], [1, 0], [0.5, 2]]},
                     "material": {"texture": texture(np.random.default_rng(0).integers(0, 2, (300, 500, 3)) * 255)}}),
    "bumps and a light map": shot(ball(1, bump_map=texture(waves(3)), bump_scale=4, light_map=texture(waves(4)))),
    "made tangents": shot({**ball(1, normal_map=texture(TILTS)), "scale": [-1, 1, 1]}),
    "given tangents": shot(dome(surface(COLOR, roughness=0.4, keys={"normalTexture": TILTS}), True, copies=MIRRORED)),
    "core maps": shot(dome(surface(
        metallic=1,
        core={"baseColorTexture": {"index": waves(5), **TURNED}, "metallicRoughnessTexture": waves(6, low=70)},
        keys={"normalTexture": {"index": TILTS, "texCoord": 1, **TURNED}, "occlusionTexture": waves(7),
              "emissiveTexture": {"index": waves(8), "texCoord": 1}, "emissiveFactor": [0.2, 0.2, 0.2]}),
        copies=MIRRORED), output={"width": 300, "height": 220}),
    "mask": shot(block(0.4, color="red"), dome(
        surface(core={"baseColorTexture": waves(9, channels=4)}, keys={"alphaMode": "MASK", "doubleSided": True}),
        copies=[{}, {"translation": [0, 0, -0.5]}]), output={"width": 300, "height": 220}),
    "clear coat": shot(dome(surface(COLOR, clearcoat={
        "clearcoatFactor": 1, "clearcoatTexture": waves(10), "clearcoatRoughnessFactor": 0.5,
        "clearcoatRoughnessTexture": waves(11, low=100), "clearcoatNormalTexture": TILTS}))),
    "sheen": shot(dome(surface(COLOR, sheen={
        "sheenColorFactor": [1, 1, 1], "sheenColorTexture": waves(12), "sheenRoughnessFactor": 0.8,
        "sheenRoughnessTexture": waves(13, channels=4)}))),
    "iridescence": shot(dome(surface((0.3, 0.3, 0.3), 1, 0.4, iridescence={
        "iridescenceFactor": 1, "iridescenceTexture": waves(14, low=150), "iridescenceThicknessTexture": waves(15)}))),
    "anisotropy": shot(dome(surface(COLOR, 1, 0.4, anisotropy={
        "anisotropyStrength": 0.9, "anisotropyRotation": 0.5, "anisotropyTexture": waves(19, low=160)}))),
    "specular": shot(dome(surface((0.1, 0.1, 0.1), roughness=0.4, ior={"ior": 3}, specular={
        "specularTexture": waves(16, channels=4), "specularColorTexture": waves(17)}))),
    "specular and glossiness": shot(dome(surface(pbrSpecularGlossiness={
        "diffuseFactor": [*COLOR, 1], "glossinessFactor": 0.7, "specularGlossinessTexture": waves(18, channels=4)}))),
    "translucency": shot(dome(surface(COLOR, diffuse_transmission={
        "diffuseTransmissionFactor": 0.9, "diffuseTransmissionTexture": waves(20, channels=4),
        "diffuseTransmissionColorTexture": waves(21)})), lights=[*LAMPS, sun((0, 0, -1))]),
    "many parts": shot(*[
        {"mesh": {"shape": ["box", "sphere", "cone"][i % 3]}, "translation": [i % 20, i // 20, 0], "scale": 0.9,
         "material": {"color": [i / 300, 0.5, i % 7 / 7], "roughness": 0.4 + i % 5 / 10}} for i in range(300)],
        output={"width": 400, "height": 300}),
    "cavities": shot(*STEPS),
    "orthographic cavities": shot(*STEPS, camera={"projection": "orthographic"}),
    "probes": shot(*STEPS, environment=SUNSET),
    "orthographic probes": shot(*STEPS, environment=SUNSET, camera={"projection": "orthographic"}),
    "tiles": shot(*STEPS, environment={"source": "studio", "visible": True}, output={"width": 2100, "height": 1150},
                  camera={"zoom": 3}),
}
HANDED_OVER = {
    "blending": shot(ball(1, opacity=0.5)),
    "glass": shot(ball(1, transmission=1), block(0.3)),
    "shadows": shot(ball(1), shadows=True),
    "ground": shot(ball(1), ground=True),
    "wireframe": shot(ball(1, wireframe=True), block(0.5)),
    "normals": shot(ball(1), output={**SIZE, "pass": "normal"}),
}


@pytest.fixture(scope="module")
def cpu():
    with Server("--workers", 1, "--backend", "cpu") as server:
        yield server


@pytest.fixture(scope="module", params=["egl", "osmesa", "gpu"])
def gl(request):
    if f"{request.param:<7} works" not in farframe("doctor").stdout.decode():
        pytest.skip(f"this machine has no {request.param}")
    with Server("--workers", 1, "--backend", request.param) as server:
        yield server


def assert_drawn_alike(cpu, gl, scene):
    """A sample that lies right on an edge may fall either way."""
    expected, reply = cpu.picture(scene), gl.render(scene)
    assert warnings(reply) == {}
    assert len(np.unique(expected.reshape(-1, 4), axis=0)) > 30, "the scene shows too little"
    # Where little covers a pixel, its colour counts for little.
    one, other = (np.dstack([picture[..., :3] * (picture[..., 3:] / 255), picture[..., 3]])
                  for picture in (expected, pixels(reply)))
    difference = np.abs(one - other).max(axis=2)[expected[..., 3] > 0]
    assert difference.any(), "GL never rounds just as the CPU does, so it handed the picture over"
    assert difference.mean() < 0.8 and (difference > 8).mean() < 0.01
    assert np.abs(one - other)[..., 3].mean() < 0.1


@pytest.mark.parametrize("feature", FEATURES)
def test_gl_draws_what_the_cpu_draws(cpu, gl, feature):
    assert_drawn_alike(cpu, gl, FEATURES[feature])


@pytest.mark.parametrize("seed", SEEDS)
def test_gl_draws_a_jumble_as_the_cpu_does(cpu, gl, seed):
    assert_drawn_alike(cpu, gl, random_scene(seed, only_opaque_surfaces=True))


@pytest.mark.parametrize("kind", HANDED_OVER)
def test_gl_hands_over_what_it_cannot_draw(cpu, gl, kind):
    assert (gl.picture(HANDED_OVER[kind]) == cpu.picture(HANDED_OVER[kind])).all()


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize("order", [1, -1])
def test_of_a_face_stored_twice_gl_shows_the_side_that_faces_the_camera(gl, projection, order):
    file = Gltf()
    for color, turn in [((0, 1, 0), [0, 0, 0, 1]), ((1, 0, 0), [0, 1, 0, 0])][::order]:
        file.square(surface(color, unlit={}, keys={"doubleSided": True}), rotation=turn)
    picture = gl.picture(shot(file.model(), camera={"projection": projection}))
    assert picture[..., 1].sum() > 255 * 2000 and not picture[..., 0].any()


def test_of_coincident_faces_gl_shows_the_later(gl):
    painted = unlit(rectangle(), texture=texture([[(255, 0, 0)]]))
    picture = gl.picture(flat_scene(unlit(rectangle(), "blue"), painted, unlit(rectangle(), "lime")))
    assert (picture == (0, 255, 0, 255)).all()


def test_gl_gives_unlit_colours_exactly(gl):
    levels = np.arange(256).reshape(16, 16)
    rows = np.dstack([levels, levels.T, 255 - levels])
    picture = gl.picture(flat_scene(unlit(rectangle(), texture={"source": texture(rows), "filter": "nearest"})))
    assert (picture[::4, ::4, :3] == rows).all()


def test_gl_makes_normals_for_each_crease_angle(cpu, gl):
    # The views share one mesh, which must not keep the first one's normals.
    views = [{"patch": [{"op": "add", "path": "/crease_angle", "value": angle}]} for angle in (0, 30)]
    scene = shot({"mesh": {"shape": "sphere"}, "material": {"metallic": 1, "roughness": 0.3}}, views=views)
    expected, drawn = (zipfile.ZipFile(io.BytesIO(server.render(scene).content)) for server in (cpu, gl))
    facets, smooth = (pixels(expected.read(f"{view}.color.png")).astype(int) for view in (0, 1))
    for view, picture in enumerate([facets, smooth]):
        assert np.abs(pixels(drawn.read(f"{view}.color.png")) - picture).mean() < np.abs(facets - smooth).mean() / 3


def test_gl_warns_if_nothing_shows(gl):
    stl = {"model": data_uri(binary_stl(box()))}
    assert "out_of_view" in warnings(gl.render(shot(stl, camera={"position": [0, 0, 5], "target": [0, 0, 9]})))
    assert "empty_scene" in warnings(gl.render(shot()))


def assert_history_has_no_effect(server, scenes):
    forwards = [server.picture(scene) for scene in scenes]
    for scene, picture in zip(scenes[::-1], forwards[::-1]):
        assert (server.picture(scene) == picture).all()


def test_a_picture_does_not_depend_on_what_was_drawn_before(server):
    assert_history_has_no_effect(server, [random_scene(seed) for seed in SEEDS[:4]])


def test_nor_does_one_of_gls(gl):
    assert_history_has_no_effect(gl, [random_scene(1, True), FEATURES["many parts"], random_scene(2, True)])


def test_the_command_line_gives_the_servers_pixels(server):
    scene = to_bytes(random_scene(1))
    assert (pixels(farframe("render", "-", "-o", "-", stdin=scene).stdout) == server.picture(scene)).all()
