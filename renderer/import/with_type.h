#pragma once

#include <cstddef>

namespace farframe {

// Calls `body` with a value of the type at `index` among those listed, so that a loop is compiled once for each type.
template <class First, class... Others, class Body>
auto with_type_at(size_t index, const Body& body) {
  if constexpr (sizeof...(Others) > 0) {
    if (index > 0) return with_type_at<Others...>(index - 1, body);
  }
  return body(First{});
}

}  // namespace farframe
