#include "renderer/plan/toolpaths.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

constexpr size_t most_lines_in_section = 16'000'000;

// Beads that are fewer pixels apart than `least` would beat against the pixels, so they are drawn flat.
float relief_for(double pixels_apart, double least, double full) {
  return static_cast<float>(std::ceil(4 * std::clamp((pixels_apart - least) / (full - least), 0.0, 1.0)) / 4);
}

// Each value is rounded, so that most views of a moving camera share a surface.
BeadDetail detail_for(const Instance& instance, const Shot& shot, const glm::dvec2& bead) {
  const Mesh& mesh = *instance.part->mesh;
  const View& view = shot.view;
  const glm::dmat4 to_view = view.from_world * instance.transform;
  const glm::dmat3 linear(to_view);
  const glm::dvec3 toward_eye = transpose(linear)[2], middle = transform_point(to_view, mesh.bounds.center());
  const double nearest = -middle.z - dot(abs(toward_eye), glm::dvec3(mesh.bounds.size())) / 2;
  const double distance = view.perspective ? std::min(-middle.z, 1.5 * nearest) : 1;
  const double scale = std::max({length(linear[0]), length(linear[1]), length(linear[2]), 1e-30});
  double pixel = std::max(0.0, distance) * shot.magnification / (view.focal.x * scale);

  // A moving frame has one sample to a pixel. Any picture has to fit in memory.
  const double most_lines = shot.is_draft ? 1.5e5 : 4e6;
  const double layers_in_one = static_cast<double>(mesh.primitive_count()) / most_lines;
  pixel = std::max({shot.is_draft ? 2 * pixel : pixel, layers_in_one > 1 ? layers_in_one * bead.y : 0, bead.x / 32});
  pixel = std::min<double>(pixel, std::max<double>(bead.x, mesh.bounds.longest_side()));

  // Layers crowd together when they are seen from above, and the beads of a top surface when seen from the side.
  const double sine = shot.is_draft ? 0.6 : std::min(1.0, std::abs(toward_eye.z) / scale);
  const double walls = std::max(0.5, std::sqrt(1 - sine * sine)), tops = std::max(0.3, sine);
  const MaterialPtr& material = instance.part->material;
  return {.pixel = static_cast<float>(std::exp2(std::round(2 * std::log2(pixel)) / 2)),
          .wall_relief = relief_for(walls * bead.y / pixel, 2.4, 7),
          .top_relief = relief_for(tops * bead.x / pixel, 2.4, 8),
          .shows_inside = mesh.primitive_count() < most_lines_in_section &&
                          (!shot.scene.sections.empty() || (material && material->opacity < 1))};
}

}  // namespace

std::vector<MeshPtr> ToolpathSurfaces::of(const Instance& instance, const Shot& shot) {
  constexpr size_t most_kept = 4;
  const MeshPtr& mesh = instance.part->mesh;
  Toolpath& toolpath = *toolpaths_.find_or_make(mesh, [&] {
    auto made = std::make_unique<Toolpath>();
    made->layers = find_layers(*mesh);
    made->bead = typical_bead(made->layers);
    return made;
  });
  const BeadDetail detail = detail_for(instance, shot, toolpath.bead);
  auto& surfaces = toolpath.surfaces;
  const auto known = std::ranges::find_if(surfaces, [&](const auto& surface) { return surface.first == detail; });
  if (known != surfaces.end()) {
    surfaces.splice(surfaces.begin(), surfaces, known);
  } else {
    if (surfaces.size() == most_kept) surfaces.pop_back();
    surfaces.emplace_front(detail, make_bead_surface(*mesh, toolpath.layers, detail));
  }
  return surfaces.front().second;
}

}  // namespace farframe
