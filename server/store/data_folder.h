#pragma once

#include <atomic>
#include <ctime>
#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "server/store/integrity.h"
#include "server/store/stored_bytes.h"

// The store's functions may be called from any thread, and several servers may share one folder. The stores
// throw what the system refuses as an Error, and the helpers below as std::system_error.
namespace farframe {

class DataFolder {
 public:
  struct ReadOnly {};

  // Creates it if it is missing, and sets the process's umask to keep its contents private. Throws if its format is
  // newer than this program's.
  explicit DataFolder(std::filesystem::path root, size_t most_stored = SIZE_MAX);
  // Changes nothing. Throws unless it is a data folder that this program reads.
  DataFolder(std::filesystem::path root, ReadOnly);

  // Where the thing with that hash lies among `kind`. They are spread over folders, so that none grows huge.
  std::filesystem::path place(std::string_view kind, std::string_view hash) const;
  const std::filesystem::path& root() const { return root_; }
  const StoredBytes& stored() const { return stored_; }
  Integrity& integrity() const { return integrity_; }

  // Each throws `storage_failed`, and takes a few system calls.
  void check_present() const;
  void check_writable() const;
  // The std::system_error being handled, as what to tell a client.
  Error current_failure() const;

  // Removes the temporary files that a crash left behind. Only old ones: another server may be writing the rest.
  void sweep() const;

 private:
  Error failure(std::string_view cause) const;

  std::filesystem::path root_;
  StoredBytes stored_;
  mutable Integrity integrity_;
  mutable std::atomic<bool> has_failed_ = false;  // So that an outage is logged once.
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

// 32 random hex digits.
std::string random_name();
// As in 2026-01-31T12:00:00Z.
std::string utc_text(std::time_t time);
std::string utc_now();

Descriptor open_path(const std::filesystem::path& path, int flags);
// Read-only. Empty if there is no such file, or none that this user may read.
Descriptor open_if_present(const std::filesystem::path& path);
std::optional<Bytes> read_if_present(const std::filesystem::path& path);
// The names in a folder, from `least` on. None if it is missing.
std::vector<std::string> sorted_names(const std::filesystem::path& folder, std::string_view least = "");
// Makes a hard link, or returns false if that fails with the errno `expected`.
bool link_unless(int expected, const std::filesystem::path& file, const std::filesystem::path& name);
// Writes a new file, and waits until its content is on the disk.
void write_synced(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);
// Waits until a file's content, or a folder's list of names, is on the disk.
void sync_path(const std::filesystem::path& path);

}  // namespace farframe
