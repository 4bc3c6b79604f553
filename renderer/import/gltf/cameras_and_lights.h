#pragma once

#include "renderer/import/gltf/hierarchy.h"
#include "renderer/scene/model.h"

namespace farframe::gltf {

// One for each of the file's cameras, in order. One that no node places has no pose.
std::vector<Model::NamedCamera> read_cameras(const Json& root, Hierarchy& hierarchy, Warnings& warnings);

// The KHR_lights_punctual lights in the scene.
std::vector<Light> read_lights(const Json& root, Hierarchy& hierarchy, Warnings& warnings);

}  // namespace farframe::gltf
