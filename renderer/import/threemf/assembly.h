#pragma once

#include "renderer/import/threemf/document.h"
#include "renderer/import/threemf/project.h"
#include "renderer/scene/node.h"

namespace farframe::threemf {

// The tree of the given build items of `root`. It reads the other parts that they need, and only those.
NodePtr assemble(Document root, std::span<const Reference> items, const Project& project, const Package& package,
                 Folder& zip, Warnings& warnings);

}  // namespace farframe::threemf
