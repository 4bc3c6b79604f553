#include "renderer/geometry/simplify.h"

#include <algorithm>

#include <meshoptimizer.h>

#include "renderer/geometry/polygon_mesh.h"
#include "renderer/geometry/topology.h"

namespace farframe {
namespace {

// The triangles as a mesh of their own. If they are simplified, a corner whose normal no longer suits its triangle
// loses it, or a box's walls would blend into its roof.
MeshPtr extract(const Mesh& mesh, std::span<const uint32_t> indices, bool is_simplified) {
  FaceList faces;
  for (size_t first = 0; first < indices.size(); first += 3) {
    const glm::dvec3 a = mesh.positions[indices[first]], b = mesh.positions[indices[first + 1]],
                     c = mesh.positions[indices[first + 2]];
    const glm::dvec3 facing = cross(b - a, c - a);
    for (const uint32_t vertex : indices.subspan(first, 3)) {
      const glm::dvec3 normal = mesh.normals.empty() ? facing : glm::dvec3(mesh.normals[vertex]);
      const bool suits = !is_simplified || std::abs(dot(normal, facing)) >= 0.8 * length(normal) * length(facing);
      faces.corners.push_back({vertex, vertex, suits ? vertex : Corner::none});
    }
  }
  Warnings ignored;
  return finish_mesh(build_mesh(mesh, faces), ignored);
}

// An STL repeats each vertex for every triangle, and edges can't collapse until those are one.
MeshPtr weld(const MeshPtr& mesh) {
  if (!mesh->normals.empty() || !mesh->colors.empty() || !mesh->uvs[0].empty()) return mesh;
  Buffer<uint32_t> indices = all_indices(*mesh);
  meshopt_generateShadowIndexBuffer(indices.data(), indices.data(), indices.size(), mesh->positions.data(),
                                    mesh->positions.size(), sizeof(glm::vec3), sizeof(glm::vec3));
  return extract(*mesh, indices, false);
}

// `error` is a share of the finer mesh's size. Returns the coarser mesh, unless it saves too little to keep.
const Mesh* add_level(const Mesh& finer, std::span<const uint32_t> indices, float error, DetailPiece& piece) {
  if (indices.empty() || indices.size() > finer.corner_count() * 3 / 5) return nullptr;
  const float total = std::hypot(error * finer.bounds.longest_side(), piece.levels.back().error);
  return piece.levels.emplace_back(DetailLevel{extract(finer, indices, true), total}).mesh.get();
}

float mean_edge(const Mesh& mesh, std::span<const uint32_t> indices) {
  double sum = 0;
  for (size_t i = 0; i < indices.size(); i += 3)
    sum += distance(mesh.positions[indices[i]], mesh.positions[indices[i + 1]]);
  return static_cast<float>(3 * sum / static_cast<double>(indices.size()));
}

// Slow, but it keeps outlines and thin parts, so its levels can be used soonest.
const Mesh* collapse_edges(const Mesh& finer, DetailPiece& piece) {
  const float* positions = &finer.positions[0].x;
  Buffer<uint32_t> indices = all_indices(finer), simplified(indices.size());
  float error = 0;
  simplified.resize(meshopt_simplify(simplified.data(), indices.data(), indices.size(), positions,
                                     finer.positions.size(), sizeof(glm::vec3), indices.size() / 12 * 3, 0.01f,
                                     meshopt_SimplifyLockBorder, &error));
  // Shading and colours suffer on large triangles even where the shape does not.
  return add_level(finer, simplified,
                   std::max(error, 0.12f * mean_edge(finer, simplified) / finer.bounds.longest_side()), piece);
}

const Mesh* cluster_vertices(const Mesh& finer, float cells, DetailPiece& piece) {
  Buffer<uint32_t> indices = all_indices(finer), simplified(indices.size());
  float error = 0;
  simplified.resize(meshopt_simplifySloppy(simplified.data(), indices.data(), indices.size(), &finer.positions[0].x,
                                           finer.positions.size(), sizeof(glm::vec3), 0, 1 / cells, &error));
  // The measured error misses what vanishes altogether, so the size of a cell counts too.
  return add_level(finer, simplified, std::max(error, 0.3f / cells), piece);
}

void add_coarser_levels(const Mesh& exact, DetailPiece& piece) {
  const Mesh* finer = &exact;
  while (finer->primitive_count() > detail_piece_size / 6) {
    const Mesh* coarser = collapse_edges(*finer, piece);
    if (!coarser) break;
    finer = coarser;
  }
  for (int cells = 128; cells >= 2; cells /= 2) {
    if (const Mesh* coarser = cluster_vertices(*finer, static_cast<float>(cells), piece)) finer = coarser;
  }
}

Buffer<uint32_t> indices_of(const Mesh& mesh, std::span<const uint32_t> triangles) {
  Buffer<uint32_t> indices;
  for (const size_t triangle : triangles) {
    for (size_t corner = 0; corner < 3; ++corner) indices.push_back(mesh.vertex_at(3 * triangle + corner));
  }
  return indices;
}

size_t hash_of(const Mesh& mesh, std::span<const uint32_t> indices) {
  std::string bytes(reinterpret_cast<const char*>(&mesh.origin), sizeof mesh.origin);
  bytes += {static_cast<char>(mesh.smooth_by_angle), static_cast<char>(mesh.is_drawn_as_given)};
  const auto add = [&](const auto& values) {
    bytes += static_cast<char>(values.empty());
    for (size_t i = 0; !values.empty() && i < indices.size(); ++i)
      bytes.append(reinterpret_cast<const char*>(&values[indices[i]]), sizeof values[0]);
  };
  add(mesh.positions);
  add(mesh.normals);
  add(mesh.uvs[0]);
  add(mesh.colors);
  return std::hash<std::string>()(bytes);
}

DetailPiece make_piece(const Mesh& mesh, std::shared_ptr<const Buffer<uint32_t>> triangles) {
  const Buffer<uint32_t> indices = indices_of(mesh, *triangles);
  const MeshPtr exact = weld(extract(mesh, indices, false));
  DetailPiece piece{exact->bounds, {{exact, 0}}, std::move(triangles), hash_of(mesh, indices)};
  add_coarser_levels(*exact, piece);
  return piece;
}

// Empty unless the mesh is an edit of the earlier one.
std::vector<DetailPiece> update(const Mesh& mesh, std::span<const DetailPiece> earlier) {
  size_t triangles = 0;
  for (const DetailPiece& piece : earlier) triangles += piece.triangles->size();
  if (triangles != mesh.primitive_count()) return {};
  std::vector<DetailPiece> pieces(earlier.begin(), earlier.end());
  std::vector<DetailPiece*> changed;
  for (DetailPiece& piece : pieces) {
    if (hash_of(mesh, indices_of(mesh, *piece.triangles)) != piece.hash) changed.push_back(&piece);
  }
  if (2 * changed.size() > pieces.size()) return {};
  for (DetailPiece* piece : changed) *piece = make_piece(mesh, piece->triangles);
  return pieces;
}

struct Triangle {
  glm::vec3 middle;
  uint32_t number;
};

struct Cutter {
  void cut(std::span<Triangle> triangles) {
    if (should_stop()) return;
    if (triangles.size() <= detail_piece_size) return add_piece(triangles);
    Box<float> box;
    for (const Triangle& triangle : triangles) box.add(triangle.middle);
    const int axis = box.size().x == box.longest_side() ? 0 : box.size().y == box.longest_side() ? 1 : 2;
    const size_t half = triangles.size() / 2;
    std::ranges::nth_element(triangles, triangles.begin() + static_cast<ptrdiff_t>(half), {},
                             [axis](const Triangle& t) { return t.middle[axis]; });
    cut(triangles.first(half));
    cut(triangles.subspan(half));
  }

