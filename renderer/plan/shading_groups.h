#pragma once

#include <map>
#include <unordered_map>

#include "renderer/plan/frame.h"

namespace farframe {

// Gathers parts into as few groups as will serve.
class ShadingGroupTable {
 public:
  struct Choice {
    uint32_t group;
    Color color;
    bool is_see_through;
    bool is_masked;
  };

  ShadingGroupTable(const FrameTextures& textures, const Color& default_color)
      : textures_(textures), default_color_(default_color) {}

  Choice choose(const Material& material, const Mesh& mesh, Warnings& warnings);
  std::vector<ShadingGroup> take() { return std::move(groups_); }

 private:
  Choice choose_anew(const Material& material, const Mesh& mesh, Warnings& warnings);
  uint32_t add(ShadingGroup group, const Color& color);

  const FrameTextures& textures_;
  Color default_color_;
  std::vector<ShadingGroup> groups_;
  std::map<std::pair<const Material*, unsigned>, Choice> chosen_;  // By material and kind of mesh.
  std::unordered_multimap<size_t, uint32_t> groups_by_hash_;
};

// Whether this is a model's cloud of points with nothing to tell them apart, which would otherwise be a flat blot.
bool needs_eye_dome(const Material& material, const Mesh& mesh);

bool is_drawn_as_strokes(const Material& material, const Mesh& mesh);

}  // namespace farframe
