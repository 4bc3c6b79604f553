#pragma once

#include <algorithm>
#include <span>

#include "renderer/scene/view.h"

namespace farframe {

// One side of a triangle, by how its corners run in the picture.
enum class Winding { none, clockwise, counter_clockwise };

// SketchUp and others store each face twice, back to back, with a material for each side. The two lie at the same depth
// but for rounding. So the back of a face is pushed away by a little more than that, and the side that faces the viewer
// wins.
namespace back_face_bias {
constexpr float fraction_of_depth = 1.f / (1 << 18);
constexpr float pixels_of_slope = 0.01f;
}  // namespace back_face_bias

struct EyeDome;

// Lines or points between a mesh's vertices, whose width is in pixels at any distance.
struct Strokes {
  // Neighbours, which are culled as one.
  struct Run {
    uint32_t first, count;
    const Box<float>* box;
  };

  bool are_lines() const { return corners == 2; }
  uint32_t vertex_at(size_t corner) const { return indices ? indices[corner] : static_cast<uint32_t>(corner); }
  const glm::vec3* position_at(const Mesh& mesh, size_t corner) const {
    return corner < copies.size() ? &copies[corner] : mesh.positions.data() + vertex_at(corner);
  }

  float width = 1;
  uint32_t corners = 1;               // Of each.
  uint32_t count = 0;                 // Only those in `runs` are drawn, or may be read.
  const uint32_t* indices = nullptr;  // Null means the vertices in order.
  // The positions of the first corners, if any. Reading these in order is quicker than picking them from a large mesh.
  std::span<const glm::vec3> copies;
  std::shared_ptr<const void> owner;  // Of the indices and the copies, unless they last as long as the mesh.
  std::vector<Run> runs;              // In any order.
  std::shared_ptr<const EyeDome> eye_dome;
};

// Most of a blended leaf is wholly clear or wholly opaque. So its core, where it is at least this opaque, is first
// drawn as a masked solid, which hides what is behind it. Only its fringe is left to make layers.
constexpr float core_opacity = 0.99f;

// A mesh placed in view space.
struct Drawable {
  MeshPtr mesh;
  // A position goes to linear * (position - pivot) + offset. The pivot keeps a far-off mesh precise.
  glm::mat3 linear{1};
  glm::vec3 pivot{0};
  glm::vec3 offset{0};
  Winding culled = Winding::none;  // The side that is not drawn.
  Winding biased = Winding::none;  // The side that gets the back face bias.
  uint32_t first_id = 0;           // Its triangles are numbered from here. No triangle has the id 0.
  bool is_masked = false;          // It has holes, where its material's opacity is 0.

  // If there are any, they are drawn and numbered in place of triangles.
  std::shared_ptr<const Strokes> strokes;
  // The sections that cross it, in view space. A point p is left where dot(plane, (p, 1)) >= 0 for each.
  std::span<const glm::dvec4> sections;

  glm::vec3 place(const glm::vec3& position) const { return linear * (position - pivot) + offset; }
  uint32_t id_count() const { return strokes ? strokes->count : static_cast<uint32_t>(mesh->primitive_count()); }
};

// A place on one of a drawable's triangles.
struct TrianglePlace {
  uint32_t triangle;
  glm::vec2 weights;  // Of its second and third corners.
  glm::vec4 steps;    // How they change for a pixel right, and then for one down.
};

// A run of drawables and what is done with the samples that they cover.
struct Step {
  enum class Kind {
    nearest,       // The nearest triangle takes the sample. Of equals, the later does.
    depth,         // Only depth is drawn.
    cover,         // Every triangle takes the sample, and depth is left alone.
    layers,        // Each triangle that is not behind the depth so far becomes a Layer.
    cover_layers,  // Every triangle becomes a Layer.
  };

  Kind kind;
  size_t begin, end;
  float slope_bias = 0;  // Depth is pushed back by this many pixels of each triangle's slope.
  bool clears_depth = false;
};

struct DrawList {
  View view;
  int samples = 4;  // In a pixel: 1 or 4.
  std::vector<Step> steps;
  std::vector<Drawable> drawables;  // In order of id.
  std::vector<uint32_t> first_ids;  // Theirs, packed closely for the search.
  bool has_strokes = false;
  bool with_centres = false;  // Whether each pixel's centre is found beside its four samples. Not for strokes.

  // Numbers its triangles on from the last drawable's.
  void add(Drawable drawable) {
    drawable.first_id = drawables.empty() ? 1 : first_ids.back() + drawables.back().id_count();
    has_strokes |= drawable.strokes != nullptr;
    first_ids.push_back(drawable.first_id);
    drawables.push_back(std::move(drawable));
  }

  // A binary search with no branch to guess wrong.
  uint32_t drawable_of(uint32_t id) const {
    size_t first = 0;
    for (size_t left = first_ids.size(); left > 1; left -= left / 2)
      first += first_ids[first + left / 2] <= id ? left / 2 : 0;
    return static_cast<uint32_t>(first);
  }
};

// Where a sample lies within its pixel: the centre, or a rotated grid. It is nudged so that an edge through round
// coordinates has it on one side.
inline glm::vec2 sample_position(int sample, int samples) {
  constexpr float grid[4][2] = {{0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};
  const glm::vec2 nudge(1 / 1024.f, 1 / 3072.f);
  return (samples == 1 ? glm::vec2(0.5f) : glm::vec2(grid[sample][0], grid[sample][1])) + nudge;
}

struct Rows {
  int top;
  int count;
};

}  // namespace farframe
