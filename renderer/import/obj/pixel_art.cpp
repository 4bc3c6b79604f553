#include "renderer/import/obj/pixel_art.h"

#include <algorithm>

#include "base/text.h"
#include "renderer/image/content.h"
#include "renderer/image/decode.h"

namespace farframe {
namespace {

bool names_pixel_editor(std::string_view heading) {
  constexpr std::string_view editors[] = {"blockbench", "mineways", "jmc2obj",   "magicavoxel", "voxedit",
                                          "qubicle",    "goxel",    "crocotile", "picocad"};
  const std::string lower = lower_case(heading);
  return std::ranges::any_of(editors, [&](std::string_view name) { return lower.find(name) != std::string::npos; });
}

bool is_tiny_pixel_art(const EncodedImage& image) {
  constexpr int longest_side = 64;
  const auto header = read_image_header(image.bytes.view());
  if (!header || header->format == "jpeg" || std::max(header->width, header->height) > longest_side) return false;
  try {
    return is_pixel_art(decode_image(image.bytes.view()));
  } catch (const Error&) {
    return false;
  }
}

// A texture that repeats can be smaller than its texels on screen, where the nearest filter would shimmer.
bool repeats(const Texture& texture, const Mesh& mesh) {
  Box<float> box;
  for (const glm::vec2& uv : mesh.uvs[texture.uv_set]) box.add(texture.uv_transform * glm::vec3(uv, 1));
  return !(box.longest_side() < 1.1f);
}

}  // namespace

PixelArt::PixelArt(std::string_view heading) : is_from_pixel_editor_(names_pixel_editor(heading)) {}

bool PixelArt::looks_like_pixel_art(const Part& part) {
  const Texture& texture = part.material->texture(TextureSlot::color);
  const auto [entry, is_new] = images_.try_emplace(texture.image.get());
  if (is_new) entry->second = is_tiny_pixel_art(*texture.image);
  return entry->second && !repeats(texture, *part.mesh);
}

Part PixelArt::sharpen(Part part) {
  if (!part.material || !part.material->texture(TextureSlot::color).image) return part;
  if (!is_from_pixel_editor_ && !looks_like_pixel_art(part)) return part;
  MaterialPtr& sharpened = sharpened_[part.material];
  if (!sharpened) {
    Material material = *part.material;
    for (Texture& texture : material.textures) {
      if (texture.image) texture.filter = Filter::nearest;
    }
    sharpened = std::make_shared<const Material>(std::move(material));
  }
  return {part.mesh, sharpened};
}

}  // namespace farframe
