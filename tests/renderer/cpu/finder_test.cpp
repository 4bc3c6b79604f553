#include "renderer/cpu/find/finder.h"

#include <random>
#include <set>

#include <gtest/gtest.h>

#include "vector_widths.h"

namespace farframe {
namespace {

// From specks to triangles that leave the picture and pass behind the camera.
Drawable scatter(std::mt19937& random, int triangles, Winding culled) {
  std::uniform_real_distribution<float> between(-1, 1);
  const auto vector = [&] { return glm::vec3{between(random), between(random), between(random)}; };
  Mesh mesh;
  for (int i = 0; i < triangles; ++i) {
    const glm::vec3 centre = vector();
    const float size = i % 12 == 0 ? 2.5f : std::pow(10.f, between(random) - 1);
    for (int corner = 0; corner < 3; ++corner) mesh.positions.push_back(centre + vector() * size);
  }
  Warnings warnings;
  return {.mesh = finish_mesh(std::move(mesh), warnings), .offset = {0, 0, -1.8}, .culled = culled};
}

struct Sight {
  uint32_t nearest = 0;
  std::set<uint32_t> layers;
};

// Casts a ray at every triangle. The first drawable is solid and the second is see-through. Empty if rounding could
// change the answer.
std::optional<Sight> cast(const DrawList& list, const glm::vec2& place) {
  constexpr double margin = 1e-3;
  const View& view = list.view;
  const glm::dvec3 eye = view.unproject(place, 0), ahead = glm::dvec3(view.unproject(place, 1)) - eye;
  Sight sight;
  double nearest = view.far;
  for (const Drawable& drawable : list.drawables) {
    for (uint32_t i = 0; i < drawable.mesh->primitive_count(); ++i) {
      const glm::vec3* corners = &drawable.mesh->positions[size_t{3} * i];
      const glm::dvec3 a = drawable.place(corners[0]), ab = corners[1] - corners[0], ac = corners[2] - corners[0];
      const glm::dmat3 axes(ab, ac, -ahead);
      if (drawable.culled == (determinant(axes) > 0 ? Winding::counter_clockwise : Winding::clockwise)) continue;
      const glm::dvec3 met = inverse(axes) * (eye - a);
      const double inside = std::min({met.x, met.y, 1 - met.x - met.y, met.z - view.near, nearest - met.z});
      if (std::abs(inside) < margin) return std::nullopt;
      if (inside < 0) continue;
      if (&drawable == &list.drawables.back()) {
        sight.layers.insert(drawable.first_id + i);
      } else {
        nearest = met.z;
        sight.nearest = drawable.first_id + i;
      }
    }
  }
  return sight;
}

std::vector<Band> find_bands(const DrawList& list) {
  std::vector<Band> bands((list.view.height + Band::most_rows - 1) / Band::most_rows);
  EXPECT_TRUE(
      find_triangles(list, {0, list.view.height}, [&](size_t i, Band&& band) { bands.at(i) = std::move(band); }));
  return bands;
}

Sight found_in(const Band& band, int samples, int width, int x, int row, int sample) {
  Sight sight;
  if (!band.ids.empty() && x >= band.left && x < band.right)
    sight.nearest = band.ids[row * band.stride + static_cast<size_t>(x) * samples + sample];
  for (const Layer& layer : band.layers) {
    if (layer.pixel == row * width + x && (layer.mask >> sample & 1) != 0) sight.layers.insert(layer.id);
  }
  return sight;
}

TEST(Finder, FindsWhatRaysFind) {
  constexpr int width = 29, height = 21, solids = 30;
  int compared = 0, covered = 0, layered = 0;
  for (int seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto culled = static_cast<Winding>(seed % 3);
    const View view{.perspective = seed % 2 == 0,
                    .width = width,
                    .height = height,
                    .focal = {13, -12},
                    .center = {15, 10},
                    .near = 0.6,
                    .far = 2.6};
    DrawList list{view, seed % 4 < 2 ? 1 : 4, {{Step::Kind::nearest, 0, 1}, {Step::Kind::layers, 1, 2}}};
    list.add(scatter(random, solids, culled));
    list.add(scatter(random, 6, culled));
    const std::vector<Band> bands = find_bands(list);
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width, y = i / width, sample = static_cast<int>(random() % list.samples);
      const auto expected = cast(list, glm::vec2(x, y) + sample_position(sample, list.samples));
      if (!expected) continue;
      const Band& band = bands.at(y / Band::most_rows);
      const Sight found = found_in(band, list.samples, width, x, y - band.top, sample);
      ASSERT_EQ(std::tie(found.nearest, found.layers), std::tie(expected->nearest, expected->layers))
          << "seed " << seed << ", pixel " << x << ", " << y;
      ++compared;
      covered += found.nearest != 0;
      layered += !found.layers.empty();
    }
  }
  EXPECT_GT(compared, 12 * width * height * 0.95);
  EXPECT_GT(covered, compared / 5);
  EXPECT_GT(layered, compared / 30);
}

// Enough triangles for several rounds, so that most are tested against what hides them.
TEST(Finder, FindsTheSameWithEveryWidthOfVectorAsWithOneTriangleAtATime) {
  constexpr int width = 83, height = 50, triangles = 4000;
  std::mt19937 random(1);
  const View view{.width = width, .height = height, .focal = {40, -40}, .center = {41, 25}, .near = 0.6, .far = 9};
  const Drawable all = scatter(random, triangles, Winding::none);
  DrawList together{view, 4, {{Step::Kind::nearest, 0, 1}}}, apart{view, 4};
  together.add(all);
  for (size_t i = 0; i < triangles; ++i) {
    Warnings warnings;
    const glm::vec3* corners = &all.mesh->positions[3 * i];
    apart.add({.mesh = finish_mesh({.positions = {corners, corners + 3}}, warnings), .offset = all.offset});
    apart.steps.push_back({Step::Kind::nearest, i, i + 1});
  }
  const auto ids_in = [&](const DrawList& list) {
    std::vector<uint32_t> ids;
    for (const Band& band : find_bands(list)) {
      for (int i = 0; i < band.rows * width * 4; ++i)
        ids.push_back(found_in(band, 4, width, i / 4 % width, i / 4 / width, i % 4).nearest);
    }
    return ids;
  };
  expect_ids_with_every_width([&] { return ids_in(together); }, ids_in(apart), 50);
}

}  // namespace
}  // namespace farframe
