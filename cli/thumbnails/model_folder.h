#pragma once

#include <map>

#include "base/descriptor.h"
#include "cli/thumbnails/item.h"

namespace farframe {

// What a model's pictures depend on: each file that was asked for, found or not, with a stamp that changes when the
// file does. Paths start at the root. One that ends in "/" stands for the names in that folder.
using Reads = std::map<std::string, std::string>;

// The files round one model of a library. It notes all that is read through it.
class ModelFolder {
 public:
  ModelFolder(std::filesystem::path root, std::string model) : root_(std::move(root)), model_(std::move(model)) {}

  Descriptor open_model();
  // Throws unless it lies under the root or under the model's own folder.
  Descriptor open_companion(const std::string& path) const;
  // The names in a folder, as DiskFolder wants them, less those that can't be a companion's.
  std::vector<std::string> names_in(const std::string& folder);
  // Call it before the file is read, so that a change meanwhile shows next time.
  void note(const std::string& path);

  const Reads& reads() const { return reads_; }

 private:
  // The folder that `path` must stay in, and its place there.
  std::pair<std::filesystem::path, std::filesystem::path> locate(const std::string& path) const;
  std::string stamp_of_names(const std::string& folder) const;

  std::filesystem::path root_;
  std::string model_;
  Reads reads_;
};

// The key of a folder's names among Reads.
std::string listing_key(const std::string& folder);

// Splits text whose every field is ended by a zero byte.
std::vector<std::string> zero_ended_fields(std::string_view text);

}  // namespace farframe
