#pragma once

#include "renderer/import/folder.h"
#include "renderer/scene/model.h"

namespace farframe {

// What import_model hands to the reader of one format.
struct ModelFile {
  Bytes bytes;
  std::string path;
  const ModelOptions& options;
  Folder& folder;
};

}  // namespace farframe
