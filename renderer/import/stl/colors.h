#pragma once

#include "base/bytes.h"
#include "renderer/scene/color.h"

// Two conventions put a 15-bit colour in the two bytes after each facet. Other programs leave junk there.
namespace farframe::stl {

struct Attributes {
  const unsigned char* first;
  size_t stride;
  size_t count;

  uint16_t operator[](size_t facet) const { return load<uint16_t>(first + facet * stride); }
};

// The colour of a whole file whose facets all have this attribute, if it has one.
std::optional<Color> overall_color(std::string_view header, uint16_t attribute);

// Three colours for each facet of a file whose attributes vary. Empty if they are not colours.
Buffer<Color> corner_colors(std::string_view header, const Attributes& attributes);

}  // namespace farframe::stl
