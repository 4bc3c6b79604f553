#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace farframe {

// The files that came with a model. Paths are relative, with "/" between their parts and no "..".
// This base class is the empty folder.
class Folder {
 public:
  virtual ~Folder() = default;
  virtual std::optional<Bytes> open(const std::string& /*path*/) { return std::nullopt; }
  // Every file at any depth. It may be slow, so it is only asked for when `open` has failed.
  virtual std::vector<std::string> list() { return {}; }
};

}  // namespace farframe
