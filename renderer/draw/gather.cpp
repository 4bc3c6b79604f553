#include "renderer/draw/gather.h"

#include <bit>
#include <numeric>

#include "renderer/draw/fine_pixel.h"

namespace farframe {
namespace {

constexpr uint32_t large_mesh = 30000;

// A bit for each lane that holds the id.
unsigned samples_of(IntLanes ids, uint32_t id) {
  const IntLanes bits = (ids == static_cast<int>(id)) & IntLanes{1, 2, 4, 8};
  const IntLanes halves = bits | __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
  return (halves | __builtin_shufflevector(halves, halves, 1, 0, 3, 2))[0];
}

class Gatherer {
 public:
  Gatherer(const Frame& frame, const Smoothing& smoothing, const Band& band, GatheredBand& out)
      : frame_(frame), band_(band), out_(out), view_(frame.list.view), sightlines_(view_), facets_(frame, smoothing) {
    const int samples = frame.is_coarse ? 4 : frame.list.samples;
    for (unsigned mask = 1; mask < 1u << samples; ++mask) {
      glm::vec2 sum(0);
      for (int i = 0; i < samples; ++i) {
        if ((mask >> i & 1) != 0)
          sum += frame.is_coarse ? glm::vec2(i & 1, i >> 1) + 0.5f : sample_position(i, samples);
      }
      sizes_[mask] = static_cast<float>(std::popcount(mask));
      const glm::vec2 centre = mask + 1 == 1u << samples && !frame.is_coarse ? glm::vec2(0.5f) : sum / sizes_[mask];
      centres_[mask] = Lanes{centre.x, centre.y};
    }
  }

  void gather_solids() {
    if (frame_.is_coarse) return gather_blocks();
    const size_t samples = frame_.list.samples;
    for (int row = 0; row < band_.rows; ++row) {
      const uint32_t* ids = &band_.ids[row * band_.stride + band_.left * samples];
      const size_t below = row + 1 < band_.rows ? band_.stride : 0;
      Lanes corner{static_cast<float>(band_.left), static_cast<float>(band_.top + row)};
      for (uint32_t pixel = row * view_.width + band_.left, end = row * view_.width + band_.right; pixel < end;
           ++pixel, ids += samples, corner += Lanes{1}) {
        if (samples == 1) {
          if (ids[0] != 0) add_whole(ids[0], pixel, 1, corner);
        } else if ((load<uint64_t>(ids) | load<uint64_t>(ids + 2)) != 0) {
          for (size_t i = 0; facets_.latest_source().count > large_mesh && i < 4; i += 3)
            facets_.expect(ids[below + i]);
          gather_four(load<IntLanes>(ids), pixel, corner);
        }
      }
    }
  }

