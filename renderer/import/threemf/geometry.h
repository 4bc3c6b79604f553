#pragma once

#include <array>

#include "renderer/import/threemf/xml.h"
#include "renderer/scene/vectors.h"

namespace farframe::threemf {

constexpr uint32_t none = UINT32_MAX;

// A property group, and an entry of it for each corner of a triangle.
struct PropertyUse {
  uint32_t group = none;
  std::array<uint32_t, 3> entries{none, none, none};
};

struct PaintedTriangle {
  size_t triangle;
  std::string code;
  bool is_prusas = false;  // PrusaSlicer and Bambu Studio number their filaments past 16 differently.
};

// The content of a <mesh>, or a stretch of it. Indices are not checked.
struct Geometry {
  Buffer<glm::dvec3> vertices;
  Buffer<uint32_t> corners;
  std::vector<PropertyUse> properties;  // By triangle. It stops after the last that has any.
  std::vector<PaintedTriangle> painted;

  size_t triangle_count() const { return corners.size() / 3; }
};

// Gathers the <vertex> and <triangle> elements of one mesh.
class GeometryReader {
 public:
  void add_vertex(const Element& element);
  void add_triangle(const Element& element);

  // These are nearly all of a file, and expat takes ten times as long over them. So they are read here, on all cores,
  // as far as they are plainly written. Each returns the bytes that it took from the start of `text`.
  size_t read_vertices(std::string_view text);
  size_t read_triangles(std::string_view text);

  // Leaves the reader ready for another mesh.
  Geometry finish();

 private:
  template <class Item>
  void add(const Element& element);
  template <class Item>
  size_t read_run(std::string_view text);

  std::vector<Geometry> stretches_;
};

}  // namespace farframe::threemf
