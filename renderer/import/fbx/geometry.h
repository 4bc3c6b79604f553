#pragma once

#include "renderer/import/dcc/geometry.h"
#include "renderer/import/fbx/document.h"

namespace farframe::fbx {

struct Geometry {
  Buffer<glm::dvec3> points;
  // By the number of a material among those of the node.
  std::map<std::pair<uint32_t, Primitive>, dcc::FaceGroup> groups;
};

// A mesh or a line.
Geometry read_geometry(const Object& object, const Document& document, Warnings& warnings);

}  // namespace farframe::fbx
