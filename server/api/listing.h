#pragma once

#include <cmath>

#include "protocol/options.h"
#include "renderer/scene/text.h"

namespace farframe {

// What the `limit` of a paged list asks for.
inline size_t page_size(const OptionValues& options) {
  constexpr size_t usual = 100, largest = 1000;
  const auto given = options.find("limit");
  if (given == options.end()) return usual;
  const double number = parse_number(given->second).value_or(0);
  if (number < 1 || number > largest || number != std::floor(number)) {
    throw Error(ErrorCode::invalid_option, "limit: expected a whole number from 1 to {}, but found {}", largest,
                quote(given->second));
  }
  return static_cast<size_t>(number);
}

}  // namespace farframe
