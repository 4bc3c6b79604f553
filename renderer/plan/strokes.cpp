#include "renderer/plan/strokes.h"

#include <cmath>

#include "base/parallel.h"
#include "renderer/plan/eye_dome.h"
#include "renderer/plan/frustum.h"

namespace farframe {
namespace {

constexpr size_t fewest_for_levels = 100'000, fewest_to_thin = 4096;

// How long a pixel is at the nearest corner of a box, in the mesh's own units.
class PixelLength {
 public:
  PixelLength(const Drawable& drawable, const View& view)
      : drawable_(drawable), toward_eye_(transpose(drawable.linear)[2]), is_perspective_(view.perspective) {
    const glm::mat3& linear = drawable.linear;
    at_unit_distance_ = 1 / (view.focal.x * std::max({length(linear[0]), length(linear[1]), length(linear[2])}));
  }

  float at(const Box<float>& box) const {
    const float distance = -drawable_.place(box.center()).z - dot(abs(toward_eye_), box.size()) / 2;
    return at_unit_distance_ * (is_perspective_ ? distance : 1);
  }

 private:
  const Drawable& drawable_;
  glm::vec3 toward_eye_;
  bool is_perspective_;
  float at_unit_distance_;
};

Strokes own_primitives(const Mesh& mesh) {
  const auto corners = static_cast<uint32_t>(mesh.primitive), count = static_cast<uint32_t>(mesh.primitive_count());
  Strokes strokes{.corners = corners, .count = count, .indices = mesh.indices.empty() ? nullptr : mesh.indices.data()};
  const uint32_t size = Mesh::cluster_corners / corners;
  strokes.runs.reserve(mesh.clusters.size());
  for (uint32_t first = 0; first < count; first += size)
    strokes.runs.push_back({first, std::min(size, count - first), &mesh.clusters[first / size]});
  return strokes;
}

Strokes strokes_along(const MeshPtr& mesh, const Edges& edges) {
  Strokes strokes{
      .corners = 2, .count = static_cast<uint32_t>(edges.indices.size() / 2), .indices = edges.indices.data()};
  uint32_t first = 0;
  for (size_t i = 0; i < mesh->clusters.size(); first = edges.cluster_ends[i++]) {
    if (edges.cluster_ends[i] > first)
      strokes.runs.push_back({first, edges.cluster_ends[i] - first, &mesh->clusters[i]});
  }
  return strokes;
}

Strokes plan_edges(const MeshPtr& mesh, Kept& kept) {
  return strokes_along(mesh, kept.edges.find_or_make(mesh, [&] { return distinct_edges(*mesh); }));
}

Strokes plan_lines(const Drawable& drawable, const View& view, const StrokeStyle& style, Kept& kept) {
  constexpr float most_error_in_pixels = 0.25f;
  const Mesh& mesh = *drawable.mesh;
  const bool wants_levels =
      style.may_use_levels && mesh.primitive_count() >= fewest_for_levels && mesh.uvs[0].empty() && mesh.uvs[1].empty();
  const auto levels = wants_levels ? kept.line_levels.find_or_start(drawable.mesh) : nullptr;
  if (!levels) return own_primitives(mesh);

  Strokes strokes{.corners = 2,
                  .count = static_cast<uint32_t>(levels->indices.size() / 2),
                  .indices = levels->indices.data(),
                  .copies = levels->positions,
                  .owner = levels};
  const PixelLength pixel(drawable, view);
  strokes.runs.reserve(mesh.clusters.size());
  for (size_t i = 0; i < mesh.clusters.size(); ++i) {
    const float allowed = most_error_in_pixels * pixel.at(mesh.clusters[i]);
    const auto& choices = levels->clusters[i];
    size_t level = choices.size() - 1;
    while (level > 0 && !(choices[level].error <= allowed)) --level;
    strokes.runs.push_back({choices[level].first, choices[level].count, &mesh.clusters[i]});
  }
  return strokes;
}

// Where in the picture's plane the mesh can lie.
Rectangle outline_of(const Drawable& drawable, const View& view) {
  const Box<float>& box = drawable.mesh->bounds;
  Rectangle outline{glm::vec2(INFINITY), glm::vec2(-INFINITY)};
  for (int i = 0; i < 8; ++i) {
    const glm::vec3 corner = drawable.place(mix(box.min, box.max, glm::bvec3(i & 1, i & 2, i & 4)));
    const glm::vec2 place = view.project(corner);
    if (!(view.divisor(corner) > 0) || !is_finite(place)) return {glm::vec2(-INFINITY), glm::vec2(INFINITY)};
    outline = {min(outline.low, place - 1.f), max(outline.high, place + 1.f)};
  }
  return outline;
}

// The points that a grid holds, with a run for each row.
Strokes points_in(const PointGrid& grid, const Strokes& all, const Mesh& mesh) {
  struct Copies {
    Buffer<uint32_t> vertices;
    Buffer<glm::vec3> positions;
  };
  const uint32_t columns = grid.size.x, rows = grid.size.y, cells = columns * rows;
  const auto copies = std::make_shared<Copies>(Buffer<uint32_t>(cells), Buffer<glm::vec3>(cells));
  uint32_t* const vertices = copies->vertices.data();
  glm::vec3* const positions = copies->positions.data();
  Strokes held{.count = cells, .indices = vertices, .copies = copies->positions, .owner = copies};
  held.runs.resize(rows);
  parallel_runs(rows, 32, [&](size_t begin, size_t end) {
    for (auto row = static_cast<uint32_t>(begin); row < end; ++row) {
      const uint32_t first = row * columns;
      uint32_t next = first;
      for (size_t cell = first; cell < first + columns; ++cell) {
        vertices[next] = grid.point_in(cell);
        next += grid.holds_point(cell);
      }
      for (size_t i = first; i < next; ++i) {
        positions[i] = *all.position_at(mesh, vertices[i]);
        vertices[i] = all.vertex_at(vertices[i]);
      }
      held.runs[row] = {first, next - first, &mesh.bounds};
    }
  });
  std::erase_if(held.runs, [](const Strokes::Run& run) { return run.count == 0; });
  return held;
}

// Enough points that their discs still close up.
Strokes choose_points(const std::shared_ptr<const CloudLevels>& levels, const PixelLength& pixel, float point_size) {
  const float cell_in_pixels = std::min(0.55f * point_size, 1.5f);
  Strokes strokes{.count = static_cast<uint32_t>(levels->vertices.size()),
                  .indices = levels->vertices.data(),
                  .copies = levels->positions,
                  .owner = levels};
  for (const CloudLevels::Piece& piece : levels->pieces)
    strokes.runs.push_back({piece.first, levels->count_for(piece, cell_in_pixels * pixel.at(piece.box)), &piece.box});
  return strokes;
}

// A cloud with more points than it has pixels is thinned to the nearest in each pixel, which costs a few instructions
// a point. Only those are drawn.
Strokes plan_points(const Drawable& drawable, const View& view, const StrokeStyle& style, Kept& kept) {
  const Mesh& mesh = *drawable.mesh;
  Strokes strokes = own_primitives(mesh);
  const Rectangle outline = outline_of(drawable, view);
  // A point's shade depends on its neighbours.
  const float margin = std::ceil(style.width * (style.has_eye_dome ? 2.5f : 0.5f));
  const float most_area =
      std::min(outline.area(), Rectangle{glm::vec2(-margin), view.uncropped_size() + margin}.area());
  const bool is_thinned =
      style.hides_own && strokes.count >= fewest_to_thin && static_cast<float>(strokes.count) > most_area / 2;
  if (!is_thinned && !style.has_eye_dome) return strokes;

  const Rectangle part{max(outline.low, -margin), min(outline.high, glm::vec2(view.width, view.height) + margin)};
  if (!(part.area() > 0)) return {.corners = 1};
  if (is_thinned) {
    const bool wants_levels = style.may_use_levels && strokes.count >= fewest_for_levels;
    if (const auto levels = wants_levels ? kept.cloud_levels.find_or_start(drawable.mesh) : nullptr)
      strokes = choose_points(levels, PixelLength(drawable, view), style.width);
    if (const BoxCuller culler(make_frustum(view, part.low, part.high), drawable); !culler.is_inside(mesh.bounds))
      std::erase_if(strokes.runs, [&](const Strokes::Run& run) { return culler.is_outside(*run.box); });
    strokes = points_in(PointGrid(drawable, view, strokes, part, 1), strokes, mesh);
  }
  if (style.has_eye_dome) {
    const PointGrid grid(drawable, view, strokes, part, style.width);
    strokes.eye_dome = std::make_shared<EyeDome>(grid, view, style.width);
  }
  return strokes;
}

}  // namespace

std::shared_ptr<const Strokes> plan_strokes(const Drawable& drawable, const View& view, const StrokeStyle& style,
                                            Kept& kept) {
  const Primitive primitive = drawable.mesh->primitive;
  Strokes strokes = primitive == Primitive::triangles ? plan_edges(drawable.mesh, kept)
                    : primitive == Primitive::lines   ? plan_lines(drawable, view, style, kept)
                                                      : plan_points(drawable, view, style, kept);
  strokes.width = style.width;
  return std::make_shared<const Strokes>(std::move(strokes));
}

std::shared_ptr<const Strokes> plan_feature_edges(const Drawable& drawable, const Shot& shot, Kept& kept) {
  const Settings& settings = shot.scene.settings;
  const MeshPtr& mesh = drawable.mesh;
  const FeatureEdges& features = kept.feature_edges.find_or_make(
      mesh, [&] { return find_feature_edges(*mesh, settings.crease_angle); }, settings.crease_angle);
  const glm::dmat3 to_mesh = inverse(glm::dmat3(drawable.linear));
  const glm::vec4 eye = shot.view.perspective
                            ? glm::dvec4(glm::dvec3(drawable.pivot) - to_mesh * glm::dvec3(drawable.offset), 1)
                            : glm::dvec4(normalize(to_mesh[2]), 0);
  // A level of detail comes in pieces, whose borders are not the model's.
  const auto edges = std::make_shared<const Edges>(edges_to_draw(*mesh, features, eye, shot.stand_ins.empty()));
  Strokes strokes = strokes_along(mesh, *edges);
  strokes.owner = edges;
  const auto side = static_cast<float>(std::min(settings.output.width, settings.output.height));
  strokes.width = std::max(1.f, std::sqrt(side / 300)) * static_cast<float>(shot.magnification);
  return std::make_shared<const Strokes>(std::move(strokes));
}

float fitting_point_size(const Drawable& drawable, const View& view) {
  const Mesh& mesh = *drawable.mesh;
  const float pixel = view.pixel_size_at(drawable.place(mesh.bounds.center()));
  const float picture = std::min(view.uncropped_size().x, view.uncropped_size().y);
  const float across = pixel > 0 ? length(drawable.linear * mesh.bounds.size()) / pixel : picture;
  const float spacing = across / std::sqrt(static_cast<float>(mesh.primitive_count()));
  // A handful of points are marks, not a surface.
  const float largest = std::max(3.f, picture / 64);
  return across > 0 ? glm::clamp(1.7f * spacing, smallest_point_size, largest) : largest;
}

}  // namespace farframe
