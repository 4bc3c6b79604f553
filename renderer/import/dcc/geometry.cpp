#include "renderer/import/dcc/geometry.h"

#include <algorithm>
#include <bit>

#include "renderer/geometry/triangulate.h"
#include "renderer/geometry/vertex_attributes.h"
#include "renderer/import/dcc/holes.h"

namespace farframe::dcc {
namespace {

// Makes one vertex of the corners that have the same point and equal values. Their indices are no guide, since most
// files store a normal for each corner.
class Welder {
 public:
  Welder(const Corners& corners, const ShownAttributes& shown, size_t most_points)
      : corners_(corners), shown_(shown), latest_(std::bit_ceil(most_points), no_index) {}

  uint32_t vertex_of(uint32_t corner) {
    // Past the first few at one point, as at the tip of a flat-shaded cone, repeats are not looked for.
    constexpr int longest_search = 8;
    const Vertex vertex{corners_.points[corner],
                        value<glm::vec3>(&corners_.normals, corner),
                        value<glm::vec3>(shown_.colors, corner),
                        {value<glm::vec2>(shown_.uv_sets[0], corner), value<glm::vec2>(shown_.uv_sets[1], corner)}};
    uint32_t& latest = latest_[vertex.point & (latest_.size() - 1)];
    uint32_t known = latest;
    for (int steps = 0; known != no_index && steps < longest_search; ++steps, known = earlier_[known]) {
      if (vertices_[known] == vertex) return known;
    }
    earlier_.push_back(std::exchange(latest, static_cast<uint32_t>(vertices_.size())));
    vertices_.push_back(vertex);
    return latest;
  }

  Buffer<uint32_t> points() const {
    return column([](const Vertex& vertex) { return vertex.point; });
  }

  void fill_attributes(Mesh& mesh) const {
    if (has(&corners_.normals)) mesh.normals = column([](const Vertex& vertex) { return vertex.normal; });
    if (has(shown_.colors)) mesh.colors = painted_colors(column([](const Vertex& vertex) { return vertex.color; }));
    for (size_t set = 0; set < 2; ++set) {
      if (has(shown_.uv_sets[set])) mesh.uvs[set] = column([set](const Vertex& vertex) { return vertex.uvs[set]; });
    }
  }

 private:
  struct Vertex {
    uint32_t point;
    glm::vec3 normal, color;
    std::array<glm::vec2, 2> uvs;

    bool operator==(const Vertex&) const = default;
  };

  static bool has(const CornerAttribute* attribute) { return attribute && !attribute->items.empty(); }

  template <class Vector>
  static Vector value(const CornerAttribute* attribute, uint32_t corner) {
    return has(attribute) ? attribute->table.at<Vector>(attribute->items[corner]) : Vector(0);
  }

  template <class Pick>
  Buffer<std::invoke_result_t<Pick, Vertex>> column(Pick pick) const {
    Buffer<std::invoke_result_t<Pick, Vertex>> values(vertices_.size());
    std::ranges::transform(vertices_, values.begin(), pick);
    return values;
  }

