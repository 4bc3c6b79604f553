#pragma once

#include <filesystem>
#include <optional>
#include <unordered_map>

#include "base/descriptor.h"

namespace farframe {

// Lists of words by key, in a file that is only ever added to, so that a kill loses at most the line being written.
// The last line for a key counts. Words and keys may hold any bytes.
class Ledger {
 public:
  // Creates the file if it is missing, and rewrites it if most of it is out of date. A damaged line is ignored.
  explicit Ledger(const std::filesystem::path& path);

  // As it was when the file was opened.
  std::optional<std::vector<std::string>> find(std::string_view key) const;
  void add(std::string_view key, const std::vector<std::string>& words) const;

 private:
  std::string text_;
  std::unordered_map<std::string_view, std::string_view> lines_;  // By their first word.
  Descriptor file_;
};

}  // namespace farframe
