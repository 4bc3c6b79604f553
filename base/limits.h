#pragma once

#include <cstddef>

// Past any of these, input is refused with `limit_exceeded`. docs/server.md lists them.
namespace farframe::limits {

constexpr int picture_side = 16384;
constexpr int texture_side = 16384;
// All of a picture's textures together: in their files, and at the sizes that the picture needs.
constexpr size_t texture_pixels = size_t{1} << 33;
constexpr size_t decoded_texture_pixels = size_t{1} << 30;
constexpr size_t primitives = 150'000'000;  // Triangles, lines and points, counting each instance.
constexpr size_t nodes = 2'000'000;         // Counting each instance.
constexpr int node_depth = 256;
constexpr int json_depth = 600;  // A node takes two levels: its object and its list of children.
constexpr size_t json_bytes = size_t{512} << 20;
constexpr size_t lights = 128;
constexpr size_t shadowing_lights = 15;  // Later ones cast no shadow, with a warning.
constexpr size_t views = 100'000;
constexpr size_t unpacked_bytes = size_t{8} << 30;

}  // namespace farframe::limits
