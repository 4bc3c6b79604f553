#pragma once

#include <span>

#include "renderer/import/ply/layout.h"
#include "renderer/scene/color.h"

namespace farframe::ply {

bool has_colors(const Table& table);

// A row's colour as written, with NaN for what it lacks. The table has colours.
inline Color raw_color(const Table& table, size_t row) {
  return {table.at(Role::red, row), table.at(Role::green, row), table.at(Role::blue, row),
          table[Role::alpha].values.empty() ? NAN : table.at(Role::alpha, row)};
}

// Makes all the raw colours of an element linear. Files run them up to 1, 255 or 65535, whatever their type.
void convert_colors(std::span<const std::span<Color>> runs, const Element& element);

}  // namespace farframe::ply