  const Corners& corners_;
  ShownAttributes shown_;
  std::vector<uint32_t> latest_;  // By point: the start of a chain through `earlier_`.
  Buffer<uint32_t> earlier_;
  Buffer<Vertex> vertices_;
};

void place_vertices(std::span<const glm::dvec3> points, std::span<const uint32_t> chosen, Mesh& mesh) {
  Buffer<glm::dvec3> positions(chosen.size());
  std::ranges::transform(chosen, positions.begin(), [&](uint32_t point) { return points[point]; });
  set_positions(mesh, positions);
}

// The outlines run over `vertices`.
void fill_polygons(std::span<const Outline> outlines, std::span<const uint32_t> vertices, UnpackBudget& budget,
                   Mesh& mesh) {
  for (size_t i = 0; i < outlines.size();) {
    const auto outer = vertices.subspan(outlines[i].first, outlines[i].size);
    std::vector<Ring> holes;
    size_t corners = outer.size();
    for (++i; i < outlines.size() && outlines[i].is_hole; ++i) {
      const auto hole = vertices.subspan(outlines[i].first, outlines[i].size);
      if (hole.size() >= 3) holes.emplace_back(hole.begin(), hole.end());
      corners += hole.size();
    }
    if (holes.empty() || outer.size() < 3) {
      triangulate(mesh.positions, outer, mesh.indices);
    } else {
      budget.spend(holes.size() * corners / 4);
      const Ring ring = bridge_holes(mesh.positions, {outer.begin(), outer.end()}, std::move(holes));
      triangulate(mesh.positions, ring, mesh.indices);
    }
  }
}

// Files seldom store a morph target's normals, so each normal turns as the faces around it do.
void morph(std::span<const glm::dvec3> points, std::span<const uint32_t> chosen, Mesh& mesh) {
  if (mesh.normals.empty() || mesh.primitive != Primitive::triangles) return place_vertices(points, chosen, mesh);
  const Buffer<glm::vec3> before = vertex_normals(mesh.positions, mesh.indices);
  place_vertices(points, chosen, mesh);
  const Buffer<glm::vec3> after = vertex_normals(mesh.positions, mesh.indices);
  for (size_t i = 0; i < mesh.normals.size(); ++i) {
    const glm::vec3 turned = normalize(mesh.normals[i]) + normalize(after[i]) - normalize(before[i]);
    if (is_finite(turned)) mesh.normals[i] = turned;
  }
}

}  // namespace

Buffer<glm::dvec3> Table::points() const {
  Buffer<glm::dvec3> points(size());
  for (size_t i = 0; i < points.size(); ++i) points[i] = at<glm::dvec3>(i);
  return points;
}

MeshPtr make_mesh(std::span<const glm::dvec3> points, const FaceGroup& faces, const ShownAttributes& shown,
                  const Deformation& deformation, UnpackBudget& budget, Warnings& warnings) {
  size_t corner_count = 0;
  for (const Outline& outline : faces.outlines) corner_count += outline.size;
  // One geometry may be made into any number of meshes.
  budget.spend(sizeof(Mesh) + corner_count * sizeof(glm::vec3));

  Welder welder(*faces.corners, shown, std::min(points.size(), 2 * corner_count));
  Buffer<uint32_t> vertices;
  vertices.reserve(corner_count);
  std::vector<Outline> outlines;
  outlines.reserve(faces.outlines.size());
  bool is_sound = false;  // A hole goes with its polygon.
  for (const auto& [first, size, is_hole] : faces.outlines) {
    const bool in_range = std::ranges::all_of(std::span(faces.corners->points).subspan(first, size),
                                              [&](uint32_t point) { return point < points.size(); });
    if (!in_range) warnings.add("invalid_part", "left out faces that name a vertex which their mesh does not have");
    if (!is_hole) is_sound = in_range;
    if (!is_sound || !in_range) continue;
    outlines.push_back({static_cast<uint32_t>(vertices.size()), size, is_hole});
    for (uint32_t corner = first; corner < first + size; ++corner) vertices.push_back(welder.vertex_of(corner));
  }

  Mesh mesh{.primitive = faces.primitive};
  const Buffer<uint32_t> chosen = welder.points();
  place_vertices(points, chosen, mesh);
  welder.fill_attributes(mesh);
  if (faces.primitive == Primitive::points) {
    mesh.indices = std::move(vertices);
  } else if (faces.primitive == Primitive::triangles) {
    mesh.indices.reserve(vertices.size());
    fill_polygons(outlines, vertices, budget, mesh);
  } else {
    for (const Outline& strip : outlines) {
      for (size_t i = strip.first + 1; i < strip.first + strip.size; ++i)
        mesh.indices.insert(mesh.indices.end(), {vertices[i - 1], vertices[i]});
    }
  }
  if (mesh.indices.empty()) return finish_mesh({}, warnings);
  if (!deformation.morphed.empty()) morph(deformation.morphed, chosen, mesh);
  if (deformation.skin) deformation.skin->apply(chosen, mesh);
  return finish_mesh(std::move(mesh), warnings);
}

Buffer<Color> painted_colors(std::span<const glm::vec3> stored) {
  for (const float blank : {0.f, 1.f}) {
    if (std::ranges::all_of(stored, [&](const glm::vec3& color) { return color == glm::vec3(blank); })) return {};
  }
  Buffer<Color> colors(stored.size());
  std::ranges::transform(stored, colors.begin(), [](const glm::vec3& color) {
    return is_finite(color) ? from_srgb({clamp(color, 0.f, 1.f), 1}) : Color(1);
  });
  return colors;
}

}  // namespace farframe::dcc
