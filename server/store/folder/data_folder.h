#pragma once

#include <atomic>

#include "server/store/files.h"
#include "server/store/folder/integrity.h"
#include "server/store/folder/stored_bytes.h"

// The classes of this folder wait for the disk, and any thread may use them. Several servers may share one data folder.
// What the system refuses is thrown as std::system_error, which current_failure() puts into words for a client.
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

}  // namespace farframe
