#include "renderer/geometry/beads/surface.h"

#include <algorithm>

#include "base/parallel.h"
#include "renderer/geometry/beads/line_grid.h"
#include "renderer/geometry/beads/strips.h"

// A print has millions of lines, most of them hidden or far smaller than a pixel. So its triangles are made for one
// size of pixel, in four steps:
//
//  1. Layers that are thinner than a pixel merge into slabs, and lines into straight spans.
//  2. A flood through a coarse grid finds the spans that may be seen from outside.
//  3. Rays within each slab find the sides that no neighbour covers.
//  4. Those sides, and the tops and bottoms, become strips.
//
// A sloping wall is a staircase, whose light treads and dark risers would beat against the pixels. So where layers are
// too fine to show, step 3 also finds how far the wall moves from each slab to the next. Ramps then cover the treads,
// and all of the wall has the normal of the surface that was sliced.
namespace farframe {
namespace {

using Shape = BeadSide::Shape;
using Crossing = std::optional<LineGrid::Crossing>;

// What all pieces share.
struct Recipe {
  const Mesh& toolpath;
  const BeadDetail& detail;
  std::span<const Slab> slabs;
  float bead_width;
  float tolerance;
  bool leaves_out_hidden;

  bool has_ramps() const { return detail.wall_relief == 0; }
};

// A place on the toolpath itself, since a span strays too far from it to give a slope.
struct Probe {
  glm::vec3 point;
  glm::vec2 right;
};

Probe probe_at(const Mesh& toolpath, const Span& span, float share) {
  float left = share * span.length;
  for (size_t line = span.lines.first; line < span.lines.end; ++line) {
    const glm::vec3 from = toolpath.position_at(2 * line), way = toolpath.position_at(2 * line + 1) - from;
    const float step = length(glm::vec2(way));
    if (left < step) return {from + way * (left / step), right_of(way) / step};
    left -= step;
  }
  return {span.to, right_of(span.direction())};
}

// Chooses the faces of one slab after another, upward.
class FaceChooser {
 public:
  FaceChooser(const Recipe& recipe, size_t first_slab) : recipe_(recipe), slab_(first_slab) {
    if (recipe.has_ramps()) load(own_, slab_ - 1);
    load(above_, slab_);
  }

  void choose_next(std::vector<BeadFaces>& faces) {
    std::swap(below_, own_);
    std::swap(own_, above_);
    load(above_, slab_ + 1);
    const std::vector<Span>& spans = recipe_.slabs[slab_++].spans;
    faces.resize(spans.size());
    for (size_t i = 0; i < spans.size(); ++i) {
      if (spans[i].is_seen) faces[i] = faces_of(spans[i]);
    }
  }

 private:
  struct Neighbour {
    LineGrid lines;
    float height = 0;  // Of the slab. 0 if there is none.
  };

  // Where the same wall is in the next slabs. Their heights are measured from this one.
  struct Wall {
    Crossing above, below;
    float lean;
    bool overhangs = false;  // By more than half a bead.
  };

  void load(Neighbour& neighbour, size_t index) const {
    neighbour.height = 0;
    if (index >= recipe_.slabs.size() || !(recipe_.has_ramps() || recipe_.leaves_out_hidden)) return;
    const Mesh& toolpath = recipe_.toolpath;
    const Slab& slab = recipe_.slabs[index];
    // A layer's grid takes memory in step with its number of lines.
    const auto count = static_cast<float>(slab.layer->line_count);
    const float side = std::max(toolpath.bounds.size().x, toolpath.bounds.size().y);
    neighbour.height = slab.height();
    const float cell =
        std::max({2 * recipe_.bead_width, side / (8 + 4 * std::sqrt(count)), slab.layer->length / (16384 + count)});
    neighbour.lines.reset(toolpath.bounds, cell, recipe_.bead_width / 10);
    for (const Span& span : slab.spans) {
      for (size_t line = span.lines.first; span.is_seen && line < span.lines.end; ++line)
        neighbour.lines.add(toolpath.position_at(2 * line), toolpath.position_at(2 * line + 1));
    }
  }

  // Whether a face that is covered at the probes counts as hidden. A very long one may be bare between them.
  bool may_leave_out(const Span& span) const { return recipe_.leaves_out_hidden && span.length < 20 * span.bead.x; }

