#pragma once

#include <filesystem>

#include "protocol/worker/descriptor.h"

// The store's functions may be called from any thread, and several servers may share one folder. What the system
// refuses is thrown as std::system_error.
namespace farframe {

class DataFolder {
 public:
  // Creates it if it is missing. Throws if its format is newer than this program's.
  explicit DataFolder(std::filesystem::path root);

  // Where the thing with that hash lies among `kind`. They are spread over folders, so that none grows huge.
  std::filesystem::path place(std::string_view kind, std::string_view hash) const;
  const std::filesystem::path& root() const { return root_; }

  // Removes the temporary files that a crash left behind. Only old ones: another server may be writing the rest.
  void sweep() const;

 private:
  std::filesystem::path root_;
};

// An unused name in the data folder. Whatever still has that name is removed with this object.
class Temporary {
 public:
  explicit Temporary(const DataFolder& folder);
  Temporary(const Temporary&) = delete;
  ~Temporary();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

Descriptor open_path(const std::filesystem::path& path, int flags);
// Read-only. Empty if there is no such file.
Descriptor open_if_present(const std::filesystem::path& path);
// Writes a new file, and waits until its content is on the disk.
void write_synced(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);
// Waits until a file's content, or a folder's list of names, is on the disk.
void sync_path(const std::filesystem::path& path);

}  // namespace farframe
