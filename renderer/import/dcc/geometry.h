#pragma once

#include <optional>
#include <string>

#include "renderer/import/bundle/unpack.h"
#include "renderer/import/dcc/skin.h"

// What the interchange formats of digital content creation (DCC) programs, Collada and FBX, have in common.
namespace farframe::dcc {

constexpr uint32_t no_index = UINT32_MAX;

// `no_index` for a number that can't be one.
inline uint32_t to_index(double number) {
  return number >= 0 && number < no_index ? static_cast<uint32_t>(number) : no_index;
}

// A list of numbers, taken as items of `stride` numbers each.
struct Table {
  std::shared_ptr<const Buffer<double>> numbers;
  size_t stride = 1, offset = 0;

  size_t size() const { return numbers && offset < numbers->size() ? (numbers->size() - offset) / stride : 0; }

  // Zero for what the table does not have.
  template <class Vector>
  Vector at(size_t item) const {
    Vector vector(0);
    const size_t first = offset + item * stride;
    if (!numbers || first + stride > numbers->size()) return vector;
    for (int i = 0; i < Vector::length() && static_cast<size_t>(i) < stride; ++i) vector[i] = (*numbers)[first + i];
    return vector;
  }

  // As points in space.
  Buffer<glm::dvec3> points() const;
};

struct CornerAttribute {
  std::string name;
  Table table;
  Buffer<uint32_t> items;  // One for each corner, or none if the attribute is absent.
};

// The corners of some faces. Any index may be out of range.
struct Corners {
  Buffer<uint32_t> points;
  CornerAttribute normals, colors;
  std::vector<CornerAttribute> uv_sets;
};

// A run of corners: a polygon, a hole in the polygon before it, a line strip, or points.
struct Outline {
  uint32_t first, size;
  bool is_hole = false;
};

// Faces that share a material.
struct FaceGroup {
  std::shared_ptr<const Corners> corners;
  Primitive primitive = Primitive::triangles;
  std::vector<Outline> outlines;
};

// What one instance of a geometry does to its points.
struct Deformation {
  Buffer<glm::dvec3> morphed;  // Takes the points' place, unless it is empty.
  std::optional<Skin> skin;
};

// The attributes that will be seen. Null for the others.
struct ShownAttributes {
  std::array<const CornerAttribute*, 2> uv_sets{};
  const CornerAttribute* colors = nullptr;
};

MeshPtr make_mesh(std::span<const glm::dvec3> points, const FaceGroup& faces, const ShownAttributes& shown,
                  const Deformation& deformation, UnpackBudget& budget, Warnings& warnings);

// Vertex colours as these formats store them, as a mesh's. Alpha is not taken, since it holds masks far more often than
// opacity. Empty for a layer that is all black or all white, which was never painted.
Buffer<Color> painted_colors(std::span<const glm::vec3> stored);

}  // namespace farframe::dcc
