#include "renderer/plan/strokes.h"

#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/limits.h"
#include "base/parallel.h"
#include "renderer/geometry/topology.h"
#include "renderer/plan/eye_dome.h"

namespace farframe {
namespace {

// Corners at one end of a stroke, for a radius of 1, along the stroke and across it. They alternate sides, so that
// they form a triangle strip. A thin stroke has square ends and a wide one has round ends.
std::vector<glm::vec2> end_shape(float width, bool is_point) {
  if (width <= 2) return {{is_point, 1}, {is_point, -1}};
  const int pairs = width <= 8 ? 2 : width <= 32 ? 4 : 8;
  const float step = std::numbers::pi_v<float> / static_cast<float>(is_point ? 2 * pairs : 2 * pairs - 1);
  // A point's polygon gets the area of its circle.
  const float radius = is_point ? std::sqrt(step / std::sin(step)) : 1;
  std::vector<glm::vec2> corners;
  for (int pair = 0; pair < pairs; ++pair) {
    const float angle = (static_cast<float>(pair) + 0.5f) * step;
    for (const float side : {1.f, -1.f})
      corners.emplace_back(radius * std::cos(angle), side * radius * std::sin(angle));
  }
  return corners;
}

class Stroker {
 public:
  Stroker(const Drawable& source, const View& view, float width, bool is_point, size_t count)
      : source_(source),
        from_(*source.mesh),
        view_(view),
        turn_normal_(normal_matrix(glm::dmat3(source.linear))),
        shape_(end_shape(width, is_point)),
        radius_(width / 2) {
    const size_t vertices = count * 2 * shape_.size(), triangles = count * (2 * shape_.size() - 2);
    if (triangles > limits::primitives) {
      throw Error(ErrorCode::limit_exceeded, "{} lines or points of this size take {} triangles; the limit is {}",
                  count, triangles, limits::primitives);
    }
    mesh_.is_drawn_as_given = true;
    mesh_.positions.resize(vertices);
    mesh_.indices.resize(3 * triangles);
    if (!from_.normals.empty()) mesh_.normals.resize(vertices);
    if (!from_.colors.empty()) mesh_.colors.resize(vertices);
    for (size_t set = 0; set < from_.uvs.size(); ++set) {
      if (!from_.uvs[set].empty()) mesh_.uvs[set].resize(vertices);
    }
  }

  // Makes stroke number `stroke`, between two of the source's vertices.
  void set(size_t stroke, uint32_t a, uint32_t b) {
    const glm::vec3 start = source_.place(from_.positions[a]), end = source_.place(from_.positions[b]);
    // How far along the line each end is, once it is cut at the near plane.
    const float near = view_.near + std::abs(view_.near) * 1e-3f + 3e-6f / view_.far;
    const float crossing = start.z == end.z ? 0 : glm::clamp((-near - start.z) / (end.z - start.z), 0.f, 1.f);
    const float shares[] = {-start.z < near ? crossing : 0, -end.z < near ? crossing : 1};
    const glm::vec3 ends[] = {mix(start, end, shares[0]), mix(start, end, shares[1])};
    const glm::vec2 span = view_.project(ends[1]) - view_.project(ends[0]);
    const glm::vec2 along = dot(span, span) > 1e-12f && is_finite(span) ? normalize(span) : glm::vec2(1, 0);

    const size_t corners = 2 * shape_.size(), first = stroke * corners;
    for (size_t i = 0; i < corners; ++i) {
      const bool is_far_end = i >= shape_.size();
      glm::vec2 corner = shape_[is_far_end ? (corners - 1 - i) ^ 1 : i] * radius_;
      if (!is_far_end) corner.x = -corner.x;
      const glm::vec3& centre = ends[is_far_end];
      const glm::vec2 offset = (along * corner.x + glm::vec2(-along.y, along.x) * corner.y) / view_.focal;
      mesh_.positions[first + i] = lift(centre + glm::vec3(offset * view_.divisor(centre), 0), near);
      copy_attributes(first + i, a, b, shares[is_far_end]);
    }
    uint32_t* indices = &mesh_.indices[3 * stroke * (corners - 2)];
    for (size_t i = 0; i < 3 * (corners - 2); ++i) indices[i] = static_cast<uint32_t>(first + i / 3 + i % 3);
  }

  // One for each stroke.
  void paint(const Buffer<Color>& colors) {
    mesh_.colors.resize(mesh_.positions.size());
    for (size_t i = 0; i < colors.size(); ++i)
      std::fill_n(&mesh_.colors[i * 2 * shape_.size()], 2 * shape_.size(), colors[i]);
  }

  MeshPtr finish() {
    Warnings ignored;
    return finish_mesh(std::move(mesh_), ignored);
  }

 private:
  // Brings a point a fraction of a pixel nearer, so that it wins over a surface that it lies on.
  glm::vec3 lift(const glm::vec3& point, float near) const {
    const float depth = -point.z, lifted = std::max(std::min(near, depth), depth - 0.25f * view_.pixel_size_at(point));
    return view_.perspective ? (depth > 0 ? point * (lifted / depth) : point) : glm::vec3(point.x, point.y, -lifted);
  }

