#pragma once

#include "protocol/json/json.h"
#include "renderer/import/files/folder.h"

namespace farframe {

struct SceneFile {
  Json document;
  std::unique_ptr<Folder> bundle;  // The zip or form that it came in, if any.
  std::string path;                // Its place there.
};

// The scene that a file is, or that is the only .json at the top of a zip or form. Empty for a model.
// Throws `invalid_json`.
std::optional<SceneFile> find_scene(const Bytes& file);

}  // namespace farframe
