"""glTF's material extensions, against their formulas."""

import numpy as np
import pytest

from harness import problem, texture
from look_inputs import Gltf, ball, lambert, light, sky, surface, swatch
from scenes import assert_near, flat_scene, sun, to_level, to_linear, unit

BLACK = (0, 0, 0)
GLOW = {"emissiveFactor": [0.4, 0.2, 0.1]}
GLASS = {"transmissionFactor": 1}
TILT = (204, 166, 218)


def shown(server, scene, **options):
    return light(server.picture(scene, **options))[32, 32]


def lit(server, material, toward=(0, 0, 1), intensity=1, square=None):
    return shown(server, swatch(material, square, lights=[sun(toward, intensity)]))


def assert_close(got, expected):
    np.testing.assert_allclose(got, np.broadcast_to(expected, np.shape(got)), rtol=0.04, atol=0.002)


@pytest.mark.parametrize("extensions, reflectance", [
    ({}, 0.04),
    ({"ior": {"ior": 1}}, 0),
    ({"ior": {"ior": 2}}, 1 / 9),
    ({"specular": {"specularFactor": 0.5}}, 0.02),
    ({"specular": {"specularColorFactor": [5, 1, 0]}}, (0.2, 0.04, 0)),
    ({"specular": {"specularFactor": 0.5, "specularColorFactor": [50, 2, 1]}, "ior": {"ior": 3}}, (0.5, 0.25, 0.125)),
    ({"clearcoat": {"clearcoatFactor": 1}}, 0.04 + 0.96 * 0.04),
    ({"clearcoat": {"clearcoatFactor": 0.5}, "ior": {"ior": 1}}, 0.02),
    ({"pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.8, 0.4, 0.1]}}, (0.8, 0.4, 0.1)),
    ({"pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0.5, 0, 1], "specularFactor": [0.4, 0.2, 0.1]}},
     (0.4 + 0.6 * 0.5, 0.2 + 0.6 * 0.5, 0.1)),
], ids=str)
def test_what_a_smooth_surface_reflects_head_on(server, extensions, reflectance):
    assert_close(shown(server, swatch(surface(BLACK, roughness=0, **extensions), environment=sky(1))), reflectance)


def test_emissive_strength_multiplies_and_a_clear_coat_dims_it(server):
    strong = {"keys": GLOW, "emissive_strength": {"emissiveStrength": 20}}
    for coat in (0, 1):
        scene = swatch(surface(clearcoat={"clearcoatFactor": coat}, **strong), environment="none", exposure=0.1)
        assert_near(shown(server, scene), np.multiply((0.8, 0.4, 0.2), 1 - 0.04 * coat), 0.006)


def test_a_clear_coat_has_a_highlight_of_its_own(server):
    coated = lambert(BLACK, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5})
    assert_close(lit(server, coated, intensity=10), 10 * 0.04 / (4 * np.pi * 0.5 ** 4))


@pytest.mark.parametrize("roughness, albedo", [(0.5, 0.028), (1, 0.345)])
def test_sheen_scatters_what_a_layer_of_fibres_does_from_a_sky_or_from_lamps(server, roughness, albedo):
    """The albedos are Zeltner, Burley and Chiang's, seen square on."""
    velvet = lambert(BLACK, sheen={"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": roughness})
    from_sky = shown(server, swatch(velvet, environment=sky(1)))
    assert_near(from_sky, np.multiply((1, 0.5, 0), albedo), 0.02)
    # Each lamp stands for a ring of that sky.
    rings = [sun((np.sqrt(1 - height ** 2), 0, height), 2 * np.pi / 16) for height in (np.arange(16) + 0.5) / 16]
    assert_close(shown(server, swatch(velvet, lights=rings)), from_sky)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_diffuse_transmission_moves_light_from_the_front_to_the_back(server, share):
    leaf = lambert((0.8, 0.8, 0.8), diffuse_transmission={"diffuseTransmissionFactor": share,
                                                          "diffuseTransmissionColorFactor": [0.2, 0.6, 0]})
    front, back = 0.8 * (1 - share), np.multiply((0.2, 0.6, 0), share)
    assert_close(lit(server, leaf, (0, 0, 1), np.pi), front)
    assert_close(lit(server, leaf, (0, 0.6, -0.8), np.pi), 0.8 * back)
    assert_near(shown(server, swatch(leaf, environment=sky(lambda x, y, z: z < 0))), back, 0.03)
    assert_close(shown(server, swatch(leaf, environment=sky(1))), front + back)


@pytest.mark.parametrize("waves, reflectance", [(0, 1 / 9), (1 / 4, 0), (1 / 2, 1 / 9)])
def test_a_film_a_quarter_of_a_wave_thick_stops_green_reflecting(server, waves, reflectance):
    film = {"iridescenceFactor": 1, "iridescenceIor": 2 ** 0.5, "iridescenceThicknessMaximum": waves * 540 / 2 ** 0.5}
    scene = swatch(surface(BLACK, roughness=0, ior={"ior": 2}, iridescence=film), environment=sky(1))
    assert_near(shown(server, scene)[1], reflectance, 0.008)


@pytest.mark.parametrize("grain, along", [
    ({}, (1, 0)),
    ({"anisotropyRotation": np.pi / 2}, (0, 1)),
    ({"anisotropyRotation": np.pi / 4}, (1, 1)),
    ({"anisotropyTexture": (218, 37, 255)}, (1, -1)),
    ({"anisotropyTexture": (218, 218, 255), "anisotropyRotation": np.pi / 4}, (0, 1)),
], ids=str)
def test_anisotropy_stretches_the_highlight_along_the_grain(server, grain, along):
    brushed = surface(BLACK, roughness=0.5, anisotropy={"anisotropyStrength": 0.6, **grain})
    wide, narrow, angle = 0.25 + 0.75 * 0.6 ** 2, 0.25, np.radians(30)
    for way, alpha in [(along, wide), ((-along[1], along[0]), narrow)]:
        distribution = 1 / (np.pi * wide * narrow * (np.sin(angle / 2) ** 2 / alpha ** 2 + np.cos(angle / 2) ** 2) ** 2)
        visibility = 0.5 / (np.cos(angle) + np.hypot(alpha * np.sin(angle), np.cos(angle)))
        assert_close(lit(server, brushed, (*unit(way) * np.sin(angle), np.cos(angle)), 30),
                     30 * 0.04 * distribution * visibility * np.cos(angle))


TEXEL = (102, 153, 204, 51)
R, G, B, A = np.divide(TEXEL, 255)
RGB = to_linear(TEXEL[:3]).tolist()
COAT, FILM = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.6}, {"iridescenceFactor": 1}
SHEEN, MATTE = {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1}, {"diffuseFactor": [0, 0, 0, 1]}


@pytest.mark.parametrize("extension, base, key, factors", [
    ("specular", {}, "specularTexture", {"specularFactor": A}),
    ("specular", {}, "specularColorTexture", {"specularColorFactor": RGB}),
    ("clearcoat", COAT, "clearcoatTexture", {"clearcoatFactor": R}),
    ("clearcoat", COAT, "clearcoatRoughnessTexture", {"clearcoatRoughnessFactor": 0.6 * G}),
    ("sheen", SHEEN, "sheenColorTexture", {"sheenColorFactor": RGB}),
    ("sheen", SHEEN, "sheenRoughnessTexture", {"sheenRoughnessFactor": A}),
    ("transmission", GLASS, "transmissionTexture", {"transmissionFactor": R}),
    ("iridescence", FILM, "iridescenceTexture", {"iridescenceFactor": R}),
    ("iridescence", FILM, "iridescenceThicknessTexture", {"iridescenceThicknessMaximum": 100 + 300 * G}),
    ("pbrSpecularGlossiness", MATTE, "specularGlossinessTexture", {"specularFactor": RGB, "glossinessFactor": A}),
    ("pbrSpecularGlossiness", {"specularFactor": BLACK}, "diffuseTexture", {"diffuseFactor": [*RGB, 1]}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_map_multiplies_its_factor_by_the_right_channel(server, extension, base, key, factors):
    plain, mapped, factored = (
        to_level(lit(server, surface((0.04,) * 3, roughness=0.5, **{extension: {**base, **more}}), (3, 0, 4), 3))
        for more in ({}, {key: TEXEL}, factors))
    assert_near(mapped, factored, 1.01)
    assert np.abs(mapped - plain).max() > 2.5


def test_the_core_maps_multiply_their_factors(server):
    mapped = surface(metallic=1, core={"baseColorTexture": TEXEL, "metallicRoughnessTexture": TEXEL},
                     keys={"emissiveFactor": [0.2] * 3, "emissiveTexture": TEXEL})
    factored = surface(RGB, metallic=B, roughness=G, keys={"emissiveFactor": [part * 0.2 for part in RGB]})
    assert_close(lit(server, mapped), lit(server, factored))


@pytest.mark.parametrize("strength", [1, 0.5])
def test_an_occlusion_map_dims_the_sky_but_not_a_lamp(server, strength):
    dark = lambert((0.02,) * 3, keys={"occlusionTexture": {"index": TEXEL, "strength": strength}})
    assert_close(shown(server, swatch(dark, environment=sky(32))), 0.64 * (1 + strength * (R - 1)))
    assert_close(lit(server, dark, intensity=32 * np.pi), 0.64)


def facing(server, material, square):
    """The shading normal of a matte square, from how it takes three suns: one red, one green and one blue."""
    ways = unit([(1, 0, 3), (0, 1, 3), (-1, -1, 3)])
    suns = [sun(way, color=color) for way, color in zip(ways, ("red", "lime", "blue"))]
    return np.linalg.solve(ways, shown(server, swatch(material, square, lights=suns)))


@pytest.mark.parametrize("has_tangents", [False, True])
@pytest.mark.parametrize("mirrored_uvs", [False, True])
@pytest.mark.parametrize("node, turned", [
    ({}, (0.6, 0.3)),
    ({"scale": [-1, 1, 1]}, (-0.6, 0.3)),
    ({"rotation": [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]}, (-0.3, 0.6)),
    # From behind, the whole normal is reversed, so a bump is a dent.
    ({"rotation": [0, 1, 0, 0]}, (0.6, -0.3)),
    ({"scale": [1, 1, -1]}, (-0.6, -0.3)),
], ids=["plain", "mirrored", "turned", "back", "mirrored back"])
def test_made_tangents_agree_with_a_files(server, node, turned, mirrored_uvs, has_tangents):
    bumpy = lambert(keys={"normalTexture": TILT, "doubleSided": True})
    sign = -1 if mirrored_uvs else 1
    square = {"mirrored_uvs": mirrored_uvs, "tangent": (sign, 0, 0, sign) if has_tangents else None, **node}
    tilt = np.where(np.abs(turned) == 0.6, sign, 1) * turned
    assert_near(facing(server, bumpy, square), unit([*tilt, 0.71]), 0.03)


def test_made_tangents_turn_smoothly_across_triangles(server):
    tilted = ball(600, type="phong", specular="black", normal_map=texture([[(218, 128, 218)]]))
    # The middle of a large ball, seen from 45 degrees above its equator.
    scene = flat_scene(tilted, lights=[sun((0, 1, -0.3))], camera={"projection": "orthographic", "extent": 64,
                                                                   "position": [0, 500, 500]})
    assert abs(np.diff(server.picture(scene)[..., 0], axis=1)).max() <= 2


def test_a_files_tangents_win_over_its_uvs_and_scale_flattens_the_tilt(server):
    bumpy = lambert(keys={"normalTexture": {"index": TILT, "scale": 0.5}})
    assert_near(facing(server, bumpy, {"tangent": (0, 1, 0, 1)}), unit([-0.15, 0.3, 0.71]), 0.03)


def test_a_clear_coat_follows_its_own_normal_map_and_not_the_bases(server):
    coat = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}
    normal = unit(np.divide((166, 128, 249), 127.5) - 1)
    mirrored = 2 * normal[2] * normal - (0, 0, 1)
    peak = 0.04 / (4 * np.pi * 0.3 ** 4)
    tilted_coat = lambert(BLACK, clearcoat={**coat, "clearcoatNormalTexture": (166, 128, 249)})
    tilted_base = lambert(BLACK, clearcoat=coat, keys={"normalTexture": (166, 128, 249)})
    assert [lit(server, tilted_coat, mirrored)[0], lit(server, tilted_base)[0]] == pytest.approx([peak] * 2, rel=0.08)


def test_a_variant_is_chosen_by_name_or_number(server):
    file = Gltf(extensions={"KHR_materials_variants": {"variants": [{"name": "Moss"}, {"name": "Sea"}, {"name": "X"}]}})
    mappings = [{"material": file.material(surface(color, unlit={})), "variants": [place]}
                for place, color in enumerate([(0, 1, 0), (0, 0, 1)])]
    file.square(surface((1, 0, 0), unlit={}),
                primitive={"extensions": {"KHR_materials_variants": {"mappings": mappings}}})
    scene = flat_scene(file.model())
    colors = [shown(server, scene, variant=variant).tolist() for variant in (None, "Moss", 1, "X")]
    assert colors == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert shown(server, {**scene, "variant": "Sea"}).tolist() == [0, 0, 1]
    assert "Moss" in problem(server.render(file.root, variant="Mos"), 400, "invalid_option")["detail"]
