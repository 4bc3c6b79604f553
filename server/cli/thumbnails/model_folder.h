#pragma once

#include <map>

#include "protocol/worker/descriptor.h"
#include "server/cli/thumbnails/item.h"

namespace farframe {

// What a model's pictures depend on: each file that was asked for, found or not, with a stamp that changes when the
// file does. Paths start at the root. The empty one stands for the list of files near the model.
using Reads = std::map<std::string, std::string>;

// The files round one model of a library. It notes all that is read through it.
class ModelFolder {
 public:
  ModelFolder(std::filesystem::path root, std::string model) : root_(std::move(root)), model_(std::move(model)) {}

  Descriptor open_model();
  // Throws unless it lies under the root or under the model's own folder.
  Descriptor open_companion(const std::string& path) const;
  // The files among which a misplaced companion is sought, each ended by a zero byte. They are those in and under the
  // model's folder and in folders of textures beside it, so that one model never wears another's texture.
  std::string list();
  // Call it before the file is read, so that a change meanwhile shows next time.
  void note(const std::string& path);

  const Reads& reads() const { return reads_; }

 private:
  std::filesystem::path root_;
  std::string model_;
  Reads reads_;
};

// Splits text whose every field is ended by a zero byte.
std::vector<std::string> zero_ended_fields(std::string_view text);

}  // namespace farframe
