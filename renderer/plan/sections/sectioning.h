#pragma once

#include <unordered_set>

#include "renderer/geometry/cutting/cross_section.h"
#include "renderer/plan/sections/cut_cache.h"
#include "renderer/scene/shot.h"

namespace farframe {

// Sections leave meshes as they are. Each drawable is told the planes that cross it, and is clipped by them wherever
// it is drawn or met by a ray. So its normals, edges, levels of detail and ray tree all stay, and only the caps are
// new geometry.
class Sectioning {
 public:
  // As Drawable::sections has them.
  using Planes = std::span<const glm::dvec4>;

  struct PlacedCap {
    const Instance* owner;
    std::shared_ptr<const Cap> cap;
    glm::dmat4 transform;  // To the world.
    size_t section;
    Planes planes;   // The other sections that cross it.
    uint32_t style;  // Of its hatching, which differs from its neighbours'.
  };

  Sectioning(const Shot& shot, CutCache& cache, Warnings& warnings);

  // Those that cross a mesh, but for one that is ignored. Nothing if all of it is cut away.
  std::optional<Planes> planes_across(const Mesh& mesh, const glm::dmat4& transform,
                                      size_t ignored = Section::most) const;
  // Whether the inside of an open mesh of this instance's node is laid bare.
  bool opens(const Instance& instance) const { return opened_.contains(instance.node); }
  std::span<const PlacedCap> caps() const { return caps_; }

  // Both are in the cap's space, and null if there are no such lines.
  MeshPtr hatching(const PlacedCap& placed) const;
  MeshPtr line_along(const PlacedCap& placed, const glm::dvec4& plane) const;

  // What the Planes point into.
  std::shared_ptr<const void> storage() const { return subsets_; }

 private:
  void cut(std::span<const Instance> instances, size_t section, CutCache& cache, Warnings& warnings);

  const Shot& shot_;
  double typical_distance_ = 0;  // Of the instances' far sides from the eye.
  double tolerance_ = 0;         // Surfaces that are closer than this can't be told apart.
  // In the world, with unit normals that point to what is cut away.
  std::vector<glm::dvec4> asked_, planes_;
  std::shared_ptr<std::array<std::vector<glm::dvec4>, 1 << Section::most>> subsets_;  // With a bit for each section.
  std::vector<PlacedCap> caps_;
  std::unordered_set<const Node*> opened_;
};

}  // namespace farframe
