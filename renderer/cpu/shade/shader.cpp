#include "renderer/cpu/shade/shader.h"

#include "base/parallel.h"

#define FARFRAME_SIXTEEN_LANES
#define HWY_TARGET_INCLUDE "renderer/cpu/shade/shader.cpp"
// clang-format off
#include "base/simd/wide_targets.h"
#include "renderer/cpu/shade/lane_glsl.h"
#include "renderer/cpu/shade/lane_samplers.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

// The shading source, as the members of a class whose other members are what it asks of its host. The features in
// `certain` are compiled in, those in `possible` are branched on, and the rest are compiled out.
template <uint certain, uint possible, bool may_have_maps>
class Shader {
 public:
  static bool suits(const ShadingGroup& group, uint features) {
    return (features & ~possible) == certain && (may_have_maps || group.maps == 0);
  }

  HWY_INLINE Shader(const Frame& frame, const ShadingGroup& group, uint features)
      : lighting(frame.lighting),
        lamps(frame.lamps.data()),
        factors(group.factors),
        mappings(group.mappings.data()),
        frame_(frame),
        group_(group),
        features_(features) {}

  template <ShaderOutput output>
  HWY_NOINLINE HWY_FLATTEN void run(const glm::vec4* const* attributes, size_t count, glm::vec4* results) {
    attributes_ = attributes;
    TexelLookup lookups[2][texture_slot_count];
    reads_ahead_ = may_have_maps && output == ShaderOutput::color;
    if (reads_ahead_ && count > 0) locate_maps(0, lookups[0]);
    for (size_t first = 0; first < count; first += width) {
      if (reads_ahead_ && first + width < count) locate_maps(first + width, lookups[(first / width + 1) % 2]);
      lookups_ = lookups[first / width % 2];
      first_ = first;
      const vec4 result = output == ShaderOutput::color                  ? shade_point()
                          : output == ShaderOutput::normal_and_roughness ? read_lobe()
                                                                         : read_color();
      const auto [rows, last_row] =
          transposed(result.xyz.x.lanes, result.xyz.y.lanes, result.xyz.z.lanes, result.w.lanes);
      float* out = &results[first].x;
      write(out, rows.x);
      write(out + width, rows.y);
      write(out + 2 * width, rows.z);
      write(out + 3 * width, last_row);
    }
  }

 private:
#define MAP(slot) static_cast<int>(TextureSlot::slot)
  HWY_INLINE bool has(uint feature) const { return (certain & feature) != 0 || (possible & feature & features_) != 0; }
  HWY_INLINE bool has_map(int map) const { return may_have_maps && (group_.maps >> map & 1) != 0; }

  // This puts the points in another order among the lanes, and writing the results puts them back.
  HWY_INLINE vec4 point(int attribute) const {
    const float* values = &attributes_[attribute][first_].x;
    const auto [xyz, w] =
        transposed(read(values), read(values + width), read(values + 2 * width), read(values + 3 * width));
    return {xyz, w};
  }

  // Textures are mostly far from the cache. So the next vector's texels are asked for before this one is shaded.
  HWY_NOINLINE HWY_FLATTEN void locate_maps(size_t first, TexelLookup* lookups) {
    first_ = first;
    const uint unread = 1u << MAP(bump) | (has(packed_occlusion_feature) ? 1u << MAP(occlusion) : 0);
    for (uint maps = group_.maps & ~unread; maps != 0; maps &= maps - 1) {
      const int map = std::countr_zero(maps);
      const Footprint at = footprint_in(map);
      locate(lookups[map], map, at.place, mipmap_level(map, at.span));
    }
  }
  HWY_INLINE void locate(TexelLookup& lookup, int map, const vec2& place, real level) const {
    lookup.locate(group_.textures[map]->mipmaps, group_.material.textures[map], place.x, place.y, level);
  }
  HWY_INLINE vec4 filter(const TexelLookup& lookup, int map) {
    if (use_of(static_cast<TextureSlot>(map)) == TextureUse::color)
      return lookup.filter([this](real value) { return decode_srgb(value * (1 / 255.f)); });
    const vec4 texel = lookup.filter([](real value) { return value; });
    return {texel.xyz * (1 / 255.f), texel.w};
  }
  [[gnu::pure]] HWY_NOINLINE HWY_FLATTEN vec4 fetch_map(int map, const vec2& place, real level) {
    TexelLookup lookup;
    locate(lookup, map, place, level);
    return filter(lookup, map);
  }
  HWY_INLINE vec4 read_map(int map) { return reads_ahead_ ? filter(lookups_[map], map) : read_map_now(map); }
  HWY_INLINE vec4 fetch_probe(real number) const {
    int numbers[width];
    write(numbers, whole(number.lanes));
    const auto [xyz, w] = gather([&](size_t lane) { return &frame_.probes[numbers[lane]]; });
    return {xyz, w};
  }
  HWY_INLINE vec3 fetch_panorama(const vec2& place) const {
    return sample_panoramas(&frame_.environment->sharp, Mask{}, place.x, place.y);
  }
  HWY_INLINE vec3 fetch_blurred_panorama(const vec2& place, real layer) const {
    return sample_layers(frame_.environment->blurred.layers, place, layer);
  }

  // NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define IN(Type) const Type&
#define INOUT(Type) Type&
  const Lighting& lighting;
  const Lamp* lamps;
  const Factors& factors;
  const Mapping* mappings;
  // NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
  // clang-format off
#include "renderer/shading/maps.glsl"
#include "renderer/shading/material.glsl"
#include "renderer/shading/microfacets.glsl"
#include "renderer/shading/thin_film.glsl"
#include "renderer/shading/reflection.glsl"
#include "renderer/shading/studio.glsl"
#include "renderer/shading/environment.glsl"
#include "renderer/shading/lights.glsl"
#include "renderer/shading/tone_mapping.glsl"
#include "renderer/shading/shade.glsl"
  // clang-format on
#undef IN
#undef INOUT
#undef MAP

  const Frame& frame_;
  const ShadingGroup& group_;
  uint features_;
  const glm::vec4* const* attributes_ = nullptr;
  size_t first_ = 0;
  bool reads_ahead_ = false;
  const TexelLookup* lookups_ = nullptr;
};

// For most untextured models under the default look. With nothing else to allow for, it is much quicker.
using PlainShader = Shader<plain_feature | studio_feature | neutral_tone_feature,
                           perspective_feature | point_colors_feature | blend_feature, false>;
// For most of the others.
using UsualShader = Shader<studio_feature | neutral_tone_feature,
                           perspective_feature | plain_feature | point_colors_feature | blend_feature | mask_feature |
                               packed_occlusion_feature | tangents_feature,
                           true>;
using AnyShader = Shader<0, ~0u, true>;

// `count` is a whole number of vectors.
void shade_vectors(const Frame& frame, const ShadingGroup& group, uint features, ShaderOutput output,
                   const glm::vec4* const* attributes, size_t count, glm::vec4* results) {
  using enum ShaderOutput;
  if (output == color && PlainShader::suits(group, features))
    return PlainShader(frame, group, features).run<color>(attributes, count, results);
  if (output == color && UsualShader::suits(group, features))
    return UsualShader(frame, group, features).run<color>(attributes, count, results);
  AnyShader shader(frame, group, features);
  if (output == color) return shader.run<color>(attributes, count, results);
  if (output == normal_and_roughness) return shader.run<normal_and_roughness>(attributes, count, results);
  shader.run<color_and_opacity>(attributes, count, results);
}

}  // namespace farframe::HWY_NAMESPACE::glsl

namespace farframe::HWY_NAMESPACE {

void shade_list(PointList& list, const Frame& frame, uint features, ShaderOutput output) {
  const ShadingGroup& group = frame.groups[list.group];
  const size_t rest = list.size % width, most = list.size - rest;
  list.shaded.resize(divide_up(list.size, width) * width);
  const glm::vec4* attributes[attribute_count];
  for (int i = 0; i < attribute_count; ++i) attributes[i] = list.attributes[i].data();
  glsl::shade_vectors(frame, group, features, output, attributes, most, list.shaded.data());
  if (rest > 0) {
    // The last vector is filled up with the last point.
    glm::vec4 last[attribute_count][width];
    for (int i = 0; i < attribute_count; ++i) {
      if (list.attributes[i].empty()) continue;
      const glm::vec4 last_point = list.attributes[i].at(list.size - 1);
      std::fill(std::copy_n(attributes[i] + most, rest, last[i]), last[i] + width, last_point);
      attributes[i] = last[i];
    }
    glsl::shade_vectors(frame, group, features, output, attributes, width, &list.shaded[most]);
  }
  list.shaded.resize(list.size);
}

void shade_only_opacity(const Frame& frame, const ShadingGroup& group, const glm::vec4* const* attributes, size_t count,
                        glm::vec4* results) {
  glsl::shade_vectors(frame, group, group.features, ShaderOutput::color_and_opacity, attributes, count, results);
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(shade_list);
HWY_EXPORT(shade_only_opacity);

void shade(PointList& list, const Frame& frame, ShaderOutput output) {
  constexpr std::pair<int, uint> features_of_points[] = {{eye_attribute, eye_feature},
                                                         {surroundings_attribute, surroundings_feature},
                                                         {reflection_attribute, reflection_feature},
                                                         {transmission_attribute, transmission_feature},
                                                         {behind_attribute, behind_feature},
                                                         {shadows_attribute, shadows_feature}};
  uint features = frame.features | frame.groups[list.group].features;
  for (const auto& [attribute, feature] : features_of_points) {
    if (output == ShaderOutput::color && !list.attributes[attribute].empty()) features |= feature;
  }
  // The mask was tested where the point was found.
  if (frame.groups[list.group].is_masked) features &= ~mask_feature;
  HWY_DYNAMIC_DISPATCH(shade_list)(list, frame, features, output);
}

void shade_opacity(const Frame& frame, const ShadingGroup& group, const glm::vec4* const* attributes, size_t count,
                   glm::vec4* results) {
  HWY_DYNAMIC_DISPATCH(shade_only_opacity)(frame, group, attributes, count, results);
}

}  // namespace farframe
#endif
