#pragma once

#include "renderer/scene/model.h"

namespace farframe {

// Works out what a person would call the model. The other parts are marked as strays, with a warning if they can be
// seen, and a mesh that holds both kinds is split. Also sets `sheet_normal`. `instances` is the model, flattened, and
// is not empty.
void find_subject(Model& model, std::vector<Instance> instances);

}  // namespace farframe
