#include "renderer/cpu/gather/stroke_fragments.h"

#include "renderer/cpu/find/seen_line.h"
#include "renderer/plan/eye_dome.h"

namespace farframe {
namespace {

struct StrokeFragment {
  uint32_t index, id, drawable;
  uint32_t vertices[2];  // The same twice for a point.
  const glm::vec3* positions[2];
  glm::vec2 place;
};

// Where on its stroke a fragment is.
struct Spot {
  float depth;                // As in kernels::depth_at.
  float share = 0;            // Of the way from the first vertex to the second.
  float share_per_pixel = 0;  // Along the line.
};

Spot spot_on_line(const View& view, const glm::vec3& from, const glm::vec3& to, float width, const glm::vec2& place) {
  SeenLine line{{view.project(from), view.project(to)},
                {kernels::depth_at(view, -from.z), kernels::depth_at(view, -to.z)},
                {0, 1}};
  const glm::vec2 reach = abs(line.places[0]) + abs(line.places[1]);
  if (!(-std::max(from.z, to.z) >= view.near && reach.x + reach.y < kernels::guard_band))
    line = cut_to_view(view, from, to, width).value_or(line);
  const glm::vec2 span = line.places[1] - line.places[0];
  const float squared = dot(span, span), per_squared = squared > 1e-12f ? 1 / squared : 0;
  const float seen = std::clamp(dot(place - line.places[0], span) * per_squared, 0.f, 1.f);
  const float depth = glm::mix(line.depths[0], line.depths[1], seen), whole = line.shares[1] - line.shares[0];
  // In perspective, the far half of a line takes less than half of its length in the picture.
  const float first = view.perspective ? line.depths[0] / depth : 1,
              second = view.perspective ? line.depths[1] / depth : 1;
  return {depth, line.shares[0] + whole * seen * second, whole * first * second * std::sqrt(per_squared)};
}

void interpolate(const StrokeFragment& fragment, const View& view, Fragments& fragments) {
  const DrawableRecord& record = fragments.table[fragment.drawable];
  const Drawable& drawable = *record.drawable;
  const Mesh& mesh = *drawable.mesh;
  const Strokes& strokes = *drawable.strokes;
  const uint32_t a = fragment.vertices[0], b = fragment.vertices[1];
  const glm::vec3 from = drawable.place(*fragment.positions[0]);
  Spot spot = strokes.are_lines()
                  ? spot_on_line(view, from, drawable.place(*fragment.positions[1]), strokes.width, fragment.place)
                  : Spot{kernels::depth_at(view, -from.z)};
  const auto blend = [&](const auto& values) { return mix(values[a], values[b], spot.share); };
  const auto output = [&](size_t attribute, const glm::vec4& value) {
    for (int part = 0; part < 4; ++part) fragments.values[attribute][part][fragment.index] = value[part];
  };
  fragments.ids[fragment.index] = fragment.id;
  fragments.drawables[fragment.index] = fragment.drawable;

  lift(spot.depth, view);
  // Turning a depth into a distance is the same sum as the other way.
  const glm::vec3 position = view.unproject(fragment.place, kernels::depth_at(view, spot.depth));
  output(position_attribute, {position, 0});
  glm::vec3 normal(0, 0, 1);
  if (record.normals) {
    const glm::vec3 given = record.surface->normal_matrix * blend(record.normals);
    // Like a surface, it is lit on the side that is seen.
    const float squared = dot(given, given), toward_eye = view.perspective ? -dot(given, position) : given.z;
    if (std::isnormal(squared)) normal = given * std::copysign(1 / std::sqrt(squared), toward_eye);
  }
  output(normal_attribute, {normal, 0});
  if (!record.has_colors_or_uvs) return;

  fragments.any_colors_or_uvs = true;
  Color color = mesh.colors.empty() ? record.surface->tint : record.surface->tint * blend(mesh.colors);
  if (strokes.eye_dome) color *= Color(glm::vec3(strokes.eye_dome->shade(view.project(from), -from.z)), 1);
  output(color_attribute, color);
  if (!record.is_textured) return;
  for (size_t set = 0; set < mesh.uvs.size(); ++set) {
    if (!record.group->uses_uvs[set]) continue;
    const glm::vec4 uv(blend(mesh.uvs[set]), abs(mesh.uvs[set][b] - mesh.uvs[set][a]) * spot.share_per_pixel);
    output(uv0_attribute + set, is_finite(uv) ? uv : glm::vec4(0));
  }
  // A stroke has no breadth to map a texture across, so any direction in its plane will do.
  const glm::vec3 aside = std::abs(normal.y) < 0.9f ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0);
  output(tangent_attribute, {normalize(cross(aside, normal)), 1});
}

}  // namespace

[[gnu::flatten]] void interpolate_with_strokes(Fragments& fragments, void (*interpolate_triangles)(Fragments&)) {
  const DrawList& list = fragments.table.frame().list;
  std::array<StrokeFragment, Fragments::capacity> found;
  size_t count = 0;
  uint32_t any_triangle = 0;
  for (uint32_t i = 0; i < fragments.count;) {
    const uint32_t drawable = list.drawable_of(fragments.ids[i]);
    const DrawableRecord& record = fragments.table[drawable];
    const Strokes* strokes = record.drawable->strokes.get();
    const Mesh& mesh = *record.drawable->mesh;
    if (!strokes) any_triangle = fragments.ids[i];
    for (; i < fragments.count && record.holds(fragments.ids[i]); ++i) {
      if (!strokes) continue;
      const size_t first = size_t{strokes->corners} * (fragments.ids[i] - record.first_id);
      const auto& place = fragments.values[position_attribute];
      const size_t last = first + strokes->corners - 1;
      const StrokeFragment& fragment =
          found[count++] = {i,
                            fragments.ids[i],
                            drawable,
                            {strokes->vertex_at(first), strokes->vertex_at(last)},
                            {strokes->position_at(mesh, first), strokes->position_at(mesh, last)},
                            {place[0][i], place[1][i]}};
      __builtin_prefetch(fragment.positions[0]);
      __builtin_prefetch(fragment.positions[1]);
      if (!mesh.colors.empty()) __builtin_prefetch(&mesh.colors[fragment.vertices[0]]);
      if (record.normals) __builtin_prefetch(record.normals + fragment.vertices[0]);
    }
  }
  const std::span strokes(found.data(), count);
  fragments.any_colors_or_uvs = false;
  if (any_triangle != 0) {
    // A triangle stands in for the strokes, which are then written over it.
    for (const StrokeFragment& fragment : strokes) fragments.ids[fragment.index] = any_triangle;
    interpolate_triangles(fragments);
  }
  const View view = list.view;
  for (const StrokeFragment& fragment : strokes) interpolate(fragment, view, fragments);
}

}  // namespace farframe