  void copy_attributes(size_t to, uint32_t a, uint32_t b, float share) {
    if (!from_.normals.empty()) mesh_.normals[to] = turn_normal_ * mix(from_.normals[a], from_.normals[b], share);
    if (!from_.colors.empty()) mesh_.colors[to] = mix(from_.colors[a], from_.colors[b], share);
    for (size_t set = 0; set < from_.uvs.size(); ++set) {
      if (!from_.uvs[set].empty()) mesh_.uvs[set][to] = mix(from_.uvs[set][a], from_.uvs[set][b], share);
    }
  }

  const Drawable& source_;
  const Mesh& from_;
  const View& view_;
  glm::mat3 turn_normal_;
  std::vector<glm::vec2> shape_;
  float radius_;
  Mesh mesh_;
};

// Of the points whose centres share a pixel, the nearest.
Buffer<uint32_t> nearest_in_each_pixel(const Drawable& source, const View& view, float size) {
  const Mesh& mesh = *source.mesh;
  const float margin = std::ceil(size / 2);
  const glm::vec2 grid = glm::vec2(view.width, view.height) + 2 * margin;
  // The vertex, below its distance, whose bits sort as the distance does.
  std::vector<uint64_t> cells(static_cast<size_t>(grid.x) * static_cast<size_t>(grid.y), UINT64_MAX);
  parallel_runs(mesh.corner_count(), 1 << 16, [&](size_t begin, size_t end) {
    for (size_t corner = begin; corner < end; ++corner) {
      const glm::vec3 point = source.place(mesh.position_at(corner));
      const glm::vec2 at = view.project(point) + margin;
      if (!(-point.z > view.near && at.x >= 0 && at.y >= 0 && at.x < grid.x && at.y < grid.y)) continue;
      const uint64_t key =
          uint64_t{std::bit_cast<uint32_t>(-point.z - std::min(view.near, 0.f))} << 32 | mesh.vertex_at(corner);
      std::atomic_ref cell(cells[static_cast<size_t>(at.y) * static_cast<size_t>(grid.x) + static_cast<size_t>(at.x)]);
      for (uint64_t held = cell.load(std::memory_order_relaxed);
           key < held && !cell.compare_exchange_weak(held, key);) {
      }
    }
  });
  Buffer<uint32_t> vertices;
  for (const uint64_t key : cells) {
    if (key != UINT64_MAX) vertices.push_back(static_cast<uint32_t>(key));
  }
  return vertices;
}

}  // namespace

MeshPtr stroke_lines(const Drawable& source, const View& view, float width) {
  const Mesh& mesh = *source.mesh;
  const bool is_wireframe = mesh.primitive == Primitive::triangles;
  const Buffer<uint32_t> edges = is_wireframe ? edge_indices(mesh) : Buffer<uint32_t>();
  const auto vertex = [&](size_t corner) { return is_wireframe ? edges[corner] : mesh.vertex_at(corner); };
  const size_t count = is_wireframe ? edges.size() / 2 : mesh.primitive_count();
  Stroker stroker(source, view, width, false, count);
  parallel_runs(count, 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) stroker.set(i, vertex(2 * i), vertex(2 * i + 1));
  });
  return stroker.finish();
}

MeshPtr stroke_points(const Drawable& source, const View& view, float size, bool is_opaque, bool has_eye_dome) {
  const Mesh& mesh = *source.mesh;
  const bool is_thinned = is_opaque && mesh.primitive_count() > static_cast<size_t>(view.width) * view.height / 2;
  const Buffer<uint32_t> kept = is_thinned ? nearest_in_each_pixel(source, view, size) : Buffer<uint32_t>();
  const size_t count = is_thinned ? kept.size() : mesh.primitive_count();
  const auto vertex = [&](size_t i) { return is_thinned ? kept[i] : mesh.vertex_at(i); };
  Stroker stroker(source, view, size, true, count);
  parallel_runs(count, 4096, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) stroker.set(i, vertex(i), vertex(i));
  });
  if (has_eye_dome) {
    Buffer<glm::vec3> points(count);
    for (size_t i = 0; i < count; ++i) points[i] = source.place(mesh.positions[vertex(i)]);
    stroker.paint(eye_dome_shades(points, view, size));
  }
  return stroker.finish();
}

float fitting_point_size(const Drawable& source, const View& view) {
  const Mesh& mesh = *source.mesh;
  const float pixel = view.pixel_size_at(source.place(mesh.bounds.center()));
  const auto picture = static_cast<float>(std::min(view.width, view.height));
  const float across = pixel > 0 ? length(source.linear * mesh.bounds.size()) / pixel : picture;
  const float spacing = across / std::sqrt(static_cast<float>(mesh.primitive_count()));
  // A handful of points are marks, not a surface.
  const float largest = std::max(3.f, picture / 64);
  return across > 0 ? glm::clamp(1.7f * spacing, smallest_point_size, largest) : largest;
}

}  // namespace farframe
