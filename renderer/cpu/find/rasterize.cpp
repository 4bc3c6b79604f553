#include "renderer/cpu/find/kernels.h"

#define HWY_TARGET_INCLUDE "renderer/cpu/find/rasterize.cpp"
#include "base/simd/wide_targets.h"
// After that, which it builds on.
#include "renderer/cpu/find/take_samples.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {

using kernels::Triangles;

// A band's rows are cut into vectors of samples. A visit tests one vector against one triangle's three edge functions,
// and then against the depth. A small triangle visits its whole box, by a list from a table. A large one visits only
// the span that it crosses in each row.
//
//     |..##|#...|....|      |..##|    |    |      Each |....| is a visit.
//     |.###|####|#...|      |...#|##..|    |
//     |....|..##|....|      |    |..##|#...|
//
// A visit is packed as: the triangle's number + its row in the band * row_step + which vector * vector_step.
constexpr int row_step = Triangles::capacity, vector_step = row_step * Band::most_rows;

// The visits that cover each size of small box, by its rows and then its vectors.
constexpr int most_in_box = 12, box_room = 16;
using BoxVisits = std::array<uint32_t, box_room>;
constexpr auto box_visits = [] {
  std::array<BoxVisits, (most_in_box + 1) * (most_in_box + 1)> visits{};
  for (uint32_t rows = 1; rows <= most_in_box; ++rows) {
    for (uint32_t vectors = 1; rows * vectors <= most_in_box; ++vectors) {
      for (uint32_t i = 0; i < rows * vectors; ++i)
        visits[rows * (most_in_box + 1) + vectors][i] = i / vectors * row_step + i % vectors * vector_step;
    }
  }
  return visits;
}();

// The columns where a large triangle has samples, in each of its rows. A long, thin one has none in most.
struct RowSpans {
  HWY_INLINE RowSpans(const Triangles& t, size_t i, const Target& target) {
    constexpr float margin = 0.02f;
    const Lanes x{t.x[0][i], t.x[1][i], t.x[2][i]}, y{t.y[0][i], t.y[1][i], t.y[2][i]};
    const Lanes rise = shuffle<1, 2, 0, 3>(y) - y;
    // Going clockwise, an edge that rises is on the left. A start of infinity leaves an edge out.
    const IntLanes is_left = rise<-1e-3f, is_right = rise> 1e-3f;
    const Lanes slopes = (is_left | is_right) ? (shuffle<1, 2, 0, 3>(x) - x) / rise : Lanes{};
    const Lanes lows = is_left ? x - margin : -INFINITY, highs = is_right ? x + margin : INFINITY;
    const Floats leftmost = all(static_cast<float>(t.left[i])), rightmost = all(static_cast<float>(t.right[i]));
    const int count = t.bottom[i] - t.top[i] + 1;
    for (int first = 0; first < count; first += width) {
      const Floats rows = static_cast<float>(t.top[i] + first) + counting();
      Floats left = all(kernels::guard_band), right = all(-1);
      for (int sample = 0; sample < target.samples; ++sample) {
        const Floats line = rows + target.sample_y[sample];
        const Floats a = (line - y[0]) * slopes[0], b = (line - y[1]) * slopes[1], c = (line - y[2]) * slopes[2];
        const Floats low = max(max(a + lows[0], b + lows[1]), c + lows[2]) - target.sample_x[sample];
        const Floats high = min(min(a + highs[0], b + highs[1]), c + highs[2]) - target.sample_x[sample];
        const Floats from = ceil(max(low, leftmost)), to = min(high, rightmost);
        const Mask is_hit = from <= to;
        left = min(left, is_hit ? from : all(kernels::guard_band));
        right = max(right, is_hit ? to : all(-1));
      }
      write(lefts + first, whole(left));
      write(rights + first, whole(right));
      hits |= bits(right >= 0) << first;
    }
    hits &= (1u << count) - 1;
  }

  int32_t lefts[Band::most_rows], rights[Band::most_rows];
  unsigned hits = 0;
};

