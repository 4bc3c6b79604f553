#pragma once

#include "renderer/scene/node.h"

namespace farframe {

// For a format that has no way to say which axis is up: Z if the comments at the top of `text` name a program that
// builds upward along Z, and else nothing unless they say so in words.
std::optional<Axis> up_named_in(std::string_view text, std::span<const Instance> instances);

// Whether X and Y are a map's eastings and northings, and Z a height above the sea.
bool is_in_map_coordinates(std::span<const Instance> instances);

}  // namespace farframe
