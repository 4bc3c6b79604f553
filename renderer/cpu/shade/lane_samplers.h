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

// Which texels a filtered read takes, and their weights. Working that out also asks the processor to fetch them, so a
// caller that has other work to do before it calls filter() does not wait for memory.
class TexelLookup {
 public:
  HWY_NOINLINE HWY_FLATTEN void locate(const Mipmaps& maps, const Texture& texture, real u, real v, real level) {
    texels_ = maps.texels.data();
    row_count_ = 0;
    const vec2 place{wrapped(u, texture.wrap_u), wrapped(v, texture.wrap_v)};
    if (texture.filter == Filter::nearest) {
      const Mask column = wide::min(whole(place.x.lanes * static_cast<float>(maps.width)), Mask{} + (maps.width - 1)),
                 row = wide::min(whole(place.y.lanes * static_cast<float>(maps.height)), Mask{} + (maps.height - 1));
      return add_row(row * maps.width + column, row * maps.width + column, 1.f, 0.f);
    }
    level = clamp(level, 0.f, static_cast<float>(maps.level_count - 1));
    const Mask finer = whole(level.lanes);
    const real coarser_share = level - to_floats(finer);
    const Mask blends = coarser_share > 0.f;
    add_level(maps, texture, place, finer, 1.f - coarser_share);
    if (bits(blends) != 0) add_level(maps, texture, place, finer - blends, coarser_share);
  }

  // `decode` takes a colour channel, from 0 to 255, to linear light. Alpha comes out from 0 to 1.
  template <class Decode>
  [[gnu::pure]] HWY_NOINLINE HWY_FLATTEN vec4 filter(Decode decode) const {
    vec4 sum{vec3(0.f), 0.f};
    for (const Row& row : std::span(rows_, row_count_)) {
      const auto [left, right] = row.are_neighbours ? look_up_pairs(texels_, row.left)
                                                    : MaskPair{look_up<Mask>(texels_, read<Mask>(row.left)),
                                                               look_up<Mask>(texels_, row.right)};
      add(sum, left, row.left_weight, decode);
      add(sum, right, row.right_weight, decode);
    }
    // The weights may sum to a hair under 1, which must not make an opaque texel see-through.
    return {sum.xyz, min(sum.w * (1 / 254.999f), 1.f)};
  }

 private:
  // Two texels for each lane, which are neighbours in memory unless they lie across the texture's edge.
  struct Row {
    uint32_t left[width];
    Mask right;
    real left_weight, right_weight;
    bool are_neighbours;
  };

  template <class Decode>
  static HWY_INLINE void add(vec4& sum, Mask texels, real weight, Decode decode) {
    sum.xyz +=
        vec3(decode(channel_of<0>(texels)), decode(channel_of<1>(texels)), decode(channel_of<2>(texels))) * weight;
    sum.w += channel_of<3>(texels) * weight;
  }

  HWY_INLINE void add_row(Mask left, Mask right, real weight, real right_share) {
    Row& row = rows_[row_count_++];
    write(row.left, left);
    row.right = right;
    row.right_weight = weight * right_share;
    row.left_weight = weight - row.right_weight;
    row.are_neighbours = bits(right - left != 1) == 0;
    const Pixel* texels = texels_;
    const volatile uint32_t* places = row.left;  // Reading them back is quicker than taking the vector apart.
    HWY_UNROLL(16)
    for (size_t lane = 0; lane < width; ++lane) __builtin_prefetch(texels + places[lane]);
  }

  HWY_INLINE void add_level(const Mipmaps& maps, const Texture& texture, const vec2& place, Mask level, real weight) {
    const Mask columns = wide::max((Mask{} + maps.width) >> level, Mask{} + 1),
               rows = wide::max((Mask{} + maps.height) >> level, Mask{} + 1);
    const TexelPair x(place.x, columns, texture.wrap_u), y(place.y, rows, texture.wrap_v);
    const Mask start = start_of(maps, level), top = start + y.first * columns, bottom = start + y.second * columns;
    const real lower = weight * y.share;
    add_row(top + x.first, top + x.second, weight - lower, x.share);
    add_row(bottom + x.first, bottom + x.second, lower, x.share);
  }

  static HWY_INLINE Mask start_of(const Mipmaps& maps, Mask level) {
#if HWY_TARGET == HWY_AVX3
    return Mask(_mm512_maskz_permutexvar_epi32(every_lane, __m512i(level), _mm512_loadu_si512(maps.starts.data())));
#else
    return look_up<Mask>(maps.starts.data(), level);
#endif
  }

  Row rows_[4];
  size_t row_count_;
  const Pixel* texels_;
};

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
