#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>

namespace farframe {

// How much the assets and batches of a data folder take, against a limit. Every server that shares the folder adds its
// changes to one small file, so none has to look at all the files. Only check_room throws: a count that goes astray,
// as in a crash, is put right by the next recount.
class StoredBytes {
 public:
  // A limit of SIZE_MAX stands for half of the disk.
  StoredBytes(std::filesystem::path root, size_t limit) : root_(std::move(root)), limit_(limit) {}

  size_t limit() const;
  // Never waits for another server.
  size_t used() const;
  // Throws `storage_full` unless that many more bytes fit.
  void check_room(size_t bytes) const;

  // `change` is what size_on_disk gives, negated for what was removed.
  void add(int64_t change) const;
  // Looks at every file, unless some server did too lately for how long that takes.
  void recount(const std::stop_token& stop) const;

 private:
  std::filesystem::path root_;
  size_t limit_;
};

// In whole blocks.
size_t size_on_disk(size_t size);
// Of a file, an asset or a batch, less the batch's links to assets. 0 if it is missing.
int64_t size_on_disk(const std::filesystem::path& path);

}  // namespace farframe
