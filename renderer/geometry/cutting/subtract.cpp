#include "renderer/geometry/cutting/subtract.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/parallel.h"
#include "renderer/geometry/cutting/closure.h"
#include "renderer/geometry/cutting/crossing.h"
#include "renderer/geometry/cutting/disjoint_sets.h"
#include "renderer/geometry/cutting/trim.h"
#include "renderer/geometry/submeshes.h"
#include "renderer/geometry/topology.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

using Outcome = Subtraction::Outcome;

bool has_triangles(const Part& part) {
  return part.mesh->primitive == Primitive::triangles && part.mesh->primitive_count() > 0;
}

// Around the instances' own boxes.
Box<double> loose_bounds(std::span<const Instance> instances) {
  Box<double> box;
  for (const Instance& instance : instances) {
    for (int axis = 0; axis < 3 && has_triangles(*instance.part); ++axis) {
      const glm::dvec2 span = heights_over(transpose(instance.transform)[axis], instance.part->mesh->bounds);
      box.min[axis] = std::min(box.min[axis], span.x);
      box.max[axis] = std::max(box.max[axis], span.y);
    }
  }
  return box;
}

// Appends the triangles, less `origin`, and returns their volume if they are closed.
std::optional<double> add_triangles(std::span<const Instance> instances, const glm::dvec3& origin,
                                    std::vector<Corners>& all) {
  constexpr double most_leak = 1e-3;
  SurfaceMoments moments;
  for (const Instance& instance : instances) {
    const Mesh& mesh = *instance.part->mesh;
    const auto at = [&](size_t corner) {
      return transform_point(instance.transform, mesh.position_at(corner)) - origin;
    };
    const size_t second = determinant(instance.transform) < 0 ? 2 : 1;
    for (size_t first = 0; has_triangles(*instance.part) && first < mesh.corner_count(); first += 3) {
      const auto& [a, b, c] = all.emplace_back(Corners{at(first), at(first + second), at(first + 3 - second)});
      moments.add(a, b, c);
    }
  }
  return moments.is_closed(most_leak) ? std::optional(moments.volume()) : std::nullopt;
}

// Each triangle is trimmed by itself, so its neighbours put the same corner a rounding away. This gives each point the
// place of the first that came within reach of it.
class Snapper {
 public:
  explicit Snapper(double reach) : reach_(reach) {}

  glm::dvec3 snap(const glm::dvec3& point) {
    const Cell low = cell_of(point - reach_), high = cell_of(point + reach_);
    for (int64_t x = low[0]; x <= high[0]; ++x) {
      for (int64_t y = low[1]; y <= high[1]; ++y) {
        for (auto entry = points_.lower_bound({x, y, low[2]});
             entry != points_.end() && entry->first <= Cell{x, y, high[2]}; ++entry) {
          if (distance(entry->second, point) <= reach_) return entry->second;
        }
      }
    }
    return points_.emplace(cell_of(point), point)->second;
  }

 private:
  using Cell = std::array<int64_t, 3>;

  // Round coordinates fall well inside a cell.
  Cell cell_of(const glm::dvec3& point) const {
    const glm::dvec3 cell = round(point / (16 * reach_));
    return {static_cast<int64_t>(cell.x), static_cast<int64_t>(cell.y), static_cast<int64_t>(cell.z)};
  }

  double reach_;
  std::multimap<Cell, glm::dvec3> points_;
};

// What is left of each of many triangles.
struct Trimmed {
  Trimmed(size_t count, const Trimmer& trimmer, const std::function<Remains(const Trimmer&, size_t)>& trim)
      : remains(count) {
    // Whether the steps run out depends only on their sum, and so not on the order of the threads.
    std::atomic<int64_t> steps_left = trimmer.steps_left;
    parallel_runs(count, 256, [&](size_t begin, size_t end) {
      const int64_t before = steps_left;
      int64_t own = before;
      for (size_t i = begin; i < end && own > 0; ++i) {
        Remains left = trim({trimmer.solid, trimmer.holes, trimmer.hair, own}, i);
        if (left.is_whole || !left.triangles.empty())
          remains[i] = left.is_whole ? whole : std::make_shared<const Remains>(std::move(left));
      }
      steps_left -= before - own;
    });
    trimmer.steps_left = steps_left;
  }

  const std::shared_ptr<const Remains> whole = std::make_shared<const Remains>(Remains{.is_whole = true});
  std::vector<std::shared_ptr<const Remains>> remains;  // Null where nothing is.
};

class Rebuilder {
 public:
  Rebuilder(const glm::dvec3& origin, double hair) : origin_(origin), hair_(hair), snapper_(hair) {}

  // The corners that whole triangles share with trimmed ones must stay where they are, so they come first.
  void pin_corners(std::span<const Corners> triangles, const Trimmed& trimmed) {
    for (size_t i = 0; i < triangles.size(); ++i) {
      if (!trimmed.remains[i] || trimmed.remains[i]->is_whole) continue;
      for (const glm::dvec3& corner : triangles[i]) snapper_.snap(corner);
    }
  }

