#pragma once

#include "renderer/import/threemf/palette.h"
#include "renderer/import/threemf/project.h"
#include "renderer/scene/node.h"

namespace farframe::threemf {

// A project's filaments as materials.
class Filaments {
 public:
  explicit Filaments(std::span<const std::optional<Color>> colors);

  // Counts from 1. As in the slicers, a number that the project lacks means the first. Null if it has no colour.
  const MaterialPtr& operator[](uint32_t number) const { return materials_[number < materials_.size() ? number : 0]; }

 private:
  std::vector<MaterialPtr> materials_;
};

// Whether the volume is drawn. One that is not gets a warning.
bool keep_volume(VolumeRole role, Warnings& warnings);

// Makes an object's own triangles and beams into a part for each material, using up its geometry. A part with no
// material takes the filament of whatever uses the object. Of `volumes`, only runs of triangles matter.
std::vector<Part> build_surface(Object& object, std::span<const Volume> volumes, Palette& palette,
                                const Filaments& filaments, Warnings& warnings);

}  // namespace farframe::threemf
