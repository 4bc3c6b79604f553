#include "renderer/plan/strokes.h"

#include <random>

#include <gtest/gtest.h>

#include "renderer/cpu/find/finder.h"
#include "vector_widths.h"

namespace farframe {
namespace {

constexpr int width = 61, height = 50;

// From specks to lines that leave the picture and pass behind the camera. Neighbours are near, so clusters are small.
Mesh scatter(std::mt19937& random, Primitive primitive, int count) {
  std::uniform_real_distribution<float> between(-1, 1);
  const auto vector = [&] { return glm::vec3{between(random), between(random), between(random)}; };
  Mesh mesh{.primitive = primitive};
  glm::vec3 centre(0);
  for (int i = 0; i < count; ++i) {
    if (count < 100 || i % 384 == 0) centre = vector();
    const float size = i % 1000 < 3 ? 2.5f : 0.3f;
    for (int corner = 0; corner < static_cast<int>(primitive); ++corner)
      mesh.positions.push_back(centre + vector() * size);
  }
  return mesh;
}

DrawList list_of(const View& view, int samples, Mesh mesh, float stroke_width) {
  Warnings warnings;
  Kept kept;
  Drawable drawable{.mesh = finish_mesh(std::move(mesh), warnings), .offset = {0, 0, -1.8}};
  drawable.strokes = plan_strokes(drawable, view, {.width = stroke_width}, kept);
  DrawList list{view, samples, {{Step::Kind::nearest, 0, 1}}};
  list.add(drawable);
  return list;
}

std::vector<uint32_t> ids_in(const DrawList& list) {
  const size_t row_size = size_t{width} * list.samples;
  std::vector<uint32_t> ids(row_size * height);
  EXPECT_TRUE(find_triangles(list, {0, height}, [&](size_t /*i*/, Band&& band) {
    for (int row = 0; row < band.rows && !band.ids.empty(); ++row) {
      for (int i = band.left * list.samples; i < band.right * list.samples; ++i)
        ids[(band.top + row) * row_size + i] = band.ids[row * band.stride + i];
    }
  }));
  return ids;
}

// Measures the distance to every stroke. Empty if rounding, or the evening of a line's width, could change the answer.
std::optional<uint32_t> nearest_at(const DrawList& list, const glm::vec2& place, double doubt) {
  const View& view = list.view;
  const Drawable& drawable = list.drawables[0];
  const size_t corners = drawable.strokes->corners;
  uint32_t found = 0;
  double nearest = view.far;
  for (uint32_t i = 0; i < drawable.id_count(); ++i) {
    glm::vec3 a = drawable.place(drawable.mesh->positions[corners * i]),
              b = drawable.place(drawable.mesh->positions[corners * i + corners - 1]);
    if (a.z > b.z) std::swap(a, b);
    if (-a.z < view.near) continue;
    if (-b.z < view.near) b = mix(a, b, (-view.near - a.z) / (b.z - a.z));
    const glm::vec2 span = view.project(b) - view.project(a), offset = place - view.project(a);
    const float share = corners == 1 ? 0 : glm::clamp(dot(offset, span) / dot(span, span), 0.f, 1.f);
    const double inside = drawable.strokes->width / 2 - length(offset - span * share);
    const double distance = view.perspective ? -1 / glm::mix(1 / a.z, 1 / b.z, share) : -glm::mix(a.z, b.z, share);
    if (inside < -doubt) continue;
    if (inside < doubt || std::abs(distance - nearest) < 1e-4) return std::nullopt;
    if (distance > nearest) continue;
    nearest = distance;
    found = drawable.first_id + i;
  }
  return found;
}

View view_of(bool perspective) {
  return {.perspective = perspective,
          .width = width,
          .height = height,
          .focal = {25, -25},
          .center = {30, 24},
          .near = 0.6,
          .far = 9};
}

TEST(Strokes, CoverTheSamplesWithinTheirRadius) {
  int compared = 0, covered = 0;
  for (int seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    const bool are_lines = seed % 2 == 0;
    const int samples = seed < 4 ? 1 : 4;
    const DrawList list = list_of(view_of(seed % 4 < 2), samples,
                                  scatter(random, are_lines ? Primitive::lines : Primitive::points, 15), 7);
    const std::vector<uint32_t> ids = ids_in(list);
    for (int pixel = 0; pixel < width * height; ++pixel) {
      const int sample = static_cast<int>(random() % samples), x = pixel % width, y = pixel / width;
      const auto expected =
          nearest_at(list, glm::vec2(x, y) + sample_position(sample, samples), are_lines ? 0.26 / samples : 1e-3);
      if (!expected) continue;
      ASSERT_EQ(ids[pixel * samples + sample], *expected) << "seed " << seed << ", pixel " << x << ", " << y;
      ++compared;
      covered += *expected != 0;
    }
  }
  EXPECT_GT(compared, 8 * width * height * 0.9);
  EXPECT_GT(covered, compared / 10);
}

// Enough for several rounds, so that most are tested against what hides them. A step of one round tests nothing.
TEST(Strokes, AreFoundTheSameWithEveryWidthOfVectorAsWithNoCulling) {
  for (const Primitive primitive : {Primitive::points, Primitive::lines}) {
    for (const float stroke_width : {1.f, 5.f}) {
      std::mt19937 random(2);
      const DrawList together = list_of(view_of(true), 4, scatter(random, primitive, 12'000), stroke_width);
      DrawList apart{together.view, 4};
      for (const Strokes::Run& run : together.drawables[0].strokes->runs) {
        Drawable drawable = together.drawables[0];
        const size_t corners = drawable.strokes->corners;
        drawable.strokes = std::make_shared<Strokes>(
            Strokes{.width = stroke_width,
                    .corners = drawable.strokes->corners,
                    .count = run.count,
                    .copies = std::span(drawable.mesh->positions).subspan(corners * run.first),
                    .runs = {{0, run.count, &drawable.mesh->bounds}}});
        apart.steps.push_back({Step::Kind::nearest, apart.drawables.size(), apart.drawables.size() + 1});
        apart.add(drawable);
      }
      expect_ids_with_every_width([&] { return ids_in(together); }, ids_in(apart), 300);
    }
  }
}

}  // namespace
}  // namespace farframe