  // Null if nothing is left. `first` is the place of the mesh's triangles among all.
  MeshPtr rebuild(const Mesh& own, std::span<const Corners> triangles, const Trimmed& trimmed, size_t first) {
    Mesh mesh = own.without_vertices();
    for_each_attribute([](auto& copy, const auto& values) { copy = values; }, mesh, own);
    for (size_t i = 0; i < own.primitive_count(); ++i) {
      const Remains* remains = trimmed.remains[first + i].get();
      const glm::uvec3 vertices(own.vertex_at(3 * i), own.vertex_at(3 * i + 1), own.vertex_at(3 * i + 2));
      if (remains && remains->is_whole)
        mesh.indices.insert(mesh.indices.end(), {vertices[0], vertices[1], vertices[2]});
      if (remains && !remains->is_whole) add_pieces(mesh, vertices, triangles[first + i], *remains);
    }
    Warnings ignored;
    return mesh.indices.empty() ? nullptr : finish_mesh(std::move(mesh), ignored);
  }

  // They face into the holes, unless the solid is inside out.
  MeshPtr build_walls(std::span<const Corners> triangles, const Trimmed& trimmed, bool is_inside_out) {
    static const Remains all{.weights = {{0, 0}, {1, 0}, {0, 1}}, .triangles = {0, 1, 2}};
    Mesh mesh{.origin = origin_};
    for (size_t i = 0; i < triangles.size(); ++i) {
      if (const Remains* remains = trimmed.remains[i].get())
        add_pieces(mesh, std::nullopt, triangles[i], remains->is_whole ? all : *remains);
    }
    if (!is_inside_out) std::ranges::reverse(mesh.indices);
    Warnings ignored;
    return mesh.indices.empty() ? nullptr : finish_mesh(std::move(mesh), ignored);
  }

 private:
  // The new vertices take their attributes from the triangle's `vertices`, if it has any in the mesh.
  void add_pieces(Mesh& mesh, const std::optional<glm::uvec3>& vertices, const Corners& corners,
                  const Remains& remains) {
    const auto start = static_cast<uint32_t>(mesh.positions.size());
    // So that a coordinate of 0 stays just that.
    const double grid = std::ldexp(1, std::ilogb(hair_) - 6);
    for (const glm::dvec2& weights : remains.weights) {
      const auto blend = [&](auto& values) {
        if (values.empty()) return;
        const auto a = values[vertices->x], b = values[vertices->y], c = values[vertices->z];
        values.push_back(a + (b - a) * static_cast<float>(weights.x) + (c - a) * static_cast<float>(weights.y));
      };
      if (vertices) for_each_attribute(blend, mesh);
      if (!vertices) mesh.positions.emplace_back();
      const glm::dvec3 point =
          corners[0] + (corners[1] - corners[0]) * weights.x + (corners[2] - corners[0]) * weights.y;
      mesh.positions.back() = snapper_.snap(round(point / grid) * grid) + (origin_ - mesh.origin);
    }
    for (size_t i = 0; i < remains.triangles.size(); i += 3) {
      const uint32_t a = start + remains.triangles[i], b = start + remains.triangles[i + 1],
                     c = start + remains.triangles[i + 2];
      // A flush face leaves a fin that is only as wide as rounding.
      const glm::dvec3 along = mesh.positions[b] - mesh.positions[a], across = mesh.positions[c] - mesh.positions[a];
      const double longest = std::max({length(along), length(across), distance(along, across)});
      if (length(cross(along, across)) > longest * hair_ / 2) mesh.indices.insert(mesh.indices.end(), {a, b, c});
    }
  }

  glm::dvec3 origin_;
  double hair_;
  Snapper snapper_;
};

bool overlap(const Box<double>& a, const Box<double>& b) {
  return all(lessThanEqual(max(a.min, b.min), min(a.max, b.max)));
}

int64_t count_triangles(std::span<const Instance> instances) {
  size_t count = 0;
  for (const Instance& instance : instances)
    count += has_triangles(*instance.part) ? instance.part->mesh->primitive_count() : 0;
  return static_cast<int64_t>(count);
}

// Shells are counted by the corners that they share.
size_t count_shells(std::span<const PlacedMesh> meshes) {
  Mesh all;
  for (const auto& [mesh, transform] : meshes) {
    Mesh more{.positions = mesh->positions, .indices = all_indices(*mesh)};
    for (glm::vec3& position : more.positions) position = transform_point(transform, position);
    append(all, more);
  }
  const Buffer<uint32_t> places = number_places(all);
  DisjointSets sets(places.size());
  for (size_t corner = 0; corner < all.indices.size(); ++corner)
    sets.join(places[all.indices[corner]], places[all.indices[next_corner(corner)]]);
  std::vector<bool> is_root(places.size());
  for (const uint32_t vertex : all.indices) is_root[sets.root_of(places[vertex])] = true;
  return std::ranges::count(is_root, true);
}

