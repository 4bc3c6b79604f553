#include "renderer/cpu/plan/shading_groups.h"

namespace farframe {
namespace {

size_t hash_of(const Material& material) {
  size_t hash = 0;
  for (const float value : {material.roughness, material.metallic, material.shininess, material.emissive.r,
                            material.emissive.g, material.emissive.b, material.specular.r}) {
    hash = hash * 31 + std::hash<float>()(value);
  }
  for (const Texture& texture : material.textures) hash = hash * 31 + std::hash<const void*>()(texture.image.get());
  return hash;
}

// Model files put normal maps in the slot for heights, and heights in the slot for normals.
void sort_out_relief(Look& look) {
  constexpr auto normal = static_cast<size_t>(TextureSlot::normal), bump = static_cast<size_t>(TextureSlot::bump);
  const auto holds = [&](size_t slot, Relief relief) {
    return look.textures[slot] && look.textures[slot]->relief == relief &&
           !look.material.textures[slot].image->in_scene;
  };
  if (!(holds(bump, Relief::normals) && !look.textures[normal]) &&
      !(holds(normal, Relief::heights) && !look.textures[bump]))
    return;
  std::swap(look.textures[normal], look.textures[bump]);
  std::swap(look.material.textures[normal], look.material.textures[bump]);
  std::swap(look.material.normal_scale, look.material.bump_scale);
}

// Leaves `ignores_alpha` set only where there is alpha to ignore.
void settle_alpha(Texture& texture, const ReadyTexture& ready) {
  if (std::exchange(texture.alpha_is_guessed, false) && ready.alpha_content != AlphaContent::unknown)
    texture.ignores_alpha = ready.alpha_content == AlphaContent::data;
  texture.ignores_alpha &= ready.has_alpha;
}

}  // namespace

bool needs_relief(const Material& material, const Mesh& mesh) {
  constexpr size_t fewest_points = 200;
  return mesh.primitive == Primitive::points && mesh.primitive_count() >= fewest_points && !mesh.is_drawn_as_given &&
         mesh.normals.empty() && mesh.colors.empty() && !material.color && !material.point_size;
}

bool is_drawn_as_strokes(const Material& material, const Mesh& mesh) {
  return material.wireframe || mesh.primitive != Primitive::triangles;
}

LookTable::Choice LookTable::choose(const Material& material, const Mesh& mesh, Warnings& warnings) {
  unsigned kind = 0;
  for (const bool feature :
       {mesh.primitive == Primitive::triangles, mesh.normals.empty(), mesh.colors.empty(), mesh.has_translucent_colors,
        mesh.uvs[0].empty(), mesh.uvs[1].empty(), needs_relief(material, mesh)})
    kind = 2 * kind + feature;
  const std::pair key(&material, kind);
  if (const auto known = chosen_.find(key); known != chosen_.end()) return known->second;
  return chosen_[key] = choose_anew(material, mesh, warnings);
}

LookTable::Choice LookTable::choose_anew(const Material& material, const Mesh& mesh, Warnings& warnings) {
  Look look{.material = material, .has_point_colors = !mesh.colors.empty()};
  // An unlit material does not glow, but a stroke that is unlit for want of normals does.
  if (material.shading == Shading::unlit) look.material.emissive = glm::vec3(0);
  if (is_drawn_as_strokes(material, mesh) && mesh.normals.empty()) look.material.shading = Shading::unlit;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    const int set = material.textures[slot].uv_set;
    look.textures[slot] = textures_.find(material, static_cast<TextureSlot>(slot));
    if (look.textures[slot] && mesh.uvs[set].empty()) {
      warnings.add("missing_uvs", "left out the textures of a mesh that has no texture coordinates");
      look.textures[slot] = nullptr;
    }
    if (look.textures[slot]) {
      look.uses_uvs[set] = true;
    } else {
      look.material.textures[slot] = {};
    }
  }
  sort_out_relief(look);
  if (material.anisotropy > 0 && !mesh.uvs[0].empty()) {
    look.uses_uvs[0] = true;
    look.tangent_uv_set = 0;
  }
  for (const TextureSlot slot :
       {TextureSlot::anisotropy, TextureSlot::clearcoat_normal, TextureSlot::bump, TextureSlot::normal}) {
    if (look.texture(slot)) look.tangent_uv_set = look.material.texture(slot).uv_set;
  }

  if (!look.tangent_uv_set) look.material.anisotropy = 0;

  const ReadyTexture* painted = look.texture(TextureSlot::color);
  Texture& paint = look.material.texture(TextureSlot::color);
  if (painted) settle_alpha(paint, *painted);
  const bool has_own_color = painted || look.texture(TextureSlot::light) || look.has_point_colors;
  Color color = material.color.value_or(has_own_color ? Color(1) : default_color_);
  color.a *= material.opacity;
  look.has_point_colors |= needs_relief(material, mesh);
  const bool has_alpha = color.a < 1 || mesh.has_translucent_colors ||
                         (painted && painted->has_alpha && !paint.ignores_alpha) || look.texture(TextureSlot::opacity);
  const bool is_see_through = has_alpha && material.alpha_mode != AlphaMode::opaque;
  if (!is_see_through) look.material.alpha_mode = AlphaMode::opaque;
  return {add(std::move(look), color), color, is_see_through};
}

uint32_t LookTable::add(Look look, const Color& color) {
  look.material.opacity = 1;
  const size_t hash = hash_of(look.material);
  for (auto [entry, end] = looks_by_hash_.equal_range(hash); entry != end; ++entry) {
    Look& other = looks_[entry->second];
    look.material.color = other.material.color;
    if (look.material != other.material) continue;
    other.has_point_colors |= look.has_point_colors || other.material.color != color;
    return entry->second;
  }
  look.material.color = color;
  looks_.push_back(std::move(look));
  return looks_by_hash_.emplace(hash, static_cast<uint32_t>(looks_.size() - 1))->second;
}

}  // namespace farframe
