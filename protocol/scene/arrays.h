#pragma once

#include "base/bytes.h"
#include "protocol/json/field.h"

// A mesh's arrays. Each may be a flat list, a list of tuples, or base64 of little-endian 32-bit values.
namespace farframe {

// A position may be a pair, with z = 0.
Buffer<glm::dvec3> read_positions(const Field& field);

// `count` is how many there must be, and `per` what there is one for.
Buffer<glm::vec3> read_normals(const Field& field, size_t count);
Buffer<glm::vec2> read_uvs(const Field& field, size_t count, std::string_view per);
// Three or four channels each. A list may also hold colours as strings.
Buffer<Color> read_colors(const Field& field, size_t count);

Buffer<uint32_t> read_indices(const Field& field, size_t vertex_count);

}  // namespace farframe
