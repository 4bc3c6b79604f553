#include "renderer/cpu/gather/fragment_merger.h"

namespace farframe {
namespace {

// Fragments of a pixel are shaded as one point if they agree this well.
constexpr float least_alike_cosine = 0.95f, most_pixels_apart = 6, most_color_change = 0.04f;

Lanes sum_each(Lanes a, Lanes b, Lanes c, Lanes d) {
  const Lanes ab = __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7),
              cd = __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) + __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

// Merges a batch. The version without colours and UVs is much quicker.
template <bool any_colors_or_uvs>
class MergePass {
 public:
  MergePass(const Fragments& fragments, PointLists& points) : fragments_(fragments), points_(points) {
    const Frame& frame = fragments.table.frame();
    const float most_gap = most_pixels_apart / frame.list.view.focal.x;
    (frame.list.view.perspective ? most_gap_per_depth_ : most_gap_) = most_gap;
  }

  // Returns the end of the fragments that it wrote.
  [[gnu::always_inline]] MergedFragment* merge(std::span<const CoveredPixel> pixels, MergedFragment* next) {
    size_t first = 0;
    for (const auto& [coverage, pixel] : pixels) {
      const unsigned count = coverage->count, all = (1u << count) - 1;
      if (count == 1) {
        select(first);
        *next++ = {pixel, coverage->masks[1],
                   add([&](size_t attribute) { return fragments_.value(attribute, first); })};
      }
      for (unsigned left = count == 1 ? 0 : all, leader = 0; left != 0; leader = std::countr_zero(left | 16)) {
        select(first + leader);
        const unsigned set = (like(first, first + leader) & left) | 1u << leader;
        // Guessing that they all are alike saves waiting for the answer.
        if (set == all) [[likely]] {
          *next++ = {pixel, coverage->masks[15], add_mean(first, coverage->weights)};
          break;
        }
        const Lanes sizes = lanes_in(set) ? coverage->weights : Lanes{};
        *next++ = {pixel, coverage->masks[set], add_mean(first, sizes / sum_each(sizes, sizes, sizes, sizes))};
        left &= ~set;
      }
      first += count;
    }
    close_list();
    return next;
  }

 private:
  static constexpr size_t attributes = any_colors_or_uvs ? surface_attribute_count : color_attribute;

  [[gnu::always_inline]] void select(size_t fragment) {
    if (fragments_.drawables[fragment] == drawable_) [[likely]]
      return;
    close_list();
    drawable_ = fragments_.drawables[fragment];
    record_ = &fragments_.table[drawable_];
    place_.list = points_.make_room(record_->surface->group, fragments_.count);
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
    if (!any_colors_or_uvs || !record_->has_colors_or_uvs) return collect(is_alike);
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
  // Where the latest drawable's points go.
  uint32_t drawable_ = UINT32_MAX;
  const DrawableRecord* record_ = nullptr;
  PointList* list_ = nullptr;
  PointLists::Place place_{};
  std::array<glm::vec4*, surface_attribute_count> values_{};  // Null where the group has no such attribute.
};

}  // namespace

[[gnu::flatten]] void FragmentMerger::flush(Counts counts) {
  fragments_.count = counts.fragments;
  fragments_.interpolate_seen();
  const size_t known = merged_.size();
  merged_.resize(known + counts.fragments);
  const std::span pixels(pixels_.data(), counts.pixels);
  MergedFragment* next = merged_.data() + known;
  next = fragments_.any_colors_or_uvs ? MergePass<true>(fragments_, points_).merge(pixels, next)
                                      : MergePass<false>(fragments_, points_).merge(pixels, next);
  merged_.resize(next - merged_.data());
}

}  // namespace farframe
