#pragma once

#include "renderer/import/threemf/geometry.h"
#include "renderer/import/threemf/package.h"
#include "renderer/scene/color.h"
#include "renderer/scene/error.h"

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

// What a slicer keeps beside the model. It is empty for a plain 3MF.
struct Project {
  std::vector<std::optional<Color>> filaments;
  std::map<uint32_t, ObjectSettings> objects;  // By their ids in the root part.
  std::vector<Plate> plates;
};

// Settings that can't be read are a warning.
Project read_project(const Package& package, Warnings& warnings);

}  // namespace farframe::threemf
