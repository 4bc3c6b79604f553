#pragma once

#include <map>

#include "renderer/import/files/folder.h"

namespace farframe::fuzz {

// A copy with nothing readable on either side, unlike a string with its closing zero.
Bytes exact_copy(std::string_view bytes);

// An input as a main file and those beside it. Each of the others starts with "\n@@@ NAME\n".
// In any of them, the first "@PAD@" becomes so many blank lines that a text reader starts a new piece after it.
class Files : public Folder {
 public:
  explicit Files(std::string_view input);

  std::optional<Bytes> open(const std::string& path) override;
  std::vector<std::string> list() override;

  // The others, zipped with true checksums.
  std::string zip() const;

  Bytes main;
  std::map<std::string, Bytes> others;
};

}  // namespace farframe::fuzz
