#pragma once

#include "renderer/cpu/trace/ray_scene.h"

// Ambient occlusion from a third of a ray for each pixel. A ray from the camera places a probe on the surface at each
// crossing of a coarse grid, and four more leave from there toward the panorama's light. Neighbouring probes share out
// one even spread of rays and are then averaged, as pixels are in denoise.h. The shader blends the four around a point
// (after Ward, Rubinstein and Clear, "A Ray Tracing Solution for Diffuse Interreflection", 1988).
//
// Nothing here waits for the picture, so the CPU still finishes each band in one go, and GL can use the probes too.
namespace farframe {

// Each half is read as one vector.
struct Probe {
  glm::vec3 position{1e9f};  // One that meets nothing is too far off to count.
  float occlusion = 0;       // The share of a matte surface's light that is hidden.
  glm::vec3 normal{0};       // Its triangle's, on the side that is seen.
  int pattern = 0;
};

// For each crossing of the frame's ProbeGrid, a position and its occlusion.
std::vector<glm::vec4> find_probes(const Frame& frame, const RayScene& scene);

}  // namespace farframe
