#include "renderer/cpu/find/strokes.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/find/strokes.cpp"
#include "base/simd/wide_targets.h"
// After that, which they build on.
#include "renderer/cpu/find/seen_strokes.h"
#include "renderer/cpu/find/take_samples.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

// A line covers the samples within its radius, which makes a capsule, and a point's make a disc. Sampled just so, a
// thin slanting line would take three samples in one column of pixels and five in the next, and look like a rope.
// Two changes give every column the same number. Here a line runs more across than down; for a steep one, swap the
// axes.
//
//     . o . .        . . o .      A pixel's samples count as if they lay in its middle column, so that down a
//     . . . o   ->   . . o .      column of pixels they are evenly spaced.
//     o . . .        . . o .      The line's height is rounded to a whole number of those spaces, and at least one.
//     . . o .        . . o .
//
// The caps lie within that same strip, so a straight line looks the same however finely it is divided.
constexpr float widest_evened_line = 4, largest_square_point = 2;

// Strokes side by side, set up for some rows.
struct alignas(64) StrokeBatch {
  static constexpr size_t capacity = kernels::Triangles::capacity;

  // Each starts at (x, y, depth) and goes on by (dx, dy, climb).
  float x[capacity], y[capacity], depth[capacity], dx[capacity], dy[capacity], climb[capacity];
  float per_squared[capacity], radius[capacity];
  float nearest[capacity];
  // The pixels that can hold a covered sample, with rows counted from the first. The ends are inclusive.
  int32_t left[capacity], right[capacity], top[capacity], bottom[capacity];
  uint64_t drawn;  // A bit for each.
};

// How far a pixel's outer samples are from its middle, with a little to spare for rounding.
HWY_INLINE float sample_reach(int samples) {
  return samples == 1 ? 0.02f : 0.395f;
}

class StrokeSetUp {
 public:
  HWY_INLINE StrokeSetUp(const DrawList& list, const Drawable& drawable, Rows rows)
      : view_(list.view), drawable_(drawable), strokes_(*drawable.strokes), samples_(list.samples), rows_(rows) {}

  // `id_at` gives each of the `count` strokes' ids.
  template <bool are_lines, class IdAt>
  HWY_INLINE void fill(size_t count, const IdAt& id_at, StrokeBatch& s) const {
    constexpr size_t corners = are_lines ? 2 : 1;
    const glm::vec3* addresses[corners][StrokeBatch::capacity];
    const Mesh& mesh = *drawable_.mesh;
    for (size_t i = 0; i < (count + width - 1) / width * width; ++i) {
      const size_t first = corners * (id_at(std::min(i, count - 1)) - drawable_.first_id);
      for (size_t end = 0; end < corners; ++end) addresses[end][i] = strokes_.position_at(mesh, first + end);
    }
    s.drawn = 0;
    for (size_t i = 0; i < count; i += width) {
      End a, b;
      Mask is_drawn = counting() < static_cast<float>(count - i);
      if constexpr (are_lines) {
        is_drawn &= see_lines(view_, drawable_, addresses[0] + i, addresses[1] + i, a, b);
        is_drawn &= store_line(a, b, i, s);
      } else {
        is_drawn &= see_points(view_, drawable_, addresses[0] + i, a);
        is_drawn &= store_point(a, i, s);
      }
      s.drawn |= uint64_t{bits(is_drawn)} << i;
    }
  }

 private:
  // Stores the pixels from `first` to `last` that have a sample between `low` and `high`, and says where there are any.
  HWY_INLINE Mask store_pixels(Floats low, Floats high, int first, int last, int32_t* from, int32_t* to) const {
    const float reach = sample_reach(samples_);
    const Floats least = max(ceil(low - (0.5f + reach)), all(static_cast<float>(first)));
    const Floats most = min(floor(high - (0.5f - reach)), all(static_cast<float>(last)));
    const Mask has_any = (least <= most) & (low <= high);
    write(from, whole(least) & has_any);
    write(to, whole(most) & has_any);
    return has_any;
  }

  HWY_INLINE Mask store_box(Floats left, Floats right, Floats top, Floats bottom, size_t i, StrokeBatch& s) const {
    const Mask has_any = store_pixels(left, right, 0, view_.width - 1, s.left + i, s.right + i);
    return has_any & store_pixels(top - static_cast<float>(rows_.top), bottom - static_cast<float>(rows_.top), 0,
                                  rows_.count - 1, s.top + i, s.bottom + i);
  }

