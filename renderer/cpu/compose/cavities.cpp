#include "renderer/cpu/compose/cavities.h"

#include "base/parallel.h"
#include "renderer/plan/shading_inputs.h"

#define FARFRAME_SIXTEEN_LANES
#define HWY_TARGET_INCLUDE "renderer/cpu/compose/cavities.cpp"
// clang-format off
#include "base/simd/wide_targets.h"
#include "renderer/cpu/shade/lane_glsl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE::glsl {

struct CavityShader {
  HWY_INLINE real nearness_at(int x, int y) const { return read(middle + y * stride + x); }
  HWY_INLINE vec2 shade_at(int x, int y) const {
    return {read(shades[0] + y * stride + x), read(shades[1] + y * stride + x)};
  }
  HWY_INLINE vec2 shade_of_cells() const { return *cells; }
#include "renderer/shading/cavities.glsl"

  const Cavities& cavities;
  const float* middle;
  ptrdiff_t stride;
  const vec2* cells;
  const float* shades[2];
};

}  // namespace farframe::HWY_NAMESPACE::glsl

namespace farframe::HWY_NAMESPACE {

using Bytes = uint8_t __attribute__((vector_size(width)));

HWY_INLINE Floats permuted(Floats values, Mask lanes) {
#if HWY_TARGET == HWY_AVX3
  return _mm512_maskz_permutexvar_ps(every_lane, __m512i(lanes), values);
#elif HWY_TARGET == HWY_AVX2
  return _mm256_permutevar8x32_ps(values, __m256i(lanes));
#else
  return Floats{values[lanes[0]], values[lanes[1]], values[lanes[2]], values[lanes[3]]};
#endif
}

// Every other value of two vectors, from the first or from the second.
template <size_t start, size_t... lane>
HWY_INLINE Floats alternate(Floats a, Floats b, std::index_sequence<lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (2 * lane + start)...);
}

// Works in whole vectors, and so reads and writes a little past the band's columns.
HWY_FLATTEN void resolve_row(const Cavities& cavities, const float* depths, int samples, int count, float* nearness,
                             uint8_t* shares) {
  glsl::CavityShader shader{cavities, nullptr, 0, nullptr};
  constexpr auto lanes = std::make_index_sequence<width>();
  for (int x = 0; x < count; x += width) {
    glsl::vec2 resolved{cavities.nothing, 0.f};
    if (samples == 1) {
      const glsl::real depth = read(depths + x);
      resolved = {depth, glsl::select(depth > cavities.nothing, 1.f, 0.f)};
    } else {
      const float* first = depths + ptrdiff_t{4} * x;
      const Floats a = read(first), b = read(first + width), c = read(first + 2 * width), d = read(first + 3 * width);
      // What lies past the columns may be NaN, which max() would pass on.
      if (const float none = cavities.nothing; bits((a > none) | (b > none) | (c > none) | (d > none)) != 0) {
        const Floats even[] = {alternate<0>(a, b, lanes), alternate<0>(c, d, lanes)},
                     odd[] = {alternate<1>(a, b, lanes), alternate<1>(c, d, lanes)};
        resolved = shader.resolve_nearness(alternate<0>(even[0], even[1], lanes), alternate<0>(odd[0], odd[1], lanes),
                                           alternate<1>(even[0], even[1], lanes), alternate<1>(odd[0], odd[1], lanes));
      }
    }
    write(nearness + x, resolved.x.lanes);
    const auto bytes = __builtin_convertvector(whole(resolved.y.lanes * 255), Bytes);
    std::memcpy(shares + x, &bytes, sizeof bytes);
  }
}

HWY_FLATTEN void shade_cells(CavityMap& map) {
  const BorderedGrid<float>& cells = map.cell_nearness;
  BorderedGrid<float> sharp[] = {map.cell_shades[0], map.cell_shades[1]};
  glsl::CavityShader shader{map.frame.cavities, nullptr, cells.stride};
  for (BorderedGrid<float>* out : {sharp, map.cell_shades}) {
    for (int y = 0; y < cells.height; ++y) {
      for (int x = 0; x < cells.width; x += width) {
        shader.middle = cells.row(y) + x;
        if (out == sharp && bits(read(shader.middle) > map.frame.cavities.nothing) == 0) continue;
        for (int i = 0; i < 2; ++i) shader.shades[i] = sharp[i].row(y) + x;
        const glsl::vec2 shade = out == sharp ? shader.cell_shade() : shader.softened_shade();
        write(out[0].row(y) + x, shade.x.lanes);
        write(out[1].row(y) + x, shade.y.lanes);
      }
    }
  }
}

