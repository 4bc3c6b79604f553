#pragma once

#include "renderer/import/collada/document.h"

namespace farframe::collada {

struct Geometry {
  struct Group {
    std::string_view material;  // A symbol, which each instance binds.
    dcc::FaceGroup faces;
  };

  Buffer<glm::dvec3> points;
  std::vector<Group> groups;
};

// Of a <geometry>. Its UV sets are named by their `set`.
Geometry read_geometry(const Element& element, Document& document, Warnings& warnings);

// Its points alone.
Buffer<glm::dvec3> read_points(const Element& element, Document& document);

}  // namespace farframe::collada