  void gather_layers() {
    std::vector<uint32_t> ends(static_cast<size_t>(band_.rows) * view_.width + 1);
    for (const Layer& layer : band_.layers) ++ends[layer.pixel + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Buffer<Layer> sorted(band_.layers.size());
    for (const Layer& layer : band_.layers) sorted[ends[layer.pixel]++] = layer;
    for (size_t begin = 0; begin < sorted.size(); begin = ends[sorted[begin].pixel]) {
      gather_stack({sorted.data() + begin, sorted.data() + ends[sorted[begin].pixel]});
    }
  }

 private:
  struct Group {
    Point point;
    const FacetSource* source;
    unsigned mask;
  };
  struct StackEntry {
    float z;
    uint32_t id;
    const Surface* surface;
    Share share;
  };

  // Blocks of two by two pixels take the place of a pixel's four samples.
  void gather_blocks() {
    for (int row = 0; row < band_.rows; row += 2) {
      const uint32_t *upper = &band_.ids[row * band_.stride],
                     *lower = row + 1 < band_.rows ? upper + band_.stride : nullptr;
      for (int x = band_.left & ~1; x < band_.right; x += 2) {
        const auto at = [&](const uint32_t* ids, int column) {
          return ids && column < band_.right ? static_cast<int>(ids[column]) : 0;
        };
        const IntLanes ids{at(upper, x), at(upper, x + 1), at(lower, x), at(lower, x + 1)};
        if (samples_of(ids, 0) != 15)
          gather_four(ids, row * view_.width + x, Lanes{static_cast<float>(x), static_cast<float>(band_.top + row)});
      }
    }
  }

  [[gnu::always_inline]] void add(uint32_t pixel, unsigned mask, const FacetSource& source, const Point& point) {
    out_.solids.push_back({pixel, mask, out_.points.add(source.surface->look, point)});
  }

  [[gnu::always_inline]] void add_whole(uint32_t id, uint32_t pixel, unsigned mask, Lanes corner) {
    const Facet& seen = facets_.get(id);
    Point point;
    seen.evaluate(sightlines_, corner + centres_[mask], point);
    add(pixel, mask, *seen.source, point);
  }

  static bool is_painted_alike(const Point& a, const Point& b, const Look& look) {
    constexpr float most_color_change = 0.04f;
    if (look.has_point_colors && distance(a[color_attribute], b[color_attribute]) > most_color_change) return false;
    for (size_t set = 0; set < 2; ++set) {
      const glm::vec4 &ua = a[uv0_attribute + set], &ub = b[uv0_attribute + set];
      if (look.uses_uvs[set] && (std::abs(ua.x - ub.x) > ua.z + ub.z || std::abs(ua.y - ub.y) > ua.w + ub.w))
        return false;
    }
    return !look.tangent_uv_set || dot(a[tangent_attribute], b[tangent_attribute]) > 1.8f;
  }

  [[gnu::always_inline]] bool looks_alike(const Group& a, const Group& b) const {
    const Lanes position = to_lanes(a.point[position_attribute]);
    const float gap = std::abs((position - to_lanes(b.point[position_attribute]))[2]);
    const bool is_alike =
        (a.source == b.source) &
        (dot3(to_lanes(a.point[normal_attribute]), to_lanes(b.point[normal_attribute])) >= least_alike_cosine) &
        (gap <= most_pixels_apart * (view_.perspective ? -position[2] : 1) * sightlines_.per_focal[0]);
    return is_alike && (!a.source->has_paint || is_painted_alike(a.point, b.point, *a.source->look));
  }

  [[gnu::always_inline]] void merge(Group& group, const Group& other) const {
    const float share = sizes_[other.mask] / sizes_[other.mask | group.mask];
    const auto blend = [&](size_t i) {
      const Lanes value = to_lanes(group.point[i]);
      group.point[i] = to_vector(value + (to_lanes(other.point[i]) - value) * share);
    };
    blend(position_attribute);
    blend(normal_attribute);
    for (size_t i = color_attribute; group.source->has_paint && i < surface_attribute_count; ++i) {
      if (uses_attribute(*group.source->look, i)) blend(i);
    }
    group.mask |= other.mask;
  }

  void gather_four(IntLanes ids, uint32_t pixel, Lanes corner) {
    std::array<Group, 4> groups;
    const FacetSource& latest = facets_.latest_source();
    if (samples_of(ids, ids[0]) == 15 && !frame_.is_coarse) return add_whole(ids[0], pixel, 15, corner);
    if ((latest.count > large_mesh || frame_.is_coarse) && !latest.normals && !latest.has_paint &&
        average_fine_pixel(latest, ids, sightlines_, corner + centres_[15], groups[0].point)) {
      return add(pixel, 15, latest, groups[0].point);
    }
    size_t count = 0;
    for (unsigned left = ~samples_of(ids, 0) & 15; left != 0;) {
      const int sample = std::countr_zero(left);
      const Facet& seen = facets_.get(ids[sample]);
      // A texture has detail that a block would lose.
      const bool stands_alone = frame_.is_coarse && seen.source->is_textured;
      Group& fresh = groups[count];
      fresh.source = seen.source;
      fresh.mask = stands_alone ? 1u << sample : samples_of(ids, seen.id);
      left &= ~fresh.mask;
      seen.evaluate(sightlines_, corner + centres_[fresh.mask], fresh.point);
      Group* alike = stands_alone ? &fresh : groups.data();
      while (alike != &fresh && !looks_alike(*alike, fresh)) ++alike;
      if (alike != &fresh) {
        merge(*alike, fresh);
      } else {
        ++count;
      }
    }
    for (const Group& group : std::span(groups.data(), count)) add(pixel, group.mask, *group.source, group.point);
  }

  void gather_stack(std::span<Layer> layers) {
    const uint32_t pixel = layers[0].pixel, row = pixel / view_.width;
    const Lanes corner{static_cast<float>(pixel % view_.width), static_cast<float>(band_.top + row)};
    std::ranges::sort(layers, {}, &Layer::id);
    stack_.clear();
    for (size_t i = 0; i < layers.size();) {
      const uint32_t id = layers[i].id;
      unsigned mask = 0;
      for (; i < layers.size() && layers[i].id == id; ++i) mask |= layers[i].mask;
      const Facet& seen = facets_.get(id);
      const Surface& surface = *seen.source->surface;
      Point point;
      seen.evaluate(sightlines_, corner + centres_[mask], point);
      // The strokes of one line overlap at each joint, but cover a sample only once.
      for (size_t j = stack_.size(); surface.is_line && j > 0 && stack_[j - 1].surface == &surface; --j)
        mask &= ~stack_[j - 1].share.mask;
      if (mask == 0) continue;
      stack_.push_back({surface.is_on_top ? INFINITY : point[position_attribute].z,
                        id,
                        &surface,
                        {pixel, mask, out_.points.add(surface.look, point)}});
    }
    std::ranges::sort(stack_, {}, [](const StackEntry& entry) { return std::pair(entry.z, entry.id); });
    for (const StackEntry& entry : stack_) out_.layers.push_back(entry.share);
  }

  const Frame& frame_;
  const Band& band_;
  GatheredBand& out_;
  const View view_;
  const Sightlines sightlines_;
  // By mask: how many samples it has, and their middle, which lies within the triangle that covers them.
  std::array<float, 16> sizes_{};
  Lanes centres_[16] = {};
  FacetCache facets_;
  std::vector<StackEntry> stack_;
};

}  // namespace

GatheredBand gather(const Frame& frame, const Smoothing& smoothing, const Band& band) {
  const size_t expected = band.ids.empty() ? 0 : static_cast<size_t>(band.right - band.left) * band.rows * 9 / 8;
  GatheredBand gathered{PointLists(frame, expected)};
  if (band.ids.empty()) return gathered;
  gathered.solids.reserve(expected);
  Gatherer gatherer(frame, smoothing, band, gathered);
  gatherer.gather_solids();
  if (!band.layers.empty()) gatherer.gather_layers();
  return gathered;
}

}  // namespace farframe
