#pragma once

#include <TopoDS_Face.hxx>
#include <gp_XYZ.hxx>

#include "base/error.h"
#include "renderer/scene/color.h"

namespace farframe::brep {

struct Face {
  TopoDS_Face shape;
  std::string label;  // As in "the face ...".
  std::optional<Color> color;
  size_t shell = 0;
};

// A solid, or some surfaces. It shares no edge with another body, so each can have a thread.
struct Body {
  enum class Kind { solid, shells, loose_faces };

  Kind kind = Kind::solid;
  std::vector<Face> faces;
  double tolerance = 1e-4;                                // Millimetres.
  std::vector<std::pair<std::string, std::string>> lost;  // The labels of the faces that are left out, and why.
};

inline glm::dvec3 to_vector(const gp_XYZ& xyz) {
  return {xyz.X(), xyz.Y(), xyz.Z()};
}

inline gp_XYZ to_xyz(const glm::dvec3& vector) {
  return {vector.x, vector.y, vector.z};
}

}  // namespace farframe::brep
