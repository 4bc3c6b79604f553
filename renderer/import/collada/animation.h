#pragma once

#include "renderer/import/collada/document.h"
#include "renderer/scene/model.h"

namespace farframe::collada {

// Lists the file's clips in `model`, or one animation of all its channels if it has no clip. If the options give a
// time, sets the numbers in the document as the chosen one has them then.
void animate(const ModelOptions& options, Document& document, Model& model);

}  // namespace farframe::collada
