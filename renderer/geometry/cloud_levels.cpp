#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "renderer/geometry/stroke_levels.h"

namespace farframe {
namespace {

constexpr size_t most_in_piece = 8192;

struct Coded {
  uint64_t code;  // The bits of its finest cell's x, y and z, interleaved: its place on the Morton curve.
  uint32_t vertex;
};

// Puts two zeros between each of 21 bits.
uint64_t spread_bits(uint64_t bits) {
  bits = (bits | bits << 32) & 0x1f00000000ffff;
  bits = (bits | bits << 16) & 0x1f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

// Along the Morton curve, the points of any cell follow one another. So a point is the first of its cell from the level
// at which its code parts from the one before, and it joins that level.
void add_piece(const Mesh& mesh, std::span<Coded> points, CloudLevels& levels) {
  std::ranges::sort(points, {}, &Coded::code);
  const auto level_of = [&](size_t i) {
    if (i == 0) return 0;
    return CloudLevels::finest + 1 - (static_cast<int>(std::bit_width(points[i].code ^ points[i - 1].code)) + 2) / 3;
  };
  CloudLevels::Piece piece{.first = static_cast<uint32_t>(levels.vertices.size()), .counts = {}};
  for (size_t i = 0; i < points.size(); ++i) ++piece.counts[level_of(i)];
  std::exclusive_scan(piece.counts.begin(), piece.counts.end(), piece.counts.begin(), 0u);
  levels.vertices.resize(piece.first + points.size());
  levels.positions.resize(piece.first + points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const size_t place = piece.first + piece.counts[level_of(i)]++;
    levels.vertices[place] = points[i].vertex;
    piece.box.add(levels.positions[place] = mesh.positions[points[i].vertex]);
  }
  levels.pieces.push_back(piece);
}

// Halves space by one bit of the code after another, from `bit` down.
void cut_into_pieces(const Mesh& mesh, std::span<Coded> points, uint64_t bit, const std::function<bool()>& is_wasted,
                     CloudLevels& levels) {
  if (points.empty() || is_wasted()) return;
  if (points.size() <= most_in_piece || bit == 0) return add_piece(mesh, points, levels);
  const auto upper = std::ranges::partition(points, [bit](const Coded& point) { return (point.code & bit) == 0; });
  cut_into_pieces(mesh, {points.begin(), upper.begin()}, bit >> 1, is_wasted, levels);
  cut_into_pieces(mesh, upper, bit >> 1, is_wasted, levels);
}

}  // namespace

uint32_t CloudLevels::count_for(const Piece& piece, float cell_size) const {
  size_t level = 0;
  for (float size = cube_size; level <= finest && !(size <= cell_size); size /= 2) ++level;
  return piece.counts[level];
}

CloudLevels make_cloud_levels(const Mesh& mesh, const std::function<bool()>& is_wasted) {
  constexpr double cells = 1 << CloudLevels::finest;
  const Box<double> bounds{mesh.bounds.min, mesh.bounds.max};
  const double per_cell = bounds.longest_side() > 0 ? cells / bounds.longest_side() : 0;
  Buffer<Coded> points(mesh.corner_count());
  for (size_t i = 0; i < points.size(); ++i) {
    const glm::uvec3 cell = min((glm::dvec3(mesh.position_at(i)) - bounds.min) * per_cell, cells - 1);
    points[i] = {spread_bits(cell.x) << 2 | spread_bits(cell.y) << 1 | spread_bits(cell.z), mesh.vertex_at(i)};
  }
  CloudLevels levels{mesh.bounds.longest_side()};
  levels.positions.reserve(points.size());
  levels.vertices.reserve(points.size());
  cut_into_pieces(mesh, points, uint64_t{1} << (3 * CloudLevels::finest - 1), is_wasted, levels);
  return levels;
}

}  // namespace farframe
