#pragma once

#include "base/error.h"
#include "renderer/image/image.h"
#include "renderer/scene/vectors.h"

namespace farframe {

// What lies at the centre of each pixel, row by row from the top. Each is zero where nothing does.
struct SurfaceMaps {
  int width = 0;
  int height = 0;
  std::vector<float> depths;       // World units along the view axis.
  std::vector<glm::vec3> normals;  // In world space, facing the camera. Empty unless asked for.
  std::vector<uint32_t> ids;
  std::vector<uint8_t> is_hit;
};

// Pictures for a person to read. `background` is where nothing was hit.
// From white at the nearest point to dark grey at the farthest.
Image show_depths(const SurfaceMaps& maps, Pixel background);
// X, Y and Z from -1 to 1, as red, green and blue.
Image show_normals(const SurfaceMaps& maps, Pixel background);
// A colour for each id, far from those of the ids next to it.
Image show_ids(const SurfaceMaps& maps, Pixel background);

// Depths times `scale`. One that does not fit becomes 0, with a warning.
std::vector<uint16_t> quantize_depths(const SurfaceMaps& maps, double scale, Warnings& warnings);

}  // namespace farframe
