#pragma once

#include <unordered_map>

#include "renderer/import/dcc/geometry.h"
#include "renderer/import/fbx/document.h"

namespace farframe::fbx {

// The transform to the world of each node. One with several parents has that under the first.
using Places = std::unordered_map<const Object*, glm::dmat4>;

// What a geometry's blend shapes and skin do to its points, in the node `holder`.
dcc::Deformation deform(const Object& geometry, const Buffer<glm::dvec3>& points, const Object& holder,
                        const Places& places, const Document& document);

}  // namespace farframe::fbx
