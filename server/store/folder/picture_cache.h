#pragma once

#include <mutex>

#include "server/store/folder/data_folder.h"
#include "server/store/picture_key.h"

namespace farframe {

// Pictures on disk within a budget. Those used longest ago go first. A file's time is the only record of its use, so
// there is no index to lose or to share.
class PictureCache {
 public:
  PictureCache(const DataFolder& folder, size_t budget) : folder_(folder), budget_(budget) {}

  // Empty if it is missing or damaged.
  std::optional<CachedPicture> find(const PictureKey& key) const;

  // These two wait for the disk, and never throw: a cache that fails only costs time.
  void add(const PictureKey& key, const CachedPicture& picture);
  void trim();
  // Removes every picture made from an asset that has left the store, whichever server drew it.
  void forget(std::string_view asset);
  // Reads every picture. Returns the paths of the damaged ones.
  std::vector<std::filesystem::path> find_damaged() const;

 private:
  void evict();

  const DataFolder& folder_;
  size_t budget_;
  std::mutex mutex_;
  size_t used_ = 0;  // As last measured, with what we have added since.
};

}  // namespace farframe
