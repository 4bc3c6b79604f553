#pragma once

#include "renderer/import/ply/layout.h"
#include "renderer/scene/mesh.h"

namespace farframe::ply {

// The triangles or the lines of one element. Every index is in range.
struct Faces {
  Primitive primitive = Primitive::triangles;
  Buffer<uint32_t> corners;
  // Each of these may be empty.
  Buffer<glm::vec2> uvs;      // For each corner.
  Buffer<Color> colors;       // For each triangle or line.
  Buffer<uint32_t> textures;  // For each triangle or line.
};

// Reads an element of polygons, triangle strips or edges. A polygon with two corners is a line.
std::vector<Faces> read_faces(const Body& body, const Layout& layout, size_t element,
                              std::span<const glm::vec3> positions, Warnings& warnings);

}  // namespace farframe::ply