  BeadFaces faces_of(const Span& span) const {
    BeadFaces faces{.has_bottom = span.is_seen_from_below};
    if (own_.height == 0) return faces;
    const bool is_long = span.length > 6 * std::max(span.bead.x, recipe_.detail.pixel);
    const Probe first = probe_at(recipe_.toolpath, span, is_long ? 0.2f : 0.5f);
    const std::array probes{first, is_long ? probe_at(recipe_.toolpath, span, 0.8f) : first};
    const std::span<const Probe> used = std::span(probes).first(is_long ? 2 : 1);
    for (size_t side = 0; side < 2; ++side) faces.sides[side] = side_of(span, side, used);
    // A steep ramp has the next slab right behind it.
    const auto is_steep = [&](float run) { return run > 0 && run < span.bead.x; };
    for (const auto& [shape, slopes] : faces.sides) {
      if (shape == Shape::sloped && slopes[0].lower.x > 0) faces.has_bottom = false;
      if (is_steep(slopes[0].upper.x) && is_steep(slopes[1].upper.x) && may_leave_out(span)) faces.has_top = false;
    }
    // An inner wall lies under the next.
    const auto is_under_line = [&](const Probe& probe) {
      const Crossing line = above_.lines.first_crossing(probe.point, probe.right, -span.bead.x / 2, span.bead.x / 2);
      return line && line->is_square && line->height - probe.point.z < 1.2f * above_.height;
    };
    const bool has_sides = faces.sides[0].shape != Shape::none || faces.sides[1].shape != Shape::none;
    if (!has_sides && above_.height > 0 && !span.is_seen_from_above && may_leave_out(span))
      faces.has_top = !std::ranges::all_of(used, is_under_line);
    return faces;
  }

  BeadSide side_of(const Span& span, size_t side, std::span<const Probe> probes) const {
    if (!span.is_seen_from_side[side])
      return {span.is_seen_from_above || span.is_seen_from_below ? Shape::riser : Shape::none};
    const float sign = side == 0 ? 1 : -1;
    const auto is_covered = [&](const Probe& probe) {
      return own_.lines.first_crossing(probe.point, sign * probe.right, 0.3f * span.bead.x, 1.15f * span.bead.x)
          .has_value();
    };
    if (std::ranges::all_of(probes, is_covered)) return {may_leave_out(span) ? Shape::none : Shape::riser};
    if (!recipe_.has_ramps()) return {};

    const Wall first = wall_at(probes[0].point, -sign * probes[0].right, span);
    const Wall last = probes.size() == 1 ? first : wall_at(probes[1].point, -sign * probes[1].right, span);
    if (!(first.below && last.below) && !(first.above && last.above)) return {};
    const bool overhangs = first.overhangs || last.overhangs;
    return {overhangs ? Shape::overhanging : Shape::sloped, {slope_of(first, overhangs), slope_of(last, overhangs)}};
  }

  // A ramp goes further inward than the wall does, so that it meets the next slab however the two have been simplified.
  // It stops short of that slab's far face, which may show.
  BeadSide::Slope slope_of(const Wall& wall, bool overhangs) const {
    const auto run = [&](float setback) { return std::max(0.f, setback) + 2 * recipe_.tolerance; };
    BeadSide::Slope slope{wall.lean};
    if (wall.above) slope.upper = {run(wall.lean * wall.above->height), 0.9f * wall.above->height};
    if (wall.below) slope.lower.x = run(-wall.lean * wall.below->height);
    // The side of the slab below may slant inward as well.
    if (wall.below && overhangs)
      slope.lower += glm::vec2(0.3f * std::min(slope.lower.x, recipe_.bead_width), 0.25f * below_.height);
    return slope;
  }

  // A ray goes inward from just outside the bead, through the slab above and the one below. Where that slab is set
  // back, the first line that it meets is the same wall. Where that slab juts far out, the ray starts inside it and
  // meets some inner line at once. So a far crossing is the one to trust.
  Wall wall_at(const glm::vec3& point, const glm::vec2& inward, const Span& span) const {
    constexpr float widest_tread_in_pixels = 8;
    const float width = span.bead.x, edge = 0.45f * width, near = 2 * width;
    const float widest = near + widest_tread_in_pixels * std::min(recipe_.detail.pixel, width);
    // Only a solid layer has a wide tread. A line of infill may well lie far from the next.
    const auto is_solid_at = [&](float distance) {
      return own_.lines.first_crossing(point, inward, distance - 0.7f * width, distance + width).has_value();
    };
    const auto find = [&](const LineGrid& lines) {
      Crossing found = lines.first_crossing(point, inward, -width, near);
      if (found || !is_solid_at(width)) return found;
      found = lines.first_crossing(point, inward, near, widest);
      return found && is_solid_at(found->distance + width / 2) ? found : std::nullopt;
    };
    const auto wall_in = [&](const Neighbour& neighbour, float sign, float height) -> Crossing {
      Crossing found = neighbour.height > 0 ? find(neighbour.lines) : std::nullopt;
      if (!found || !found->is_square) return std::nullopt;
      found->height = sign * (found->height - point.z);
      return found->height > 0.3f * height && found->height < 1.7f * height ? found : std::nullopt;
    };
    const Crossing above = wall_in(above_, 1, above_.height), below = wall_in(below_, -1, own_.height);
    const bool is_far_above = above && above->distance > edge, is_far_below = below && below->distance > edge;
    if (is_far_above && !(is_far_below && below->distance < above->distance))
      return {above, below, above->distance / above->height};
    if (is_far_below) return {above, below, -below->distance / below->height, true};
    return {above, below, above && below ? (above->distance - below->distance) / (above->height + below->height) : 0};
  }

