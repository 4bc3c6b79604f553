#pragma once

#include "renderer/scene/mesh.h"

// A toolpath is a mesh of lines with `beads`, in the order of printing. Its positions are the nozzle's, so a bead hangs
// below its line. A line has the bead and the colour of its second vertex.
namespace farframe {

// The lines at one height, or one turn of a spiral.
struct ToolpathLayer {
  struct Run {
    uint32_t first, end;
  };

  float top;
  glm::vec2 bead;  // The width and height of a typical one.
  float length = 0;
  uint32_t line_count = 0;
  std::vector<Run> runs;
};

// Heights that differ by less than this many millimetres are one.
constexpr float same_height = 0.002f;

// From the lowest to the highest.
std::vector<ToolpathLayer> find_layers(const Mesh& toolpath);

}  // namespace farframe
