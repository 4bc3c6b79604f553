#pragma once

#include <cmath>
#include <unordered_map>

#include "renderer/draw/points.h"
#include "renderer/draw/smoothing.h"
#include "renderer/scene/lanes.h"

namespace farframe {

// Samples in a pixel are shaded as one point if their normals and depths agree this well.
constexpr float least_alike_cosine = 0.95f, most_pixels_apart = 6;

// What the triangles of one drawable have in common.
struct FacetSource {
  FacetSource() = default;
  FacetSource(const Frame& frame, const Smoothing& smoothing, size_t drawable_index);

  bool holds(uint32_t id) const { return id - first_id < count; }

  LaneMatrix linear, normal_matrix;
  Lanes pivot, offset;
  const Drawable* drawable = nullptr;
  const Surface* surface = nullptr;
  const Look* look = nullptr;
  const CreasedNormals* creased = nullptr;
  const glm::vec3* positions = nullptr;
  const glm::vec3* normals = nullptr;  // Null unless they are given and used.
  const uint32_t* indices = nullptr;
  uint32_t first_id = 0, count = 0;
  bool is_textured = false;
  bool has_paint = false;  // Colours or UVs that vary from point to point.
  bool is_traced = false;
};

// The rays through places in the picture.
class Sightlines {
 public:
  explicit Sightlines(const View& view)
      : perspective(view.perspective),
        per_focal{1 / view.focal.x, 1 / view.focal.y},
        center_{view.center.x, view.center.y} {}

  // For (x, y, 0, 0): where a ray is at a depth of 1, but for its z.
  Lanes across(Lanes pixel) const { return (pixel - center_) * per_focal; }

  bool perspective;
  Lanes per_focal;

 private:
  Lanes center_;
};

// One triangle in view space, ready to give the attributes of points on it. Its source must outlive it.
class Facet {
 public:
  [[gnu::always_inline]] void load(const FacetSource& from, uint32_t triangle_id) {
    id = triangle_id;
    source = &from;
    const uint32_t triangle = id - from.first_id, first = 3 * triangle;
    vertices_ = from.indices ? std::array{from.indices[first], from.indices[first + 1], from.indices[first + 2]}
                             : std::array{first, first + 1, first + 2};
    const Lanes start = to_lanes(from.positions[vertices_[0]]);
    corner_ = from.linear * (start - from.pivot) + from.offset;
    edges_[0] = from.linear * (to_lanes(from.positions[vertices_[1]]) - start);
    edges_[1] = from.linear * (to_lanes(from.positions[vertices_[2]]) - start);
    nearest_ = -spread<2>(corner_ + max_lanes(max_lanes(edges_[0], edges_[1]), Lanes{}));
    farthest_ = -spread<2>(corner_ + min_lanes(min_lanes(edges_[0], edges_[1]), Lanes{}));

    const Lanes area = cross3(edges_[0], edges_[1]);
    const float squared = dot3(area, area), per_area = squared > 1e-36f ? 1 / std::sqrt(squared) : 0;
    normal_ = per_area > 0 ? area * per_area : Lanes{0, 0, 1, 0};

    const glm::vec3* made = from.creased ? from.creased->find(triangle) : nullptr;
    is_smooth_ = made || from.normals;
    if (is_smooth_ || from.has_paint) load_blending(made, per_area);
  }

  // The point seen at (x, y, 0, 0) in the picture.
  [[gnu::always_inline]] void evaluate(const Sightlines& sightlines, Lanes pixel, Point& point) const {
    constexpr Lanes forward{0, 0, -1, 0};
    const Lanes across = sightlines.across(pixel);
    const Lanes origin = sightlines.perspective ? Lanes{} : across, ray = across - origin + forward;
    if (!is_smooth_ && !source->has_paint) {
      const float approach = dot3(normal_, ray);
      point[position_attribute] =
          to_vector(origin + ray * within(spread<0>(Lanes{dot3(normal_, corner_ - origin) / approach})));
      point[normal_attribute] = to_vector(normal_ * std::copysign(1.f, -approach));
      return;
    }
    // Neither waits for the other, and the processor would otherwise mostly be waiting.
    const Lanes rate = to_local_ * ray, start = to_local_ * (origin - corner_);
    const Lanes depth = within(spread<2>(-start) / spread<2>(rate));
    describe(origin + ray * depth, start + rate * depth, rate,
             sightlines.perspective ? sightlines.per_focal * depth : sightlines.per_focal, point);
  }

