#include "tests/support/gltf_writer.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

// Texture n has an image whose bytes are "image n". In UV set n, the first vertex is at (n, 0.25).
GltfWriter file_with(const std::string& material) {
  GltfWriter file;
  for (int n = 0; n < 5; ++n) {
    file.append("images", {{"bufferView", file.add_view(fmt::format("image {}", n))}});
    file.append("textures", {{"source", n}});
    file.attribute(fmt::format("TEXCOORD_{}", n)) = file.add<float>("VEC2", {static_cast<float>(n), 0.25f, 0, 0, 0, 0});
  }
  file.primitive()["material"] = file.append("materials", nlohmann::json::parse("{" + material + "}"));
  return file;
}

Material material_of(const GltfWriter& file) {
  return *first_part(file.read()).material;
}

std::string image_in(const Material& material, TextureSlot slot) {
  const auto& image = material.texture(slot).image;
  return image ? std::string(image->bytes.view()) : "none";
}

TEST(GltfMaterial, DefaultsAreTheFormats) {
  const Material material = material_of(file_with(""));
  EXPECT_EQ(material.color, Color(1));
  EXPECT_EQ(material.metallic, 1);
  EXPECT_EQ(material.roughness, 1);
  EXPECT_EQ(material.alpha_mode, AlphaMode::opaque);
  EXPECT_FALSE(material.double_sided);
  EXPECT_EQ(material_of(file_with(R"("alphaMode": "BLEND")")).alpha_mode, AlphaMode::automatic);
  EXPECT_EQ(material_of(file_with(R"("extensions": {"KHR_materials_unlit": {}})")).shading, Shading::unlit);
}

TEST(GltfMaterial, ReadsFactorsAndAllFiveTextures) {
  const Material material = material_of(file_with(R"("alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
      "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 1, 0.75], "metallicFactor": 0.5, "roughnessFactor": 0,
                               "baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
      "normalTexture": {"index": 2, "scale": 2}, "occlusionTexture": {"index": 3, "strength": 0.5},
      "emissiveTexture": {"index": 4}, "emissiveFactor": [1, 0.5, 0],
      "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}})"));
  EXPECT_EQ(material.color, Color(0.5, 0, 1, 0.75));
  EXPECT_EQ(material.emissive, glm::vec3(4, 2, 0));
  EXPECT_EQ(material.alpha_mode, AlphaMode::mask);
  EXPECT_TRUE(material.double_sided);
  EXPECT_EQ(std::tuple(material.alpha_cutoff, material.metallic, material.roughness, material.normal_scale,
                       material.occlusion_strength),
            std::tuple(0.25, 0.5, 0, 2, 0.5));
  using enum TextureSlot;
  for (int n = 0; const TextureSlot slot : {color, metallic_roughness, normal, occlusion, emissive}) {
    EXPECT_EQ(image_in(material, slot), fmt::format("image {}", n++));
  }
}

TEST(GltfMaterial, TheUvSetsInUseAreKeptWithVFlipped) {
  const Model model = file_with(R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 3}},
      "normalTexture": {"index": 1, "texCoord": 1}, "occlusionTexture": {"index": 2, "texCoord": 4})")
                          .read();
  const MeshPtr mesh = first_part(model).mesh;
  const MaterialPtr material = first_part(model).material;
  EXPECT_EQ(mesh->uvs[material->texture(TextureSlot::color).uv_set].at(0), glm::vec2(3, 0.75));
  EXPECT_EQ(mesh->uvs[material->texture(TextureSlot::normal).uv_set].at(0), glm::vec2(1, 0.75));
  EXPECT_EQ(image_in(*material, TextureSlot::occlusion), "none");
  EXPECT_THAT(warnings_of(model), HasSubstr("two UV sets"));
}

TEST(GltfMaterial, SamplersAndTransformsAreConverted) {
  GltfWriter file = file_with(R"("normalTexture": {"index": 0, "extensions": {"KHR_texture_transform":
      {"offset": [0.5, 0.25], "rotation": 1.570796327, "scale": [2, 4], "texCoord": 1}}})");
  file.set(R"("textures": [{"source": 0, "sampler": 0}],
              "samplers": [{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}])");
  const Model model = file.read();
  const Texture& texture = first_part(model).material->texture(TextureSlot::normal);
  EXPECT_EQ(std::tuple(texture.filter, texture.wrap_u, texture.wrap_v),
            std::tuple(Filter::nearest, Wrap::clamp, Wrap::mirror));
  // From the top left, (1, 0.25) is scaled to (2, 1), turned to (1, -2) and moved to (1.5, -1.75).
  EXPECT_THAT(texture.uv_transform * glm::vec3(first_part(model).mesh->uvs[0].at(0), 1), near(1.5, 2.75, 1));
}

