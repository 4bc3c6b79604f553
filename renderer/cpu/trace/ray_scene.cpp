#include "renderer/cpu/trace/ray_scene.h"

#include "base/sampling.h"
#include "renderer/cpu/shade/opacity.h"
#include "renderer/cpu/trace/embree.h"

namespace farframe {
namespace {

template <size_t size>
struct Embree;
template <>
struct Embree<4> {
  using RayHit = RTCRayHit4;
  static constexpr auto intersect = rtcIntersect4;
  static constexpr auto occluded = rtcOccluded4;
};
template <>
struct Embree<8> {
  using RayHit = RTCRayHit8;
  static constexpr auto intersect = rtcIntersect8;
  static constexpr auto occluded = rtcOccluded8;
};

// Embree 3 takes a context before the rays, and Embree 4 its arguments after them. The filter is handed the context.
#if RTC_VERSION_MAJOR == 3
using Context = RTCIntersectContext;

template <class Query>
void call(void (*cast)(const int*, RTCScene, Context*, Query*), const int* valid, RTCScene scene, Query& query,
          Context& context, RTCFilterFunctionN filter, bool is_coherent) {
  rtcInitIntersectContext(&context);
  context.filter = filter;
  if (is_coherent) context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  cast(valid, scene, &context, &query);
}
#else
using Context = RTCRayQueryContext;

template <class Query, class Arguments>
void call(void (*cast)(const int*, RTCScene, Query*, Arguments*), const int* valid, RTCScene scene, Query& query,
          Context& context, RTCFilterFunctionN filter, bool is_coherent) {
  rtcInitRayQueryContext(&context);
  Arguments arguments{};
  arguments.flags = static_cast<RTCRayQueryFlags>((filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : 0) |
                                                  (is_coherent ? RTC_RAY_QUERY_FLAG_COHERENT : 0));
  arguments.feature_mask = RTC_FEATURE_FLAG_ALL;
  arguments.context = &context;
  arguments.filter = filter;
  cast(valid, scene, &query, &arguments);
}
#endif

std::vector<uint32_t> drawables_that_stop_rays(const Frame& frame) {
  std::vector<uint32_t> drawables;
  for (uint32_t i = 0; i < frame.surfaces.size(); ++i) {
    if (frame.surfaces[i].stops_rays) drawables.push_back(i);
  }
  return drawables;
}

}  // namespace

// One packet on its way through Embree.
template <size_t size>
class RayScene::Cast : Context {
 public:
  Cast(const RayScene& scene, const RayPacket& rays) : scene_(scene), rays_(rays) {
    auto& ray = query_.ray;
    for (unsigned i = 0; i < size; ++i) {
      const glm::vec3 from = rays.origin(i), along = rays.direction(i);
      // Embree needs finite rays.
      valid_[i] = -(rays.lengths[i] > 0 && dot(from, from) < 1e30f && dot(along, along) < 2);
      ray.org_x[i] = from.x;
      ray.org_y[i] = from.y;
      ray.org_z[i] = from.z;
      ray.dir_x[i] = along.x;
      ray.dir_y[i] = along.y;
      ray.dir_z[i] = along.z;
      ray.tnear[i] = ray.time[i] = 0;
      ray.tfar[i] = rays.lengths[i];
      ray.mask[i] = ~0u;
      ray.id[i] = i;
      ray.flags[i] = 0;
      query_.hit.geomID[i] = query_.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    }
  }

  PacketHits nearest() {
    PacketHits hits;
    hits.ids.fill(0);
    intersect(scene_.any_passable_ ? filter<&Cast::stops> : nullptr, hits);
    // Where a back was hit, the front of a face that lies back to back with it is what shows.
    bool any_backs = false;
    for (size_t i = 0; i < size; ++i) {
      valid_[i] = -(hits.ids[i] != 0 && scene_.stuffs_[query_.hit.instID[0][i]].may_have_twins && is_from_behind(i));
      if (valid_[i] == 0) continue;
      any_backs = true;
      const float slack = back_face_bias::fraction_of_depth * (hits.distances[i] + length(rays_.origin(i)));
      query_.ray.tnear[i] = std::max(0.f, hits.distances[i] - slack);
      query_.ray.tfar[i] = hits.distances[i] + slack;
      query_.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }
    if (any_backs) intersect(filter<&Cast::stops_at_front>, hits);
    return hits;
  }

