#include "renderer/geometry/shapes.h"

#include <cmath>
#include <functional>
#include <numbers>

namespace farframe {
namespace {

constexpr int segments = 96;

struct Vertex {
  glm::vec3 position, normal;
  glm::vec2 uv;
};

// Adds a grid over (u, v) from 0 to 1. Its front is the side from which u runs right and v up.
void add_patch(Mesh& mesh, int columns, int rows, const std::function<Vertex(glm::vec2)>& vertex_at) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const Vertex vertex = vertex_at(glm::vec2(column, row) / glm::vec2(columns, rows));
      mesh.positions.push_back(vertex.position);
      mesh.normals.push_back(vertex.normal);
      mesh.uvs[0].push_back(vertex.uv);
    }
  }
  const auto add_triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
    const auto& at = mesh.positions;
    if (at[a] != at[b] && at[b] != at[c] && at[c] != at[a]) mesh.indices.insert(mesh.indices.end(), {a, b, c});
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const uint32_t below = first + row * (columns + 1) + column, above = below + columns + 1;
      add_triangle(below, below + 1, above + 1);
      add_triangle(below, above + 1, above);
    }
  }
}

void add_square(Mesh& mesh, const glm::vec3& normal, const glm::vec3& up, float offset) {
  add_patch(mesh, 1, 1, [&](glm::vec2 uv) {
    return Vertex{normal * offset + cross(up, normal) * (uv.x - 0.5f) + up * (uv.y - 0.5f), normal, uv};
  });
}

// The middle of a texture faces +Z, and its two ends meet exactly at the back.
glm::vec3 around(float u) {
  const float angle = 2 * std::numbers::pi_v<float> * (u < 1 ? u : 0);
  return {-std::sin(angle), 0, -std::cos(angle)};
}

void add_cap(Mesh& mesh, float side) {
  add_patch(mesh, segments, 1, [&](glm::vec2 uv) {
    const glm::vec3 point = around(uv.x) * (side > 0 ? 1 - uv.y : uv.y) / 2.f + glm::vec3(0, side / 2, 0);
    return Vertex{point, {0, side, 0}, {0.5f + point.x, 0.5f - side * point.z}};
  });
}

void add_side(Mesh& mesh, float top_radius) {
  // A cone's normals differ all round its tip, and rows keep that from streaking down its side.
  add_patch(mesh, segments, top_radius == 0 ? 8 : 1, [&](glm::vec2 uv) {
    const glm::vec3 outward = around(uv.x);
    return Vertex{outward * glm::mix(0.5f, top_radius, uv.y) + glm::vec3(0, uv.y - 0.5f, 0),
                  normalize(outward + glm::vec3(0, 0.5f - top_radius, 0)), uv};
  });
}

}  // namespace

Mesh make_shape(Shape shape) {
  Mesh mesh;
  switch (shape) {
    case Shape::plane:
      add_square(mesh, {0, 1, 0}, {0, 0, -1}, 0);
      break;
    case Shape::box:
      for (const float side : {1.f, -1.f}) {
        add_square(mesh, {side, 0, 0}, {0, 1, 0}, 0.5f);
        add_square(mesh, {0, side, 0}, {0, 0, -side}, 0.5f);
        add_square(mesh, {0, 0, side}, {0, 1, 0}, 0.5f);
      }
      break;
    case Shape::sphere:
      add_patch(mesh, segments * 2 / 3, segments / 3, [](glm::vec2 uv) {
        const float angle = std::numbers::pi_v<float> * uv.y, radius = uv.y < 1 ? std::sin(angle) : 0;
        const glm::vec3 normal = around(uv.x) * radius - glm::vec3(0, std::cos(angle), 0);
        return Vertex{normal / 2.f, normal, uv};
      });
      break;
    case Shape::cylinder:
      add_side(mesh, 0.5f);
      add_cap(mesh, 1);
      add_cap(mesh, -1);
      break;
    case Shape::cone:
      add_side(mesh, 0);
      add_cap(mesh, -1);
      break;
  }
  return mesh;
}

}  // namespace farframe
