#include "renderer/import/gcode/guesses.h"

#include <algorithm>
#include <unordered_set>

#include "base/parallel.h"
#include "renderer/import/gcode/printer.h"

namespace farframe::gcode {
namespace {

struct Lines {
  size_t first, end;
};

float height_of(const Mesh& toolpath, size_t line) {
  return toolpath.position_at(2 * line + 1).z;
}

Lines level_from(const Mesh& toolpath, size_t first) {
  size_t end = first;
  while (end < toolpath.primitive_count() && std::abs(height_of(toolpath, end) - height_of(toolpath, first)) < 0.02f)
    ++end;
  return {first, end};
}

Lines path_from(const Mesh& toolpath, size_t first) {
  size_t end = first + 1;
  while (end < toolpath.primitive_count() && toolpath.indices[2 * end] == toolpath.indices[2 * end - 1]) ++end;
  return {first, end};
}

Box<float> box_of(const Mesh& toolpath, Lines lines) {
  Box<float> box;
  for (size_t corner = 2 * lines.first; corner < 2 * lines.end; ++corner) box.add(toolpath.position_at(corner));
  return box;
}

double length_of(const Mesh& toolpath, Lines lines) {
  double length = 0;
  for (size_t line = lines.first; line < lines.end; ++line)
    length += distance(toolpath.position_at(2 * line), toolpath.position_at(2 * line + 1));
  return length;
}

// The cells of the bed that a layer's lines pass over, where they are near its outline.
class Footprint {
 public:
  Footprint(const Mesh& toolpath, Lines layer, Lines below)
      : toolpath_(toolpath),
        box_(box_of(toolpath, layer)),
        cell_size_(static_cast<float>(std::max(0.2, length_of(toolpath, {below.first, layer.end}) / most_cells))) {
    for_each_cell(layer, [&](const glm::ivec2& cell) { cells_.insert(key_of(cell)); });
  }

  // A skirt or a brim reaches past the layer, and little of it lies under a line.
  bool is_clear_of(Lines path) const {
    const Box<float> own = box_of(toolpath_, path);
    const glm::vec3 beyond = max(own.max - box_.max, box_.min - own.min);
    if (std::max(beyond.x, beyond.y) < 0.3f) return false;
    size_t count = 0, covered = 0;
    for_each_cell(path, [&](const glm::ivec2& cell) {
      bool is_covered = false;
      for (int i = 0; i < 9; ++i) is_covered |= cells_.contains(key_of(cell + glm::ivec2(i % 3, i / 3) - 1));
      ++count;
      covered += is_covered;
    });
    return 4 * covered < count;
  }

 private:
  static constexpr double most_cells = 2e5;

  static int64_t key_of(const glm::ivec2& cell) { return cell.x * int64_t{10'000'019} + cell.y; }

  template <class Visit>
  void for_each_cell(Lines lines, const Visit& visit) const {
    for (size_t line = lines.first; line < lines.end; ++line) {
      const glm::vec2 from = toolpath_.position_at(2 * line) / cell_size_,
                      to = toolpath_.position_at(2 * line + 1) / cell_size_;
      const int steps = static_cast<int>(distance(from, to)) + 1;
      for (int i = 0; i < steps; ++i) visit(floor(mix(from, to, static_cast<float>(i) / static_cast<float>(steps))));
    }
  }

  const Mesh& toolpath_;
  Box<float> box_;
  float cell_size_;
  std::unordered_set<int64_t> cells_;
};

bool is_loop(const Mesh& toolpath, Lines path) {
  return length_of(toolpath, path) > 8 &&
         distance(toolpath.position_at(2 * path.first), toolpath.position_at(2 * path.end - 1)) < 0.25f;
}

}  // namespace

bool drop_purge_line_and_skirt(Mesh& toolpath) {
  constexpr int most_levels = 4;
  size_t kept = 0;
  // A purge line may lie at heights of its own, before the first layer.
  for (int i = 0; i < most_levels; ++i) {
    const Lines level = level_from(toolpath, kept), next = level_from(toolpath, level.end);
    if (next.end == toolpath.primitive_count()) break;
    const Footprint footprint(toolpath, next, level);
    size_t clear = level.first;
    bool has_loop = false;
    while (clear < level.end) {
      const Lines path = path_from(toolpath, clear);
      // A path that climbs out of its level is a spiral.
      if (path.end > level.end || !footprint.is_clear_of(path)) break;
      has_loop |= is_loop(toolpath, path);
      clear = path.end;
    }
    // A whole layer of loops is the foot of something that narrows.
    if (clear == level.end && has_loop) break;
    kept = clear;
    if (clear < level.end) break;
  }
  toolpath.indices.erase(toolpath.indices.begin(), toolpath.indices.begin() + static_cast<ptrdiff_t>(2 * kept));
  return kept > 0;
}

void rest_on_bed(Mesh& toolpath) {
  const float top = height_of(toolpath, 0);
  if (top <= 0.03f || top > 1.2f) return;
  for (size_t vertex = toolpath.indices[0], last = toolpath.indices[2 * level_from(toolpath, 0).end - 1];
       vertex <= last; ++vertex) {
    glm::vec2& bead = toolpath.beads[vertex];
    bead = {std::max(0.f, bead.x - rounding_width * bead.y) * bead.y / top + rounding_width * top, top};
  }
}

void mend_widths(std::span<Body> bodies, bool may_be_thicker) {
  std::vector<glm::vec2> sample;
  for (const Body& body : bodies) {
    const Buffer<glm::vec2>& beads = body.toolpath.beads;
    for (size_t i = beads.size() - 1; i < beads.size(); i -= beads.size() / 101 + 1) sample.push_back(beads[i]);
  }
  std::ranges::sort(sample, {}, [](const glm::vec2& bead) { return bead.x; });
  const glm::vec2 typical = sample[sample.size() / 2];
  constexpr auto thicker = static_cast<float>(2.85 / usual_filament_diameter);
  const float gain = may_be_thicker && typical.x < std::max(0.21f, 1.05f * typical.y) ? thicker * thicker : 1;
  const auto scaled = [&](const glm::vec2& bead) { return bead.x * gain - rounding_width * bead.y * (gain - 1); };
  const float widest = 4 * scaled(typical);
  for (Body& body : bodies) {
    Buffer<glm::vec2>& beads = body.toolpath.beads;
    parallel_runs(beads.size(), 1 << 16, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) beads[i].x = std::max(0.01f, std::min(scaled(beads[i]), widest));
    });
  }
}

}  // namespace farframe::gcode
