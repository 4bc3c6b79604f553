#pragma once

#include "renderer/draw/textures.h"
#include "renderer/scene/scene.h"
#include "renderer/visibility/finder.h"

namespace farframe {

// What one run of the shader needs. Materials that differ only in colour share a look.
struct Look {
  Material material;  // Its colour is set, with the opacity folded in.
  std::array<const ReadyTexture*, texture_slot_count> textures{};
  bool has_point_colors = false;
  std::array<bool, 2> uses_uvs{};
  std::optional<int> tangent_uv_set;

  const ReadyTexture* texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }
};

// How a drawable's triangles become points to shade.
struct Surface {
  enum class Normals { flat, given, creased };

  uint32_t look = 0;
  Color tint{1};  // Part of each point's colour, if the look has point colours.
  Normals normals = Normals::flat;
  glm::mat3 normal_matrix{1};
  bool is_on_top = false;  // Its layers cover all earlier ones, whatever their depth.
};

// A scene as one camera sees it, sorted for drawing.
struct Frame {
  DrawList list;
  std::vector<Surface> surfaces;  // One for each drawable.
  std::vector<Look> looks;
};

Frame plan_frame(std::span<const Instance> instances, const View& view, const Settings& settings,
                 TextureCache& textures, Warnings& warnings);

}  // namespace farframe
