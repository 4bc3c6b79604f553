#pragma once

#include <functional>

#include "renderer/plan/draw_list.h"

namespace farframe {

// The samples of one pixel that a see-through triangle covers.
struct Layer {
  uint32_t pixel : 28;  // Within its band, row by row.
  uint32_t mask : 4;    // A bit for each sample.
  uint32_t id;
};

// A Buffer that starts on a cache line, so that no vector of its samples lies across two.
template <class T>
struct LineAllocator : UninitializedAllocator<T> {
  static constexpr std::align_val_t line{64};

  T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
  void deallocate(T* values, size_t /*count*/) { ::operator delete(values, line); }
};
template <class T>
using Samples = std::vector<T, LineAllocator<T>>;

// What some rows of the picture show.
struct Band {
  static constexpr int most_rows = 16;

  int top = 0;
  int rows = 0;
  // No triangle was found outside these columns. The first is a multiple of 8.
  int left = 0;
  int right = 0;
  size_t stride = 0;
  Samples<uint32_t> ids;  // At row * stride + x * samples + sample. Empty, or unset outside the columns.
  Samples<float> depths;  // Laid out as the ids are. Greater is nearer: 1 / distance, or -distance without perspective.
  Buffer<Layer> layers;   // In any order. One triangle may have several in a pixel, for different samples.
  std::unique_ptr<Band> centres;  // The same for one sample in the middle of each pixel, if the list asks for it.

  // In the picture, which is `width` wide.
  glm::vec2 corner_of(uint32_t pixel, uint32_t width) const { return {pixel % width, top + pixel / width}; }
};

constexpr size_t most_layers = size_t{4} << 20;

// Gives the opacity of a masked drawable at each of some places.
using MaskTest = std::function<void(size_t drawable, std::span<const TrianglePlace>, float* opacities)>;

// Finds which triangle each sample shows. Each band goes to `use`, with its place among the rows' bands, on the thread
// that finished it and while it is in that core's cache. Returns false, with some bands left out, if the rows hold
// more than `most_layers` layers.
bool find_triangles(const DrawList& list, Rows rows, const std::function<void(size_t, Band&&)>& use,
                    const MaskTest& mask_test = {});

}  // namespace farframe
