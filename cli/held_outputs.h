#pragma once

#include "cli/local_files.h"

namespace farframe {

// Keeps new contents for files that exist, until it is known that nothing reads those. They wait on the disk, in one
// file with no name, so that they take no memory and a kill leaves nothing behind.
class HeldOutputs {
 public:
  struct Place {
    size_t start, size;
  };

  // The file is made in `folder` when it is first needed.
  explicit HeldOutputs(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Place hold(std::string_view content);
  std::string take(const Place& place) const;

 private:
  std::filesystem::path folder_;
  Descriptor file_;
};

}  // namespace farframe
