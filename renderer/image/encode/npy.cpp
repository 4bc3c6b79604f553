#include <fmt/format.h>

#include "renderer/image/encode.h"

namespace farframe {

std::string npy_header(std::string_view type, std::initializer_list<int> shape) {
  constexpr size_t prefix = 10, alignment = 64;
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", "));
  text.append(alignment - 1 - (prefix + text.size()) % alignment, ' ').push_back('\n');
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(text.size()) + '\0' + text;
}

}  // namespace farframe