  HWY_INLINE Mask store_point(End a, size_t i, StrokeBatch& s) const {
    const float radius = strokes_.width / 2;
    lift(a.depth, view_);
    write(s.x + i, a.x);
    write(s.y + i, a.y);
    write(s.depth + i, a.depth);
    write(s.nearest + i, a.depth);
    return store_box(a.x - radius, a.x + radius, a.y - radius, a.y + radius, i, s);
  }

  HWY_INLINE Mask store_line(End a, End b, size_t i, StrokeBatch& s) const {
    lift(a.depth, view_);
    lift(b.depth, view_);
    const Floats dx = b.x - a.x, dy = b.y - a.y, climb = b.depth - a.depth, squared = dx * dx + dy * dy;
    const Mask has_length = squared > 1e-12f;
    const Floats per_squared = has_length ? 1 / squared : Floats{};
    const Floats cosine = has_length ? max(abs(dx), abs(dy)) * sqrt(per_squared) : all(1);
    const auto samples = static_cast<float>(samples_);
    const Floats radius = max(floor(strokes_.width * samples / cosine + 0.5f), all(1)) * cosine * (0.5f / samples);
    write(s.x + i, a.x);
    write(s.y + i, a.y);
    write(s.depth + i, a.depth);
    write(s.dx + i, dx);
    write(s.dy + i, dy);
    write(s.climb + i, climb);
    write(s.per_squared + i, per_squared);
    write(s.radius + i, radius);
    // What matters of a long line is the part that reaches the rows.
    const Mask is_tall = abs(dy) > 1;
    const Floats per_rise = 1 / dy, above = (static_cast<float>(rows_.top) - radius - a.y) * per_rise,
                 below = (static_cast<float>(rows_.top + rows_.count) + radius - a.y) * per_rise;
    const Floats start = is_tall ? max(min(above, below), Floats{}) : Floats{},
                 end = is_tall ? min(max(above, below), all(1)) : all(1);
    write(s.nearest + i, a.depth + max(start * climb, end * climb));
    return store_box(a.x + min(start * dx, end * dx) - radius, a.x + max(start * dx, end * dx) + radius,
                     min(a.y, b.y) - radius, max(a.y, b.y) + radius, i, s);
  }

  const View view_;
  const Drawable& drawable_;
  const Strokes& strokes_;
  int samples_;
  Rows rows_;
};

template <bool are_lines>
HWY_FLATTEN void add_stroke_entries(const DrawList& list, const Cluster& cluster, Rows rows,
                                    Buffer<Bins::Entry>& entries, Bins::Columns* columns) {
  const StrokeSetUp set_up(list, list.drawables[cluster.drawable], rows);
  StrokeBatch s;
  for (uint32_t first = cluster.first_id, end = first + cluster.size; first < end; first += StrokeBatch::capacity) {
    const size_t count = std::min<size_t>(StrokeBatch::capacity, end - first);
    set_up.fill<are_lines>(
        count, [first](size_t i) { return first + i; }, s);
    if (s.drawn == 0) continue;
    Mask lefts = Mask{} + INT32_MAX, rights{}, tops = lefts, bottoms{};
    for (size_t i = 0; i < count; i += width) {
      const Mask is_drawn = ((Mask{} + static_cast<int>(s.drawn >> i & every_lane)) >> whole(counting()) & 1) != 0;
      lefts = min(lefts, is_drawn ? read<Mask>(s.left + i) : lefts);
      tops = min(tops, is_drawn ? read<Mask>(s.top + i) : tops);
      rights = max(rights, is_drawn & (read<Mask>(s.right + i) + 1));
      bottoms = max(bottoms, is_drawn & read<Mask>(s.bottom + i));
    }
    const Bins::Columns reached{lowest(lefts), -lowest(-rights)};
    for (int band = lowest(tops) / Band::most_rows, last = -lowest(-bottoms) / Band::most_rows; band <= last; ++band) {
      const int top = band * Band::most_rows;
      uint64_t members = s.drawn;
      for (size_t i = 0; i < count; i += width) {
        const Mask is_outside = (read<Mask>(s.top + i) >= top + Band::most_rows) | (read<Mask>(s.bottom + i) < top);
        members &= ~(uint64_t{bits(is_outside)} << i);
      }
      if (members == 0) continue;
      entries.push_back({members, first, cluster.drawable, 2 * static_cast<uint32_t>(band)});
      columns[band].add(reached);
    }
  }
}