  void add_piece(std::span<Triangle> triangles) {
    Buffer<uint32_t> numbers;
    for (const Triangle& triangle : triangles) numbers.push_back(triangle.number);
    std::ranges::sort(numbers);
    pieces.push_back(make_piece(mesh, std::make_shared<const Buffer<uint32_t>>(std::move(numbers))));
  }

  const Mesh& mesh;
  const std::function<bool()>& should_stop;
  std::vector<DetailPiece> pieces;
};

}  // namespace

std::vector<DetailPiece> simplify_in_pieces(const Mesh& mesh, std::span<const DetailPiece> earlier,
                                            const std::function<bool()>& should_stop) {
  if (mesh.primitive_count() <= detail_piece_size) {
    DetailPiece whole{mesh.bounds, {{nullptr, 0}}};
    add_coarser_levels(mesh, whole);
    return {std::move(whole)};
  }
  if (auto updated = update(mesh, earlier); !updated.empty()) return updated;
  Buffer<Triangle> triangles(mesh.primitive_count());
  for (size_t i = 0; i < triangles.size(); ++i) {
    triangles[i] = {
        mesh.position_at(3 * i) / 3.f + mesh.position_at(3 * i + 1) / 3.f + mesh.position_at(3 * i + 2) / 3.f,
        static_cast<uint32_t>(i)};
  }
  Cutter cutter{mesh, should_stop};
  cutter.cut(triangles);
  return should_stop() ? std::vector<DetailPiece>() : std::move(cutter.pieces);
}

}  // namespace farframe
