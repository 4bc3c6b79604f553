#include "renderer/draw/gather.h"

#include "renderer/draw/fragments.h"
#include "renderer/draw/layers.h"
#include "renderer/draw/quads.h"

namespace farframe {
namespace {

// Fragments of a quad are shaded as one point if they agree this well.
constexpr float least_alike_cosine = 0.95f, most_pixels_apart = 6, most_color_change = 0.04f;

Lanes abs_lanes(Lanes values) {
  return max_lanes(values, -values);
}

Lanes sum_each(Lanes a, Lanes b, Lanes c, Lanes d) {
  const Lanes ab = __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7),
              cd = __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) + __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

struct Quad {
  const Split* split;
  uint32_t pixel;
};

// Makes one point of each set of a quad's fragments that look alike. Leaving out paint makes it much quicker.
template <bool any_paint>
class Merger {
 public:
  Merger(const Fragments& fragments, PointLists& points) : fragments_(fragments), points_(points) {
    const Frame& frame = fragments.table.frame();
    const float most_gap = most_pixels_apart / frame.list.view.focal.x;
    (frame.list.view.perspective ? most_gap_per_depth_ : most_gap_) = most_gap;
    is_coarse_ = frame.is_coarse;
  }

  // Returns the end of the shares that it wrote.
  [[gnu::always_inline]] Share* merge(std::span<const Quad> quads, Share* next) {
    size_t first = 0;
    for (const auto& [split, pixel] : quads) {
      const unsigned count = split->count, all = (1u << count) - 1;
      if (count == 1) {
        select(first);
        *next++ = {pixel, split->masks[1], add([&](size_t attribute) { return fragments_.value(attribute, first); })};
      }
      for (unsigned left = count == 1 ? 0 : all, leader = 0; left != 0; leader = std::countr_zero(left | 16)) {
        select(first + leader);
        const unsigned set = (like(first, first + leader) & left) | 1u << leader;
        // Guessing that they all are alike saves waiting for the answer.
        if (set == all) [[likely]] {
          *next++ = {pixel, split->masks[15], add_mean(first, split->shares)};
          break;
        }
        const Lanes sizes = (static_cast<int>(set) & IntLanes{1, 2, 4, 8}) != 0 ? split->shares : Lanes{};
        *next++ = {pixel, split->masks[set], add_mean(first, sizes / sum_each(sizes, sizes, sizes, sizes))};
        left &= ~set;
      }
      first += count;
    }
    close_list();
    return next;
  }

 private:
  static constexpr size_t attributes = any_paint ? surface_attribute_count : color_attribute;

  [[gnu::always_inline]] void select(size_t fragment) {
    if (fragments_.drawables[fragment] == drawable_) [[likely]]
      return;
    close_list();
    drawable_ = fragments_.drawables[fragment];
    source_ = &fragments_.table[drawable_];
    place_.list = points_.make_room(source_->surface->look, fragments_.count);
    list_ = &points_.lists()[place_.list];
    place_.index = static_cast<uint32_t>(list_->size);
#pragma GCC unroll 6
    for (size_t i = 0; i < attributes; ++i) values_[i] = list_->attributes[i].data();
  }
  [[gnu::always_inline]] void close_list() const {
    if (list_) list_->size = place_.index;
  }

  template <class ValueOf>
  [[gnu::always_inline]] PointLists::Place add(const ValueOf& value_of) {
#pragma GCC unroll 6
    for (size_t i = 0; i < attributes; ++i) {
      if (i < color_attribute || values_[i]) values_[i][place_.index] = value_of(i);
    }
    return {place_.list, place_.index++};
  }

  [[gnu::always_inline]] PointLists::Place add_mean(size_t first, Lanes weights) {
    // Lanes that are left out may hold anything.
    const IntLanes is_in = weights > 0;
    return add([&](size_t attribute) {
      const auto part = [&](size_t i) { return Lanes(IntLanes(four(attribute, i, first)) & is_in) * weights; };
      return to_vector(sum_each(part(0), part(1), part(2), attribute == normal_attribute ? Lanes{} : part(3)));
    });
  }

  Lanes four(size_t attribute, size_t part, size_t first) const {
    return load<Lanes>(&fragments_.values[attribute][part][first]);
  }