// A bit for each stroke that is behind all that its blocks show.
HWY_INLINE uint64_t hidden_strokes(const StrokeBatch& s, size_t count, const Target& target) {
  static_assert(kernels::block_size == 4);
  const int columns = target.width / kernels::block_size + 1;
  const float* depths = target.block_depths;
  uint64_t hidden = 0;
  for (size_t i = 0; i < count; i += width) {
    const Mask left = read<Mask>(s.left + i) >> 2, right = read<Mask>(s.right + i) >> 2;
    const Mask top = (read<Mask>(s.top + i) >> 2) * columns, bottom = (read<Mask>(s.bottom + i) >> 2) * columns;
    const Floats farthest = min(min(look_up(depths, top + left), look_up(depths, top + right)),
                                min(look_up(depths, bottom + left), look_up(depths, bottom + right)));
    unsigned behind = bits(read(s.nearest + i) < farthest) & s.drawn >> i;
    // The four corners are all of a small stroke's blocks.
    for (unsigned large = behind & bits((right - left > 1) | (bottom - top > columns)); large != 0;
         large &= large - 1) {
      const int n = std::countr_zero(large);
      if (!is_behind_all({left[n], right[n], top[n], bottom[n]}, s.nearest[i + n], target)) behind &= ~(1u << n);
    }
    hidden |= uint64_t{behind} << i;
  }
  return hidden;
}

template <Step::Kind kind>
HWY_INLINE void draw_points(const StrokeBatch& __restrict s, const uint32_t* ids, float size, const Target& target) {
  const int shift = std::countr_zero(width / target.samples);
  const float radius = size / 2;
  const bool is_square = size <= largest_square_point;
  for (uint64_t drawn = s.drawn; drawn != 0; drawn &= drawn - 1) {
    const size_t i = std::countr_zero(drawn), end = ((s.right[i] >> shift) + 1) * width;
    const uint32_t id = ids[i];
    for (size_t sample = (s.left[i] >> shift) * width; sample < end; sample += width) {
      const Floats x = read(target.sample_x + sample) - s.x[i];
      for (int row = s.top[i]; row <= s.bottom[i]; ++row) {
        const Floats y = read(target.rows_y[row]) - s.y[i];
        const Floats squared = is_square ? max(x * x, y * y) : x * x + y * y;
        take_samples<kind>(target, row, sample, squared <= radius * radius, all(s.depth[i]), id);
      }
    }
  }
}

