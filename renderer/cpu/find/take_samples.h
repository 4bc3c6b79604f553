// What the loops over triangles and over strokes share: the tests against depth, and what a step does with a sample.
// Like base/simd/wide.h, it is compiled once for each kind of processor.
#if defined(FARFRAME_TAKE_SAMPLES_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FARFRAME_TAKE_SAMPLES_H
#undef FARFRAME_TAKE_SAMPLES_H
#else
#define FARFRAME_TAKE_SAMPLES_H
#endif

#include "renderer/cpu/find/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

using kernels::block_size, kernels::Target;

// The blocks that triangles or strokes reach, as columns and as offsets of rows.
template <class Whole>
struct Blocks {
  Whole left, right, top, bottom;
};

HWY_INLINE bool is_behind_all(const Blocks<int>& blocks, float nearest, const Target& target) {
  const int columns = target.width / block_size + 1;
  for (int row = blocks.top; row <= blocks.bottom; row += columns) {
    const float* depths = target.block_depths + row;
    bool is_behind = true;
    for (int column = blocks.left; column <= blocks.right; ++column) is_behind &= nearest < depths[column];
    if (!is_behind) return false;
  }
  return true;
}

HWY_INLINE void add_layers(const Target& target, size_t row, size_t first_sample, unsigned covered, uint32_t id) {
  const unsigned pixel_bits = (1u << target.samples) - 1;
  for (size_t x = first_sample / target.samples; covered != 0; ++x, covered >>= target.samples) {
    if ((covered & pixel_bits) != 0 && x < static_cast<size_t>(target.width))
      target.layers->push_back({static_cast<uint32_t>(row * target.width + x), covered & pixel_bits, id});
  }
}

// For the vector that starts at `sample` in one of the target's rows.
template <Step::Kind kind>
HWY_INLINE void take_samples(const Target& target, size_t row, size_t sample, Mask covered, Floats depth,
                             uint32_t taker) {
  using Step::Kind::nearest, Step::Kind::cover, Step::Kind::layers;
  float* depths = target.depths + row * target.stride + sample;
  uint32_t* ids = target.ids + row * target.stride + sample;
  const Floats old_depth = read(depths);
  const Mask id = Mask{} + static_cast<int>(taker), old_id = read<Mask>(ids);
  if constexpr (kind == nearest) {
    covered &= (depth > old_depth) | ((depth == old_depth) & (id > old_id));
  } else {
    covered &= depth >= (kind == Step::Kind::depth || kind == layers ? old_depth : all(target.farthest));
  }
  if constexpr (kind == nearest || kind == Step::Kind::depth) write(depths, covered ? depth : old_depth);
  if constexpr (kind == nearest) write(ids, covered ? id : old_id);
  if constexpr (kind == cover) write(ids, (covered & (id > old_id)) ? id : old_id);
  if constexpr (kind == layers || kind == Step::Kind::cover_layers)
    add_layers(target, row, sample, bits(covered), taker);
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
