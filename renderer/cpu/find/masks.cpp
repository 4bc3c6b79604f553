#include "renderer/cpu/find/masks.h"

#include <numeric>

#include "base/simd/lanes.h"

namespace farframe {
namespace {

// A ray's dot products with three vectors are in the ratio of the second corner's weight, the third's, and 1 (Olano and
// Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997). These are their parts, axis by axis.
struct WeightPlanes {
  Lanes x, y, z;
};

WeightPlanes planes_of(const View& view, const Drawable& drawable, size_t triangle) {
  const Mesh& mesh = *drawable.mesh;
  const glm::vec3& start = mesh.position_at(3 * triangle);
  glm::vec3 corner = drawable.place(start), first = drawable.linear * (mesh.position_at(3 * triangle + 1) - start),
            second = drawable.linear * (mesh.position_at(3 * triangle + 2) - start);
  if (!view.perspective) {
    corner.z = -1;
    first.z = second.z = 0;
  }
  const glm::vec3 a = cross(second, corner), b = cross(corner, first), sum = cross(first, second);
  return {Lanes{a.x, b.x, sum.x} / view.focal.x, Lanes{a.y, b.y, sum.y} / view.focal.y, Lanes{a.z, b.z, sum.z}};
}

// For each mask of a pixel's samples.
std::array<glm::vec2, 16> centroids_of(int samples) {
  std::array<glm::vec2, 16> centroids{};
  for (unsigned mask = 1; mask < centroids.size(); ++mask) {
    for (unsigned left = mask; left != 0; left &= left - 1)
      centroids[mask] += sample_position(std::countr_zero(left), samples) / static_cast<float>(std::popcount(mask));
  }
  return centroids;
}

}  // namespace

void MaskedRasterizer::find_places(const Drawable& drawable, const kernels::Triangles& triangles,
                                   const kernels::Target& target) {
  static const std::array<glm::vec2, 16> of_one = centroids_of(1), of_four = centroids_of(4);
  const auto& centroids = target.samples == 1 ? of_one : of_four;
  const glm::vec2 origin = glm::vec2(0, target.rows.top) - list_.view.center;
  const uint32_t width = target.width;
  places_.resize(layers_.size());
  TrianglePlace* place = places_.data();
  WeightPlanes planes{};
  uint32_t latest = UINT32_MAX;
  for (const Layer& layer : layers_) {
    const uint32_t triangle = triangles.id[layer.id] - drawable.first_id, pixel = layer.pixel;
    if (std::exchange(latest, triangle) != triangle) planes = planes_of(list_.view, drawable, triangle);
    const glm::vec2 at = origin + glm::vec2(pixel % width, pixel / width) + centroids[layer.mask];
    const Lanes products = planes.x * at.x + planes.y * at.y - planes.z, per_sum = 1 / spread<2>(products);
    const Lanes weights = products * per_sum;
    const Lanes steps = __builtin_shufflevector(planes.x, planes.y, 0, 1, 4, 5) -
                        shuffle<0, 1, 0, 1>(weights) * __builtin_shufflevector(planes.x, planes.y, 2, 2, 6, 6);
    *place++ = {triangle, {weights[0], weights[1]}, to_vector(steps * per_sum)};
  }
}

size_t MaskedRasterizer::rasterize(size_t drawable, const kernels::Triangles& triangles,
                                   const kernels::Target& target) {
  kernels::Triangles numbered = triangles;
  std::iota(std::begin(numbered.id), std::end(numbered.id), 0);
  kernels::Target as_layers = target;
  as_layers.kind = Step::Kind::layers;
  as_layers.layers = &layers_;
  layers_.clear();
  const size_t tested = kernels::rasterize(numbered, as_layers);
  if (layers_.empty()) return tested;

  find_places(list_.drawables[drawable], triangles, target);
  opacities_.resize(places_.size());
  test_(drawable, places_, opacities_.data());
  size_t whole = 0;
  for (size_t i = 0; i < layers_.size(); ++i) {
    layers_[whole] = layers_[i];
    opacities_[whole] = opacities_[i];
    whole += opacities_[i] > 0.5f / 255;
  }

  // With one sample to a pixel, the other three lanes are the next pixels, which rows are padded to hold.
  const uint32_t width = target.width;
  const size_t round_down = target.samples == 1 ? ~size_t{3} : ~size_t{0};
  for (size_t n = 0; n < whole; ++n) {
    const Layer& layer = layers_[n];
    const uint32_t pixel = layer.pixel, row = pixel / width, i = layer.id;
    const size_t sample = size_t{pixel % width} * target.samples, first = sample & round_down,
                 at = row * target.stride + first;
    const Lanes x = triangles.x[0][i] - load<Lanes>(target.sample_x + first),
                y = triangles.y[0][i] - load<Lanes>(target.rows_y[row]);
    const Lanes depth = min_lanes(Lanes{} + triangles.nearest[i],
                                  triangles.depth[i] - (x * triangles.depth_dx[i] + y * triangles.depth_dy[i])),
                old_depth = load<Lanes>(target.depths + at);
    if (target.kind == Step::Kind::layers) {
      // Where it is as good as opaque, its core has been drawn at this very depth.
      const unsigned of_core = opacities_[n] >= core_opacity ? collect(depth == old_depth) >> (sample - first) : 0;
      if (const unsigned mask = layer.mask & ~of_core) target.layers->push_back({pixel, mask, triangles.id[i]});
      continue;
    }
    const IntLanes id = IntLanes{} + static_cast<int>(triangles.id[i]), old_id = load<IntLanes>(target.ids + at);
    const IntLanes wins =
        lanes_in(layer.mask << (sample - first)) & ((depth > old_depth) | ((depth == old_depth) & (id > old_id)));
    const Lanes new_depth = wins ? depth : old_depth;
    const IntLanes new_id = wins ? id : old_id;
    std::memcpy(target.depths + at, &new_depth, sizeof new_depth);
    if (target.kind == Step::Kind::nearest) std::memcpy(target.ids + at, &new_id, sizeof new_id);
  }
  return tested;
}

}  // namespace farframe
