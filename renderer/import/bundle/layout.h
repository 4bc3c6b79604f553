#pragma once

#include "renderer/scene/model.h"

namespace farframe {

struct NamedModel {
  std::string name;
  Model model;
};

// Stands models that are not empty upright on one floor, in rows, at their true relative sizes. The result keeps the
// up axis, unit and format that they share, and their warnings.
Model lay_out(std::span<const NamedModel> models);

}  // namespace farframe
