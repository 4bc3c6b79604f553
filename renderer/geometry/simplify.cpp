#include "renderer/geometry/simplify.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "renderer/geometry/creased_normals.h"
#include "renderer/geometry/submeshes.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

// Leaves and blades of grass are all border, so no edge of theirs can collapse.
bool is_scattered(const Mesh& mesh) {
  return 2 * (size_t{std::ranges::max(number_places(mesh))} + 1) >= 3 * mesh.primitive_count();
}

std::vector<DetailLevel> thin_out(const Mesh& mesh, size_t fewest_triangles) {
  std::vector<DetailLevel> levels;
  size_t triangles = mesh.primitive_count();
  for (float cells = 256; cells >= 4 && triangles > fewest_triangles; cells /= std::numbers::sqrt2_v<float>) {
    const float cell_size = mesh.bounds.longest_side() / cells;
    MeshPtr thinned = cluster_vertices(mesh, cell_size);
    if (thinned->primitive_count() < fewest_triangles / 4) break;
    if (2 * thinned->primitive_count() > triangles) continue;
    triangles = thinned->primitive_count();
    levels.push_back({std::move(thinned), 1.5f * cell_size});
  }
  return levels;
}

// `mesh` is the whole piece, and has this error already.
void add_levels(const Mesh& mesh, float error, bool is_whole_mesh, DetailPiece& piece) {
  const size_t fewest_triangles = is_whole_mesh ? 12 : mesh.primitive_count() * 6 / 25;
  std::vector<DetailLevel> levels =
      collapse_edges(mesh, is_whole_mesh ? Border::straightened : Border::locked, fewest_triangles);
  if (levels.empty() && is_scattered(mesh)) levels = thin_out(mesh, fewest_triangles);
  // Errors made apart are as likely to cancel as to add.
  for (DetailLevel& level : levels) piece.levels.push_back({std::move(level.mesh), std::hypot(level.error, error)});
}

size_t hash_of(const Mesh& mesh, std::span<const uint32_t> triangles) {
  std::string bytes(reinterpret_cast<const char*>(&mesh.origin), sizeof mesh.origin);
  bytes += {static_cast<char>(mesh.smooth_by_angle), static_cast<char>(mesh.is_drawn_as_given)};
  bytes += std::to_string(mesh.crease_angle.value_or(-1));
  for_each_attribute(
      [&](const auto& values) {
        bytes += static_cast<char>(values.empty());
        if (values.empty()) return;
        const size_t start = bytes.size();
        bytes.resize(start + 3 * triangles.size() * sizeof values[0]);
        for (size_t i = 0; i < 3 * triangles.size(); ++i) {
          const uint32_t vertex = mesh.vertex_at(size_t{3} * triangles[i / 3] + i % 3);
          std::memcpy(&bytes[start + i * sizeof values[0]], &values[vertex], sizeof values[0]);
        }
      },
      mesh);
  return std::hash<std::string>()(bytes);
}

void list_smallest(const DetailPiece& piece, std::vector<const DetailPiece*>& smallest) {
  if (piece.triangles) smallest.push_back(&piece);
  for (const DetailPiecePtr& child : piece.children) list_smallest(*child, smallest);
}

class Cutter {
 public:
  Cutter(const Mesh& mesh, const std::function<bool()>& should_stop)
      : mesh_(mesh), submeshes_(mesh), should_stop_(should_stop) {
    // They take 36 bytes a triangle. In a larger mesh, each piece makes its own.
    constexpr size_t most_triangles = 4'000'000;
    if (needs_normals(mesh) && mesh.primitive_count() <= most_triangles) normals_ = creased_normals(mesh);
  }

  DetailPiecePtr cut() {
    Buffer<Triangle> triangles(mesh_.primitive_count());
    for (size_t i = 0; i < triangles.size(); ++i) {
      Box<float> box;
      for (size_t corner = 3 * i; corner < 3 * i + 3; ++corner) box.add(mesh_.position_at(corner));
      triangles[i] = {box.center(), box.size(), static_cast<uint32_t>(i)};
    }
    return cut(triangles);
  }

  // Null unless the mesh is an edit of the earlier one.
  DetailPiecePtr update(const DetailPiecePtr& earlier) {
    std::vector<const DetailPiece*> smallest;
    list_smallest(*earlier, smallest);
    size_t triangles = 0;
    for (const DetailPiece* piece : smallest) triangles += piece->triangles->size();
    if (triangles != mesh_.primitive_count()) return nullptr;
    std::set<const DetailPiece*> changed;
    for (const DetailPiece* piece : smallest) {
      if (hash_of(mesh_, *piece->triangles) != piece->hash) changed.insert(piece);
    }
    return 2 * changed.size() > smallest.size() ? nullptr : redo(earlier, changed, true);
  }

 private:
  struct Triangle {
    glm::vec3 middle, size;  // Of its box.
    uint32_t number;
  };

