#include "renderer/import/obj/udim.h"

#include <algorithm>

#include "base/text.h"
#include "renderer/geometry/submeshes.h"

namespace farframe {
namespace {

// Tiles are counted from 0 along rows of ten. Tile 0 is UDIM 1001.
constexpr int columns = 10, rows = 100;

glm::ivec2 corner_of(int tile) {
  return {tile % columns, tile / columns};
}

struct Layout {
  std::map<int, std::vector<uint32_t>> triangles;  // By tile. Those outside all tiles count as in the first.
  bool crosses_borders = false;
};

Layout lay_out(const Mesh& mesh, const Texture& texture) {
  constexpr float slack = 0.01f;
  Layout layout;
  const Buffer<glm::vec2>& uvs = mesh.uvs[texture.uv_set];
  size_t crossing = 0;
  for (size_t triangle = 0; triangle < mesh.primitive_count(); ++triangle) {
    const auto uv = [&](size_t corner) {
      return glm::vec2(texture.uv_transform * glm::vec3(uvs[mesh.vertex_at(3 * triangle + corner)], 1));
    };
    const glm::vec2 a = uv(0), b = uv(1), c = uv(2), corner = floor((a + b + c) / 3.f);
    const bool is_in_a_tile = corner.x >= 0 && corner.x < columns && corner.y >= 0 && corner.y < rows;
    crossing +=
        any(lessThan(min(a, min(b, c)), corner - slack)) || any(greaterThan(max(a, max(b, c)), corner + 1.f + slack));
    layout.triangles[is_in_a_tile ? static_cast<int>(corner.x + columns * corner.y) : 0].push_back(triangle);
  }
  layout.crosses_borders = crossing > mesh.primitive_count() / 100;
  return layout;
}

// These factors are 1 only so that their maps count in full.
void remove_map(Material& material, TextureSlot slot) {
  material.texture(slot) = {};
  if (slot == TextureSlot::emissive) material.emissive = glm::vec3(0);
  if (slot == TextureSlot::metallic) material.metallic = 0;
  if (slot == TextureSlot::metallic_roughness) material.roughness = Material{}.roughness;
}

}  // namespace

std::string UdimTiles::Series::name_of(int tile) const {
  if (numbering == Numbering::udim) return fmt::format("{}{}{}", before, 1001 + tile, after);
  const glm::ivec2 place = corner_of(tile) + int{numbering == Numbering::from_one};
  return fmt::format("{}u{}_v{}{}", before, place.x, place.y, after);
}

std::optional<UdimTiles::Series> UdimTiles::parse(std::string_view name, bool by_token) {
  using enum Series::Numbering;
  using Sign = std::pair<std::string_view, Series::Numbering>;
  // Blender's and Maya's, then Houdini's and Substance's.
  static constexpr Sign tokens[] = {{"<udim>", udim},     {"<uvtile>", from_one}, {"u<u>_v<v>", from_one},
                                    {"%3cudim%3e", udim}, {"%(udim)d", udim},     {"$udim", udim}};
  static constexpr Sign first_tiles[] = {{"1001", udim}, {"u1_v1", from_one}, {"u0_v0", from_zero}};
  const std::string lower = lower_case(name);
  const auto is_digit_at = [&](size_t at) { return at < lower.size() && lower[at] >= '0' && lower[at] <= '9'; };
  for (const auto& [sign, numbering] : by_token ? std::span<const Sign>(tokens) : first_tiles) {
    const size_t start = lower.rfind(sign), end = start + sign.size();
    if (start == std::string::npos) continue;
    if (!by_token && (is_digit_at(start - 1) || is_digit_at(end) || lower.find('/', end) != std::string::npos))
      continue;
    // Maya tells ZBrush's numbering from Mudbox's by the case of its token.
    return Series{.before = std::string(name.substr(0, start)),
                  .after = std::string(name.substr(end)),
                  .numbering = name.substr(start).starts_with("u<u>") ? from_zero : numbering,
                  .has_token = by_token};
  }
  return std::nullopt;
}

std::shared_ptr<const EncodedImage> UdimTiles::find_image(std::string_view reference, std::string_view referrer,
                                                          Warnings& warnings) {
  if (auto series = parse(reference, true)) {
    series->referrer = referrer;
    // Sets seldom start past the tenth row, and each try is a search.
    for (int tile = 0; tile < 10 * columns; ++tile) {
      if (!companions_.find(series->name_of(tile), referrer)) continue;
      auto image = companions_.find_image(series->name_of(tile), referrer, warnings);
      series_[image] = std::move(series);
      return image;
    }
  }
  return companions_.find_image(reference, referrer, warnings);
}

const UdimTiles::Series* UdimTiles::series_of(const Texture& texture) {
  if (!texture.image) return nullptr;
  const auto [entry, is_new] = series_.try_emplace(texture.image);
  if (is_new) entry->second = parse(texture.image->name, false);
  return entry->second ? &*entry->second : nullptr;
}

MaterialPtr UdimTiles::material_for(const MaterialPtr& material, int tile, Warnings& warnings) {
  MaterialPtr& known = materials_[{material, tile}];
  if (known) return known;
  Material tiled = *material;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    Texture& texture = tiled.textures[slot];
    const Series* series = series_of(texture);
    if (!series) continue;
    const std::string name = series->name_of(tile);
    if (!series->has_token && (tile == 0 || !companions_.find(name, series->referrer))) continue;
    texture.image = companions_.find_image(name, series->referrer, warnings);
    texture.wrap_u = texture.wrap_v = Wrap::clamp;
    texture.uv_transform[2] -= glm::vec3(corner_of(tile), 0);
    if (!texture.image) remove_map(tiled, static_cast<TextureSlot>(slot));
  }
  return known = tiled == *material ? material : std::make_shared<const Material>(std::move(tiled));
}

std::vector<Part> UdimTiles::split(const Part& part, Warnings& warnings) {
  if (!part.material || !part.mesh || part.mesh->primitive != Primitive::triangles) return {part};
  const auto tiled = std::ranges::find_if(part.material->textures, [&](const Texture& texture) {
    return series_of(texture) && !part.mesh->uvs[texture.uv_set].empty();
  });
  if (tiled == part.material->textures.end()) return {part};
  const Layout layout = lay_out(*part.mesh, *tiled);
  // Faces that run over the borders of tiles are meant to repeat one image.
  if (layout.crosses_borders && !series_of(*tiled)->has_token) return {part};

  std::vector<Part> parts;
  for (const auto& [tile, triangles] : layout.triangles)
    parts.push_back({part.mesh, material_for(part.material, tile, warnings)});
  if (std::ranges::all_of(parts, [&](const Part& piece) { return piece.material == part.material; })) return {part};
  if (parts.size() == 1) return parts;
  Submeshes submeshes(*part.mesh);
  auto piece = parts.begin();
  for (const auto& [tile, triangles] : layout.triangles) (piece++)->mesh = submeshes.of(triangles, warnings);
  return parts;
}

}  // namespace farframe
