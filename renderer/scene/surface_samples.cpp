#include "renderer/scene/surface_samples.h"

#include <algorithm>
#include <cmath>

#include "base/sampling.h"

namespace farframe {
namespace {

using Sample = SurfaceSamples::Sample;

// A primitive that stands for `count` of its neighbours.
struct Patch {
  glm::vec3 corners[3];
  glm::vec3 normal;
  float area, count;
  bool is_one_sided;
};

// Calls visit(instance, to_ball, first, count, size) for each cluster of primitives, with the size of its box.
template <class Visit>
void for_each_cluster(std::span<const Instance> instances, const glm::dmat4& world_to_ball, const Visit& visit) {
  for (const Instance& instance : instances) {
    if (instance.part->is_stray) continue;
    const Mesh& mesh = *instance.part->mesh;
    const glm::dmat4 to_ball = world_to_ball * instance.transform;
    const glm::dvec3 scales(length(to_ball[0]), length(to_ball[1]), length(to_ball[2]));
    const size_t per_cluster = Mesh::cluster_corners / static_cast<size_t>(mesh.primitive);
    for (size_t i = 0, count = mesh.primitive_count(); i < mesh.clusters.size(); ++i) {
      visit(instance, to_ball, i * per_cluster, std::min(per_cluster, count - i * per_cluster),
            length(scales * glm::dvec3(mesh.clusters[i].size())));
    }
  }
}

Patch read_patch(const Instance& instance, const glm::dmat4& to_ball, size_t primitive, double count) {
  // What a point covers, and a line's width. They count for little beside any surface.
  constexpr float point_area = 1e-6f, line_width = 1e-3f;
  const Mesh& mesh = *instance.part->mesh;
  const auto corners = static_cast<size_t>(mesh.primitive);
  Patch patch{.count = static_cast<float>(count)};
  for (size_t i = 0; i < 3; ++i)
    patch.corners[i] = transform_point(to_ball, mesh.position_at(primitive * corners + std::min(i, corners - 1)));
  const glm::vec3 side = patch.corners[1] - patch.corners[0], across = cross(side, patch.corners[2] - patch.corners[0]);
  if (mesh.primitive != Primitive::triangles) {
    patch.area = mesh.primitive == Primitive::points ? point_area : length(side) * line_width;
  } else if (patch.area = length(across) / 2; patch.area > 0) {
    patch.normal = across / (determinant(glm::dmat3(to_ball)) < 0 ? -2 * patch.area : 2 * patch.area);
    patch.is_one_sided = instance.part->material && !instance.part->material->double_sided;
  }
  return patch;
}

// Reads more of a cluster the larger it is, so that a few wide faces are not lost among millions of small ones.
std::vector<Patch> choose_patches(std::span<const Instance> instances, const glm::dmat4& world_to_ball) {
  constexpr double by_size = 150'000, by_number = 30'000;
  double sizes = 0, primitives = 0;
  for_each_cluster(instances, world_to_ball,
                   [&](const Instance&, const glm::dmat4&, size_t /*first*/, size_t count, double size) {
                     sizes += size * size;
                     primitives += static_cast<double>(count);
                   });
  std::vector<Patch> patches;
  Random random(1);
  for_each_cluster(instances, world_to_ball,
                   [&](const Instance& instance, const glm::dmat4& to_ball, size_t first, size_t count, double size) {
                     const auto all = static_cast<double>(count);
                     const double due = (sizes > 0 ? by_size * size * size / sizes : 0) + by_number * all / primitives;
                     const double step = std::max(1.0, all / due);
                     for (double start = 0; start < all; start += step) {
                       if (const double at = start + step * random.next(); at < all)
                         patches.push_back(read_patch(instance, to_ball, first + static_cast<size_t>(at), step));
                     }
                   });
  return patches;
}

template <class Weight>
std::vector<Sample> scatter(std::span<const Patch> patches, size_t count, const Weight& weight_of) {
  double total = 0;
  for (const Patch& patch : patches) total += weight_of(patch);
  std::vector<Sample> samples;
  if (!(total > 0)) return samples;
  double due = 0.5;
  for (const Patch& patch : patches) {
    for (due += weight_of(patch) / total * static_cast<double>(count); due >= 1; --due) {
      // Roberts's R2 sequence, every run of which is evenly spread, folded into the triangle.
      glm::vec2 u = fract(glm::dvec2(0.7548776662, 0.5698402910) * static_cast<double>(samples.size()));
      if (u.x + u.y > 1) u = 1.f - u;
      const auto& [a, b, c] = patch.corners;
      samples.push_back({a + (b - a) * u.x + (c - a) * u.y, patch.normal, patch.is_one_sided});
    }
  }
  return samples;
}

// A two-sided surface may be wound either way, and one that encloses a negative volume is inside out.
void turn_outward(std::span<Patch> patches) {
  double volume = 0, either_way = 0;
  for (const Patch& patch : patches) {
    const double cone = patch.is_one_sided ? 0 : dot(patch.normal, patch.corners[0]) * patch.area * patch.count;
    volume += cone;
    either_way += std::abs(cone);
  }
  constexpr double least_volume = 0.01;
  if (volume > -0.2 * either_way || volume > -least_volume) return;
  for (Patch& patch : patches) patch.normal *= patch.is_one_sided ? 1 : -1;
}

}  // namespace

SurfaceSamples sample_surface(std::span<const Instance> instances, size_t even_count, size_t detail_count) {
  const Box<double> bounds = bounds_of(instances, Strays::left_out);
  const double radius = length(bounds.size()) / 2;
  if (bounds.empty() || !std::isnormal(radius)) return {};
  std::vector<Patch> patches =
      choose_patches(instances, scale_matrix(glm::dvec3(1 / radius)) * translation_matrix(-bounds.center()));
  turn_outward(patches);
  // Large triangles all count the same. Specks count for less, or else one fine screw would outweigh a face.
  constexpr float speck = 0.01f;
  SurfaceSamples samples{scatter(patches, even_count, [](const Patch& patch) { return patch.area * patch.count; }),
                         scatter(patches, detail_count, [&](const Patch& patch) {
                           return std::min(std::sqrt(patch.area), speck) * patch.count;
                         })};
  for (const Patch& patch : patches) samples.area += patch.area * patch.count;
  return samples;
}

}  // namespace farframe
