#include "renderer/draw/gather.h"

#include <bit>
#include <numeric>

#include "renderer/draw/facet.h"

namespace farframe {
namespace {

class Gatherer {
 public:
  Gatherer(const Frame& frame, const Smoothing& smoothing, const Band& band, GatheredBand& out)
      : frame_(frame),

        band_(band),
        out_(out),
        view_(frame.list.view),
        per_focal_(1.f / view_.focal),
        facets_(frame, smoothing) {
    const int samples = frame.list.samples;
    for (unsigned mask = 1; mask < 1u << samples; ++mask) {
      glm::vec2 sum(0);
      for (int i = 0; i < samples; ++i) sum += (mask >> i & 1) != 0 ? sample_position(i, samples) : glm::vec2(0);
      sizes_[mask] = static_cast<float>(std::popcount(mask));
      centres_[mask] = mask + 1 == 1u << samples ? glm::vec2(0.5f) : sum / sizes_[mask];
    }
  }

  void gather_solids() {
    const size_t samples = frame_.list.samples, last = samples - 1;
    for (int row = 0; row < band_.rows; ++row) {
      const uint32_t* ids = &band_.ids[row * band_.stride + band_.left * samples];
      for (int x = band_.left; x < band_.right; ++x, ids += samples) {
        const glm::vec2 corner(x, band_.top + row);
        const uint32_t pixel = row * view_.width + x;
        if (((ids[0] ^ ids[last]) | (ids[0] ^ ids[last / 2]) | (ids[0] ^ ids[samples / 2])) != 0) {
          gather_mixed(ids, pixel, corner);
        } else if (ids[0] != 0) {
          const Facet& seen = facets_.get(ids[0]);
          Point point;
          seen.evaluate(view_, per_focal_, corner + 0.5f, point);
          out_.solids.push_back({pixel, (1u << samples) - 1, out_.points.add(seen.surface->look, point)});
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
    const Surface* surface;
    unsigned mask;
  };
  struct StackEntry {
    float z;
    uint32_t id;
    Share share;
  };

  bool looks_alike(const Point& a, const Point& b, const Facet& seen) const {
    constexpr float least_cosine = 0.95f, most_pixels_apart = 6, most_color_change = 0.04f;
    const glm::vec3 na = a[normal_attribute], nb = b[normal_attribute];
    const float gap = std::abs(a[position_attribute].z - b[position_attribute].z);
    if (dot(na, nb) < least_cosine || gap > most_pixels_apart * view_.divisor(a[position_attribute]) * per_focal_.x)
      return false;
    if (!seen.has_paint()) return true;
    if (seen.look().has_point_colors && distance(a[color_attribute], b[color_attribute]) > most_color_change)
      return false;
    for (size_t set = 0; set < 2; ++set) {
      if (!seen.look().uses_uvs[set]) continue;
      const glm::vec4 &ua = a[uv0_attribute + set], &ub = b[uv0_attribute + set];
      if (std::abs(ua.x - ub.x) > ua.z + ub.z || std::abs(ua.y - ub.y) > ua.w + ub.w) return false;
    }
    return !seen.look().tangent_uv_set || dot(a[tangent_attribute], b[tangent_attribute]) > 1.8f;
  }

  void merge(Group& group, const Point& point, unsigned mask, const Facet& seen) const {
    const float share = sizes_[mask] / sizes_[mask | group.mask];
    const auto blend = [&](size_t i) { group.point[i] += (point[i] - group.point[i]) * share; };
    blend(position_attribute);
    blend(normal_attribute);
    for (size_t i = color_attribute; seen.has_paint() && i < surface_attribute_count; ++i) {
      if (uses_attribute(seen.look(), i)) blend(i);
    }
    group.mask |= mask;
  }

  void gather_mixed(const uint32_t* ids, uint32_t pixel, const glm::vec2& corner) {
    std::array<Group, 4> groups;
    size_t count = 0;
    const auto samples_of = [&](uint32_t id) {
      return unsigned{ids[0] == id} | unsigned{ids[1] == id} << 1 | unsigned{ids[2] == id} << 2 |
             unsigned{ids[3] == id} << 3;
    };
    for (unsigned left = ~samples_of(0) & 15; left != 0;) {
      const uint32_t id = ids[std::countr_zero(left)];
      const unsigned mask = samples_of(id);
      left &= ~mask;
      const Facet& seen = facets_.get(id);
      Group& fresh = groups[count];
      seen.evaluate(view_, per_focal_, corner + centres_[mask], fresh.point);
      Group* alike = groups.data();
      while (alike != &fresh && (alike->surface != seen.surface || !looks_alike(alike->point, fresh.point, seen)))
        ++alike;
      if (alike != &fresh) {
        merge(*alike, fresh.point, mask, seen);
        continue;
      }
      fresh.surface = seen.surface;
      fresh.mask = mask;
      ++count;
    }
    for (const Group& group : std::span(groups.data(), count)) {
      out_.solids.push_back({pixel, group.mask, out_.points.add(group.surface->look, group.point)});
    }
  }

  void gather_stack(std::span<Layer> layers) {
    const uint32_t pixel = layers[0].pixel, row = pixel / view_.width;
    const glm::vec2 corner(pixel % view_.width, band_.top + row);
    std::ranges::sort(layers, {}, &Layer::id);
    stack_.clear();
    for (size_t i = 0; i < layers.size();) {
      const uint32_t id = layers[i].id;
      unsigned mask = 0;
      for (; i < layers.size() && layers[i].id == id; ++i) mask |= layers[i].mask;
      const Facet& seen = facets_.get(id);
      Point point;
      seen.evaluate(view_, per_focal_, corner + centres_[mask], point);
      stack_.push_back({seen.surface->is_on_top ? INFINITY : point[position_attribute].z,
                        id,
                        {pixel, mask, out_.points.add(seen.surface->look, point)}});
    }
    std::ranges::sort(stack_, {}, [](const StackEntry& entry) { return std::pair(entry.z, entry.id); });
    for (const StackEntry& entry : stack_) out_.layers.push_back(entry.share);
  }

  const Frame& frame_;

  const Band& band_;
  GatheredBand& out_;
  const View view_;
  const glm::vec2 per_focal_;
  // By mask: how many samples it has, and their middle, which lies within the triangle that covers them.
  std::array<float, 16> sizes_{};
  std::array<glm::vec2, 16> centres_{};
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
