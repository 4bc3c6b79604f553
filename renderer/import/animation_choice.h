#pragma once

#include "base/choice.h"
#include "renderer/scene/model.h"

namespace farframe {

// Names the file's unnamed animations by their numbers, and returns the one that the options pose the model in. Empty
// for the pose that the file stores.
inline std::optional<size_t> choose_animation(const ModelOptions& options, std::vector<std::string>& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = std::to_string(i);
  }
  const size_t chosen = options.animation ? choose_by_name_or_number("animation", *options.animation, names, 0) : 0;
  return options.time && !names.empty() ? std::optional(chosen) : std::nullopt;
}

}  // namespace farframe