// Where each triangle's visits start, and how many cover its box.
struct Boxes {
  // Returns a bit for each triangle that is to be drawn.
  HWY_INLINE uint64_t fill(const Triangles& t, const Target& target) {
    static_assert(block_size == 4);
    const int columns = target.width / block_size + 1, shift = std::countr_zero(width / target.samples);
    uint64_t drawn = 0;
    for (size_t i = 0; i < t.count; i += width) {
      const Mask state = read<Mask>(t.state + i) & (counting() < static_cast<float>(t.count - i));
      const Mask is_drawn = (state == int{Triangles::clockwise}) | (state == int{Triangles::counter_clockwise});
      const Mask left = read<Mask>(t.left + i) & is_drawn, right = read<Mask>(t.right + i) & is_drawn;
      const Mask top = (read<Mask>(t.top + i) & is_drawn) - (target.rows.top & is_drawn),
                 bottom = (read<Mask>(t.bottom + i) & is_drawn) - (target.rows.top & is_drawn);
      const Mask rows = bottom - top + 1, vectors = (right >> shift) - (left >> shift) + 1;
      write(corners + i, whole(counting()) + static_cast<int>(i) + top * row_step + (left >> shift) * vector_step);
      write(shapes + i, rows * (most_in_box + 1) + vectors);
      write(sizes + i, rows * vectors);
      unsigned kept = bits(is_drawn);
      if (const float* depths = target.block_depths) {
        const Blocks<Mask> blocks{left >> 2, right >> 2, (top >> 2) * columns, (bottom >> 2) * columns};
        const Floats farthest =
            min(min(look_up(depths, blocks.top + blocks.left), look_up(depths, blocks.top + blocks.right)),
                min(look_up(depths, blocks.bottom + blocks.left), look_up(depths, blocks.bottom + blocks.right)));
        const unsigned behind = kept & bits(read(t.nearest + i) < farthest);
        kept &= ~behind;
        // The four corners are all of a small triangle's blocks.
        const Mask is_large = (blocks.right - blocks.left > 1) | (blocks.bottom - blocks.top > columns);
        for (unsigned doubtful = behind & bits(is_large); doubtful != 0; doubtful &= doubtful - 1) {
          const int n = std::countr_zero(doubtful);
          const Blocks<int> own{blocks.left[n], blocks.right[n], blocks.top[n], blocks.bottom[n]};
          kept |= unsigned{!is_behind_all(own, t.nearest[i + n], target)} << n;
        }
      }
      drawn |= uint64_t{kept} << i;
    }
    return drawn;
  }

  int32_t corners[Triangles::capacity], shapes[Triangles::capacity], sizes[Triangles::capacity];
};

template <Step::Kind kind>
HWY_INLINE void draw_vector(const Triangles& __restrict t, size_t i, const Target& target, size_t row, size_t sample) {
  const Floats x = read(target.sample_x + sample), y = read(target.rows_y[row]);
  const Floats ax = t.x[0][i] - x, ay = t.y[0][i] - y, bx = t.x[1][i] - x, by = t.y[1][i] - y, cx = t.x[2][i] - x,
               cy = t.y[2][i] - y;
  // Written this way, an edge's value for the triangle on its other side is exactly the negative, so no sample
  // falls between the two (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
  const Mask covered = min(ax * by - ay * bx, min(bx * cy - by * cx, cx * ay - cy * ax)) >= 0;
  const Floats depth = min(all(t.nearest[i]), t.depth[i] - (ax * t.depth_dx[i] + ay * t.depth_dy[i]));
  take_samples<kind>(target, row, sample, covered, depth, t.id[i]);
}

