#include "renderer/cpu/trace/light_paths.h"

#include <numeric>

#include "renderer/cpu/shade/shader.h"
#include "renderer/cpu/trace/ray_spreads.h"

namespace farframe {
namespace {

// Light is scattered this many times. The shader estimates the rest from how enclosed the last point is.
constexpr int most_bounces = 3;
// Points at least this many rays from the camera mirror nothing, take no light from other
// surfaces, and show nothing through them. For the last, a scattered ray counts twice.
constexpr int rays_to_last_mirror = 3, rays_to_last_bounce = 4, rays_to_last_glass = 6;

}  // namespace

struct LightPaths::Next {
  Next(const Tracing& tracing, Depth depth) : found(tracing.table), paths(tracing, depth) {}

  FoundPoints found;
  LightPaths paths;
};

LightPaths::LightPaths(const Tracing& tracing, Depth depth) : tracing_(tracing), depth_(depth) {}
LightPaths::~LightPaths() = default;

FoundPoints& LightPaths::found(bool is_scattered) {
  auto& next = next_[is_scattered];
  if (!next) next = std::make_unique<Next>(tracing_, Depth{depth_.rays + 1, depth_.bounces + is_scattered});
  return next->found;
}

bool LightPaths::reflects() const {
  return tracing_.table.frame().scene.settings.high_fidelity && depth_.bounces == 0 &&
         depth_.rays < rays_to_last_mirror;
}

bool LightPaths::bounces(const ShadingGroup& group) const {
  using enum TextureSlot;
  const Material& material = group.material;
  const bool is_all_metal = material.shading == Shading::pbr && material.metallic == 1 &&
                            !group.texture(metallic_roughness) && !group.texture(metallic);
  const bool is_all_glass = material.transmission == 1 && !group.texture(transmission);
  const bool needs_none = material.sheen == glm::vec3(0) && (is_all_glass || (is_all_metal && reflects()));
  return tracing_.table.frame().scene.settings.high_fidelity && depth_.bounces < most_bounces &&
         depth_.rays < rays_to_last_bounce && !needs_none;
}

std::vector<int> LightPaths::prepare(PointList& list) const {
  const Frame& frame = tracing_.table.frame();
  const Settings& settings = frame.scene.settings;
  const ShadingGroup& group = frame.groups[list.group];
  std::vector<int> attributes;
  if (list.size == 0 || group.is_sky || group.material.shading == Shading::unlit) return attributes;
  if (settings.high_fidelity || settings.ambient_occlusion || (settings.shadows && frame.environment))
    attributes.push_back(surroundings_attribute);
  if (!attributes.empty() && group.material.diffuse_transmission > 0) attributes.push_back(behind_attribute);
  if (reflects()) attributes.push_back(reflection_attribute);
  if (reflects() && group.material.clearcoat > 0) attributes.push_back(coat_attribute);
  if (group.material.transmission > 0 && depth_.rays + depth_.bounces < rays_to_last_glass)
    attributes.push_back(transmission_attribute);
  for (size_t i = 0; 4 * i < frame.shadow_slots; ++i) attributes.push_back(shadows_attribute + static_cast<int>(i));
  if (attributes.empty()) return attributes;
  shade(list, frame, ShaderOutput::normal_and_roughness);
  for (const int attribute : attributes) list.attributes[attribute].assign(list.size, glm::vec4(0));
  return attributes;
}

void LightPaths::trace(const Job& job) {
  // A whole number of the widest vectors, so that the sums are made in one order on every processor.
  constexpr size_t run = 64, most_found = 2048;
  Job some = job;
  for (size_t first = 0; first < job.indices.size(); first += run) {
    some.indices = job.indices.subspan(first, std::min(run, job.indices.size() - first));
    spread_rays(*this, some);
    if (std::ranges::any_of(next_, [](const auto& next) { return next && next->found.size() > most_found; })) finish();
  }
}

void LightPaths::trace_all(PointList& list) {
  const std::vector<int> attributes = prepare(list);
  std::vector<uint32_t> indices(attributes.empty() ? 0 : list.size);
  std::iota(indices.begin(), indices.end(), 0);
  for (const int attribute : attributes) trace({list, attribute, indices});
}

void LightPaths::finish() {
  const Frame& frame = tracing_.table.frame();
  for (const auto& next : next_) {
    if (!next || next->found.size() == 0) continue;
    for (PointList& list : next->found.lists()) next->paths.trace_all(list);
    next->paths.finish();
    for (PointList& list : next->found.lists()) {
      // A point that casts no rays for its gloss mirrors what lies all around it.
      if (next->paths.reflects() || !next->paths.bounces(frame.groups[list.group])) continue;
      list.attributes[reflection_attribute] = list.attributes[surroundings_attribute];
      if (frame.groups[list.group].material.clearcoat > 0)
        list.attributes[coat_attribute] = list.attributes[surroundings_attribute];
    }
    next->found.pass_on_light();
  }
}

}  // namespace farframe
