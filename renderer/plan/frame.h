#pragma once

#include "renderer/plan/draw_list.h"
#include "renderer/plan/kept.h"
#include "renderer/scene/shot.h"
#include "renderer/shading/interface.h"

namespace farframe {

// What one run of the shader needs. Materials that differ only in colour share a group.
struct ShadingGroup {
  Material material;  // Its colour is set, with the opacity folded in.
  std::array<const ReadyTexture*, texture_slot_count> textures{};
  bool has_point_colors = false;
  std::array<bool, 2> uses_uvs{};
  std::optional<int> tangent_uv_set;
  bool is_masked = false;  // As its drawables are. A mask on strokes, or with no depth test, makes layers instead.
  bool is_sky = false;     // Its points are directions, which take the environment's colour.
  bool is_of_lines = false;
  // The same, as shading is told it.
  uint features = 0;
  uint maps = 0;  // A bit for each slot that has a texture.
  Factors factors{};
  std::array<Mapping, texture_slot_count> mappings{};

  const ReadyTexture* texture(TextureSlot slot) const { return textures[static_cast<size_t>(slot)]; }
  // Whether its colour is light from the surroundings, which a cavity would keep from it.
  bool darkens_in_cavities() const {
    return material.shading != Shading::unlit && material.depth_test && material.transmission == 0 &&
           (material.emissive == glm::vec3(0) || texture(TextureSlot::emissive));
  }
  bool is_textured() const { return uses_uvs[0] || uses_uvs[1]; }
};

// How a drawable's triangles become points to shade.
struct Surface {
  enum class Normals { flat, given, creased };

  uint32_t group = 0;
  uint32_t id = 0;
  Color tint{1};  // Part of each point's colour, if the group has point colours.
  Normals normals = Normals::flat;
  glm::mat3 normal_matrix{1};
  // Creased normals, three to a triangle. Null if the mesh is too large to make them all for this frame.
  const glm::vec3* corner_normals = nullptr;
  const Buffer<glm::vec4>* made_tangents = nullptr;  // For a smooth mesh that needs tangents and has none.
  bool stops_rays = false;
  bool is_measured = true;  // Whether it is in the passes of depth, normals and ids.
  bool is_on_top = false;   // Its layers cover all earlier ones, whatever their depth.
};

enum class Purpose { color, depths, normals };

// A scene as one camera sees it, sorted for drawing.
struct Frame {
  const Scene& scene;
  Purpose purpose;
  DrawList list;
  std::vector<Surface> surfaces;  // One for each drawable.
  std::vector<ShadingGroup> groups;
  FrameTextures textures;  // The groups point into it.
  uint32_t sky_group = 0;
  bool is_empty = false;
  bool is_draft = false;
  bool is_coarse = false;   // Whether one point may serve a block of two by two pixels.
  size_t shadow_slots = 0;  // Lights that cast shadows. The studio's key light always has the first.
  bool is_traced = false;   // Whether shading needs rays.
  const ReadyEnvironment* environment = nullptr;
  uint features = 0;
  Lighting lighting{};
  std::vector<Lamp> lamps;
  Cavities cavities{};
  std::vector<glm::vec4> probes;  // Row by row, as shading/environment.glsl has them. The CPU renderer finds them.
  std::shared_ptr<const void> section_planes;  // The drawables point into it.
};

// The frame points into the shot and into `kept`.
Frame plan_frame(const Shot& shot, Purpose purpose, Kept& kept, Warnings& warnings);

void warn_that_nothing_shows(const Frame& frame, Warnings& warnings);

}  // namespace farframe