  // The point where a ray of this width meets it.
  void evaluate_at(const glm::vec3& position, const glm::vec3& direction, float width, Point& point) const;

  // How much light the surface stops at a point.
  float alpha(const Point& point) const;

  uint32_t id = 0;
  const FacetSource* source = nullptr;

 private:
  // A triangle seen edge on gives a wild depth, or NaN, which this turns into one of its own.
  Lanes within(Lanes depth) const { return min_lanes(max_lanes(depth, nearest_), farthest_); }

  // `place` and the ray's `rate` are local. `step` is how far the ray moves sideways for a pixel right, and one down.
  [[gnu::always_inline]] void describe(Lanes position, Lanes place, Lanes rate, Lanes step, Point& point) const {
    // Following the side that is seen makes back faces, inverted normals and mixed winding all shade alike.
    const float side = std::copysign(1.f, -rate[2]) * agreement_;
    const Lanes weights = min_lanes(max_lanes(place, Lanes{}), Lanes{} + 1);
    point[position_attribute] = to_vector(position);
    point[normal_attribute] =
        to_vector((normals_[0] + normals_[1] * spread<0>(weights) + normals_[2] * spread<1>(weights)) * side);
    if (source->is_traced && is_smooth_) point[position_attribute].w = bulge(weights, side);
    if (source->has_paint) paint(weights, side, std::abs(rate[2]) > 1e-4f ? rate / rate[2] : Lanes{}, step, point);
  }

  void load_blending(const glm::vec3* made_normals, float per_area);
  float bulge(Lanes weights, float side) const;
  void paint(Lanes weights, float side, Lanes slide, Lanes step, Point& point) const;

  Lanes corner_, normal_, nearest_, farthest_;
  Lanes edges_[2];
  LaneMatrix to_local_;  // From an offset to the second and third corners' weights, and a height above the triangle.
  Lanes normals_[3];     // The first corner's, and the others' differences from it.
  std::array<uint32_t, 3> vertices_;
  float agreement_;  // -1 if the corners' normals point out of the back.

  bool is_smooth_;
};

// The facets used lately. Neighbouring pixels mostly show the same few.
class FacetCache {
 public:
  FacetCache(const Frame& frame, const Smoothing& smoothing) : frame_(frame), smoothing_(smoothing) {}

  // It lasts until the next call.
  [[gnu::always_inline]] const Facet& get(uint32_t id) {
    Facet& cached = facets_[id * 0x9e3779b1u >> (32 - bits)];
    if (cached.id == id) return cached;
    if (!latest_->holds(id)) find_source(id);
    cached.load(*latest_, id);
    return cached;
  }

  // Starts fetching a triangle of the latest drawable, since a large mesh is not in the processor's caches.
  void expect(uint32_t id) const {
    const size_t first = size_t{3} * std::min(id - latest_->first_id, latest_->count);
    __builtin_prefetch(latest_->indices ? static_cast<const void*>(latest_->indices + first)
                                        : latest_->positions + first);
  }
  const FacetSource& latest_source() const { return *latest_; }

 private:
  static constexpr int bits = 7;

  void find_source(uint32_t id);

  const Frame& frame_;
  const Smoothing& smoothing_;
  std::array<Facet, 1 << bits> facets_;
  std::unordered_map<size_t, FacetSource> sources_;
  const FacetSource none_{};
  const FacetSource* latest_ = &none_;
};

}  // namespace farframe