  ShownHits nearest_shown() {
    ShownHits hits;
    hits.ids.fill(0);
    intersect(filter<&Cast::is_shown>, hits);
    for (size_t i = 0; i < size; ++i) {
      if (hits.ids[i] == 0) continue;
      // As doubles, the square of a tiny triangle's area is not lost.
      hits.normals[i] = normalize(glm::dvec3(normal_of(i)) * (is_from_behind(i) ? -1. : 1.));
    }
    return hits;
  }

  RayPacket::Each<float> transmittance(Glass glass) {
    passes_glass_ = glass == Glass::passes_light && scene_.any_glass_;
    std::ranges::fill(clear_, 1);
    // A coherent packet may meet a triangle once for each octant that its rays point into, which would dim them again.
    const bool is_filtered = scene_.any_passable_ || passes_glass_;
    call(Embree<size>::occluded, valid_, scene_.bvh_.tree.get(), query_.ray, *this,
         is_filtered ? filter<&Cast::dims> : nullptr, rays_.is_coherent && !is_filtered);
    RayPacket::Each<float> shares{};
    for (size_t i = 0; i < size; ++i) shares[i] = query_.ray.tfar[i] < 0 ? 0 : static_cast<float>(clear_[i]);
    return shares;
  }

 private:
  // A triangle that a ray has met, and may yet pass.
  struct Candidate {
    unsigned ray, instance;
    TrianglePlace place;
    float distance;
    bool is_from_behind;
  };

  template <bool (Cast::*keeps)(const Candidate&)>
  static void filter(const RTCFilterFunctionNArguments* arguments) {
    auto& cast = *static_cast<Cast*>(const_cast<Context*>(arguments->context));
    RTCRayN* ray = arguments->ray;
    RTCHitN* hit = arguments->hit;
    for (unsigned i = 0, n = arguments->N; i < n; ++i) {
      if (arguments->valid[i] == 0) continue;
      // Both are in the mesh's own space.
      const glm::vec3 along(RTCRayN_dir_x(ray, n, i), RTCRayN_dir_y(ray, n, i), RTCRayN_dir_z(ray, n, i)),
          normal(RTCHitN_Ng_x(hit, n, i), RTCHitN_Ng_y(hit, n, i), RTCHitN_Ng_z(hit, n, i));
      const TrianglePlace place{RTCHitN_primID(hit, n, i), {RTCHitN_u(hit, n, i), RTCHitN_v(hit, n, i)}, glm::vec4(0)};
      const Candidate met{RTCRayN_id(ray, n, i), RTCHitN_instID(hit, n, i, 0), place, RTCRayN_tfar(ray, n, i),
                          dot(along, normal) > 0};
      if (cast.is_cut_away(met) || !(cast.*keeps)(met)) arguments->valid[i] = 0;
    }
  }

  bool is_cut_away(const Candidate& met) const {
    return std::ranges::any_of(scene_.stuffs_[met.instance].sections, [&](const glm::dvec4& plane) {
      return dot(plane, glm::dvec4(rays_.origin(met.ray) + met.distance * rays_.direction(met.ray), 1)) < 0;
    });
  }

  float opacity_of(const Candidate& met) const {
    float opacity = 1;
    if (scene_.stuffs_[met.instance].has_opacity)
      find_opacities(scene_.frame_, scene_.bvh_.instances[met.instance].drawable, {&met.place, 1}, &opacity);
    return opacity;
  }