// One row of cells, blended across to a value for each pixel from `left` up to `right`.
HWY_INLINE void widen_cells(const CavityMap& map, int y, int left, int right, float* const (&out)[2]) {
  const int size = map.frame.cavities.cell_size, middle = size / 2;
  for (int x = left; x < right; x += width) {
    const Floats place = (counting() + static_cast<float>(x - middle)) / static_cast<float>(size), lower = floor(place);
    const Mask cell = whole(lower);
    // A cell is at least two pixels wide, so these all lie in one vector.
    const int first = cell[0];
    for (int i = 0; i < 2; ++i) {
      const float* values = map.cell_shades[i].row(y) + first;
      const Floats before = permuted(read(values), cell - first), after = permuted(read(values + 1), cell - first);
      write(out[i] + x, before + (after - before) * (place - lower));
    }
  }
}

// `above` and `below` are widened rows of cells, and `down` is how far the row lies between them.
HWY_INLINE void darken_row(const CavityMap& map, int y, float* const (&above)[2], float* const (&below)[2], float down,
                           Pixel* row) {
  glsl::vec2 cells;
  glsl::CavityShader shader{map.frame.cavities, nullptr, map.nearness.stride, &cells};
  const auto [left, right] = map.columns[y];
  for (int x = left; x < right; x += width) {
    cells = {glsl::mix(read(above[0] + x), read(below[0] + x), down),
             glsl::mix(read(above[1] + x), read(below[1] + x), down)};
    // A moving frame does without the narrow folds that are far from any wide one.
    if (map.frame.is_draft && bits(cells.x > 0.004f) == 0) continue;
    const Floats share = to_floats(__builtin_convertvector(read<Bytes>(map.shares.row(y) + x), Mask));
    const Mask is_wanted = (share > 0) & (counting() < static_cast<float>(right - x));
    if (bits(is_wanted) == 0) continue;
    shader.middle = map.nearness.row(y) + x;
    const Mask factor =
        is_wanted ? whole(min(max(shader.cavity_shade(share * (1 / 255.f)).lanes, Floats{}), all(1)) * 256 + 0.5f)
                  : 256;
    if (bits(factor != 256) == 0) continue;
    // Red and blue have room to be multiplied at once.
    using Pixels = uint32_t __attribute__((vector_size(4 * width)));
    const auto darkened = [&](Pixels pixels) HWY_ATTR {
      return (pixels & 0xff000000) | (((pixels & 0xff00ff) * Pixels(factor) + 0x800080) >> 8 & 0xff00ff) |
             (((pixels & 0xff00) * Pixels(factor) + 0x8000) >> 8 & 0xff00);
    };
    const auto darken = [&](size_t count) HWY_ATTR {
      Pixels pixels{};
      std::memcpy(&pixels, row + x, count * sizeof(Pixel));
      pixels = darkened(pixels);
      std::memcpy(row + x, &pixels, count * sizeof(Pixel));
    };
    // What follows the row's end is another thread's.
    x + static_cast<int>(width) <= right ? darken(width) : darken(right - x);
  }
}

