#pragma once

#include "renderer/import/files/folder.h"
#include "renderer/scene/model.h"

namespace farframe {

class UnpackBudget;

// What import_model hands to the reader of one format.
struct ModelFile {
  Bytes bytes;
  std::string path;
  const ModelOptions& options;
  Folder& folder;
  // What the whole upload may still unpack to, for formats that are archives.
  std::shared_ptr<UnpackBudget> budget;
};

}  // namespace farframe
