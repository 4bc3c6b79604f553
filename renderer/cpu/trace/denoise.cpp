#include "renderer/cpu/trace/denoise.h"

#include "base/parallel.h"

namespace farframe {
namespace {

glm::ivec2 pixel_of(const View& view, const glm::vec3& position) {
  const glm::vec2 at = view.project(position);
  return is_finite(at) ? glm::ivec2(clamp(at, glm::vec2(0), glm::vec2(view.width - 1, view.height - 1)))
                       : glm::ivec2(0);
}

// The nearest point in a pixel, whose geometry guides the filter.
struct Guide {
  glm::vec3 position{0, 0, -INFINITY};
  glm::vec3 normal{0};
  float roughness = 0;
  uint32_t index = 0;
  const PointList* list = nullptr;
};

Guide guide_for(const TracedList& traced, size_t index) {
  const auto& attributes = traced.list->attributes;
  return {attributes[position_attribute][index], normalize(glm::vec3(attributes[normal_attribute][index])),
          traced.lobes[index].w, static_cast<uint32_t>(index), traced.list};
}

using Values = std::array<Buffer<glm::vec4>, attribute_count>;

class Denoiser {
 public:
  Denoiser(const Frame& frame, Rows rows, std::span<const TracedList> lists)
      : frame_(frame), view_(frame.list.view), rows_(rows), guides_(static_cast<size_t>(view_.width) * rows.count) {
    for (const TracedList& traced : lists) {
      for (size_t i = 0; i < traced.list->size; ++i) {
        const Guide guide = guide_for(traced, i);
        const glm::ivec2 pixel = place(guide);
        Guide& held = guides_[static_cast<size_t>(pixel.y) * view_.width + pixel.x];
        if (guide.position.z > held.position.z) held = guide;
      }
    }
  }

  void smooth(const Guide& own, Values& out) const {
    // Five across with half weights at the ends takes each of the tile's patterns equally.
    constexpr int reach = 2;
    std::array<std::pair<const Guide*, float>, 25> neighbours;
    size_t count = 0;
    const glm::ivec2 pixel = place(own);
    const float tolerance = 2 * view_.pixel_size_at(own.position);
    for (int y = std::max(pixel.y - reach, 0); y <= std::min(pixel.y + reach, rows_.count - 1); ++y) {
      for (int x = std::max(pixel.x - reach, 0); x <= std::min(pixel.x + reach, view_.width - 1); ++x) {
        const Guide& other = glm::ivec2(x, y) == pixel ? own : guides_[static_cast<size_t>(y) * view_.width + x];
        if (&other != &own && !(dot(own.normal, other.normal) > 0.8f &&
                                std::abs(dot(other.position - own.position, own.normal)) < tolerance))
          continue;
        neighbours[count++] = {
            &other, (std::abs(x - pixel.x) == reach ? 0.5f : 1) * (std::abs(y - pixel.y) == reach ? 0.5f : 1)};
      }
    }
    for (size_t a = first_traced_attribute; a < attribute_count; ++a) {
      if (out[a].empty()) continue;
      const bool follows_roughness = a == reflection_attribute || a == transmission_attribute;
      const bool is_sharp_coat =
          a == coat_attribute && frame_.groups[own.list->group].material.clearcoat_roughness < rough_enough_to_blur;
      glm::vec4 sum(0);
      float total = 0;
      for (const auto& [guide, weight] : std::span(neighbours.data(), count)) {
        const bool is_sharp =
            is_sharp_coat || (follows_roughness && std::min(own.roughness, guide->roughness) < rough_enough_to_blur);
        if (guide != &own && (is_sharp || guide->list->attributes[a].empty())) continue;
        sum += guide->list->attributes[a][guide->index] * weight;
        total += weight;
      }
      out[a][own.index] = sum / total;
    }
  }

 private:
  glm::ivec2 place(const Guide& guide) const {
    const glm::ivec2 pixel = pixel_of(view_, guide.position);
    return {pixel.x, std::clamp(pixel.y - rows_.top, 0, rows_.count - 1)};
  }

  const Frame& frame_;
  const View& view_;
  Rows rows_;
  std::vector<Guide> guides_;
};

}  // namespace

uint32_t denoise_pattern(const View& view, const glm::vec3& position) {
  // Bayer's order, so that any patch of the tile is itself well spread.
  constexpr uint32_t order[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
  const glm::ivec2 pixel = pixel_of(view, position);
  return order[pixel.y % 4][pixel.x % 4];
}

void denoise(const Frame& frame, Rows rows, std::span<const TracedList> lists) {
  const Denoiser denoiser(frame, rows, lists);
  std::vector<Values> smoothed(lists.size());
  parallel_for(lists.size(), [&](size_t i) {
    for (size_t a = first_traced_attribute; a < attribute_count; ++a)
      smoothed[i][a].resize(lists[i].list->attributes[a].size());
    for (size_t point = 0; point < lists[i].list->size; ++point)
      denoiser.smooth(guide_for(lists[i], point), smoothed[i]);
  });
  for (size_t i = 0; i < lists.size(); ++i) {
    std::move(smoothed[i].begin() + first_traced_attribute, smoothed[i].end(),
              lists[i].list->attributes.begin() + first_traced_attribute);
  }
}

}  // namespace farframe
