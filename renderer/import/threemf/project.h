#pragma once

#include "base/error.h"
#include "renderer/import/threemf/geometry.h"
#include "renderer/import/threemf/package.h"
#include "renderer/scene/color.h"

namespace farframe::threemf {

enum class VolumeRole { solid, negative, modifier };

// A piece of an object: a component in Bambu Studio and OrcaSlicer, or a run of triangles in PrusaSlicer.
struct Volume {
  std::string name;
  uint32_t object = none;
  uint32_t first_triangle = none, last_triangle = none;
  VolumeRole role = VolumeRole::solid;
  uint32_t filament = 0;  // Filaments count from 1. Zero is that of the whole.
};

struct ObjectSettings {
  std::string name;
  uint32_t filament = 0;
  std::vector<Volume> volumes;
};

struct Plate {
  std::string name;
  // An object's id, and which of that object's build items.
  std::vector<std::pair<uint32_t, uint32_t>> instances;
};

// PrusaSlicer does not list what is on a plate. An object belongs to the bed that it stands over.
struct Bed {
  glm::dvec2 low, high;
  std::vector<std::optional<Color>> filaments;  // Empty if they are the project's.
};

// What a slicer keeps beside the model. It is empty for a plain 3MF.
struct Project {
  std::vector<std::optional<Color>> filaments;
  std::map<uint32_t, ObjectSettings> objects;  // By their ids in the root part.
  std::vector<Plate> plates;
  std::vector<Bed> beds;
  bool ends_at_last_used_bed = false;                      // Otherwise empty beds are plates too.
  std::map<uint32_t, std::vector<PaintedTriangle>> paint;  // Kept apart from the meshes, by a volume's object.
};

VolumeRole role_of(std::string_view volume_type);

// Settings that can't be read are a warning.
Project read_project(const Package& package, Warnings& warnings);

}  // namespace farframe::threemf
