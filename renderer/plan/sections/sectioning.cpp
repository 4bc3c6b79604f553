#include "renderer/plan/sections/sectioning.h"

#include <algorithm>
#include <cmath>

#include "renderer/geometry/cutting/crossing.h"
#include "renderer/plan/sections/neighbours.h"

namespace farframe {
namespace {

bool is_surface(const Instance& instance) {
  const Part& part = *instance.part;
  return part.mesh->primitive == Primitive::triangles && !(part.material && part.material->wireframe);
}

double median_distance(std::span<const Instance> instances, const View& view) {
  std::vector<double> distances;
  distances.reserve(instances.size());
  for (const Instance& instance : instances) {
    const Box<float>& box = instance.part->mesh->bounds;
    distances.push_back(length(transform_point(view.from_world, transform_point(instance.transform, box.center()))) *
                            view.unit +
                        length(glm::dmat3(instance.transform) * glm::dvec3(box.size())) / 2);
  }
  const auto middle = distances.begin() + (std::ssize(distances) - 1) / 2;
  std::ranges::nth_element(distances, middle);
  return *middle;
}

// The surfaces of each place of a node that lie on both sides of a plane. Highlights make solids of their own.
std::vector<std::vector<const Instance*>> solids_across(std::span<const Instance> instances, const glm::dvec4& plane,
                                                        double tolerance) {
  std::vector<std::vector<const Instance*>> solids;
  std::vector<const Instance*> solid;
  double low = INFINITY, high = -INFINITY;
  const auto finish = [&] {
    if (std::exchange(low, INFINITY) < -tolerance && high > tolerance) solids.push_back(solid);
    high = -INFINITY;
    solid.clear();
  };
  for (const bool highlights : {false, true}) {
    for (const Instance& instance : instances) {
      if (instance.part->is_highlight != highlights || !is_surface(instance)) continue;
      const glm::dmat4& transform = instance.transform;
      const auto goes_with = [&](const Instance& first) {
        return instance.node == first.node && instance.part_number == first.part_number &&
               instance.part->mesh != first.part->mesh;
      };
      if (!solid.empty() && !goes_with(*solid[0])) finish();
      solid.push_back(&instance);
      const glm::dvec2 heights = heights_over(plane * transform, instance.part->mesh->bounds);
      low = std::min(low, heights.x);
      high = std::max(high, heights.y);
    }
    finish();
  }
  return solids;
}

// What a moving frame draws for a large solid, each with the instance that it stands for. Cutting those is quicker, and
// the cap then fits them. There are none if any of the solid has been merged with its neighbours.
std::vector<std::pair<MeshPtr, uint32_t>> stand_ins_for(std::span<const Instance* const> solid, const Shot& shot) {
  constexpr size_t fewest_triangles = 20'000, most_meshes = 64;
  size_t triangles = 0;
  for (const Instance* own : solid) triangles += own->part->mesh->primitive_count();
  if (shot.unsimplified.empty() || triangles < fewest_triangles || solid.size() > most_meshes) return {};
  const auto stands_for = [](const Instance& drawn, const Instance& own) {
    return drawn.node == own.node && drawn.part_number == own.part_number &&
           drawn.part->material == own.part->material && drawn.transform == own.transform && is_surface(drawn);
  };
  std::vector<std::pair<MeshPtr, uint32_t>> pieces;
  for (uint32_t source = 0; source < solid.size(); ++source) {
    // The pieces of meshes that have one material can't be told apart.
    const auto is_twin = [&](const Instance* earlier) { return stands_for(*earlier, *solid[source]); };
    if (std::ranges::any_of(solid.first(source), is_twin)) return {};
    for (const Instance& drawn : shot.instances) {
      if (stands_for(drawn, *solid[source])) pieces.emplace_back(drawn.part->mesh, source);
    }
    if (pieces.empty() || pieces.back().second != source) return {};
  }
  return pieces;
}

// Along a plane: one that is level, or X on a floor, and one across that.
glm::dmat2x3 axes_on(const glm::dvec3& normal) {
  const glm::dvec3 right = std::abs(normal.y) > 0.999 ? cross(normal, glm::dvec3(0, 0, 1)) : cross({0, 1, 0}, normal);
  return {normalize(right), cross(normal, normalize(right))};
}

// A linear function of the world, as one of a cap's x and y.
glm::dvec3 ruler_on(const glm::dmat4& transform, const glm::dvec4& function) {
  const glm::dvec4 own = function * transform;
  return {own.x, own.y, own.w};
}

}  // namespace

Sectioning::Sectioning(const Shot& shot, CutCache& cache, Warnings& warnings) : shot_(shot) {
  cache.start_frame();
  const std::vector<Instance>& instances = shot.unsimplified.empty() ? shot.instances : shot.unsimplified;
  if (shot.scene.sections.empty() || instances.empty()) return;
  typical_distance_ = median_distance(instances, shot.view);
  // It is some dozens of the last bits of a float in view space. As a power of two, it seldom changes with the view.
  tolerance_ = std::ldexp(1, std::ilogb(std::max(typical_distance_, 1e-200)) - 18);
  for (const Section& section : shot.scene.sections) {
    const glm::dvec3 normal = normalize(section.normal);
    asked_.emplace_back(normal, -dot(normal, section.point));
  }
  planes_ = asked_;
  for (size_t section = 0; section < planes_.size(); ++section) cut(instances, section, cache, warnings);

  subsets_ = std::make_shared<decltype(subsets_)::element_type>();
  const glm::dmat4 to_world = inverse(shot.view.from_world);
  for (size_t subset = 0; subset < subsets_->size(); ++subset) {
    for (size_t section = 0; section < planes_.size(); ++section) {
      if (subset >> section & 1) (*subsets_)[subset].push_back(planes_[section] * to_world / -shot.view.unit);
    }
  }
  std::erase_if(caps_, [&](PlacedCap& placed) {
    const auto planes = planes_across(*placed.cap->surface, placed.transform, placed.section);
    placed.planes = planes.value_or(Planes());
    return !planes;
  });
}

void Sectioning::cut(std::span<const Instance> instances, size_t section, CutCache& cache, Warnings& warnings) {
  glm::dvec4& plane = planes_[section];
  const auto solids = solids_across(instances, plane, tolerance_);
  const auto cut_all = [&] {
    std::vector<CutCache::Request> requests;
    requests.reserve(solids.size());
    for (const auto& solid : solids) {
      requests.push_back({{}, plane * solid[0]->transform, tolerance_, stand_ins_for(solid, shot_)});
      for (const Instance* instance : solid) requests.back().solid.push_back(instance->part->mesh);
    }
    return cache.provide(requests);
  };
  std::vector<CutCache::Cut> cuts = cut_all();
  // Rounding would leave such a face in patches. So the plane moves a hair inward, and takes all of it.
  if (std::ranges::any_of(cuts, &CutCache::Cut::has_face_on_plane)) {
    plane.w += 2 * tolerance_;
    cuts = cut_all();
  }

  const size_t first = caps_.size();
  const glm::dmat2x3 axes = axes_on(plane);
  std::vector<Patch> patches;
  for (size_t i = 0; i < solids.size(); ++i) {
    const CrossSection& cut = *cuts[i].section;
    if (cuts[i].is_open) opened_.insert(solids[i][0]->node);
    if (cut.is_tangled)
      warnings.add("tangled_section", "left a cut without its cap, whose outline is too tangled to fill");
    for (const Cap& cap : cut.caps) {
      const Instance& owner = *solids[i][cap.source];
      const glm::dmat4 transform = solids[i][0]->transform * cut.placement;
      caps_.push_back({&owner, {cuts[i].section, &cap}, transform, section});
      const glm::dvec2 across = heights_over(glm::dvec4(axes[0], 0) * transform, cap.surface->bounds),
                       up = heights_over(glm::dvec4(axes[1], 0) * transform, cap.surface->bounds);
      patches.push_back({{across.x, up.x}, {across.y, up.y}, owner.part_number + cap.source, owner.part->is_highlight});
    }
  }
  const std::vector<Standing> standings = stand_apart(patches);
  for (size_t i = 0; i < standings.size(); ++i) {
    caps_[first + i].style = standings[i].style;
    caps_[first + i].transform[3] -= glm::dvec4(glm::dvec3(plane) * (standings[i].depth * tolerance_ / 4), 0);
  }
}

// What only touches a plane is left whole, or goes whole.
std::optional<Sectioning::Planes> Sectioning::planes_across(const Mesh& mesh, const glm::dmat4& transform,
                                                            size_t ignored) const {
  size_t subset = 0;
  for (size_t section = 0; section < asked_.size(); ++section) {
    const glm::dvec2 heights = heights_over(asked_[section] * transform, mesh.bounds);
    if (section == ignored || heights.y <= tolerance_) continue;
    if (heights.x >= -tolerance_) return std::nullopt;
    subset |= size_t{1} << section;
  }
  return subset == 0 ? Planes() : Planes((*subsets_)[subset]);
}

MeshPtr Sectioning::hatching(const PlacedCap& placed) const {
  constexpr double spacings[hatch_styles / 2] = {1, 1.5, 0.7}, most_lines = 4096;
  const View& view = shot_.view;
  const Output& output = shot_.scene.settings.output;
  // A draft may have fewer pixels than the picture that follows it, and must have the same lines.
  const double pixels =
      std::max(7.0, std::min(output.width, output.height) / 80.0) * view.uncropped_size().y / output.height;
  const double wanted = pixels * (view.perspective ? typical_distance_ : view.unit) / view.focal.x;
  const double spacing = std::exp2(std::round(2 * std::log2(wanted)) / 2) * spacings[placed.style / 2];
  const glm::dvec3 across = axes_on(planes_[placed.section]) * normalize(glm::dvec2(placed.style % 2 ? 1 : -1, 1));
  const glm::dvec2 reach = heights_over(glm::dvec4(across, 0) * placed.transform, placed.cap->surface->bounds);
  const double step = std::max(spacing, (reach.y - reach.x) / most_lines);
  return rule_lines(*placed.cap, ruler_on(placed.transform, {across / step, 0.5}), std::floor(reach.x / step),
                    reach.y / step + 1);
}

MeshPtr Sectioning::line_along(const PlacedCap& placed, const glm::dvec4& plane) const {
  // It lies a hair inside, or the plane would clip it.
  const glm::dvec4 inside = plane * shot_.view.from_world * shot_.view.unit - glm::dvec4(0, 0, 0, tolerance_);
  return rule_lines(*placed.cap, ruler_on(placed.transform, inside), 0, 0);
}

}  // namespace farframe
