#pragma once

#include "renderer/import/gltf/hierarchy.h"
#include "renderer/import/gltf/json.h"
#include "renderer/import/gltf/meshes.h"
#include "renderer/import/gltf/storage.h"
#include "renderer/scene/model.h"

// The steps of read_gltf, in order.
namespace farframe::gltf {

// Names each required extension that we lack: in a warning if the geometry can be drawn without it, else in an Error.
void check_required_extensions(const Json& root, Warnings& warnings);

// Lists the file's animations in `model`. If the options give a time, poses the nodes as the chosen animation has them
// then; before its first key and after its last, a channel holds still.
void animate(const Json& root, const ModelOptions& options, Storage& storage, Hierarchy& hierarchy, Model& model);

// The scene as a tree of nodes, with its meshes decoded, posed and instanced.
NodePtr build_scene(const Json& root, Hierarchy& hierarchy, Meshes& meshes, Storage& storage, Warnings& warnings);

// One for each of the file's cameras, in order. One that no node places has no pose.
std::vector<Model::NamedCamera> read_cameras(const Json& root, Hierarchy& hierarchy, Warnings& warnings);

// The KHR_lights_punctual lights in the scene.
std::vector<Light> read_lights(const Json& root, Hierarchy& hierarchy, Warnings& warnings);

}  // namespace farframe::gltf
