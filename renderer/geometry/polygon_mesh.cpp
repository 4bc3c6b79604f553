#include "renderer/geometry/polygon_mesh.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "renderer/geometry/triangulate.h"

namespace farframe {
namespace {

// Numbers the distinct corners in order of first use, and returns each corner's number.
Buffer<uint32_t> merge_corners(const Buffer<Corner>& corners, size_t positions, Buffer<Corner>& distinct) {
  // Chains are keyed by position, so that nearby corners touch nearby memory. Past the first few at one position, as
  // at the tip of a flat-shaded cone, repeats are not looked for.
  constexpr int longest_search = 16;
  const size_t mask = std::bit_ceil(std::min(positions, 2 * corners.size())) - 1;
  std::vector<uint32_t> latest(mask + 1, Corner::none);
  Buffer<uint32_t> earlier, numbers(corners.size());
  for (size_t i = 0; i < corners.size(); ++i) {
    uint32_t& head = latest[corners[i].position & mask];
    uint32_t found = head;
    for (int steps = 0; found != Corner::none && distinct[found] != corners[i]; ++steps) {
      found = steps < longest_search ? earlier[found] : Corner::none;
    }
    if (found == Corner::none) {
      found = static_cast<uint32_t>(distinct.size());
      distinct.push_back(corners[i]);
      earlier.push_back(std::exchange(head, found));
    }
    numbers[i] = found;
  }
  return numbers;
}

template <class T>
Buffer<T> pick(const Buffer<T>& values, const Buffer<Corner>& vertices, uint32_t Corner::*index) {
  if (values.empty() || std::ranges::all_of(vertices, [&](const Corner& c) { return c.*index == Corner::none; })) {
    return {};
  }
  Buffer<T> picked(vertices.size());
  parallel_runs(vertices.size(), 1 << 15, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      picked[i] = vertices[i].*index == Corner::none ? T(0) : values[vertices[i].*index];
    }
  });
  return picked;
}

}  // namespace

Mesh build_mesh(const Mesh& pool, const FaceList& faces) {
  Buffer<Corner> vertices;
  Buffer<uint32_t> outlines = merge_corners(faces.corners, pool.positions.size(), vertices);
  Mesh mesh{.primitive = faces.primitive,
            .origin = pool.origin,
            .positions = pick(pool.positions, vertices, &Corner::position),
            .normals = pick(pool.normals, vertices, &Corner::normal),
            .uvs = {pick(pool.uvs[0], vertices, &Corner::uv)},
            .colors = pick(pool.colors, vertices, &Corner::position),
            .smooth_by_angle = pool.smooth_by_angle,
            .crease_angle = pool.crease_angle,
            .is_drawn_as_given = pool.is_drawn_as_given};
  if (std::ranges::all_of(faces.sizes, [](uint32_t size) { return size == 3; })) {
    mesh.indices = std::move(outlines);
    return mesh;
  }
  size_t first = 0;
  for (const uint32_t size : faces.sizes) {
    triangulate(mesh.positions, std::span(outlines).subspan(first, size), mesh.indices);
    first += size;
  }
  return mesh.indices.empty() ? Mesh{} : std::move(mesh);
}

}  // namespace farframe
