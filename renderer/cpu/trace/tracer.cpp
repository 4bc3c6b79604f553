#include "renderer/cpu/trace/tracer.h"

#include <numeric>

#include "base/parallel.h"
#include "renderer/cpu/trace/denoise.h"
#include "renderer/cpu/trace/light_paths.h"

namespace farframe {
namespace {

// Where the first round's rays disagree about an attribute. Only there are the other rounds cast: in a penumbra, near
// a corner, or at an edge behind glass. It keeps the range of their answers in each cell of a grid.
class Disagreement {
 public:
  Disagreement(int attribute, int width, Rows rows)
      : is_radiance_(attribute == transmission_attribute),
        shift_(is_radiance_ ? 0 : 2),
        top_(rows.top),
        stride_((width >> shift_) + 3),
        ranges_(stride_ * ((rows.count >> shift_) + 3), Range{INFINITY, INFINITY}) {}

  // Bands have no cell in common, so each may add on its own thread.
  void add(int x, int y, const glm::vec4& value, float exposure) {
    const float answer = is_radiance_ ? dot(sqrt(min(glm::vec3(value) * exposure, 1.f)), glm::vec3(0.3f, 0.55f, 0.15f))
                                      : dot(value, glm::vec4(1.9f, 1.6f, 1.3f, 1));
    Range& range = ranges_[index_of(x, y)];
    range = {std::min(range.least, answer), std::min(range.negated_most, -answer)};
  }

  // In this pixel's cell or the eight around it.
  bool is_near(int x, int y) const {
    const Range* middle = &ranges_[index_of(x, y)];
    Lanes pairs = Lanes{} + INFINITY;
    for (const Range* row : {middle - stride_, middle, middle + stride_})
      pairs = min_lanes(pairs, min_lanes(load<Lanes>(row - 1), load<Lanes>(row)));
    const Lanes all = min_lanes(pairs, shuffle<2, 3, 0, 1>(pairs));
    return -all[1] - all[0] > (is_radiance_ ? 0.12f : 0.01f);
  }

 private:
  struct Range {
    float least, negated_most;  // So that one minimum joins both.
  };

  size_t index_of(int x, int y) const { return (((y - top_) >> shift_) + 1) * stride_ + (x >> shift_) + 1; }

