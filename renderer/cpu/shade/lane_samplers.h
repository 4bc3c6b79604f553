// Filtered reads of textures and panoramas, with one point to a lane, as GL's samplers do them. It follows lane_glsl.h.
#if defined(FARFRAME_LANE_SAMPLERS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_LANE_SAMPLERS_H
#undef FARFRAME_LANE_SAMPLERS_H
#else
#define FARFRAME_LANE_SAMPLERS_H
#endif

#include "renderer/image/mipmap.h"
#include "renderer/image/panorama.h"
#include "renderer/scene/material.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

// From 0 to 1, even for NaN.
HWY_INLINE real wrapped(real place, Wrap wrap) {
  if (wrap == Wrap::repeat) return saturate(place - floor(place));
  if (wrap == Wrap::clamp) return saturate(place);
  return saturate(abs(place - 2.f * floor(0.5f * place + 0.5f)));
}

// The two texels that a wrapped place lies between, along one axis.
struct TexelPair {
  HWY_INLINE TexelPair(real place, Mask size, Wrap wrap) {
    const real at = place * to_floats(size) - 0.5f, lower = floor(at);
    const Mask last = size - 1;
    share = at - lower;
    first = whole(lower.lanes);
    second = first + 1;
    first = first < 0 ? (wrap == Wrap::repeat ? last : Mask{}) : first;
    second = second > last ? (wrap == Wrap::repeat ? Mask{} : last) : second;
  }

  Mask first, second;
  real share;  // The second's.
};

template <int channel>
HWY_INLINE real channel_of(Mask texels) {
  return to_floats(texels >> (8 * channel) & 255);
}

// Sums weighted texels, in linear light. `decode` takes a colour channel there, from 0 to 255.
template <class Decode>
struct TexelSum {
  HWY_INLINE void add(Mask texels, real weight) {
    sum.xyz +=
        vec3(decode(channel_of<0>(texels)), decode(channel_of<1>(texels)), decode(channel_of<2>(texels))) * weight;
    sum.w += channel_of<3>(texels) * weight;
  }

  HWY_INLINE void add_level(const Mipmaps& maps, const Texture& texture, const vec2& place, Mask level, real weight) {
    const Mask columns = wide::max((Mask{} + maps.width) >> level, Mask{} + 1),
               rows = wide::max((Mask{} + maps.height) >> level, Mask{} + 1);
    const TexelPair x(place.x, columns, texture.wrap_u), y(place.y, rows, texture.wrap_v);
    const Mask start = start_of(maps, level), top = start + y.first * columns, bottom = start + y.second * columns;
    const Pixel* texels = maps.texels.data();
    const real lower = weight * y.share, upper = weight - lower;
    add(look_up<Mask>(texels, top + x.first), upper - upper * x.share);
    add(look_up<Mask>(texels, top + x.second), upper * x.share);
    add(look_up<Mask>(texels, bottom + x.first), lower - lower * x.share);
    add(look_up<Mask>(texels, bottom + x.second), lower * x.share);
  }

  static HWY_INLINE Mask start_of(const Mipmaps& maps, Mask level) {
#if HWY_TARGET == HWY_AVX3
    return Mask(_mm512_maskz_permutexvar_epi32(every_lane, __m512i(level), _mm512_loadu_si512(maps.starts.data())));
#else
    return look_up<Mask>(maps.starts.data(), level);
#endif
  }

  Decode decode;
  vec4 sum;
};

// Alpha runs from 0 to 1.
template <class Decode>
HWY_NOINLINE HWY_FLATTEN vec4 sample_map(const Mipmaps& maps, const Texture& texture, real u, real v, real level,
                                         Decode decode) {
  const vec2 place{wrapped(u, texture.wrap_u), wrapped(v, texture.wrap_v)};
  TexelSum<Decode> texels{decode, {vec3(0.f), 0.f}};
  if (texture.filter == Filter::nearest) {
    const Mask column = wide::min(whole(place.x.lanes * static_cast<float>(maps.width)), Mask{} + (maps.width - 1)),
               row = wide::min(whole(place.y.lanes * static_cast<float>(maps.height)), Mask{} + (maps.height - 1));
    texels.add(look_up<Mask>(maps.texels.data(), row * maps.width + column), 1.f);
  } else {
    level = clamp(level, 0.f, static_cast<float>(maps.level_count - 1));
    const Mask finer = whole(level.lanes);
    const real coarser_share = level - to_floats(finer);
    const Mask blends = coarser_share > 0.f;
    texels.add_level(maps, texture, place, finer, 1.f - coarser_share);
    if (bits(blends) != 0) texels.add_level(maps, texture, place, finer - blends, coarser_share);
  }
  // The weights may sum to a hair under 1, which must not make an opaque texel see-through.
  return {texels.sum.xyz, min(texels.sum.w * (1 / 254.999f), 1.f)};
}

// Each lane reads the panorama of its own number. They are all of one size.
HWY_NOINLINE HWY_FLATTEN inline vec3 sample_panoramas(const Panorama* panoramas, Mask number, real u, real v) {
  const int columns = panoramas->width;
  const TexelPair x(saturate(u), Mask{} + columns, Wrap::repeat),
      y(saturate(v), Mask{} + panoramas->height, Wrap::clamp);
  const glm::vec3* starts[width];
  for (size_t lane = 0; lane < width; ++lane) starts[lane] = panoramas[number[lane]].texels.data();
  vec3 corners[4];
  for (int i = 0; i < 4; ++i) {
    int places[width];
    write(places, (i < 2 ? y.first : y.second) * columns + (i % 2 == 0 ? x.first : x.second));
    corners[i] = gather([&](size_t lane) { return starts[lane] + places[lane]; }).xyz;
  }
  return mix(mix(corners[0], corners[1], x.share), mix(corners[2], corners[3], x.share), y.share);
}

HWY_INLINE vec3 sample_layers(std::span<const Panorama> layers, const vec2& place, real layer) {
  layer = clamp(layer, 0.f, static_cast<float>(layers.size() - 1));
  const Mask sharper = whole(layer.lanes);
  const real share = layer - to_floats(sharper);
  const Mask blends = share > 0.f;
  const vec3 first = sample_panoramas(layers.data(), sharper, place.x, place.y);
  if (bits(blends) == 0) return first;
  return mix(first, sample_panoramas(layers.data(), sharper - blends, place.x, place.y), share);
}

}  // namespace farframe::HWY_NAMESPACE::glsl
HWY_AFTER_NAMESPACE();

#endif
