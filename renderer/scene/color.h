#pragma once

#include <optional>
#include <string_view>

#include "renderer/scene/vectors.h"

namespace farframe {

// Linear light, with straight alpha.
using Color = glm::vec4;

float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);

// From sRGB channels and alpha, each from 0 to 1.
Color from_srgb(const glm::vec4& encoded);
Color from_srgb8(unsigned char red, unsigned char green, unsigned char blue, unsigned char alpha = 255);

// Reads 3, 4, 6 or 8 hex digits with or without "#", a CSS name, or 3 or 4 numbers from 0 to 1 between commas.
std::optional<Color> parse_color(std::string_view text);

}  // namespace farframe
