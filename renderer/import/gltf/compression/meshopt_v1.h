#pragma once

#include <cstdint>
#include <span>

namespace farframe::gltf {

constexpr uint8_t meshopt_v1_signature = 0xA1;

// Decodes version 1 of KHR_meshopt_compression's attribute stream, which the meshoptimizer that Debian 12 and Ubuntu
// 24.04 ship can't. `stride` is a multiple of 4 from 4 to 256, and `out` holds a whole number of elements.
// The stream is untrusted; the result is false if it is damaged.
bool decode_meshopt_v1(std::span<const uint8_t> packed, size_t stride, std::span<uint8_t> out);

}  // namespace farframe::gltf