template <Step::Kind kind>
HWY_INLINE void draw_lines(const StrokeBatch& __restrict s, const uint32_t* ids, float line_width,
                           const Target& target) {
  const int shift = std::countr_zero(width / target.samples);
  const float reach = sample_reach(target.samples);
  // How far each sample moves to the middle, for a level line and for a steep one.
  Floats to_middle_x[2]{}, to_middle_y[2]{};
  if (line_width <= widest_evened_line) {
    const Floats x = read(target.sample_x);
    to_middle_x[0] = sample_position(0, 1).x - (x - floor(x));
    to_middle_y[1] = sample_position(0, 1).y - read(target.sample_y);
  }
  for (uint64_t drawn = s.drawn; drawn != 0; drawn &= drawn - 1) {
    const size_t i = std::countr_zero(drawn);
    const uint32_t id = ids[i];
    const float dx = s.dx[i], dy = s.dy[i], radius = s.radius[i];
    const bool is_steep = std::abs(dy) > std::abs(dx);
    const Floats start_x = s.x[i] - to_middle_x[is_steep], start_y = s.y[i] - to_middle_y[is_steep];
    const float along_x = dx * s.per_squared[i], along_y = dy * s.per_squared[i];
    const auto draw = [&](int row, int left, int right) {
      const Floats y = read(target.rows_y[row]) - start_y;
      for (size_t sample = (left >> shift) * width; sample <= (right >> shift) * width; sample += width) {
        const Floats x = read(target.sample_x + sample) - start_x;
        const Floats share = min(max(x * along_x + y * along_y, Floats{}), all(1));
        const Floats gap_x = x - share * dx, gap_y = y - share * dy;
        take_samples<kind>(target, row, sample, gap_x * gap_x + gap_y * gap_y <= radius * radius,
                           s.depth[i] + share * s.climb[i], id);
      }
    };
    if ((s.right[i] >> shift) - (s.left[i] >> shift) < 2 || std::abs(dy) < 0.5f) {
      for (int row = s.top[i]; row <= s.bottom[i]; ++row) draw(row, s.left[i], s.right[i]);
      continue;
    }
    // In each row, only where the line's strip crosses it.
    const float slope = dx / dy, half = radius * std::sqrt(1 + slope * slope) + reach * (1 + std::abs(slope));
    int32_t lefts[Band::most_rows], rights[Band::most_rows];
    const Floats leftmost = all(static_cast<float>(s.left[i])), rightmost = all(static_cast<float>(s.right[i]));
    for (int row = 0; row <= s.bottom[i] - s.top[i]; row += width) {
      const Floats y = static_cast<float>(target.rows.top + s.top[i] + row) + 0.5f + counting();
      const Floats middle = s.x[i] - 0.5f + (y - s.y[i]) * slope;
      write(lefts + row, whole(min(max(ceil(middle - half), leftmost), rightmost)));
      write(rights + row, whole(max(min(middle + half, rightmost), leftmost)));
    }
    for (int row = s.top[i]; row <= s.bottom[i]; ++row) draw(row, lefts[row - s.top[i]], rights[row - s.top[i]]);
  }
}

template <Step::Kind kind>
HWY_NOINLINE HWY_FLATTEN void draw_batch(const StrokeBatch& s, const uint32_t* ids, const Strokes& strokes,
                                         const Target& shared_target) {
  const Target target = shared_target;
  strokes.are_lines() ? draw_lines<kind>(s, ids, strokes.width, target)
                      : draw_points<kind>(s, ids, strokes.width, target);
}

void bin_any_strokes(const DrawList& list, const Cluster& cluster, Rows rows, Buffer<Bins::Entry>& entries,
                     Bins::Columns* columns) {
  const bool are_lines = list.drawables[cluster.drawable].strokes->are_lines();
  (are_lines ? add_stroke_entries<true> : add_stroke_entries<false>)(list, cluster, rows, entries, columns);
}

HWY_FLATTEN void draw_any_strokes(const DrawList& list, const Drawable& drawable, std::span<const uint32_t> ids,
                                  const Target& target) {
  const Strokes& strokes = *drawable.strokes;
  const StrokeSetUp set_up(list, drawable, target.rows);
  const auto id_at = [&](size_t i) { return ids[i]; };
  StrokeBatch s;
  strokes.are_lines() ? set_up.fill<true>(ids.size(), id_at, s) : set_up.fill<false>(ids.size(), id_at, s);
  if (target.block_depths) s.drawn &= ~hidden_strokes(s, ids.size(), target);
  switch (target.kind) {
    using enum Step::Kind;
    case nearest:
      return draw_batch<nearest>(s, ids.data(), strokes, target);
    case cover:
      return draw_batch<cover>(s, ids.data(), strokes, target);
    case layers:
      return draw_batch<layers>(s, ids.data(), strokes, target);
    case cover_layers:
      return draw_batch<cover_layers>(s, ids.data(), strokes, target);
    default:  // Only surfaces are drawn for their depth alone.
      return;
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(bin_any_strokes);
HWY_EXPORT(draw_any_strokes);

void kernels::bin_strokes(const DrawList& list, const Cluster& cluster, Rows rows, Buffer<Bins::Entry>& entries,
                          Bins::Columns* columns) {
  HWY_DYNAMIC_DISPATCH(bin_any_strokes)(list, cluster, rows, entries, columns);
}

void kernels::rasterize_strokes(const DrawList& list, const Drawable& drawable, std::span<const uint32_t> ids,
                                const Target& target) {
  HWY_DYNAMIC_DISPATCH(draw_any_strokes)(list, drawable, ids, target);
}

}  // namespace farframe
#endif
