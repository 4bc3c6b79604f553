#include "renderer/plan/shading_groups.h"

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
void sort_out_relief(ShadingGroup& group) {
  constexpr auto normal = static_cast<size_t>(TextureSlot::normal), bump = static_cast<size_t>(TextureSlot::bump);
  const auto holds = [&](size_t slot, Relief relief) {
    return group.textures[slot] && group.textures[slot]->relief == relief &&
           !group.material.textures[slot].image->in_scene;
  };
  if (!(holds(bump, Relief::normals) && !group.textures[normal]) &&
      !(holds(normal, Relief::heights) && !group.textures[bump]))
    return;
  std::swap(group.textures[normal], group.textures[bump]);
  std::swap(group.material.textures[normal], group.material.textures[bump]);
  std::swap(group.material.normal_scale, group.material.bump_scale);
}

// Leaves `ignores_alpha` set only where there is alpha to ignore.
void settle_alpha(Texture& texture, const ReadyTexture& ready) {
  if (std::exchange(texture.alpha_is_guessed, false) && ready.alpha_content != AlphaContent::unknown)
    texture.ignores_alpha = ready.alpha_content == AlphaContent::data;
  texture.ignores_alpha &= ready.has_alpha;
}

// A colour map that is wanted only for its alpha serves as the opacity map, unless there is one.
void keep_only_alpha(ShadingGroup& group) {
  constexpr auto color = static_cast<size_t>(TextureSlot::color), opacity = static_cast<size_t>(TextureSlot::opacity);
  const ReadyTexture* ready = std::exchange(group.textures[color], nullptr);
  Texture texture = std::exchange(group.material.textures[color], {});
  if (!ready || !ready->has_alpha || group.textures[opacity]) return;
  settle_alpha(texture, *ready);
  if (texture.ignores_alpha) return;
  group.textures[opacity] = ready;
  group.material.textures[opacity] = std::move(texture);
}

}  // namespace

bool needs_eye_dome(const Material& material, const Mesh& mesh) {
  constexpr size_t fewest_points = 200;
  return mesh.primitive == Primitive::points && mesh.primitive_count() >= fewest_points && !mesh.is_drawn_as_given &&
         mesh.normals.empty() && mesh.colors.empty() && !material.color && !material.point_size;
}

bool is_drawn_as_strokes(const Material& material, const Mesh& mesh) {
  return material.wireframe || mesh.primitive != Primitive::triangles;
}

ShadingGroupTable::Choice ShadingGroupTable::choose(const Material& material, const Mesh& mesh, Warnings& warnings) {
  unsigned kind = 0;
  for (const bool feature : {mesh.primitive == Primitive::triangles, mesh.primitive == Primitive::points,
                             mesh.normals.empty(), mesh.colors.empty(), mesh.has_translucent_colors,
                             mesh.uvs[0].empty(), mesh.uvs[1].empty(), needs_eye_dome(material, mesh)})
    kind = 2 * kind + feature;
  const std::pair key(&material, kind);
  if (const auto known = chosen_.find(key); known != chosen_.end()) return known->second;
  return chosen_[key] = choose_anew(material, mesh, warnings);
}

ShadingGroupTable::Choice ShadingGroupTable::choose_anew(const Material& material, const Mesh& mesh,
                                                         Warnings& warnings) {
  ShadingGroup group{.material = material, .has_point_colors = !mesh.colors.empty() && !material.ignores_vertex_colors};
  group.is_of_lines = is_drawn_as_strokes(material, mesh) && mesh.primitive != Primitive::points;
  // An unlit material does not glow, but a stroke that is unlit for want of normals does.
  if (material.shading == Shading::unlit) group.material.emissive = glm::vec3(0);
  if (is_drawn_as_strokes(material, mesh) && mesh.normals.empty()) group.material.shading = Shading::unlit;
  for (size_t slot = 0; slot < texture_slot_count; ++slot) {
    const int set = material.textures[slot].uv_set;
    group.textures[slot] = textures_.find(material, static_cast<TextureSlot>(slot));
    if (material.textures[slot].image && mesh.uvs[set].empty()) {
      warnings.add("missing_uvs", "left out the textures of a mesh that has no texture coordinates");
      group.textures[slot] = nullptr;
    }
    if (group.textures[slot]) {
      group.uses_uvs[set] = true;
    } else {
      group.material.textures[slot] = {};
    }
  }
  sort_out_relief(group);
  if (material.anisotropy > 0 && !mesh.uvs[0].empty()) {
    group.uses_uvs[0] = true;
    group.tangent_uv_set = 0;
  }
  for (const TextureSlot slot :
       {TextureSlot::anisotropy, TextureSlot::clearcoat_normal, TextureSlot::bump, TextureSlot::normal}) {
    if (group.texture(slot)) group.tangent_uv_set = group.material.texture(slot).uv_set;
  }

  if (!group.tangent_uv_set) group.material.anisotropy = 0;

  if (material.texture(TextureSlot::color).ignores_color) keep_only_alpha(group);
  const ReadyTexture* painted = group.texture(TextureSlot::color);
  Texture& paint = group.material.texture(TextureSlot::color);
  if (painted) settle_alpha(paint, *painted);
  const bool has_own_color = painted || group.texture(TextureSlot::light) || group.has_point_colors;
  Color color = material.color.value_or(has_own_color ? Color(1) : default_color_);
  color.a *= material.opacity;
  group.has_point_colors |= needs_eye_dome(material, mesh);
  const bool has_alpha = color.a < 1 || (mesh.has_translucent_colors && !material.ignores_vertex_colors) ||
                         (painted && painted->has_alpha && !paint.ignores_alpha) || group.texture(TextureSlot::opacity);
  const bool is_see_through = has_alpha && material.alpha_mode != AlphaMode::opaque;
  if (!is_see_through) group.material.alpha_mode = AlphaMode::opaque;
  const bool is_masked = group.is_masked =
      group.material.alpha_mode == AlphaMode::mask && material.depth_test && !is_drawn_as_strokes(material, mesh);
  return {add(std::move(group), color), color, is_see_through && !is_masked, is_masked};
}

uint32_t ShadingGroupTable::add(ShadingGroup group, const Color& color) {
  group.material.opacity = 1;
  const size_t hash = hash_of(group.material);
  for (auto [entry, end] = groups_by_hash_.equal_range(hash); entry != end; ++entry) {
    ShadingGroup& other = groups_[entry->second];
    if (group.is_of_lines != other.is_of_lines) continue;
    group.material.color = other.material.color;
    if (group.material != other.material || group.is_masked != other.is_masked) continue;
    // Points with colours of their own would take the mesh's too.
    if (group.material.ignores_vertex_colors && other.material.color != color) continue;
    other.has_point_colors |= group.has_point_colors || other.material.color != color;
    return entry->second;
  }
  group.material.color = color;
  groups_.push_back(std::move(group));
  return groups_by_hash_.emplace(hash, static_cast<uint32_t>(groups_.size() - 1))->second;
}

}  // namespace farframe
