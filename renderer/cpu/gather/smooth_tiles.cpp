#include "renderer/cpu/gather/smooth_tiles.h"

#include "renderer/cpu/gather/fragments.h"

namespace farframe {
namespace {

constexpr float most_pixels_apart = 24;
constexpr uint32_t unused = UINT32_MAX;

// A tile's lower corners are in the next tile's first row or, at the foot of a band, in its own last.
int corner_row(int tile_row, int rows) {
  return std::min(tile_row * SmoothTile::side, rows - 1);
}

// How far a normal may turn across a tile, in radians. Negative if the group can have no tiles.
float most_turn(const Frame& frame, const ShadingGroup& group) {
  // In a moving frame only a very sharp highlight can be lost. In a still, a highlight is within 2% of its peak, and
  // the edge of a shadow within two levels.
  constexpr float in_a_draft = 0.14f, in_a_still = 0.035f, share_of_highlight = 0.2f;
  const Material& material = group.material;
  if (frame.is_coarse || material.shading == Shading::unlit) return in_a_draft;
  if (frame.has_near_lights || material.sheen != glm::vec3(0) || material.iridescence > 0) return -1;
  const float roughness = std::min(material.roughness, material.clearcoat > 0 ? material.clearcoat_roughness : 1);
  const float width =
      material.shading == Shading::phong ? std::sqrt(2 / (material.shininess + 2)) : roughness * roughness;
  const View& view = frame.list.view;
  const float eye_turn = view.perspective ? SmoothTile::side / std::min(view.focal.x, -view.focal.y) : 0;
  return std::min(in_a_still, share_of_highlight * width) - eye_turn;
}

struct Candidate {
  SmoothTile tile;  // Its points are places in a lattice of corners, row by row.
  float most_turn;
};

// Whether each of a tile's samples shows one of these triangles.
bool shows_only(const std::array<uint32_t, 4>& corners, const uint32_t* top_left, size_t stride, size_t samples) {
  const IntLanes a = IntLanes{} + static_cast<int>(corners[0]), b = IntLanes{} + static_cast<int>(corners[1]),
                 c = IntLanes{} + static_cast<int>(corners[2]), d = IntLanes{} + static_cast<int>(corners[3]);
  IntLanes is_known = IntLanes{} - 1;
  for (size_t turn = 0; turn < samples; ++turn) {
    // The middle comes first, since it is the likeliest to fail.
    const uint32_t* column = top_left + (turn + samples / 2) % samples * 4;
#pragma GCC unroll 4
    for (size_t row = 0; row < SmoothTile::side; ++row) {
      const auto ids = load<IntLanes>(column + row * stride);
      is_known &= (ids == a) | (ids == b) | (ids == c) | (ids == d);
    }
    if (collect(is_known) != 15) return false;
  }
  return true;
}

template <size_t samples>
Buffer<Candidate> find_candidates(const DrawableTable& table, const Band& band, uint32_t lattice_width) {
  Buffer<Candidate> candidates;
  candidates.reserve(static_cast<size_t>(band.rows / SmoothTile::side) * lattice_width);
  const DrawableRecord* record = nullptr;
  float turn = -1;
  for (int row = 0; row < band.rows / SmoothTile::side; ++row) {
    const uint32_t *top = &band.ids[band.stride * corner_row(row, band.rows)],
                   *bottom = &band.ids[band.stride * corner_row(row + 1, band.rows)];
    for (int x = band.left; x + SmoothTile::side < band.right; x += SmoothTile::side) {
      const size_t left = x * samples, right = left + SmoothTile::side * samples;
      const std::array corners{top[left], top[right], bottom[left], bottom[right]};
      if (corners[0] == 0 || !shows_only(corners, top + left, band.stride, samples)) continue;
      if (!record || !record->holds(corners[0])) {
        record = &table.record_of(corners[0]);
        const bool is_plain = !record->is_textured && record->drawable->mesh->colors.empty();
        turn = is_plain ? most_turn(table.frame(), *record->group) : -1;
      }
      if (turn < 0 || !record->holds(corners[1]) || !record->holds(corners[2]) || !record->holds(corners[3])) continue;
      const uint32_t column = x / SmoothTile::side, first = row * lattice_width + column;
      candidates.push_back({{static_cast<uint16_t>(column),
                             static_cast<uint16_t>(row),
                             0,
                             {first, first + 1, first + lattice_width, first + lattice_width + 1}},
                            turn});
    }
  }
  return candidates;
}

struct Corner {
  Lanes position, normal;
  const DrawableRecord* record;
  PointLists::Place place;
};

bool is_smooth(const Candidate& candidate, const Corner* lattice, const View& view) {
  const auto at = [&](size_t corner) -> const Corner& { return lattice[candidate.tile.points[corner]]; };
  const auto turn_squared = [&](size_t a, size_t b) {
    return dot3(at(a).normal - at(b).normal, at(a).normal - at(b).normal);
  };
  const float most_gap = most_pixels_apart * std::abs(view.pixel_size_at(to_vector(at(0).position)));
  const float most = candidate.most_turn * candidate.most_turn;
  bool is_alike = turn_squared(1, 2) <= most;
  for (size_t corner = 1; corner < 4; ++corner)
    is_alike &= turn_squared(0, corner) <= most && std::abs((at(corner).position - at(0).position)[2]) <= most_gap;
  return is_alike;
}

}  // namespace

Buffer<SmoothTile> find_smooth_tiles(const DrawableTable& table, const Band& band, PointLists& points) {
  const DrawList& list = table.frame().list;
  const uint32_t lattice_width = list.view.width / SmoothTile::side + 1;
  const Buffer<Candidate> candidates =
      (list.samples == 1 ? find_candidates<1> : find_candidates<4>)(table, band, lattice_width);
  if (candidates.empty()) return {};

  Buffer<Corner> lattice(size_t{lattice_width} * (Band::most_rows / SmoothTile::side + 1));
  std::vector<uint8_t> is_wanted(lattice.size());
  for (const Candidate& candidate : candidates) {
    for (const uint32_t corner : candidate.tile.points) is_wanted[corner] = 1;
  }
  FragmentQueue queue(table, [&](uint32_t corner, const Fragments& fragments, size_t i) {
    lattice[corner] = {to_lanes(fragments.value(position_attribute, i)),
                       to_lanes(fragments.value(normal_attribute, i)),
                       &fragments.record(i),
                       {unused, 0}};
  });
  for (int row = 0; row <= band.rows / SmoothTile::side; ++row) {
    const int y = corner_row(row, band.rows);
    for (int x = band.left; x < band.right; x += SmoothTile::side) {
      if (const uint32_t corner = row * lattice_width + x / SmoothTile::side; is_wanted[corner])
        queue.add(corner, band.ids[y * band.stride + static_cast<size_t>(x) * list.samples],
                  glm::vec2(x, band.top + y) + 0.5f);
    }
  }
  queue.flush();

  Buffer<SmoothTile> tiles;
  tiles.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    if (!is_smooth(candidate, lattice.data(), list.view)) continue;
    SmoothTile tile = candidate.tile;
    for (uint32_t& point : tile.points) {
      auto& [position, normal, record, place] = lattice[point];
      if (place.list == unused)
        place = points.add(record->surface->group, {to_vector(position), to_vector(normal), record->surface->tint});
      tile.list = place.list;
      point = place.index;
    }
    tiles.push_back(tile);
  }
  return tiles;
}