  // Which of the four fragments from `first` on look like the leader.
  [[gnu::always_inline]] unsigned like(size_t first, size_t leader) const {
    const auto own = [&](size_t attribute, size_t part) { return fragments_.values[attribute][part][leader]; };
    const auto product = [&](size_t attribute, size_t part) {
      return four(attribute, part, first) * own(attribute, part);
    };
    const auto change = [&](size_t attribute, size_t part) {
      return four(attribute, part, first) - own(attribute, part);
    };
    const auto cosine = [&](size_t attribute) {
      return product(attribute, 0) + product(attribute, 1) + product(attribute, 2);
    };
    IntLanes is_alike =
        (load<IntLanes>(&fragments_.drawables[first]) == static_cast<int>(drawable_)) &
        (cosine(normal_attribute) >= least_alike_cosine) &
        (abs_lanes(change(position_attribute, 2)) <= most_gap_ - most_gap_per_depth_ * own(position_attribute, 2));
    if (!any_paint || !source_->has_paint) return collect(is_alike);
    if (source_->is_textured && is_coarse_) return 0;
    if (values_[color_attribute]) {
      Lanes squared{};
#pragma GCC unroll 4
      for (size_t part = 0; part < 4; ++part) squared += change(color_attribute, part) * change(color_attribute, part);
      is_alike &= squared <= most_color_change * most_color_change;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      const size_t uv = uv0_attribute + i / 2, axis = i % 2;
      if (values_[uv]) is_alike &= abs_lanes(change(uv, axis)) <= four(uv, axis + 2, first) + own(uv, axis + 2);
    }
    if (values_[tangent_attribute]) is_alike &= cosine(tangent_attribute) + product(tangent_attribute, 3) > 1.8f;
    return collect(is_alike);
  }

  const Fragments& fragments_;
  PointLists& points_;
  float most_gap_ = 0, most_gap_per_depth_ = 0;
  bool is_coarse_;
  // Where the latest drawable's points go.
  uint32_t drawable_ = UINT32_MAX;
  const FacetSource* source_ = nullptr;
  PointList* list_ = nullptr;
  PointLists::Place place_{};
  std::array<glm::vec4*, surface_attribute_count> values_{};  // Null where the look has no such attribute.
};

// Splits the quads that lie outside cells into fragments until a batch is full, and then has the batch described and merged.
class QuadGatherer {
 public:
  QuadGatherer(const FacetTable& table, GatheredBand& out) : frame_(table.frame()), out_(out), fragments_(table) {}

  void gather_pixels(const Band& band) {
    const Splits& splits = Splits::for_samples();
    const uint32_t width = frame_.list.view.width;
    Counts counts;
    auto first_cell = out_.cells.cbegin();
    for (int row = 0; row < band.rows; ++row) {
      const uint32_t* ids = &band.ids[row * band.stride];
      const auto y = static_cast<float>(band.top + row);
      auto cell = first_cell;
      for (int x = band.left;; x = (cell++->column + 1) * Cell::side) {
        const bool is_last = cell == out_.cells.cend() || cell->row != row / Cell::side;
        for (const int end = is_last ? band.right : cell->column * Cell::side; x < end; ++x) {
          const uint32_t* quad = ids + size_t{4} * x;
          if ((load<uint64_t>(quad) | load<uint64_t>(quad + 2)) != 0)
            add(counts, splits.of(load<IntLanes>(quad)), quad, row * width + x, static_cast<float>(x), y);
        }
        if (is_last) break;
      }
      if ((row + 1) % Cell::side == 0) first_cell = cell;
    }
    flush(counts);
  }

