#include "renderer/image/srgb.h"

#include <cmath>

#include "renderer/scene/color.h"

namespace farframe {

const SrgbTables& srgb_tables() {
  static const SrgbTables tables = [] {
    SrgbTables made{};
    for (size_t i = 0; i < made.to_linear.size(); ++i) {
      made.to_linear[i] = static_cast<uint16_t>(std::lround(srgb_to_linear(static_cast<float>(i) / 255) * 65535));
    }
    for (size_t i = 0; i < made.from_linear.size(); ++i) {
      made.from_linear[i] = static_cast<uint8_t>(std::lround(linear_to_srgb((8.f * i + 3.5f) / 65535) * 255));
    }
    return made;
  }();
  return tables;
}

}  // namespace farframe