TEST(GltfMaterial, ImagesComeFromUrisAndWebpIsPreferred) {
  GltfWriter file = file_with(R"("normalTexture": {"index": 0}, "occlusionTexture": {"index": 1})");
  file.set(R"("images": [{"uri": "data:image/webp;base64,d2VicA=="}, {"uri": "maps/a.png"}],
              "textures": [{"source": 1, "extensions": {"EXT_texture_webp": {"source": 0}}}, {"source": 1}])");
  const Model model = import(file.glb(), "a.glb", MemoryFolder({{"maps/a.png", std::string("png")}}));
  EXPECT_EQ(image_in(*first_part(model).material, TextureSlot::normal), "webp");
  EXPECT_EQ(image_in(*first_part(model).material, TextureSlot::occlusion), "png");
  EXPECT_THAT(warnings_of(file.read()), HasSubstr("maps/a.png"));
}

TEST(GltfMaterial, Ktx2TexturesAreLeftOutByName) {
  GltfWriter file = file_with(R"("emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1])");
  file.set(R"("textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}],
              "extensionsRequired": ["KHR_texture_basisu", "KHR_materials_sheen"])");
  const Model model = file.read();
  EXPECT_THAT(warnings_of(model), HasSubstr("KTX2 textures (KHR_texture_basisu)"));
  EXPECT_THAT(warnings_of(model), Not(HasSubstr("sheen")));
  EXPECT_EQ(first_part(model).material->emissive, glm::vec3(0));
}

TEST(GltfMaterial, SpecularGlossinessKeepsItsOwnTerms) {
  const Material material = material_of(file_with(R"("extensions": {"KHR_materials_pbrSpecularGlossiness": {
      "specularFactor": [1, 0.75, 0.25], "glossinessFactor": 0.75, "specularGlossinessTexture": {"index": 1}}})"));
  EXPECT_EQ(material.shading, Shading::specular_glossiness);
  EXPECT_EQ(material.specular, glm::vec3(1, 0.75, 0.25));
  EXPECT_EQ(material.roughness, 0.25);
  EXPECT_EQ(image_in(material, TextureSlot::specular_glossiness), "image 1");
}

TEST(GltfMaterial, ReadsEachLayer) {
  const Material material = material_of(file_with(R"("extensions": {
      "KHR_materials_ior": {"ior": 2},
      "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0]},
      "KHR_materials_transmission": {"transmissionFactor": 0.75},
      "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 4, "attenuationColor": [1, 0.5, 0]},
      "KHR_materials_dispersion": {"dispersion": 0.5},
      "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25,
          "diffuseTransmissionColorFactor": [0, 1, 0.5], "diffuseTransmissionColorTexture": {"index": 2}},
      "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessTexture": {"index": 2}},
      "KHR_materials_sheen": {"sheenColorFactor": [0, 0.5, 1], "sheenRoughnessFactor": 0.25},
      "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 900},
      "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1.5}})"));
  EXPECT_EQ(material.ior, 2);
  EXPECT_EQ(material.specular_tint * material.specular_strength, glm::vec3(1, 0.5, 0));
  EXPECT_EQ(material.transmission, 0.75);
  EXPECT_TRUE(material.has_volume);
  EXPECT_EQ(material.dispersion, 0.5);
  EXPECT_EQ(Color(material.diffuse_transmission_color, material.diffuse_transmission), Color(0, 1, 0.5, 0.25));
  EXPECT_EQ(image_in(material, TextureSlot::diffuse_transmission_color), "image 2");
  EXPECT_EQ(material.attenuation_color * material.attenuation_distance, glm::vec3(4, 2, 0));
  EXPECT_EQ(image_in(material, TextureSlot::clearcoat_roughness), "image 2");
  EXPECT_EQ(Color(material.sheen, material.sheen_roughness), Color(0, 0.5, 1, 0.25));
  EXPECT_EQ(material.iridescence_thickness, glm::vec2(100, 900));
  EXPECT_EQ(material.anisotropy * material.anisotropy_rotation, 0.75);
}

TEST(GltfMaterial, VertexAlphaNeedsAMaterial) {
  GltfWriter file = file_with(R"("alphaMode": "BLEND")");
  file.attribute("COLOR_0") = file.add("VEC4", std::vector<float>(12, 0.5f));
  EXPECT_TRUE(first_part(file.read()).mesh->has_translucent_colors);
  file.primitive().erase("material");
  EXPECT_FALSE(first_part(file.read()).mesh->has_translucent_colors);
}

}  // namespace
}  // namespace farframe::test
