#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "base/bytes.h"
#include "base/error.h"
#include "renderer/scene/color.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// The value is the number of corners.
enum class Primitive { points = 1, lines = 2, triangles = 3 };

// Fill one in, then pass it through finish_mesh. Each attribute is empty or as long as `positions`.
struct Mesh {
  // Corners per entry of `clusters`: a whole number of any primitive.
  static constexpr size_t cluster_corners = 384;

  Primitive primitive = Primitive::triangles;
  // Added to every position. It lets floats hold a small thing that lies far from the origin.
  glm::dvec3 origin{0};
  Buffer<glm::vec3> positions;
  // Of any length. A zero normal stands for its triangle's.
  Buffer<glm::vec3> normals;
  // (0, 0) is a texture's bottom left.
  std::array<Buffer<glm::vec2>, 2> uvs;
  Buffer<Color> colors;
  // As in glTF: the way u rises and, in w, the sign that makes cross(normal, tangent) point up the texture.
  // Without them, each triangle's are worked out from its UVs.
  Buffer<glm::vec4> tangents;
  // Empty means the vertices in order. Triangles face the side from which they run counter-clockwise.
  Buffer<uint32_t> indices;
  // A CAD file's own edges, as pairs of vertices. Where there are any, they are drawn in place of creases and borders.
  Buffer<uint32_t> edges;
  // Of a toolpath's lines: the width and the height of the bead that is laid along them, at each vertex. +Z is up.
  Buffer<glm::vec2> beads;
  // Without `normals`: smooth where faces meet at a shallow angle, instead of drawing every face flat.
  bool smooth_by_angle = true;
  std::optional<float> crease_angle;  // Degrees. Unset is the option's, or else is chosen from the mesh.
  // Its source defines exactly how it looks, as glTF and scenes do. Otherwise normals that don't fit their faces are
  // replaced, and a cloud of bare points is shaded to show its form.
  bool is_drawn_as_given = false;

  // Set by finish_mesh. The boxes hold the vertices in use, relative to `origin`.
  Box<float> bounds;
  std::vector<Box<float>> clusters;
  bool has_translucent_colors = false;

  size_t corner_count() const { return indices.empty() ? positions.size() : indices.size(); }
  size_t primitive_count() const { return corner_count() / static_cast<size_t>(primitive); }
  uint32_t vertex_at(size_t corner) const { return indices.empty() ? static_cast<uint32_t>(corner) : indices[corner]; }
  const glm::vec3& position_at(size_t corner) const { return positions[vertex_at(corner)]; }
  size_t memory_size() const;
  // The start of a mesh that is to hold some of this one's primitives.
  Mesh without_vertices() const;
};

using MeshPtr = std::shared_ptr<const Mesh>;

// Makes an untrusted mesh safe to draw. Refuses indices past the end and attributes of the wrong length, and drops
// primitives that touch a NaN or an infinity, with a warning. The result may hold no primitives.
MeshPtr finish_mesh(Mesh mesh, Warnings& warnings);

// Sets `positions` and `origin` from doubles, keeping the detail of a mesh that lies far from the origin.
void set_positions(Mesh& mesh, std::span<const glm::dvec3> positions);

// The vertex in use that lies farthest along `direction`, relative to the origin of a finished mesh that is not empty.
glm::vec3 farthest_vertex(const Mesh& mesh, const glm::vec3& direction);

}  // namespace farframe
