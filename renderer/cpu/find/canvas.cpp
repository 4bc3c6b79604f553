#include "renderer/cpu/find/canvas.h"

#include "base/parallel.h"

namespace farframe {

Samples<float> lay_out_samples(const View& view, int samples) {
  Samples<float> sample_x(divide_up(view.width, kernels::widest_vector) * kernels::widest_vector * samples);
  for (int i = 0; i < std::ssize(sample_x); ++i) {
    const int pixel = i / samples;
    sample_x[i] = static_cast<float>(pixel) + sample_position(i % samples, samples).x;
  }
  return sample_x;
}

Canvas::Canvas(const View& view, int samples, std::span<const float> sample_x, Rows rows) : band{rows.top, rows.count} {
  // With an odd number of cache lines to a row, the rows do not all compete for the same few places in the cache.
  band.stride = (divide_up(sample_x.size(), 16) | 3) * 16;
  target = {.samples = samples,
            .width = view.width,
            .rows = rows,
            .stride = band.stride,
            .sample_x = sample_x.data(),
            .rows_y = rows_y_,
            .farthest = kernels::depth_at(view, view.far),
            .layers = &band.layers};
  for (size_t i = 0; i < kernels::widest_vector; ++i) {
    target.sample_y[i] = sample_position(static_cast<int>(i % samples), samples).y;
    for (int row = 0; row < rows.count; ++row)
      rows_y_[row][i] = static_cast<float>(rows.top + row) + target.sample_y[i];
  }
}

template <class T>
void Canvas::fill(Samples<T>& values, int left, int right, T value) const {
  if (left >= right) return;
  T* first = values.data() + static_cast<size_t>(left) * target.samples;
  const size_t count = (divide_up(right, kernels::widest_vector) * kernels::widest_vector - left) * target.samples;
  std::fill_n(first, count, value);
  for (int row = 1; row < band.rows; ++row) std::copy_n(first, count, first + row * band.stride);
}

void Canvas::widen(int left, int right) {
  constexpr int step = kernels::widest_vector;
  left = left / step * step;
  right = std::min(target.width, (right + step - 1) / step * step);
  if (band.ids.empty()) {
    band.ids.resize(band.stride * band.rows);
    // With room for a vector of pixels to be read past the last.
    band.depths.resize(band.ids.size() + 64);
    target.ids = band.ids.data();
    target.depths = band.depths.data();
    band.left = band.right = left;
  }
  for (const auto& [begin, end] : {std::pair(left, band.left), std::pair(band.right, right)}) {
    fill(band.ids, begin, end, 0u);
    fill(band.depths, begin, end, target.farthest);
  }
  band.left = std::min(band.left, left);
  band.right = std::max(band.right, right);
}

void Canvas::clear_depths() {
  fill(band.depths, band.left, band.right, target.farthest);
}

}  // namespace farframe
