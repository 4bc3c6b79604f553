#include "renderer/scene/mesh.h"

#include <algorithm>
#include <atomic>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/simd/lanes.h"
#include "renderer/scene/point_order.h"

namespace farframe {
namespace {

void check_sizes(const Mesh& mesh) {
  const size_t vertices = mesh.positions.size();
  for (const size_t size : {mesh.normals.size(), mesh.uvs[0].size(), mesh.uvs[1].size(), mesh.colors.size(),
                            mesh.tangents.size(), mesh.beads.size()}) {
    if (size != 0 && size != vertices) {
      throw Error(ErrorCode::invalid_model, "a mesh has {} vertices but an attribute with {} values", vertices, size);
    }
  }
  if (mesh.primitive_count() > limits::primitives) {
    throw Error(ErrorCode::limit_exceeded, "a mesh has {} triangles, lines or points; the limit is {}",
                mesh.primitive_count(), limits::primitives);
  }
}

[[noreturn]] [[gnu::noinline]] uint32_t refuse_index(const Mesh& mesh, size_t corner) {
  throw Error(ErrorCode::invalid_model, "index {} is past the end of a mesh with {} vertices", mesh.indices[corner],
              mesh.positions.size());
}

// Checks the indices on the way. Returns whether every vertex in use is finite.
bool measure(Mesh& mesh) {
  const size_t corners = mesh.corner_count(), vertices = mesh.positions.size();
  const glm::vec3* positions = mesh.positions.data();
  const uint32_t* indices = mesh.indices.empty() ? nullptr : mesh.indices.data();
  mesh.clusters.resize(divide_up(corners, Mesh::cluster_corners));
  std::atomic<bool> finite = true;
  parallel_runs(mesh.clusters.size(), 64, [&](size_t begin, size_t end) {
    const auto measure_with = [=, &mesh, &finite](const auto& vertex_at) {
      for (size_t cluster = begin; cluster < end; ++cluster) {
        const size_t last = std::min(corners, (cluster + 1) * Mesh::cluster_corners);
        Lanes low = Lanes{} + std::numeric_limits<float>::infinity(), high = -low;
        IntLanes any_nan{};
#pragma GCC unroll 4
        for (size_t corner = cluster * Mesh::cluster_corners; corner < last; ++corner) {
          const Lanes point = load<Lanes>(positions + vertex_at(corner));
          low = min_lanes(low, point);
          high = max_lanes(high, point);
          any_nan |= point != point;  // NOLINT(misc-redundant-expression)
        }
        const Box<float>& box = mesh.clusters[cluster] = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
        if ((collect(any_nan) & 7) != 0 || !is_finite(box.min) || !is_finite(box.max)) finite = false;
      }
    };
    if (!indices) return measure_with([](size_t corner) { return corner; });
    measure_with([=, &mesh](size_t corner) {
      return indices[corner] < vertices ? indices[corner] : refuse_index(mesh, corner);
    });
  });
  mesh.bounds = {};
  for (const Box<float>& box : mesh.clusters) mesh.bounds.add(box);
  return finite;
}

void drop_non_finite_primitives(Mesh& mesh) {
  const auto corners = static_cast<size_t>(mesh.primitive);
  Buffer<uint32_t> kept;
  kept.reserve(mesh.corner_count());
  for (size_t first = 0; first < mesh.corner_count(); first += corners) {
    bool finite = true;
    for (size_t i = 0; i < corners; ++i) finite = finite && is_finite(mesh.position_at(first + i));
    for (size_t i = 0; finite && i < corners; ++i) kept.push_back(mesh.vertex_at(first + i));
  }
  mesh.indices = std::move(kept);
  if (mesh.indices.empty()) mesh = {.primitive = mesh.primitive};
}

void drop_unfinished_primitive(Mesh& mesh) {
  const size_t whole = mesh.primitive_count() * static_cast<size_t>(mesh.primitive);
  if (whole == 0) mesh = {.primitive = mesh.primitive};
  if (whole == mesh.corner_count()) return;
  Buffer<uint32_t> kept(whole);
  for (size_t corner = 0; corner < whole; ++corner) kept[corner] = mesh.vertex_at(corner);
  mesh.indices = std::move(kept);
}

void drop_invalid_edges(Mesh& mesh) {
  const auto is_valid = [&](uint32_t vertex) {
    return vertex < mesh.positions.size() && is_finite(mesh.positions[vertex]);
  };
  Buffer<uint32_t>& edges = mesh.edges;
  size_t kept = 0;
  for (size_t i = 0; i + 1 < edges.size(); i += 2) {
    if (!is_valid(edges[i]) || !is_valid(edges[i + 1])) continue;
    edges[kept++] = edges[i];
    edges[kept++] = edges[i + 1];
  }
  edges.resize(kept);
}

// A bead lies to each side of its line, and below it.
void widen_bounds_by_beads(Mesh& mesh) {
  glm::vec2 largest(0);
  for (const glm::vec2& bead : mesh.beads) largest = max(largest, bead);
  mesh.bounds.min -= glm::vec3(largest.x / 2, largest.x / 2, largest.y);
  mesh.bounds.max += glm::vec3(largest.x / 2, largest.x / 2, 0);
}

// Some programs write one normal for everything, or zeros, or a list in the wrong order. A sample is enough to tell.
bool has_useless_normals(const Mesh& mesh) {
  constexpr double least_cosine = 0.3;
  size_t given = 0, astray = 0;
  for (size_t triangle = 0; triangle < mesh.primitive_count(); triangle += mesh.primitive_count() / 251 + 1) {
    const size_t first = 3 * triangle;
    const glm::dvec3 start = mesh.position_at(first);
    const glm::dvec3 facing =
        cross(glm::dvec3(mesh.position_at(first + 1)) - start, glm::dvec3(mesh.position_at(first + 2)) - start);
    for (size_t corner = first; corner < first + 3; ++corner) {
      const glm::dvec3 normal = mesh.normals[mesh.vertex_at(corner)];
      given += length(normal) > 0;
      astray += std::abs(dot(normal, facing)) < least_cosine * length(normal) * length(facing);
    }
  }
  return given == 0 || 4 * astray > given;
}

template <class T>
size_t bytes_in(const T& list) {
  return list.capacity() * sizeof(list[0]);
}

}  // namespace

size_t Mesh::memory_size() const {
  return sizeof(Mesh) + bytes_in(positions) + bytes_in(normals) + bytes_in(uvs[0]) + bytes_in(uvs[1]) +
         bytes_in(colors) + bytes_in(tangents) + bytes_in(indices) + bytes_in(edges) + bytes_in(beads) +
         bytes_in(clusters);
}

Mesh Mesh::without_vertices() const {
  return {.primitive = primitive,
          .origin = origin,
          .smooth_by_angle = smooth_by_angle,
          .crease_angle = crease_angle,
          .is_drawn_as_given = is_drawn_as_given};
}

MeshPtr finish_mesh(Mesh mesh, Warnings& warnings) {
  check_sizes(mesh);
  drop_unfinished_primitive(mesh);
  if (!measure(mesh)) {
    const size_t before = mesh.primitive_count();
    drop_non_finite_primitives(mesh);
    measure(mesh);
    warnings.add("invalid_vertices", "left out {} of {} triangles, lines or points with a NaN or infinite coordinate",
                 before - mesh.primitive_count(), before);
  }
  drop_invalid_edges(mesh);
  widen_bounds_by_beads(mesh);
  if (!mesh.is_drawn_as_given && sort_shuffled_points(mesh)) measure(mesh);
  if (!mesh.is_drawn_as_given && mesh.primitive == Primitive::triangles && !mesh.normals.empty() &&
      has_useless_normals(mesh)) {
    mesh.normals = Buffer<glm::vec3>();
    warnings.add("invalid_normals", "replaced normals that do not fit their faces");
  }
  mesh.has_translucent_colors = std::ranges::any_of(mesh.colors, [](const Color& color) { return color.a < 1; });
  return std::make_shared<const Mesh>(std::move(mesh));
}

void set_positions(Mesh& mesh, std::span<const glm::dvec3> positions) {
  // The median of a sample is near the bulk of the mesh, whatever stray vertices it has.
  std::vector<glm::dvec3> sample;
  for (size_t i = 0; i < positions.size(); i += positions.size() / 64 + 1) {
    if (is_finite(positions[i])) sample.push_back(positions[i]);
  }
  mesh.origin = glm::dvec3(0);
  for (int axis = 0; axis < 3 && !sample.empty(); ++axis) {
    std::ranges::sort(sample, {}, [axis](const glm::dvec3& point) { return point[axis]; });
    const double median = sample[sample.size() / 2][axis];
    const double spread = sample[sample.size() * 3 / 4][axis] - sample[sample.size() / 4][axis];
    if (std::abs(median) > 100 * spread) mesh.origin[axis] = median;
  }
  mesh.positions.resize(positions.size());
  parallel_runs(positions.size(), 1 << 16, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) mesh.positions[i] = positions[i] - mesh.origin;
  });
}

}  // namespace farframe
