#include "renderer/import/dcc/assembler.h"

#include <algorithm>

namespace farframe::dcc {
namespace {

// A plain emission beside a colour texture means that the texture lights itself, as in fixed-function OpenGL. Added to
// the texture, it would wash it out.
void let_texture_glow(Material& material) {
  const Texture& texture = material.texture(TextureSlot::color);
  if (!texture.image || material.color || material.texture(TextureSlot::emissive).image ||
      material.emissive == glm::vec3(0)) {
    return;
  }
  material.texture(TextureSlot::emissive) = texture;
  material.color = Color(1.f - min(material.emissive, 1.f), 1);
}

}  // namespace

int Look::use_uv_set(std::string_view name) {
  if (uv_names.empty() || (uv_names.size() == 1 && uv_names[0] != name)) uv_names.emplace_back(name);
  return uv_names.size() == 2 && uv_names[1] == name;
}

Part Assembler::make_part(std::span<const glm::dvec3> points, const FaceGroup& faces, const Look* look,
                          std::span<const std::string> uv_names, const Deformation& deformation) {
  file_.budget->spend(sizeof(Part) + faces.corners->uv_sets.size());
  const std::vector<CornerAttribute>& uv_sets = faces.corners->uv_sets;
  ShownAttributes shown;
  for (size_t i = 0; i < uv_names.size() && !uv_sets.empty(); ++i) {
    const auto named = std::ranges::find(uv_sets, uv_names[i], &CornerAttribute::name);
    shown.uv_sets.at(i) = named == uv_sets.end() ? uv_sets.data() : &*named;
  }
  // Beside a texture, vertex colours are data for a game's shader, and the authoring program does not show them.
  if (!look || !look->classic.diffuse_map.image) shown.colors = &faces.corners->colors;
  MeshPtr own;
  MeshPtr& mesh =
      deformation.skin || !deformation.morphed.empty() ? own : meshes_[{&faces, shown.uv_sets, shown.colors}];
  if (!mesh) mesh = make_mesh(points, faces, shown, deformation, *file_.budget, warnings_);
  return {mesh, look ? look->material : nullptr};
}

NodePtr Assembler::keep(Node node) {
  return nodes_.emplace_back(std::make_shared<Node>(std::move(node)));
}

void Assembler::finish() {
  std::vector<ClassicMaterial*> classics;
  for (Look& look : looks_) classics.push_back(&look.classic);
  mend_opacities(classics, warnings_);
  for (const Look& look : looks_) let_texture_glow(*look.material = *to_pbr(look.classic));

  std::map<std::pair<MeshPtr, MaterialPtr>, std::vector<Part>> tiled;
  for (const auto& node : nodes_) {
    for (const Part& part : std::exchange(node->parts, {})) {
      const auto [tiles, is_new] = tiled.try_emplace({part.mesh, part.material});
      if (is_new) tiles->second = tiles_.split(part, warnings_);
      node->parts.insert(node->parts.end(), tiles->second.begin(), tiles->second.end());
    }
  }
}

}  // namespace farframe::dcc
