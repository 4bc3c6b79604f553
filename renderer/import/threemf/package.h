#pragma once

#include <map>

#include "renderer/import/files/folder.h"

namespace farframe::threemf {

// The parts of a 3MF, whose names match in any letter case and with or without percent escapes.
class Package {
 public:
  explicit Package(Folder& zip);

  // The path in the zip of the part with this name.
  std::optional<std::string> locate(std::string_view name) const;
  std::optional<Bytes> open(std::string_view name) const;
  // The paths of the parts whose names start and end so, given in lower case.
  std::vector<std::string> find_all(std::string_view start, std::string_view end) const;
  // The path of the part that holds the build.
  std::string root_model() const;

 private:
  Folder& zip_;
  std::map<std::string, std::string> paths_;
};

}  // namespace farframe::threemf
