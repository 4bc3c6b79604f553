#pragma once

#include "tests/renderer/import/parts.h"

// For the tests that write one triangle in a format, and move it about.
namespace farframe::test {

inline const Corners triangle = {{0, 0, 0}, {2, 0, 0}, {0, 1, 0}};

inline Corners moved(const glm::dvec3& offset) {
  return {triangle[0] + offset, triangle[1] + offset, triangle[2] + offset};
}

MATCHER(IsNear, "") {
  return distance(std::get<0>(arg), std::get<1>(arg)) < 1e-4;
}

inline auto are_near(const Corners& expected) {
  return ::testing::Pointwise(IsNear(), expected);
}

inline Corners corners_at(const std::string& file, double time, std::optional<std::string> animation = {}) {
  return corners_of(import(file, "", MemoryFolder(), {.time = time, .animation = std::move(animation)}));
}

// Of a model that comes with the images a.png and b.png.
inline Material material_of(const std::string& file) {
  return *part_at(import(file, "model", MemoryFolder({{"a.png", one_pixel_png()}, {"b.png", one_pixel_png()}})), 0)
              .material;
}

template <class T>
std::string raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace farframe::test
