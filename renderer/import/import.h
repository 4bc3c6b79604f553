#pragma once

#include "renderer/import/folder.h"
#include "renderer/scene/model.h"

namespace farframe {

// Reads a model file of any format. The content decides the format; `path`, the file's place in `folder`, is a hint
// and may be empty. Nothing but `folder` is read. The bytes are untrusted: what can't be drawn throws an Error.
Model import_model(const Bytes& file, const std::string& path, const ModelOptions& options, Folder& folder);

}  // namespace farframe
