#pragma once

#include <map>

#include "renderer/scene/scene.h"

namespace farframe {

using ModelsByRoot = std::map<const Node*, const Model*>;

// Gives the scene its models' own camera and lights, where its settings ask for them, and its sheet_normal.
void use_model_extras(const ModelsByRoot& models, Scene& scene);

}  // namespace farframe
