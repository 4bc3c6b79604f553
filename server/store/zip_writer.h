#pragma once

#include <cstdint>
#include <string>

namespace farframe {

// Makes the bytes that lie between a zip's files, so that the caller can send each file from where it is.
// Files are stored, not compressed. Zip64 is used only where a size or a count needs it. The same files always give the
// same zip.
class ZipWriter {
 public:
  // Returns what goes just before `content`.
  std::string add(std::string_view name, std::string_view content);
  // Returns what goes after the last file.
  std::string finish();

 private:
  std::string directory_;
  uint64_t offset_ = 0, count_ = 0;
};

}  // namespace farframe
