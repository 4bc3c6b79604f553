#include "renderer/geometry/beads/spans.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/parallel.h"
#include "renderer/geometry/beads/outside_grid.h"

namespace farframe {
namespace {

// A layer that is much longer than the one on it holds a top surface, which must not be lost.
bool can_stand_for(const ToolpathLayer& upper, float bottom, const ToolpathLayer& lower) {
  return std::abs(bottom - lower.top) < 0.25f * lower.bead.y && lower.length < 1.3f * upper.length &&
         upper.length < 2 * lower.length;
}

// From the top down, so that the last layer is drawn as it is. So is the first, which shows from below.
std::vector<Slab> merge_layers(std::span<const ToolpathLayer> layers, float most_height) {
  std::vector<Slab> slabs;
  float bottom = 0;
  for (const ToolpathLayer& layer : std::views::reverse(layers)) {
    const float height = slabs.empty() ? INFINITY : slabs.back().layer->top - layer.top + layer.bead.y;
    if (height <= most_height && &layer != layers.data() && can_stand_for(*slabs.back().layer, bottom, layer)) {
      slabs.back().least_height = height;
    } else {
      slabs.push_back({&layer, 0, {}});
    }
    bottom = layer.top - layer.bead.y;
  }
  std::ranges::reverse(slabs);
  return slabs;
}

// A path of length L between points that are D apart lies within an ellipse, so it strays from the straight line by at
// most sqrt(L * L - D * D) / 2. That takes one test for each line.
void add_spans(const Mesh& mesh, ToolpathLayer::Run run, float tolerance, Slab& slab) {
  const double most_excess = 4.0 * tolerance * tolerance;
  const auto start_of = [&](uint32_t line) { return mesh.vertex_at(size_t{2} * line); };
  const auto end_of = [&](uint32_t line) { return mesh.vertex_at(size_t{2} * line + 1); };
  uint32_t last_vertex = UINT32_MAX;
  for (uint32_t line = run.first; line < run.end;) {
    const uint32_t first = line, start = start_of(line);
    uint32_t end = end_of(line);
    const glm::dvec3 from = mesh.positions[start];
    const glm::vec2 bead = mesh.beads[end];
    double length = distance(from, glm::dvec3(mesh.positions[end])), area = length * bead.x;
    for (++line; line < run.end && start_of(line) == end; ++line) {
      const uint32_t next = end_of(line);
      const glm::dvec3 to = mesh.positions[next];
      const double step = distance(to, glm::dvec3(mesh.positions[end])), longer = length + step;
      if (longer * longer - dot(to - from, to - from) > most_excess) break;
      const glm::vec2 change = abs(mesh.beads[next] - bead);
      if (std::max(change.x, change.y) > 2 * tolerance + 0.05f * bead.x) break;
      if (!mesh.colors.empty() && mesh.colors[next] != mesh.colors[end]) break;
      length = longer;
      area += step * mesh.beads[next].x;
      end = next;
    }
    const float across = distance(glm::vec2(from), glm::vec2(mesh.positions[end]));
    if (!(across > 1e-5f)) continue;
    slab.spans.push_back({.from = from,
                          .to = mesh.positions[end],
                          .bead = {area / length, std::max(bead.y, slab.least_height)},
                          .length = across,
                          .lines = {first, line},
                          .is_joined = start == last_vertex});
    last_vertex = end;
  }
}

void look_around(Span& span, const OutsideGrid& grid, int reach) {
  const float cell = grid.cell_size();
  const glm::vec3 up(0, 0, cell), down(0, 0, span.bead.y);
  const glm::vec3 aside(right_of(span.direction()) * (cell * (0.5f + static_cast<float>(reach))), 0);
  span.is_seen = span.is_seen_from_above = span.is_seen_from_below = false;
  span.is_seen_from_side = {false, false};
  const int count = static_cast<int>(span.length / (2 * cell)) + 1;
  const glm::vec3 step = (span.to - span.from) / static_cast<float>(count);
  for (int i = 0; i < count; ++i) {
    const glm::vec3 point = span.from + step * (static_cast<float>(i) + 0.5f), base = point - down;
    if (!grid.is_near_outside(point) && !grid.is_near_outside(base)) continue;
    span.is_seen = true;
    span.is_seen_from_above |= grid.is_outside(point + up) || grid.is_outside(point + 2.f * up);
    span.is_seen_from_below |= grid.is_outside(base - up) || grid.is_outside(base - 2.f * up);
    span.is_seen_from_side[0] |= grid.is_near_outside(point + aside);
    span.is_seen_from_side[1] |= grid.is_near_outside(point - aside);
  }
}

}  // namespace

std::vector<Slab> make_slabs(const Mesh& toolpath, std::span<const ToolpathLayer> layers, float most_height,
                             float tolerance) {
  std::vector<Slab> slabs = merge_layers(layers, most_height);
  parallel_runs(slabs.size(), 8, [&](size_t begin, size_t end) {
    for (Slab& slab : std::span(slabs).subspan(begin, end - begin)) {
      slab.spans.reserve(slab.layer->line_count / 4);
      for (const ToolpathLayer::Run run : slab.layer->runs) add_spans(toolpath, run, tolerance, slab);
    }
  });
  return slabs;
}

void find_seen_spans(std::span<Slab> slabs, const Box<float>& bounds, float cell_size, float depth) {
  OutsideGrid grid(bounds, cell_size);
  const auto for_each_span = [&](const auto& use) {
    parallel_runs(slabs.size(), 8, [&](size_t begin, size_t end) {
      for (Slab& slab : slabs.subspan(begin, end - begin)) std::ranges::for_each(slab.spans, use);
    });
  };
  for_each_span([&](const Span& span) { grid.fill(span.from, span.to, span.bead.y); });
  const int reach = std::max(1, static_cast<int>(std::lround(depth / cell_size)));
  grid.flood(reach);
  for_each_span([&](Span& span) { look_around(span, grid, reach); });
}

}  // namespace farframe
