#pragma once

#include "renderer/cpu/find/finder.h"

// The inner loops of the CPU's search, compiled for each width of vector and chosen at run time. They use no fused
// multiply-add, so every processor finds the same samples.
namespace farframe::kernels {

constexpr size_t widest_vector = 8;
// A triangle that reaches farther than this many pixels from the picture's corner is clipped, to keep floats precise.
constexpr float guard_band = 65536;

// Triangles side by side. Depth is greater for nearer, and linear across the picture.
struct alignas(64) Triangles {
  static constexpr size_t capacity = 64;
  enum State : int32_t { dropped, counter_clockwise, clockwise, needs_clipping };

  // By corner and axis, in view space.
  float corners[3][3][capacity];
  // In the picture, reordered to run one way.
  float x[3][capacity], y[3][capacity];
  float depth[capacity], depth_dx[capacity], depth_dy[capacity], nearest[capacity];
  // The pixels that can hold a covered sample. The ends are inclusive.
  int32_t left[capacity], right[capacity], top[capacity], bottom[capacity];
  int32_t state[capacity];
  uint32_t id[capacity];
  size_t count;
  bool any_need_clipping;
  bool are_pieces = false;  // Of one clipped triangle. Their `corners` are filled already.
};

// What is being drawn into. Rows are padded to a multiple of the widest vector.
struct Target {
  Step::Kind kind;
  int samples;
  int width;
  Rows rows;
  size_t stride;
  const float* sample_x;  // For each sample in a row.
  float sample_y[widest_vector];
  const float (*rows_y)[widest_vector];  // The same, with each row's own height added.
  float farthest;                        // The depth of the far plane.
  float* depths;
  uint32_t* ids;
  Buffer<Layer>* layers;
  // The farthest depth in each block of pixels, or null.
  const float* block_depths;
};
constexpr int block_size = 4;

inline float depth_at(const View& view, float distance) {
  return view.perspective ? 1 / distance : -distance;
}

struct SetUp {
  Rows rows;
  float slope_bias = 0;
  bool with_shapes = true;  // Without them, triangles can be sorted into bins but not drawn.
};

// Fills in the rest from `id`.
void set_up(const DrawList& list, const Drawable& drawable, const SetUp& how, Triangles& triangles);

// Draws those whose state is clockwise or counter_clockwise. Returns how many samples it tested.
size_t rasterize(const Triangles& triangles, const Target& target);

// Fills `blocks`, row by row, for the columns from `left` up to `right`.
void find_block_depths(const Target& target, int left, int right, float* blocks);

}  // namespace farframe::kernels
