#include "renderer/cpu/trace/denoise.h"

#include "base/parallel.h"
#include "base/sampling.h"
#include "base/simd/lanes.h"
#include "renderer/cpu/trace/light_paths.h"

namespace farframe {
namespace {

// Which points may be averaged for an attribute.
bool is_blurred(const Material& material, int attribute, float roughness) {
  if (attribute == coat_attribute) return material.clearcoat_roughness >= rough_enough_to_blur;
  return (attribute != reflection_attribute && attribute != transmission_attribute) ||
         roughness >= rough_enough_to_blur;
}

// The guides of a band and of the pixels around it, for one attribute. Each of their parts has a plane of its own, so
// that a row of taps is a vector. When taps are `step` pixels apart, columns that far apart are stored side by side.
class Guides {
 public:
  Guides(const Frame& frame, std::span<const TracedBand> bands, const TracedBand& band, int attribute, int step)
      : view_(frame.list.view),
        borrows_(attribute < shadows_attribute),
        step_(step),
        left_(band.left - denoise_reach * step),
        top_(band.rows.top - denoise_reach * step),
        run_(divide_up(band.right - left_, step) + 2 * denoise_taps),
        stride_(run_ * step) {
    const int bottom = band.rows.top + band.rows.count + denoise_reach * step,
              right = band.right + denoise_reach * step;
    const size_t size = stride_ * (bottom - top_);
    for (std::vector<float>& plane : planes_) plane.resize(size);
    std::ranges::fill(planes_[z], nowhere);
    values_.resize(size);
    for (const TracedBand& other : bands) {
      if (other.rows.top >= bottom || other.rows.top + other.rows.count <= top_) continue;
      for (const TracedList& traced : other.lists) {
        const auto& attributes = traced.list->attributes;
        if (attributes[attribute].empty()) continue;
        const Material& material = frame.groups[traced.list->group].material;
        for (size_t i = 0; i < traced.list->size; ++i) {
          const int column = traced.pixels[i].x, row = other.rows.top + traced.pixels[i].row;
          if (row < top_ || row >= bottom || column < left_ || column >= right) continue;
          const size_t at = index_of(column, row);
          const glm::vec4 &position = attributes[position_attribute][i], &normal = attributes[normal_attribute][i];
          const glm::vec4& value = attributes[attribute][i];
          if (!(position.z > planes_[z][at]) || !is_blurred(material, attribute, traced.list->shaded[i].w)) continue;
          for (int axis = 0; axis < 3; ++axis) {
            planes_[x + axis][at] = position[axis];
            planes_[normal_x + axis][at] = normal[axis];
          }
          planes_[brightness][at] = luminance(value);
          values_[at] = to_lanes(value);
        }
      }
    }
  }

  struct Mean {
    Lanes value;
    float error;  // Of its luminance.
  };

  // The mean around a point. With `by_brightness`, neighbours that differ from it by `most_change` don't count.
  template <bool by_brightness>
  Mean average(const PointList& list, size_t index, int column, int row, Lanes own, float most_change) const {
    const glm::vec3 position = list.attributes[position_attribute][index],
                    normal = list.attributes[normal_attribute][index];
    const float tolerance = 2 * view_.pixel_size_at(position) * static_cast<float>(step_),
                own_brightness = luminance(to_vector(own)), per_change = 1 / most_change;
    Lanes sum{}, totals{}, squares{};
    const size_t first = index_of(column, row) - denoise_reach;
    for (int tap_row = 0; tap_row < denoise_taps; ++tap_row) {
      const size_t start = first + (tap_row - denoise_reach) * step_ * static_cast<ptrdiff_t>(stride_);
      // The point itself stands in for its own pixel's guide.
      const auto weigh = [&](size_t at, Lanes weights) {
        const auto part = [&](int plane) { return load<Lanes>(&planes_[plane][at]); };
        const Lanes facing = part(normal_x) * normal.x + part(normal_y) * normal.y + part(normal_z) * normal.z;
        const Lanes height =
            (part(x) - position.x) * normal.x + (part(y) - position.y) * normal.y + (part(z) - position.z) * normal.z;
        weights =
            ((facing > 0.8f) & (abs_lanes(height) < tolerance)) ? weights * denoise_tap_weights[tap_row] : Lanes{};
        const Lanes change = part(brightness) - own_brightness;
        if constexpr (by_brightness) weights *= max_lanes(1 - abs_lanes(change) * per_change, Lanes{});
        totals += weights;
        squares += weights * change * change;
        return weights;
      };
      const Lanes four = weigh(start, Lanes{0.5f, 1, tap_row == denoise_reach ? 0.f : 1.f, 1}),
                  last = weigh(start + 4, Lanes{0.5f});
      const Lanes* values = &values_[start];
      sum += values[0] * spread<0>(four) + values[1] * spread<1>(four) +
             (values[2] * spread<2>(four) + values[3] * spread<3>(four)) + values[4] * spread<0>(last);
    }
    float total = 1 + totals[0] + totals[1] + totals[2] + totals[3];
    sum += own;
    const float shift = luminance(to_vector(sum)) / total - own_brightness,
                variance = (squares[0] + squares[1] + squares[2] + squares[3]) / total - shift * shift;
    const float error = std::sqrt(std::max(0.f, variance) / total);
    if (!by_brightness && borrows_ && total < fewest_neighbours) borrow(first + denoise_reach, position, sum, total);
    return {sum / total, error};
  }