  const Recipe& recipe_;
  size_t slab_;
  Neighbour below_, own_, above_;
};

size_t seen_count(const Slab& slab) {
  return std::ranges::count_if(slab.spans, &Span::is_seen);
}

MeshPtr make_piece(const Recipe& recipe, size_t begin, size_t end) {
  Mesh surface{.origin = recipe.toolpath.origin, .is_drawn_as_given = true};
  size_t spans = 0;
  for (size_t slab = begin; slab < end; ++slab) spans += seen_count(recipe.slabs[slab]);
  surface.positions.reserve(8 * spans);
  surface.normals.reserve(8 * spans);
  surface.indices.reserve(24 * spans);
  FaceChooser chooser(recipe, begin);
  std::vector<BeadFaces> faces;
  for (size_t slab = begin; slab < end; ++slab) {
    chooser.choose_next(faces);
    add_strips(recipe.toolpath, recipe.slabs[slab].spans, faces, recipe.detail, recipe.tolerance, surface);
  }
  Warnings none;
  return finish_mesh(std::move(surface), none);
}

// The first slab of each piece, and then the end.
std::vector<size_t> cut_into_pieces(std::span<const Slab> slabs) {
  std::vector<size_t> counts(slabs.size()), starts{0};
  size_t total = 0;
  for (size_t i = 0; i < slabs.size(); ++i) total += counts[i] = seen_count(slabs[i]);
  const size_t size = std::max<size_t>(2000, total / 16);
  for (size_t i = 0, count = 0; i < slabs.size(); ++i) {
    count += counts[i];
    if (count < size && i + 1 < slabs.size()) continue;
    starts.push_back(i + 1);
    count = 0;
  }
  return starts;
}

}  // namespace

glm::vec2 typical_bead(std::span<const ToolpathLayer> layers) {
  const auto median = [&](int axis) {
    std::vector<float> values;
    for (const ToolpathLayer& layer : layers) values.push_back(layer.bead[axis]);
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    return values[values.size() / 2];
  };
  return {median(0), median(1)};
}

std::vector<MeshPtr> make_bead_surface(const Mesh& toolpath, std::span<const ToolpathLayer> layers,
                                       const BeadDetail& detail) {
  const float width = typical_bead(layers).x, tolerance = std::min(detail.pixel / 4, width / 4);
  // A slab that is thicker than the solid layers under a top surface could pass over them all. Only a very coarse
  // picture risks that.
  const float safe_slab = std::clamp(0.4f * detail.pixel, 1.5f * width, 2.25f * width);
  const float thickest_slab = detail.wall_relief > 0 ? 0 : std::min(1.4f * detail.pixel, safe_slab);
  std::vector<Slab> slabs = make_slabs(toolpath, layers, thickest_slab, tolerance);

  size_t spans = 0;
  float length = 0;
  for (const Slab& slab : slabs) {
    spans += slab.spans.size();
    length += slab.layer->length;
  }
  // The flood takes a very narrow slot for solid, which a close view could show.
  const bool leaves_out_hidden = !detail.shows_inside && spans > (detail.wall_relief > 0 ? 60'000 : 15'000);
  if (leaves_out_hidden) {
    constexpr float most_cells_across = 320, most_cells_along_path = 1e8;
    // Every cell under a solid surface must hold a line, even if those run aslant.
    const float cell = std::max({1.6f * width, 1.5f * detail.pixel, toolpath.bounds.longest_side() / most_cells_across,
                                 length / most_cells_along_path});
    find_seen_spans(slabs, toolpath.bounds, cell, detail.pixel < width / 2 ? 3 * width : width);
  }

  const Recipe recipe{toolpath, detail, slabs, width, tolerance, leaves_out_hidden};
  const std::vector<size_t> starts = cut_into_pieces(slabs);
  std::vector<MeshPtr> pieces(starts.size() - 1);
  parallel_for(pieces.size(), [&](size_t i) { pieces[i] = make_piece(recipe, starts[i], starts[i + 1]); });
  std::erase_if(pieces, [](const MeshPtr& piece) { return piece->primitive_count() == 0; });
  return pieces;
}

}  // namespace farframe
