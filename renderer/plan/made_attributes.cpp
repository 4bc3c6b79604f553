#include "renderer/plan/made_attributes.h"

#include <set>

#include "base/parallel.h"
#include "renderer/geometry/creased_normals.h"
#include "renderer/geometry/vertex_attributes.h"

namespace farframe {
namespace {

// Makes what the cache lacks side by side, and hands each surface its value. `variant_for` gives nothing for a
// surface that needs none.
template <class Value, class Variant, class VariantFor, class Make, class Give>
void provide(Frame& frame, WeakCache<Mesh, Value, Variant>& cache, const VariantFor& variant_for, const Make& make,
             const Give& give) {
  const auto for_each_need = [&](const auto& use) {
    for (size_t i = 0; i < frame.surfaces.size(); ++i) {
      const MeshPtr& mesh = frame.list.drawables[i].mesh;
      if (const std::optional<Variant> variant = variant_for(frame.surfaces[i], *mesh))
        use(frame.surfaces[i], mesh, *variant);
    }
  };
  std::set<std::pair<const Mesh*, Variant>> seen;
  std::vector<std::pair<MeshPtr, Variant>> lacking;
  for_each_need([&](Surface& /*surface*/, const MeshPtr& mesh, Variant variant) {
    if (!cache.find(mesh.get(), variant) && seen.emplace(mesh.get(), variant).second)
      lacking.emplace_back(mesh, variant);
  });
  std::vector<Value> made(lacking.size());
  parallel_for(lacking.size(), [&](size_t i) { made[i] = make(*lacking[i].first, lacking[i].second); });
  for (size_t i = 0; i < lacking.size(); ++i) cache.put(lacking[i].first, std::move(made[i]), lacking[i].second);
  for_each_need(
      [&](Surface& surface, const MeshPtr& mesh, Variant variant) { give(surface, *cache.find(mesh.get(), variant)); });
}

}  // namespace

void make_corner_normals(Frame& frame, Kept& kept, size_t most_triangles) {
  provide(
      frame, kept.corner_normals,
      [&](const Surface& surface, const Mesh& mesh) {
        const bool is_wanted = surface.normals == Surface::Normals::creased && !surface.corner_normals &&
                               mesh.primitive_count() <= most_triangles;
        return is_wanted ? std::make_optional(frame.scene.settings.crease_angle) : std::nullopt;
      },
      creased_normals,
      [](Surface& surface, const Buffer<glm::vec3>& normals) { surface.corner_normals = normals.data(); });
}

void make_tangents(Frame& frame, Kept& kept) {
  provide(
      frame, kept.tangents,
      [&](const Surface& surface, const Mesh& mesh) {
        const bool is_wanted = mesh.primitive == Primitive::triangles && mesh.tangents.empty() &&
                               !mesh.indices.empty() && surface.normals != Surface::Normals::flat;
        return is_wanted ? frame.groups[surface.group].tangent_uv_set : std::nullopt;
      },
      vertex_tangents, [](Surface& surface, const Buffer<glm::vec4>& tangents) { surface.made_tangents = &tangents; });
}

}  // namespace farframe