// The corners on the two sides of a seam need not pair up, which would hide that the remains are closed. Their moments
// show it, and give the volume, unless the solid had shells that overlap or face the wrong way.
std::shared_ptr<const StatedMeasures> measure_remains(std::span<const Part> solid, double own_volume,
                                                      std::span<const Part> remains) {
  constexpr double tolerance = 1e-4;
  const std::vector<PlacedMesh> meshes = surfaces_in(remains);
  SurfaceMoments moments;
  for (const auto& [mesh, transform] : meshes) moments.add(moments_of(*mesh, transform[3]));
  if (!moments.is_closed(tolerance)) return nullptr;
  const std::optional<double> before = measure_surface(surfaces_in(solid)).volume;
  if (!before || std::abs(*before - own_volume) > tolerance * own_volume) return nullptr;
  return std::make_shared<const StatedMeasures>(
      StatedMeasures{count_shells(meshes), true, {}, std::abs(moments.volume())});
}

void turn_over(std::span<Corners> triangles) {
  for (Corners& corners : triangles) std::swap(corners[1], corners[2]);
}

}  // namespace

std::vector<PlacedMesh> surfaces_in(std::span<const Part> parts) {
  std::vector<PlacedMesh> meshes;
  for (const Part& part : parts) {
    if (has_triangles(part))
      meshes.push_back({part.mesh.get(), translation_matrix(part.mesh->origin - parts[0].mesh->origin)});
  }
  return meshes;
}

Subtraction subtract(std::span<const Part> solid, std::span<const std::vector<Instance>> holes,
                     const glm::dmat4& to_solid, const MaterialPtr& wall_material, CuttingBudget& budget) {
  constexpr int64_t steps_a_box = 32;
  std::vector<Instance> own;
  for (const Part& part : solid) own.push_back({&part, translation_matrix(part.mesh->origin)});
  const Box<double> bounds = loose_bounds(own);
  std::vector<std::vector<Instance>> near;
  int64_t triangles = count_triangles(own);
  for (const std::vector<Instance>& hole : holes) {
    if ((budget.steps -= steps_a_box * (1 + std::ssize(hole))) <= 0) return {Outcome::too_intricate};
    std::vector<Instance> placed = hole;
    for (Instance& instance : placed) instance.transform = to_solid * instance.transform;
    if (overlap(bounds, loose_bounds(placed))) triangles += count_triangles(near.emplace_back(std::move(placed)));
  }
  if (near.empty()) return {Outcome::untouched};
  if (triangles > budget.triangles) return {Outcome::too_intricate};
  budget.triangles -= triangles;
  budget.steps += CuttingBudget::steps_a_triangle * triangles;

  const glm::dvec3 origin = solid[0].mesh->origin;
  std::vector<Corners> faces, walls;
  std::vector<size_t> starts;  // Of each hole's walls.
  for (const std::span<const Instance> hole : near) {
    starts.push_back(walls.size());
    const std::optional<double> volume = add_triangles(hole, origin, walls);
    if (!volume) return {Outcome::open};
    if (*volume < 0) turn_over(std::span(walls).subspan(starts.back()));
  }
  const std::optional<double> volume = add_triangles(own, origin, faces);
  if (!volume) return {Outcome::open};
  const Solids body(std::move(faces)), cutters(std::move(walls));

  // Some eight times what floats round the solid's coordinates by.
  const double hair = 1e-6 * length(max(abs(bounds.min - origin), abs(bounds.max - origin)));
  const Trimmer trimmer{body, cutters, hair, budget.steps};
  const Trimmed kept(body.triangles.size(), trimmer,
                     [&](const Trimmer& with, size_t i) { return with.trim_face(body.triangles[i], *volume < 0); });
  const Trimmed opened(cutters.triangles.size(), trimmer, [&](const Trimmer& with, size_t i) {
    return with.trim_wall(cutters.triangles[i], std::ranges::upper_bound(starts, i)[-1]);
  });
  if (budget.steps <= 0) return {Outcome::too_intricate};

  Rebuilder rebuilder(origin, hair);
  rebuilder.pin_corners(body.triangles, kept);
  rebuilder.pin_corners(cutters.triangles, opened);
  Subtraction result{Outcome::cut};
  size_t first = 0;
  for (Part part : solid) {
    if (has_triangles(part)) {
      const size_t count = part.mesh->primitive_count();
      part.mesh = rebuilder.rebuild(*part.mesh, body.triangles, kept, std::exchange(first, first + count));
    }
    if (part.mesh) result.parts.push_back(std::move(part));
  }
  if (MeshPtr mesh = rebuilder.build_walls(cutters.triangles, opened, *volume < 0))
    result.parts.push_back({std::move(mesh), wall_material});
  result.measures = measure_remains(solid, std::abs(*volume), result.parts);
  return result;
}

}  // namespace farframe