HWY_FLATTEN void darken_rows(const CavityMap& map, int top, int end, Image& image) {
  int left = image.width, right = 0;
  for (const CavityMap::Columns& columns : std::span(&map.columns[top], end - top)) {
    if (columns.left >= columns.right) continue;
    left = std::min(left, columns.left);
    right = std::max(right, columns.right);
  }
  if (left >= right) return;
  const int size = map.frame.cavities.cell_size;
  const size_t room = image.width + 2 * width;
  Buffer<float> widened(4 * room);
  float *above[] = {&widened[0], &widened[room]}, *below[] = {&widened[2 * room], &widened[3 * room]};
  for (int y = top; y < end; ++y) {
    const int from_cells = y + size - size / 2, next_cell = from_cells / size;
    if (y == top) widen_cells(map, next_cell - 1, left, right + width, below);
    if (y == top || from_cells % size == 0) {
      std::swap(above, below);
      widen_cells(map, next_cell, left, right + width, below);
    }
    darken_row(map, y, above, below, static_cast<float>(from_cells % size) / static_cast<float>(size), image.row(y));
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(resolve_row);
HWY_EXPORT(shade_cells);
HWY_EXPORT(darken_rows);

BorderedGrid<float> grid_of_cells(const Frame& frame, float value) {
  const int size = frame.cavities.cell_size;
  BorderedGrid<float> grid(frame.list.view.width / size + 1, frame.list.view.height / size + 1, cavity_reach_in_cells);
  std::fill_n(grid.values.begin(), grid.stride, value);
  for (auto row = grid.values.begin() + grid.stride; row != grid.values.end(); row += grid.stride)
    std::copy_n(grid.values.begin(), grid.stride, row);
  return grid;
}

void spare_what_is_not_lit(const DrawableTable& table, const Band& band, int row, uint8_t* shares) {
  const size_t samples = table.frame().list.samples;
  const DrawableRecord* record = &table[0];
  bool darkens = record->group->darkens_in_cavities();
  for (int x = band.left; x < band.right; ++x) {
    if (shares[x] == 0) continue;
    const uint32_t* ids = &band.ids[row * band.stride + x * samples];
    size_t lit = 0;
    for (const uint32_t id : std::span(ids, samples)) {
      if (id != 0 && !record->holds(id)) {
        record = &table.record_of(id);
        darkens = record->group->darkens_in_cavities();
      }
      lit += id != 0 && darkens;
    }
    shares[x] = std::min(shares[x], static_cast<uint8_t>(255 * lit / samples));
  }
}

}  // namespace

CavityMap::CavityMap(const Frame& frame)
    : frame(frame),
      columns(frame.list.view.height),
      nearness(frame.list.view.width, frame.list.view.height, frame.cavities.cell_size),
      shares(frame.list.view.width, frame.list.view.height, 0),
      cell_nearness(grid_of_cells(frame, frame.cavities.nothing)),
      cell_shades{grid_of_cells(frame, 0), grid_of_cells(frame, 0)} {}

void CavityMap::add(const DrawableTable& table, const Band& band, const GatheredBand& gathered) {
  const int samples = frame.list.samples, cell = frame.cavities.cell_size;
  const int left = band.ids.empty() ? 0 : band.left, right = band.ids.empty() ? 0 : band.right;
  const bool is_all_lit = std::ranges::all_of(frame.groups, &ShadingGroup::darkens_in_cavities);
  for (int row = 0; row < band.rows; ++row) {
    const int y = band.top + row;
    float* values = nearness.row(y);
    columns[y] = {left, right};
    if (left < right) {
      HWY_DYNAMIC_DISPATCH(resolve_row)
      (frame.cavities, &band.depths[row * band.stride + static_cast<size_t>(left) * samples], samples, right - left,
       values + left, shares.row(y) + left);
      if (!is_all_lit) spare_what_is_not_lit(table, band, row, shares.row(y));
    }
    if (y % cell != cell / 2) continue;
    for (int x = (left + cell - 1 - cell / 2) / cell; x * cell + cell / 2 < right; ++x)
      cell_nearness.row(y / cell)[x] = values[x * cell + cell / 2];
  }
  const uint32_t width = frame.list.view.width;
  for (const MergedFragment& layer : gathered.layers) {
    const float hidden = gathered.points.shaded(layer.point).a * static_cast<float>(std::popcount(layer.mask)) /
                         static_cast<float>(samples);
    uint8_t& share = shares.row(band.top + static_cast<int>(layer.pixel / width))[layer.pixel % width];
    share = static_cast<uint8_t>(static_cast<float>(share) * (1 - hidden));
  }
}

// Only as far round what the picture shows as a neighbour can lie.
void CavityMap::clear_surroundings() {
  const int reach = nearness.border;
  for (int y = -reach; y < nearness.height + reach; ++y) {
    Columns read{INT32_MAX, 0};
    for (int near = std::max(0, y - reach); near <= std::min(y + reach, nearness.height - 1); ++near) {
      if (columns[near].left < columns[near].right)
        read = {std::min(read.left, columns[near].left), std::max(read.right, columns[near].right)};
    }
    if (read.left >= read.right) continue;
    const Columns own = y >= 0 && y < nearness.height && columns[y].left < columns[y].right
                            ? columns[y]
                            : Columns{read.left, read.left};
    float* values = nearness.row(y);
    std::fill(values + read.left - reach, values + own.left, frame.cavities.nothing);
    std::fill(values + own.right, values + read.right + reach + 16, frame.cavities.nothing);
  }
}

void CavityMap::darken(Image& image) {
  clear_surroundings();
  HWY_DYNAMIC_DISPATCH(shade_cells)(*this);
  parallel_runs(image.height, Band::most_rows, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(darken_rows)(*this, static_cast<int>(begin), static_cast<int>(end), image);
  });
}

}  // namespace farframe
#endif
