#pragma once

#include <functional>

#include "renderer/scene/mesh.h"

// Levels of detail for meshes of points and of lines. Lengths are in the mesh's own units. Each function returns
// early, with a useless result, once `is_wasted` holds.
namespace farframe {

// A cloud's points, cut into compact pieces and ordered so that any level of a piece is a run from its start. Level n
// has one point in each occupied cell of a grid that halves the cloud's cube n times.
struct CloudLevels {
  static constexpr int finest = 21;

  struct Piece {
    Box<float> box;
    uint32_t first;
    std::array<uint32_t, finest + 2> counts;  // By level. The last is of all its points.
  };

  // How many of a piece's points leave no occupied cell of at most this size empty.
  uint32_t count_for(const Piece& piece, float cell_size) const;

  float cube_size = 0;
  std::vector<Piece> pieces;
  Buffer<glm::vec3> positions;
  Buffer<uint32_t> vertices;  // Where each of those is in the mesh.
};

CloudLevels make_cloud_levels(const Mesh& mesh, const std::function<bool()>& is_wasted);

// Each cluster of a mesh of lines, with fewer and fewer of the joints where one line goes on from the last. Ends, and
// joints where the colour or the normal does not just blend on, always stay. UVs are not looked at.
struct LineLevels {
  struct Level {
    uint32_t first, count;  // In lines.
    float error;            // No joint is farther than this from the line that replaces it.
  };

  std::vector<std::array<Level, 5>> clusters;  // From the mesh's own lines to the coarsest.
  Buffer<uint32_t> indices;                    // The mesh's own lines come last.
  Buffer<glm::vec3> positions;                 // For each index before those.
};

LineLevels make_line_levels(const Mesh& mesh, const std::function<bool()>& is_wasted);

}  // namespace farframe
