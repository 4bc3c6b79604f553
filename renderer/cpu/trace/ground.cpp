#include "renderer/cpu/trace/ground.h"

#include "base/parallel.h"
#include "base/sampling.h"
#include "renderer/scene/framing.h"

namespace farframe {
namespace {

// The cells of each tile of 4 x 4 share out one even spread of rays, which the blur brings together. A packet is the
// same ray from the same cell of a block of 4 x 2 tiles.
constexpr int tile_side = 4, patterns = tile_side * tile_side, block_side = 4 * tile_side;
constexpr glm::ivec2 block_size(block_side, block_side / 2);

float fade_near_ends(float place, int size, float margin) {
  return glm::smoothstep(0.f, margin, std::min(place, static_cast<float>(size) - place));
}

}  // namespace

GroundShadow::Layer::Layer(const Style& style, const Box<double>& bounds, const View& view, const RayScene& scene)
    : view_(view), margin_(style.margin * static_cast<float>(std::min(view.width, view.height))) {
  constexpr int blur_room = 5;
  const double size = std::max(bounds.longest_side(), 1e-30), reach = style.reach * ground_reach(bounds);
  const glm::dvec2 span = glm::dvec2(bounds.size().x, bounds.size().z) + 2 * reach;
  const double cell = std::max(span.x, span.y) / (style.cells - 2 * blur_room - 0.5);
  cells_ = clamp(glm::ivec2(ceil((span / cell + 2.0 * blur_room) / double{block_side})) * block_side, block_side,
                 style.cells);
  const glm::dvec3 half = glm::dvec3(cell * (cells_.x - 1), bounds.size().y, cell * (cells_.y - 1)) / 2.0;
  const glm::dmat4 from_floor =
      view.from_world * translation_matrix(bounds.center() - half) * scale_matrix({cell, size, cell});
  to_floor_ = inverse(glm::dmat3(from_floor));
  floor_origin_ = from_floor[3];
  const glm::mat3 turn = glm::dmat3(view.from_world) * view.unit, steps = glm::dmat3(from_floor);

  const int count = style.rays * patterns;
  std::vector<glm::vec4> spread;  // Directions and lengths.
  for (int i = 0; i < count; ++i) {
    const glm::vec2 u = lattice_point(i, count);
    const glm::vec3 up = sample_cosine(u);
    // A ray looks only so far sideways, so the shadow ends, but a table's top still casts one. Few look the whole way,
    // so that the end can't be seen.
    const float sideways = 1 - 0.85f * std::sqrt(third_coordinate(u, count));
    spread.emplace_back(turn * glm::vec3(up.x, up.z, up.y),
                        reach * sideways / std::max(style.steepest, std::sqrt(u.x)) / view.unit);
  }
  darkness_.resize(static_cast<size_t>(cells_.x) * cells_.y);
  const int blocks_across = cells_.x / block_side;
  parallel_for(darkness_.size() / (patterns * RayPacket::capacity), [&](size_t block) {
    RayPacket rays;
    rays.size = RayPacket::capacity;
    rays.is_coherent = true;
    const glm::ivec2 corner = glm::ivec2(block % blocks_across, block / blocks_across) * block_size;
    for (int pattern = 0; pattern < patterns; ++pattern) {
      RayPacket::Each<float*> sums;
      for (size_t ray = 0; ray < rays.size; ++ray) {
        const glm::ivec2 at = corner + glm::ivec2(ray % tile_side, ray / tile_side) * tile_side +
                              glm::ivec2(pattern % tile_side, pattern / tile_side);
        sums[ray] = &darkness_[at.y * cells_.x + at.x];
        // A little below, so that what rests on the floor is in the way.
        const glm::vec3 origin = floor_origin_ + steps * glm::vec3(at.x, -1e-3f, at.y);
        for (int axis = 0; axis < 3; ++axis) rays.origins[axis][ray] = origin[axis];
      }
      for (int i = pattern; i < count; i += patterns) {
        for (int axis = 0; axis < 3; ++axis) rays.directions[axis].fill(spread[i][axis]);
        rays.lengths.fill(spread[i].w);
        const auto clear = scene.transmittance(rays);
        for (size_t ray = 0; ray < rays.size; ++ray)
          *sums[ray] += (1 - clear[ray]) * style.darkness / static_cast<float>(style.rays);
      }
    }
  });
  for (const int step : {1, cells_.x, 1, cells_.x}) blur(step);
  for (int x = 0; x < view.width; ++x)
    column_fades_.push_back(fade_near_ends(static_cast<float>(x) + 0.5f, view.width, margin_));
}

// Five across with half weights at the ends takes each of the tile's patterns equally.
void GroundShadow::Layer::blur(int step) {
  const std::vector<float> sharp = darkness_;
  const size_t near = step, far = 2 * near;
  for (size_t i = far; i + far < sharp.size(); ++i)
    darkness_[i] = (sharp[i - near] + sharp[i] + sharp[i + near] + (sharp[i - far] + sharp[i + far]) / 2) / 4;
}

void GroundShadow::Layer::dim_row(int y, std::span<float> light) const {
  // Along a row, a pixel's ray changes evenly.
  const auto start_at = [&](float x) {
    return to_floor_ * (view_.unproject({x, static_cast<float>(y) + 0.5f}, 0) - floor_origin_);
  };
  const auto along_at = [&](float x) {
    const glm::vec2 pixel(x, static_cast<float>(y) + 0.5f);
    return to_floor_ * (view_.unproject(pixel, 1) - view_.unproject(pixel, 0));
  };
  const auto width = static_cast<float>(view_.width);
  const glm::vec3 first_start = start_at(0.5f), start_step = (start_at(width + 0.5f) - first_start) / width;
  const glm::vec3 first_along = along_at(0.5f), along_step = (along_at(width + 0.5f) - first_along) / width;
  if (view_.perspective && first_start.y <= 0) return;
  const float row_fade = fade_near_ends(static_cast<float>(y) + 0.5f, view_.height, margin_);
  const glm::vec2 end = cells_ - 1;
  for (int x = 0; x < view_.width; ++x) {
    const glm::vec3 start = first_start + start_step * static_cast<float>(x),
                    along = first_along + along_step * static_cast<float>(x);
    const glm::vec2 met = glm::vec2(start.x, start.z) - glm::vec2(along.x, along.z) * (start.y / along.y);
    if (!(along.y < 0 && met.x >= 0 && met.y >= 0 && met.x < end.x && met.y < end.y)) continue;
    const glm::ivec2 cell(met);
    const glm::vec2 share = met - glm::vec2(cell);
    const float *near = &darkness_[cell.y * cells_.x + cell.x], *far = near + cells_.x;
    light[x] *= 1 - row_fade * column_fades_[x] *
                        glm::mix(glm::mix(near[0], near[1], share.x), glm::mix(far[0], far[1], share.x), share.y);
  }
}

GroundShadow::GroundShadow(const Box<double>& bounds, const View& view, const RayScene& scene)
    : width_(view.width),
      layers_{Layer({.cells = 80, .rays = 8, .reach = 1, .steepest = 0.15f, .darkness = 0.66f, .margin = 0.16f}, bounds,
                    view, scene),
              Layer({.cells = 192, .rays = 2, .reach = 0.17, .steepest = 1, .darkness = 0.5f, .margin = 0.05f}, bounds,
                    view, scene)} {}

void GroundShadow::darken(int top, std::span<glm::vec4> backdrop) const {
  std::vector<float> light;
  for (int y = top; !backdrop.empty(); ++y, backdrop = backdrop.subspan(width_)) {
    light.assign(width_, 1);
    for (const Layer& layer : layers_) layer.dim_row(y, light);
    for (int x = 0; x < width_; ++x) {
      if (light[x] == 1) continue;
      // A page lays alpha over itself in sRGB, and a colour behind the shadow is darkened to match.
      glm::vec4& color = backdrop[x];
      color = {glm::vec3(color) * (color.a > 0 ? std::pow(light[x], 2.2f) : 0), 1 - light[x] * (1 - color.a)};
    }
  }
}

}  // namespace farframe
