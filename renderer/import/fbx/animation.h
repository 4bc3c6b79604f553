#pragma once

#include "renderer/import/fbx/document.h"
#include "renderer/scene/model.h"

namespace farframe::fbx {

// Lists the file's animation stacks in `model`, but for empty ones. If the options give a time, sets the objects'
// properties as the chosen stack has them that long after its start.
void animate(const ModelOptions& options, Document& document, Model& model);

}  // namespace farframe::fbx
