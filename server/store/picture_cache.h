#pragma once

#include <mutex>

#include "protocol/worker/messages.h"
#include "server/store/data_folder.h"

namespace farframe {

// A hash of these facts and of the program's own build, so that no other code's picture is taken for ours.
std::string picture_key(const std::vector<std::string>& facts);

// Pictures on disk within a budget. Those used longest ago go first. A file's time is the only record of its use, so
// there is no index to lose or to share.
class PictureCache {
 public:
  struct Picture {
    Bytes content;
    message::Done about;
  };

  PictureCache(const DataFolder& folder, size_t budget) : folder_(folder), budget_(budget) {}

  // Empty if it is missing or damaged.
  std::optional<Picture> find(std::string_view key) const;

  // These two wait for the disk, and never throw: a cache that fails only costs time.
  void add(std::string_view key, const Picture& picture);
  void trim();

 private:
  void evict();

  const DataFolder& folder_;
  size_t budget_;
  std::mutex mutex_;
  size_t used_ = 0;  // As last measured, with what we have added since.
};

}  // namespace farframe