  void gather_blocks(const Band& band) {
    const Splits& splits = Splits::for_blocks();
    const uint32_t width = frame_.list.view.width;
    Counts counts;
    const bool any_textured =
        std::ranges::any_of(frame_.looks, [](const Look& look) { return look.uses_uvs[0] || look.uses_uvs[1]; });
    const auto is_textured = [&](uint32_t id) { return id != 0 && fragments_.table.source_of(id).is_textured; };
    const auto add_block = [&](int x, int row) __attribute__((always_inline)) {
      const auto pair_in = [&](int y) -> uint64_t {
        if (y >= band.rows || x >= band.right) return 0;
        const uint32_t* ids = &band.ids[y * band.stride + x];
        return x + 1 < band.right ? load<uint64_t>(ids) : *ids;
      };
      using Pairs = uint64_t __attribute__((vector_size(16)));
      const Pairs pairs{pair_in(row), pair_in(row + 1)};
      if ((pairs[0] | pairs[1]) == 0) return;
      const auto quad = std::bit_cast<std::array<uint32_t, 4>>(pairs);
      // A texture has detail that a block would lose.
      const bool stays_apart = any_textured && std::ranges::any_of(quad, is_textured);
      add(counts, stays_apart ? splits.apart(IntLanes(pairs)) : splits.of(IntLanes(pairs)), quad.data(),
          row * width + x, static_cast<float>(x), static_cast<float>(band.top + row));
    };
    auto cell = out_.cells.cbegin();
    for (int row = 0; row < band.rows; row += Cell::side) {
      for (int x = band.left; x < band.right; x += Cell::side) {
        if (cell != out_.cells.cend() && cell->column * Cell::side == x && cell->row * Cell::side == row) {
          ++cell;
          continue;
        }
        for (int block = 0; block < 4; ++block) add_block(x + (block & 1) * 2, row + (block & 2));
      }
    }
    flush(counts);
  }

 private:
  // How full the batch is. As a local, it can stay in registers.
  struct Counts {
    size_t quads = 0, fragments = 0;
  };

  // All four are written, and those past the split's count are written over by the next.
  [[gnu::always_inline]] void add(Counts& counts, const Split& split, const uint32_t* ids, uint32_t pixel, float x,
                                  float y) {
    const Lanes xs = split.x + x, ys = split.y + y;
    const IntLanes chosen{static_cast<int>(ids[split.first_samples[0]]), static_cast<int>(ids[split.first_samples[1]]),
                          static_cast<int>(ids[split.first_samples[2]]), static_cast<int>(ids[split.first_samples[3]])};
    std::memcpy(&fragments_.ids[counts.fragments], &chosen, sizeof chosen);
    std::memcpy(&fragments_.values[position_attribute][0][counts.fragments], &xs, sizeof xs);
    std::memcpy(&fragments_.values[position_attribute][1][counts.fragments], &ys, sizeof ys);
    quads_[counts.quads++] = {&split, pixel};
    counts.fragments += split.count;
    if (counts.fragments + 4 > Fragments::capacity) flush(std::exchange(counts, {}));
  }

  [[gnu::noinline, gnu::flatten]] void flush(Counts counts) {
    fragments_.count = counts.fragments;
    fragments_.describe_seen();
    const size_t known = out_.solids.size();
    out_.solids.resize(known + counts.fragments);
    const std::span quads(quads_.data(), counts.quads);
    Share* next = out_.solids.data() + known;
    next = fragments_.any_paint ? Merger<true>(fragments_, out_.points).merge(quads, next)
                                : Merger<false>(fragments_, out_.points).merge(quads, next);
    out_.solids.resize(next - out_.solids.data());
  }

  const Frame& frame_;
  GatheredBand& out_;
  Fragments fragments_;
  std::array<Quad, Fragments::capacity> quads_;
};

void gather_single_samples(const FacetTable& table, const Band& band, GatheredBand& out) {
  FragmentQueue queue(table, [&](uint32_t pixel, const Fragments& fragments, size_t i) {
    out.solids.push_back({pixel, 1, out.points.add(fragments.source(i).surface->look, fragments.point(i))});
  });
  queue.add_pixels(band);
  queue.flush();
}

}  // namespace

GatheredBand gather(const FacetTable& table, const Band& band) {
  const Frame& frame = table.frame();
  const size_t expected =
      band.ids.empty() ? 0 : static_cast<size_t>(band.right - band.left) * band.rows * (frame.is_coarse ? 3 : 9) / 8;
  GatheredBand gathered{PointLists(frame, expected)};
  if (band.ids.empty()) return gathered;
  gathered.solids.reserve(expected + Fragments::capacity);
  if (frame.is_coarse || (frame.list.samples == 4 && !frame.is_traced && band.layers.empty()))
    gathered.cells = find_cells(table, band, gathered.points);
  if (frame.is_coarse) {
    QuadGatherer(table, gathered).gather_blocks(band);
  } else if (frame.list.samples == 4) {
    QuadGatherer(table, gathered).gather_pixels(band);
  } else {
    gather_single_samples(table, band, gathered);
  }
  if (!band.layers.empty()) gather_layers(table, band, gathered);
  return gathered;
}

}  // namespace farframe
