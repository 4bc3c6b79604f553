#pragma once

#include <unordered_map>

#include "renderer/import/dcc/geometry.h"
#include "renderer/import/fbx/document.h"
#include "renderer/import/fbx/textures.h"
#include "renderer/scene/model.h"

// The steps of read_fbx that have files of their own.
namespace farframe::fbx {

// Lists the file's animation stacks in `model`, but for empty ones. If the options give a time, sets the objects'
// properties as the chosen stack has them that long after its start.
void animate(const ModelOptions& options, Document& document, Model& model);

// The transform to the world of each node. One with several parents has that under the first.
using Places = std::unordered_map<const Object*, glm::dmat4>;

// What a geometry's blend shapes and skin do to its points, in the node `holder`.
dcc::Deformation deform(const Object& geometry, const Buffer<glm::dvec3>& points, const Object& holder,
                        const Places& places, const Document& document);

// Reads FBX's own terms, and over them those that a program adds for its physical materials or its renderer's.
dcc::Look read_material(const Object& material, bool from_blender, Textures& textures);

}  // namespace farframe::fbx
