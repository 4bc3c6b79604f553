#pragma once

#include "renderer/cpu/find/kernels.h"

namespace farframe {

// Where each sample lies along a row of the picture.
Samples<float> lay_out_samples(const View& view, int samples);

// A band while it is being drawn into. Its target points into it, so it stays where it is made.
class Canvas {
 public:
  // `sample_x` is from lay_out_samples.
  Canvas(const View& view, int samples, std::span<const float> sample_x, Rows rows);
  Canvas(const Canvas&) = delete;

  // Makes these columns ready. Memory is cleared only where triangles reach.
  void widen(int left, int right);
  void clear_depths();

  Band band;
  kernels::Target target{};

 private:
  template <class T>
  void fill(Samples<T>& values, int left, int right, T value) const;

  float rows_y_[Band::most_rows][kernels::widest_vector];
};

}  // namespace farframe
