#include "protocol/scene/parts.h"

namespace farframe {
namespace {

Texture read_texture(const Field& field, const ImageReader& read_image) {
  if (field.json().string()) return {read_image(field)};
  field.allow_keys({"source", "filter", "wrap"});
  Texture texture{read_image(field.require("source"))};
  if (const auto filter = field.find("filter")) texture.filter = filter->choice<Filter>({"linear", "nearest"});
  if (const auto wrap = field.find("wrap"))
    texture.wrap_u = texture.wrap_v = wrap->choice<Wrap>({"repeat", "clamp", "mirror"});
  return texture;
}

}  // namespace

Material read_material(const Field& field, const ImageReader& read_image) {
  field.allow_keys({"type",
                    "color",
                    "opacity",
                    "metallic",
                    "roughness",
                    "emissive",
                    "specular",
                    "shininess",
                    "double_sided",
                    "depth_test",
                    "flat_shading",
                    "wireframe",
                    "line_width",
                    "point_size",
                    "texture",
                    "normal_map",
                    "bump_map",
                    "bump_scale",
                    "light_map",
                    "ior",
                    "clearcoat",
                    "clearcoat_roughness",
                    "sheen",
                    "sheen_roughness",
                    "transmission",
                    "volume",
                    "iridescence",
                    "anisotropy",
                    "dispersion",
                    "diffuse_transmission",
                    "diffuse_transmission_color"});
  constexpr double thinnest = 0.01, widest = 1024;
  Material material;
  if (const auto type = field.find("type")) material.shading = type->choice<Shading>({"pbr", "phong", "unlit"});
  if (const auto color = field.find("color")) material.color = color->color();
  if (const auto emissive = field.find("emissive")) material.emissive = emissive->color();
  if (const auto specular = field.find("specular")) {
    material.specular = specular->json().number() ? from_srgb(glm::vec4(specular->number(0, 1))) : specular->color();
  }
  field.read("opacity", material.opacity, 0, 1);
  field.read("metallic", material.metallic, 0, 1);
  field.read("roughness", material.roughness, 0, 1);
  field.read("shininess", material.shininess, 0, 100000);
  field.read("bump_scale", material.bump_scale, -1e6, 1e6);
  field.read("line_width", material.line_width, thinnest, widest);
  field.read("point_size", material.point_size, thinnest, widest);
  field.read("ior", material.ior, 1, 10);
  field.read("clearcoat", material.clearcoat, 0, 1);
  field.read("clearcoat_roughness", material.clearcoat_roughness, 0, 1);
  if (const auto sheen = field.find("sheen")) material.sheen = sheen->color();
  field.read("sheen_roughness", material.sheen_roughness, 0, 1);
  field.read("transmission", material.transmission, 0, 1);
  field.read("volume", material.has_volume);
  field.read("dispersion", material.dispersion, 0, 100);
  field.read("diffuse_transmission", material.diffuse_transmission, 0, 1);
  if (const auto tint = field.find("diffuse_transmission_color")) material.diffuse_transmission_color = tint->color();
  field.read("iridescence", material.iridescence, 0, 1);
  field.read("anisotropy", material.anisotropy, 0, 1);
  field.read("double_sided", material.double_sided);
  field.read("depth_test", material.depth_test);
  field.read("flat_shading", material.flat_shading);
  field.read("wireframe", material.wireframe);
  for (const auto& [key, slot] : {std::pair{"texture", TextureSlot::color},
                                  {"normal_map", TextureSlot::normal},
                                  {"bump_map", TextureSlot::bump},
                                  {"light_map", TextureSlot::light}}) {
    if (const auto texture = field.find(key)) material.texture(slot) = read_texture(*texture, read_image);
  }
  return material;
}

}  // namespace farframe