void fill_tile(const SmoothTile& tile, const std::array<Pixel, 4>& colors, size_t width, std::span<Pixel> pixels) {
  using Row = uint8_t __attribute__((vector_size(16)));
  using Pair = uint16_t __attribute__((vector_size(16)));
  const auto corners = std::bit_cast<Row>(colors);
  const auto upper =
      Pair(__builtin_shufflevector(corners, Row{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  const auto lower =
      Pair(__builtin_shufflevector(corners, Row{}, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
  const bool is_at_foot = (tile.row + size_t{1}) * SmoothTile::side * width == pixels.size();
  Pixel* out = &pixels[(tile.row * width + tile.column) * SmoothTile::side];
  // In 64ths of the way down, and then in quarters of the way across.
  const Pair step = is_at_foot ? (lower - upper) * 21 : (lower - upper) * 16;
  Pair ends = upper * 64 + 32;
  for (int row = 0; row < SmoothTile::side; ++row, ends += step, out += width) {
    const Pair left = __builtin_shufflevector(ends, ends, 0, 1, 2, 3, 0, 1, 2, 3),
               rise = __builtin_shufflevector(ends, ends, 4, 5, 6, 7, 4, 5, 6, 7) - left;
    const Pair first = left * 4 + (rise & Pair{0, 0, 0, 0, 65535, 65535, 65535, 65535}), second = first + rise * 2;
    const Row blended =
        __builtin_shufflevector(Row(first), Row(second), 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    std::memcpy(out, &blended, sizeof blended);
  }
}

}  // namespace farframe
