#pragma once

#include "renderer/import/threemf/negatives.h"
#include "renderer/import/threemf/palette.h"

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

// Whether the volume shapes the print. One that does not gets a warning.
bool keep_volume(VolumeRole role, Warnings& warnings);

// Makes an object's own triangles and beams into a part for each material, using up its geometry. Of `volumes`, only
// runs of triangles matter, and each becomes a body. A part or a core with no material takes the filament of whatever
// uses the object.
std::vector<Body> build_surface(Object& object, std::span<const Volume> volumes, Palette& palette,
                                const Filaments& filaments, Warnings& warnings);

}  // namespace farframe::threemf