  // Cuts across the axis along which the most triangles lie in a row, so that the new border is short.
  static std::array<std::span<Triangle>, 2> halve(std::span<Triangle> triangles) {
    Box<float> box;
    glm::dvec3 sizes(0);
    for (const Triangle& triangle : triangles) {
      box.add(triangle.middle);
      sizes += triangle.size;
    }
    const glm::dvec3 rows = glm::dvec3(box.size()) / (sizes + 0.01 * length(sizes));
    const int axis = rows.x >= rows.y && rows.x >= rows.z ? 0 : rows.y >= rows.z ? 1 : 2;
    // With no tilt, a wall that lies in the cut would be dealt out at random.
    glm::vec3 across = glm::vec3(0.0011f, 0.0007f, 0.0005f) * min(box.size()[axis] / (box.size() + 1e-30f), 1.f);
    across[axis] = 0.9f;
    const size_t half = triangles.size() / 2;
    std::ranges::nth_element(triangles, triangles.begin() + static_cast<ptrdiff_t>(half), {},
                             [across](const Triangle& triangle) { return dot(triangle.middle, across); });
    return {triangles.first(half), triangles.subspan(half)};
  }

  DetailPiecePtr cut(std::span<Triangle> triangles) {
    if (should_stop_()) return nullptr;
    if (triangles.size() <= detail_piece_size) {
      Buffer<uint32_t> numbers;
      for (const Triangle& triangle : triangles) numbers.push_back(triangle.number);
      std::ranges::sort(numbers);
      return make_smallest(std::make_shared<const Buffer<uint32_t>>(std::move(numbers)));
    }
    std::vector<DetailPiecePtr> children;
    for (const std::span<Triangle> half : halve(triangles)) {
      if (half.size() <= detail_piece_size) {
        children.push_back(cut(half));
      } else {
        for (const std::span<Triangle> quarter : halve(half)) children.push_back(cut(quarter));
      }
    }
    return make_parent(std::move(children), triangles.size() == mesh_.primitive_count());
  }

  DetailPiecePtr redo(const DetailPiecePtr& piece, const std::set<const DetailPiece*>& changed, bool is_whole_mesh) {
    if (should_stop_()) return nullptr;
    if (piece->triangles) return changed.contains(piece.get()) ? make_smallest(piece->triangles) : piece;
    std::vector<DetailPiecePtr> children;
    for (const DetailPiecePtr& child : piece->children) children.push_back(redo(child, changed, false));
    return children == piece->children ? piece : make_parent(std::move(children), is_whole_mesh);
  }

  DetailPiecePtr make_smallest(const std::shared_ptr<const Buffer<uint32_t>>& triangles) {
    Warnings ignored;
    const MeshPtr part = submeshes_.of(*triangles, ignored);
    Buffer<glm::vec3> normals = normals_.empty() && needs_normals(mesh_) ? creased_normals(*part) : Buffer<glm::vec3>();
    for (size_t i = 0; !normals_.empty() && i < 3 * triangles->size(); ++i)
      normals.push_back(normals_[size_t{3} * (*triangles)[i / 3] + i % 3]);
    const DetailLevel exact{
        finish_mesh(normals.empty() ? weld(*part) : weld(with_normals(*part, std::move(normals))), ignored), 0};
    DetailPiece piece{exact.mesh->bounds, {exact}, {}, triangles, hash_of(mesh_, *triangles)};
    add_levels(*exact.mesh, 0, false, piece);
    return std::make_shared<const DetailPiece>(std::move(piece));
  }

  static DetailPiecePtr make_parent(std::vector<DetailPiecePtr> children, bool is_whole_mesh) {
    if (std::ranges::count(children, nullptr) > 0) return nullptr;
    DetailPiece piece{.children = std::move(children)};
    std::vector<MeshPtr> coarsest;
    size_t triangles = 0;
    float error = 0;
    for (const DetailPiecePtr& child : piece.children) {
      piece.bounds.add(child->bounds);
      if (child->levels.empty()) continue;
      coarsest.push_back(child->levels.back().mesh);
      triangles += coarsest.back()->primitive_count();
      error = std::max(error, child->levels.back().error);
    }
    // Where the children hardly shrank, going on would cost as much again at every step up.
    if (coarsest.size() == piece.children.size() && triangles <= 3 * detail_piece_size)
      add_levels(*join(coarsest), error, is_whole_mesh, piece);
    return std::make_shared<const DetailPiece>(std::move(piece));
  }

  const Mesh& mesh_;
  Buffer<glm::vec3> normals_;  // Made for each corner.
  Submeshes submeshes_;
  const std::function<bool()>& should_stop_;
};

}  // namespace

DetailPiecePtr simplify_in_pieces(const Mesh& mesh, const DetailPiecePtr& earlier,
                                  const std::function<bool()>& should_stop) {
  if (mesh.primitive_count() <= detail_piece_size) {
    DetailPiece whole{mesh.bounds};
    add_levels(needs_normals(mesh) ? with_normals(mesh, creased_normals(mesh)) : mesh, 0, true, whole);
    return std::make_shared<const DetailPiece>(std::move(whole));
  }
  Cutter cutter(mesh, should_stop);
  const DetailPiecePtr updated = earlier ? cutter.update(earlier) : nullptr;
  return updated ? updated : cutter.cut();
}

}  // namespace farframe