  // Triangles are met in no set order, so the choice depends only on the ray and the triangle.
  bool stops(const Candidate& met) {
    return Random(rays_.seeds[met.ray] + met.instance * 0x9e3779b1u + met.place.triangle).next() < opacity_of(met);
  }
  bool stops_at_front(const Candidate& met) { return !met.is_from_behind && stops(met); }
  bool is_shown(const Candidate& met) {
    const Stuff& stuff = scene_.stuffs_[met.instance];
    return !stuff.is_glass && !(stuff.is_one_sided && met.is_from_behind) && opacity_of(met) >= 0.5f;
  }
  bool dims(const Candidate& met) {
    const float clearness = passes_glass_ ? scene_.stuffs_[met.instance].clearness : 0;
    return (clear_[met.ray] *= 1 - opacity_of(met) * (1 - clearness)) < 0.01;
  }

  void intersect(RTCFilterFunctionN keeps, PacketHits& hits) {
    call(Embree<size>::intersect, valid_, scene_.bvh_.tree.get(), query_, *this, keeps, rays_.is_coherent);
    for (size_t i = 0; i < size; ++i) {
      if (valid_[i] == 0 || query_.hit.geomID[i] == RTC_INVALID_GEOMETRY_ID) continue;
      hits.drawables[i] = scene_.bvh_.instances[query_.hit.instID[0][i]].drawable;
      hits.ids[i] = scene_.frame_.list.first_ids[hits.drawables[i]] + query_.hit.primID[i];
      hits.distances[i] = query_.ray.tfar[i];
    }
  }

  // Of the triangle that a ray has met, in view space and of any length.
  glm::vec3 normal_of(size_t i) const {
    const auto& hit = query_.hit;
    return glm::vec3(hit.Ng_x[i], hit.Ng_y[i], hit.Ng_z[i]) * scene_.bvh_.instances[hit.instID[0][i]].to_mesh;
  }
  bool is_from_behind(size_t i) const { return dot(rays_.direction(i), normal_of(i)) > 0; }

  const RayScene& scene_;
  const RayPacket& rays_;
  typename Embree<size>::RayHit query_;
  alignas(64) int valid_[size];
  double clear_[size];  // As doubles, the order of the factors does not show.
  bool passes_glass_ = false;
};

RayScene::RayScene(BvhCache& cache, const Frame& frame)
    : frame_(frame),
      bvh_(cache.build(frame.list, drawables_that_stop_rays(frame),
                       frame.scene.settings.high_fidelity ? BvhQuality::good : BvhQuality::rough)) {
  constexpr float clear_glass = 0.85f;
  for (const SceneBvh::Instance& instance : bvh_.instances) {
    const Surface& surface = frame.surfaces[instance.drawable];
    const Material& material = frame.groups[surface.group].material;
    const Drawable& drawable = frame.list.drawables[instance.drawable];
    const bool is_glass = material.transmission > 0;
    stuffs_.push_back({.has_opacity = material.alpha_mode != AlphaMode::opaque,
                       // A ray that leaves glass must meet its back, whatever touches it there.
                       .may_have_twins = drawable.biased != Winding::none && !is_glass,
                       .is_one_sided = drawable.culled != Winding::none,
                       .is_glass = is_glass,
                       .clearness = clear_glass * material.transmission * luminance(surface.tint),
                       .sections = drawable.sections});
    any_passable_ |= stuffs_.back().has_opacity || !drawable.sections.empty();
    any_glass_ |= is_glass;
  }
}

PacketHits RayScene::nearest(const RayPacket& rays) const {
  return rays.size == 8 ? Cast<8>(*this, rays).nearest() : Cast<4>(*this, rays).nearest();
}

ShownHits RayScene::nearest_shown(const RayPacket& rays) const {
  return Cast<RayPacket::capacity>(*this, rays).nearest_shown();
}

RayPacket::Each<float> RayScene::transmittance(const RayPacket& rays, Glass glass) const {
  return rays.size == 8 ? Cast<8>(*this, rays).transmittance(glass) : Cast<4>(*this, rays).transmittance(glass);
}

}  // namespace farframe