 private:
  enum Plane { x, y, z, normal_x, normal_y, normal_z, brightness, plane_count };
  static constexpr float nowhere = -1e15f, fewest_neighbours = 4;

  size_t index_of(int column, int row) const {
    const size_t across = column - left_;
    return (row - top_) * stride_ + (step_ == 1 ? across : across % step_ * run_ + across / step_);
  }

  // A point on a bevel, a wire or a leaf has few neighbours like it. Whatever lies close by makes up their number.
  void borrow(size_t middle, const glm::vec3& position, Lanes& sum, float& total) const {
    const float most_gap = 8 * view_.pixel_size_at(position);
    Lanes borrowed{};
    float count = 0;
    for (const size_t row : {middle - stride_, middle, middle + stride_}) {
      for (size_t at = row - 1; at <= row + 1; ++at) {
        const float is_close = std::abs(planes_[z][at] - position.z) < most_gap ? 1 : 0;
        borrowed += values_[at] * is_close;
        count += is_close;
      }
    }
    const float weight = std::min(1.f, (fewest_neighbours - total) / std::max(count, 1.f));
    sum += borrowed * weight;
    total += count * weight;
  }

  const View& view_;
  bool borrows_;  // A light's shadow ends sharply where a surface turns from it.
  int step_, left_, top_;
  size_t run_, stride_;
  std::array<std::vector<float>, plane_count> planes_;
  std::vector<Lanes> values_;
};

// Light from other surfaces is much noisier than a shadow. So at high fidelity it gets wider and wider passes, each of
// which averages only what differs by no more than its error (after Schied et al., "Spatiotemporal Variance-Guided
// Filtering", 2017).
int widest_step(const Frame& frame) {
  return !frame.scene.settings.high_fidelity ? 1 : is_supersampled(frame) ? 8 : 4;
}

void smooth(const Frame& frame, std::span<const TracedBand> bands, TracedBand& band, int attribute, int step) {
  // A panorama's highlights are in the gloss, and are to be kept. Light from other surfaces changes slowly.
  const bool has_highlights = frame.environment && (attribute == reflection_attribute || attribute == coat_attribute);
  const float most_errors = has_highlights ? 6 / static_cast<float>(step) : 8 / std::sqrt(static_cast<float>(step));
  std::optional<Guides> guides;
  for (TracedList& traced : band.lists) {
    const PointList& list = *traced.list;
    Buffer<uint32_t>& noisy = traced.noisy[attribute];
    std::erase_if(
        noisy, [&](uint32_t i) { return !is_blurred(frame.groups[list.group].material, attribute, list.shaded[i].w); });
    if (noisy.empty()) continue;
    if (!guides) guides.emplace(frame, bands, band, attribute, step);
    traced.smoothed[attribute].resize(noisy.size());
    traced.remarks[attribute].resize(noisy.size());
    for (size_t n = 0; n < noisy.size(); ++n) {
      const uint32_t i = noisy[n];
      const int column = traced.pixels[i].x, row = band.rows.top + traced.pixels[i].row;
      const Lanes own = to_lanes(list.attributes[attribute][i]);
      glm::vec2& remark = traced.remarks[attribute][n];
      glm::vec4& result = traced.smoothed[attribute][n];
      if (step == 1) {
        const Guides::Mean mean = guides->average<false>(list, i, column, row, own, 1);
        result = to_vector(mean.value);
        remark = {mean.error, own[3]};
        continue;
      }
      const float most_change = most_errors * remark.x + 1e-9f;
      result = to_vector(guides->average<true>(list, i, column, row, own, most_change).value);
      result.w = own[3];
    }
  }
}

// Averaging a reflection that was traced whole loses the highlights of fine relief. The environment's luminance along
// the mirrored ray was averaged with it, and tells how each point differs from its neighbours.
void restore_highlights(const Frame& frame, TracedList& traced, int attribute) {
  PointList& list = *traced.list;
  for (size_t n = 0; n < traced.noisy[attribute].size(); ++n) {
    const uint32_t i = traced.noisy[attribute][n];
    if (!is_traced_whole(frame, frame.groups[list.group].material, attribute, list.shaded[i].w)) continue;
    glm::vec4& value = list.attributes[attribute][i];
    const float mean = value.w + 1e-20f, open = std::min(1.f, luminance(value) / mean);
    value = {glm::vec3(value) * glm::mix(1.f, traced.remarks[attribute][n].y / mean, open), 0};
  }
}

}  // namespace

void denoise(const Frame& frame, std::span<TracedBand> bands) {
  for (int step = 1; step <= widest_step(frame); step *= 2) {
    const auto for_each_attribute = [&](const auto& use) {
      parallel_for(bands.size(), [&](size_t i) {
        for (int attribute = first_traced_attribute; attribute < attribute_count; ++attribute) {
          if (step == 1 || attribute < shadows_attribute) use(bands[i], attribute);
        }
      });
    };
    for_each_attribute([&](TracedBand& band, int attribute) { smooth(frame, bands, band, attribute, step); });
    for_each_attribute([](TracedBand& band, int attribute) {
      for (TracedList& traced : band.lists) {
        for (size_t n = 0; n < traced.noisy[attribute].size(); ++n)
          traced.list->attributes[attribute][traced.noisy[attribute][n]] = traced.smoothed[attribute][n];
      }
    });
  }
  for (TracedBand& band : bands) {
    for (TracedList& traced : band.lists) {
      for (const int attribute : {reflection_attribute, coat_attribute}) restore_highlights(frame, traced, attribute);
    }
  }
}

}  // namespace farframe