// Listing the work first, and then doing it in one loop, turns branches that are hard to guess into arithmetic.
template <Step::Kind kind>
HWY_FLATTEN size_t rasterize_as(const Triangles& __restrict t, const Target& shared_target) {
  const Target target = shared_target;
  Boxes boxes;
  uint32_t visits[Triangles::capacity * width * Band::most_rows + box_room];
  size_t unlisted = 0;
  uint32_t* next = visits;
  uint64_t large = 0;
  for (uint64_t drawn = boxes.fill(t, target); drawn != 0; drawn &= drawn - 1) {
    const size_t i = std::countr_zero(drawn);
    if (boxes.sizes[i] > most_in_box) {
      large |= uint64_t{1} << i;
      continue;
    }
    for (size_t n = 0; n < box_room; n += width)
      write(next + n, read<Mask>(&box_visits[boxes.shapes[i]][n]) + boxes.corners[i]);
    next += boxes.sizes[i];
  }
  const int shift = std::countr_zero(width / target.samples);
  for (; large != 0; large &= large - 1) {
    const uint32_t i = std::countr_zero(large), top = t.top[i] - target.rows.top;
    for (RowSpans spans(t, i, target); spans.hits != 0; spans.hits &= spans.hits - 1) {
      const uint32_t row = std::countr_zero(spans.hits);
      const uint32_t from = spans.lefts[row] >> shift, to = spans.rights[row] >> shift;
      write(next, static_cast<int>(i + (top + row) * row_step + from * vector_step) + whole(counting()) * vector_step);
      next += std::min<size_t>(to - from + 1, width);
      for (size_t vector = from + width; vector <= to; ++vector, ++unlisted)
        draw_vector<kind>(t, i, target, top + row, vector * width);
    }
  }
  // Each is read a turn early, since many servers make a read wait until the address of every earlier write is known.
  *next = 0;
  uint32_t following = visits[0];
  for (const uint32_t* at = visits; at != next;) {
    const uint32_t visit = std::exchange(following, *++at);
    draw_vector<kind>(t, visit % row_step, target, visit % vector_step / row_step, visit / vector_step * width);
  }
  return (next - visits + unlisted) * width;
}

size_t rasterize_triangles(const Triangles& triangles, const Target& target) {
  switch (target.kind) {
    using enum Step::Kind;
    case nearest:
      return rasterize_as<nearest>(triangles, target);
    case depth:
      return rasterize_as<depth>(triangles, target);
    case cover:
      return rasterize_as<cover>(triangles, target);
    case layers:
      return rasterize_as<layers>(triangles, target);
    case cover_layers:
      return rasterize_as<cover_layers>(triangles, target);
  }
  return 0;
}

void find_farthest_depths(const Target& target, int left, int right, float* blocks) {
  const size_t block_samples = static_cast<size_t>(block_size) * target.samples;
  for (int top = 0; top < target.rows.count; top += block_size, blocks += target.width / block_size + 1) {
    const float* rows[block_size];
    for (int i = 0; i < block_size; ++i)
      rows[i] = target.depths + std::min(top + i, target.rows.count - 1) * target.stride;
    const auto column = [&](size_t at) {
      return min_lanes(min_lanes(load<Lanes>(rows[0] + at), load<Lanes>(rows[1] + at)),
                       min_lanes(load<Lanes>(rows[2] + at), load<Lanes>(rows[3] + at)));
    };
    for (int block = left / block_size; block * block_size < right; ++block) {
      const size_t at = block * block_samples;
      Lanes farthest = column(at);
      if (target.samples == 4)
        farthest = min_lanes(min_lanes(farthest, column(at + 4)), min_lanes(column(at + 8), column(at + 12)));
      farthest = min_lanes(farthest, shuffle<2, 3, 0, 1>(farthest));
      blocks[block] = min_lanes(farthest, spread<1>(farthest))[0];
    }
  }
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {

HWY_EXPORT(rasterize_triangles);
HWY_EXPORT(find_farthest_depths);

size_t kernels::rasterize(const Triangles& triangles, const Target& target) {
  return HWY_DYNAMIC_DISPATCH(rasterize_triangles)(triangles, target);
}

void kernels::find_block_depths(const Target& target, int left, int right, float* blocks) {
  HWY_DYNAMIC_DISPATCH(find_farthest_depths)(target, left, right, blocks);
}

}  // namespace farframe
#endif
