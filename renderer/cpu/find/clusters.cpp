#include "renderer/cpu/find/clusters.h"

#include <numeric>

#include "base/parallel.h"
#include "base/simd/lanes.h"
#include "renderer/cpu/find/seen_line.h"
#include "renderer/plan/frustum.h"

namespace farframe {
namespace {

constexpr uint32_t cluster_size = Mesh::cluster_corners / 3;

// How far past its boxes a drawable can show. A line's width may be rounded up by a pixel.
float reach_in_pixels(const Drawable& drawable) {
  return drawable.strokes ? drawable.strokes->width / 2 + 1 : 0;
}

}  // namespace

std::vector<Cluster> clusters_in_view(const DrawList& list, const Step& step, Rows rows) {
  const auto frustum_within = [&](float margin) {
    return make_frustum(list.view, {-margin, rows.top - margin},
                        {list.view.width + margin, rows.top + rows.count + margin});
  };
  const Frustum frustum = frustum_within(1);
  std::vector<Cluster> clusters;
  for (auto i = static_cast<uint32_t>(step.begin); i < step.end; ++i) {
    const Drawable& drawable = list.drawables[i];
    const Mesh& mesh = *drawable.mesh;
    const BoxCuller culler(drawable.strokes ? frustum_within(reach_in_pixels(drawable) + 1) : frustum, drawable);
    if (culler.is_outside(mesh.bounds)) continue;
    const bool is_whole = culler.is_inside(mesh.bounds);
    const auto add = [&](uint32_t first, uint32_t size, const Box<float>& box) {
      if (is_whole || !culler.is_outside(box))
        clusters.push_back({i, drawable.first_id + first, size, -drawable.place(box.center()).z, &box});
    };
    if (drawable.strokes) {
      for (const Strokes::Run& run : drawable.strokes->runs) add(run.first, run.count, *run.box);
      continue;
    }
    for (uint32_t first = 0, count = drawable.id_count(); first < count; first += cluster_size)
      add(first, std::min(cluster_size, count - first), mesh.clusters[first / cluster_size]);
  }
  return clusters;
}

// A counting sort into buckets, whose limits come from a sample.
std::vector<std::vector<Cluster>> near_to_far(std::vector<Cluster> clusters) {
  constexpr size_t fewest = 24, buckets = 128;
  if (clusters.size() < 2) return {std::move(clusters)};
  std::array<float, buckets> limits{};
  for (size_t i = 0; i < buckets; ++i)
    limits[i] = std::min(std::numeric_limits<float>::max(), clusters[i * clusters.size() / buckets].distance);
  std::ranges::sort(limits);
  Buffer<uint8_t> chosen(clusters.size());
  std::array<size_t, buckets + 1> ends{};
  for (size_t i = 0; i < clusters.size(); ++i) {
    size_t bucket = 0;
    for (size_t half = buckets / 2; half > 0; half /= 2)
      bucket += half * (limits[bucket + half] <= clusters[i].distance);
    chosen[i] = static_cast<uint8_t>(bucket);
    ++ends[bucket + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Cluster> sorted(clusters.size());
  for (size_t i = 0; i < clusters.size(); ++i) sorted[ends[chosen[i]]++] = clusters[i];

  // More rounds cull more, but each has a cost of its own.
  const std::vector<size_t> percents = clusters.size() < fewest ? std::vector<size_t>{100}
                                       : clusters.size() < 2000 ? std::vector<size_t>{20, 50, 100}
                                                                : std::vector<size_t>{3, 12, 30, 60, 100};
  std::vector<std::vector<Cluster>> rounds;
  const Cluster* next = sorted.data();
  for (const size_t percent : percents) {
    const Cluster* end = sorted.data() + sorted.size() * percent / 100;
    rounds.emplace_back(std::exchange(next, end), end);
  }
  return rounds;
}

BlockDepths::BlockDepths(const View& view, Rows rows)
    : view_(view),
      rows_(rows),
      columns_(view.width / kernels::block_size + 1),
      depths_(columns_ * divide_up(rows.count, kernels::block_size) + 3, -INFINITY) {}

float* BlockDepths::row_at(int y) {
  return &depths_[(y - rows_.top) / kernels::block_size * columns_];
}

bool BlockDepths::hides(const DrawList& list, const Cluster& cluster) const {
  return hides(list.drawables[cluster.drawable], cluster.box->center(), cluster.box->size() / 2.f, 5);
}

bool BlockDepths::hides(const Drawable& drawable, const glm::vec3& middle, const glm::vec3& half, int splits) const {
  const glm::mat3 spans(abs(drawable.linear[0]) * half.x, abs(drawable.linear[1]) * half.y,
                        abs(drawable.linear[2]) * half.z);
  const glm::vec3 centre = drawable.place(middle);
  // With a little to spare for rounding.
  const glm::vec3 reach = spans[0] + spans[1] + spans[2] + 1e-5f * std::abs(centre.z);
  if (!(-centre.z - reach.z > view_.near)) return false;
  const glm::vec2 a = view_.project(centre + reach), b = view_.project(centre - reach);
  const glm::vec2 c = view_.project(centre + reach * glm::vec3(1, 1, -1)),
                  d = view_.project(centre - reach * glm::vec3(1, 1, -1));
  const float margin = reach_in_pixels(drawable);
  const glm::vec2 low = max(min(min(a, b), min(c, d)) - margin, glm::vec2(0, rows_.top));
  const glm::vec2 high =
      min(max(max(a, b), max(c, d)) + margin, glm::vec2(view_.width, rows_.top + rows_.count) - 0.01f);
  if (!is_finite(low + high)) return false;
  if (low.x > high.x || low.y > high.y) return true;

  const glm::ivec2 first = (glm::ivec2(low) - glm::ivec2(0, rows_.top)) / kernels::block_size;
  const glm::ivec2 last = (glm::ivec2(high) - glm::ivec2(0, rows_.top)) / kernels::block_size;
  float nearest = kernels::depth_at(view_, -centre.z - reach.z);
  if (drawable.strokes) lift(nearest, view_);
  bool is_hidden = true;
  for (int y = first.y; is_hidden && y <= last.y; ++y) {
    const float* row = &depths_[y * columns_];
    for (int x = first.x; x <= last.x; x += 4)
      is_hidden &= collect((load<Lanes>(row + x) <= nearest) & (IntLanes{0, 1, 2, 3} <= last.x - x)) == 0;
  }
  if (is_hidden || splits == 0 || std::max(high.x - low.x, high.y - low.y) < 40) return is_hidden;

  // A long, slanting box is nearer at one end than what hides its other end.
  const glm::vec3 lengths = glm::vec3(1) * spans;
  glm::vec3 shift(0);
  const int axis = lengths.x > lengths.y && lengths.x > lengths.z ? 0 : lengths.y > lengths.z ? 1 : 2;
  shift[axis] = half[axis] / 2;
  return hides(drawable, middle - shift, half - shift, splits - 1) &&
         hides(drawable, middle + shift, half - shift, splits - 1);
}

}  // namespace farframe
