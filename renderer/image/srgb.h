#pragma once

#include <array>
#include <cstdint>

namespace farframe {

// Between 8-bit sRGB and 16-bit linear light. Every 8-bit value survives the round trip.
struct SrgbTables {
  std::array<uint16_t, 256> to_linear;
  std::array<uint8_t, 8192> from_linear;  // By the top 13 bits.

  uint8_t encode(uint32_t linear) const { return from_linear[linear >> 3]; }
};

const SrgbTables& srgb_tables();

}  // namespace farframe