  bool is_radiance_;
  int shift_, top_;
  size_t stride_;
  std::vector<Range> ranges_;
};

// Finds what a band's lists need, and which pixel each of their points is in.
TracedBand prepare(const LightPaths& paths, PointLists& points, Rows rows) {
  const View& view = paths.tracing().table.frame().list.view;
  TracedBand band{rows, {}, view.width, 0};
  const glm::vec2 least(0, rows.top), most(view.width - 1, rows.top + rows.count - 1);
  for (PointList& list : points.lists()) {
    std::vector<int> attributes = paths.prepare(list);
    if (attributes.empty()) continue;
    TracedList& traced = band.lists.emplace_back(&list, std::move(attributes));
    traced.pixels.resize(list.size);
    traced.patterns.resize(list.size);
    for (size_t i = 0; i < list.size; ++i) {
      const glm::vec2 at = view.project(list.attributes[position_attribute][i]);
      const glm::ivec2 pixel(std::min(most.x, std::max(least.x, at.x)), std::min(most.y, std::max(least.y, at.y)));
      traced.pixels[i] = {static_cast<uint16_t>(pixel.x), static_cast<uint16_t>(pixel.y - rows.top)};
      traced.patterns[i] = denoise_pattern(pixel.x, pixel.y);
      band.left = std::min(band.left, pixel.x);
      band.right = std::max(band.right, pixel.x + 1);
    }
  }
  return band;
}

// A packet is quickest when its rays stay together. Those toward a light or through glass do if their points are
// neighbours. Those that spread all round do if their points have the same place in the pattern.
Buffer<uint32_t> in_packet_order(const TracedList& traced, int attribute, int width) {
  const bool spreads = attribute < shadows_attribute && attribute != transmission_attribute;
  const auto key_of = [&](size_t i) {
    const auto [x, row] = traced.pixels[i];
    return spreads ? x / 16 * 16 + traced.patterns[i] % denoise_patterns : x / 4 * 4 + row / 4;
  };
  std::vector<uint32_t> starts(width + 17);
  for (size_t i = 0; i < traced.pixels.size(); ++i) ++starts[key_of(i) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<uint32_t> order(traced.pixels.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[starts[key_of(i)]++] = i;
  return order;
}

template <class Use>
void for_each_attribute(TracedBand& band, const Use& use) {
  for (TracedList& traced : band.lists) {
    for (const int attribute : traced.attributes) use(traced, attribute);
  }
}

void cast_rounds(LightPaths& paths, TracedBand& band, Rounds rounds) {
  for_each_attribute(band, [&](TracedList& traced, int attribute) {
    paths.trace({*traced.list, attribute, traced.noisy[attribute], traced.patterns.data(), rounds});
  });
  paths.finish();
}

// Casts the other rounds where the first was not enough, and leaves only those points as noisy.
void refine(const Tracing& tracing, std::span<TracedBand> bands, Rows rows) {
  const Frame& frame = tracing.table.frame();
  std::array<std::optional<Disagreement>, attribute_count> disagreements;
  for (TracedBand& band : bands) {
    for_each_attribute(band, [&](const TracedList& /*traced*/, int attribute) {
      if (!disagreements[attribute]) disagreements[attribute].emplace(attribute, frame.list.view.width, rows);
    });
  }
  parallel_for(bands.size(), [&](size_t band) {
    for_each_attribute(bands[band], [&](const TracedList& traced, int attribute) {
      for (size_t i = 0; i < traced.list->size; ++i) {
        disagreements[attribute]->add(traced.pixels[i].x, bands[band].rows.top + traced.pixels[i].row,
                                      traced.list->attributes[attribute][i], frame.lighting.exposure);
      }
    });
  });
  parallel_for(bands.size(), [&](size_t band) {
    for_each_attribute(bands[band], [&](TracedList& traced, int attribute) {
      std::erase_if(traced.noisy[attribute], [&](uint32_t i) {
        if (attribute == transmission_attribute) {
          if (traced.list->shaded[i].w >= rough_enough_to_blur) return false;
          if (frame.list.samples == 1 || is_supersampled(frame)) return true;
        }
        return !disagreements[attribute]->is_near(traced.pixels[i].x, bands[band].rows.top + traced.pixels[i].row);
      });
      for (const uint32_t i : traced.noisy[attribute]) traced.list->attributes[attribute][i] /= Rounds::count;
    });
    LightPaths paths(tracing, {});
    cast_rounds(paths, bands[band], {1, Rounds::count});
  });
}

}  // namespace

void trace_light(const DrawableTable& table, const RayScene& scene, std::span<PointLists* const> points, Rows rows) {
  const Frame& frame = table.frame();
  const LightSources lights(frame);
  const Tracing tracing{table, scene, lights};
  const bool is_adaptive = !frame.scene.settings.high_fidelity;
  std::vector<TracedBand> bands(points.size());
  parallel_for(bands.size(), [&](size_t i) {
    const int top = static_cast<int>(i) * Band::most_rows;
    LightPaths paths(tracing, {});
    bands[i] = prepare(paths, *points[i], {rows.top + top, std::min(Band::most_rows, rows.count - top)});
    for_each_attribute(bands[i], [&](TracedList& traced, int attribute) {
      traced.noisy[attribute] = in_packet_order(traced, attribute, frame.list.view.width);
    });
    cast_rounds(paths, bands[i], {0, is_adaptive ? 1 : Rounds::count});
  });
  if (is_adaptive) refine(tracing, bands, rows);
  denoise(frame, bands);
}

}  // namespace farframe
