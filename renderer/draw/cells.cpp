#include "renderer/draw/cells.h"

#include "renderer/draw/fragments.h"

namespace farframe {
namespace {

// Within about eight degrees, so that only a very sharp highlight can fall between the corners.
constexpr float least_alike_cosine = 0.99f, most_pixels_apart = 24;
constexpr uint32_t unused = UINT32_MAX;

// A cell's lower corners are in the next cell's first row or, at the foot of a band, in its own last.
int corner_row(int cell_row, int rows) {
  return std::min(cell_row * Cell::side, rows - 1);
}

bool is_plain(const FacetSource& source) {
  return !source.is_textured && source.drawable->mesh->colors.empty();
}

// The cells whose triangles would allow it. Their `points` are places in a lattice of corners, row by row.
Buffer<Cell> find_candidates(const FacetTable& table, const Band& band, uint32_t lattice_width) {
  Buffer<Cell> cells;
  cells.reserve(static_cast<size_t>(band.rows / Cell::side) * lattice_width);
  const FacetSource* source = nullptr;
  bool source_is_plain = false;
  for (int row = 0; row < band.rows / Cell::side; ++row) {
    const uint32_t *top = &band.ids[band.stride * corner_row(row, band.rows)],
                   *bottom = &band.ids[band.stride * corner_row(row + 1, band.rows)];
    for (int x = band.left; x + Cell::side < band.right; x += Cell::side) {
      if (top[x] == 0) continue;
      if (!source || !source->holds(top[x])) {
        source = &table.source_of(top[x]);
        source_is_plain = is_plain(*source);
      }
      const int a = static_cast<int>(top[x]), b = static_cast<int>(top[x + Cell::side]),
                c = static_cast<int>(bottom[x]), d = static_cast<int>(bottom[x + Cell::side]);
      IntLanes is_known = IntLanes{} - 1;
      for (int i = 0; i < Cell::side; ++i) {
        const auto ids = load<IntLanes>(top + i * band.stride + x);
        is_known &= (ids == a) | (ids == b) | (ids == c) | (ids == d);
      }
      if (!((collect(is_known) == 15) & source_is_plain & source->holds(b) & source->holds(c) & source->holds(d)))
        continue;
      const uint32_t column = x / Cell::side, first = row * lattice_width + column;
      cells.push_back({static_cast<uint16_t>(column),
                       static_cast<uint16_t>(row),
                       0,
                       {first, first + 1, first + lattice_width, first + lattice_width + 1}});
    }
  }
  return cells;
}

bool is_smooth(const Cell& cell, const PointList& list, const View& view) {
  const auto at = [&](size_t attribute, size_t corner) {
    return to_lanes(list.attributes[attribute][cell.points[corner]]);
  };
  const Lanes position = at(position_attribute, 0);
  const float most_gap = most_pixels_apart * std::abs(view.pixel_size_at(to_vector(position)));
  bool is_alike = dot3(at(normal_attribute, 1), at(normal_attribute, 2)) >= least_alike_cosine;
  for (size_t corner = 1; corner < 4; ++corner) {
    is_alike &= (dot3(at(normal_attribute, 0), at(normal_attribute, corner)) >= least_alike_cosine) &
                (std::abs((at(position_attribute, corner) - position)[2]) <= most_gap);
  }
  return is_alike;
}

}  // namespace

Buffer<Cell> find_cells(const FacetTable& table, const Band& band, PointLists& points) {
  const View& view = table.frame().list.view;
  const uint32_t lattice_width = view.width / Cell::side + 1;
  Buffer<Cell> cells = find_candidates(table, band, lattice_width);
  if (cells.empty()) return cells;

  std::vector<PointLists::Place> lattice(size_t{lattice_width} * (Band::most_rows / Cell::side + 1), {unused, 0});
  for (const Cell& cell : cells) {
    for (const uint32_t corner : cell.points) lattice[corner].list = 0;
  }
  FragmentQueue queue(table, [&](uint32_t corner, const Fragments& fragments, size_t i) {
    lattice[corner] = points.add(fragments.source(i).surface->look, fragments.point(i));
  });
  for (int row = 0; row <= band.rows / Cell::side; ++row) {
    const int y = corner_row(row, band.rows);
    for (int x = band.left; x < band.right; x += Cell::side) {
      const uint32_t corner = row * lattice_width + x / Cell::side;
      if (lattice[corner].list != unused)
        queue.add(corner, band.ids[y * band.stride + x], glm::vec2(x, band.top + y) + 0.5f);
    }
  }
  queue.flush();

  for (Cell& cell : cells) {
    cell.list = lattice[cell.points[0]].list;
    for (uint32_t& point : cell.points) point = lattice[point].index;
  }
  std::erase_if(cells, [&](const Cell& cell) { return !is_smooth(cell, points.lists()[cell.list], view); });
  return cells;
}

void fill_cell(const Cell& cell, const std::array<Pixel, 4>& colors, size_t width, std::span<Pixel> pixels) {
  using Row = uint8_t __attribute__((vector_size(16)));
  using Pair = uint16_t __attribute__((vector_size(16)));
  const auto corners = std::bit_cast<Row>(colors);
  const auto upper =
      Pair(__builtin_shufflevector(corners, Row{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  const auto lower =
      Pair(__builtin_shufflevector(corners, Row{}, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
  const bool is_at_foot = (cell.row + size_t{1}) * Cell::side * width == pixels.size();
  Pixel* out = &pixels[(cell.row * width + cell.column) * Cell::side];
  // In 64ths of the way down, and then in quarters of the way across.
  const Pair step = is_at_foot ? (lower - upper) * 21 : (lower - upper) * 16;
  Pair ends = upper * 64 + 32;
  for (int row = 0; row < Cell::side; ++row, ends += step, out += width) {
    const Pair left = __builtin_shufflevector(ends, ends, 0, 1, 2, 3, 0, 1, 2, 3),
               rise = __builtin_shufflevector(ends, ends, 4, 5, 6, 7, 4, 5, 6, 7) - left;
    const Pair first = left * 4 + (rise & Pair{0, 0, 0, 0, 65535, 65535, 65535, 65535}), second = first + rise * 2;
    const Row blended =
        __builtin_shufflevector(Row(first), Row(second), 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    std::memcpy(out, &blended, sizeof blended);
  }
}

}  // namespace farframe
