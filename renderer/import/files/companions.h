#pragma once

#include <map>
#include <unordered_map>

#include "base/error.h"
#include "renderer/import/files/folder.h"
#include "renderer/scene/material.h"

namespace farframe {

// Finds the files that a model refers to, as its author meant them: through backslashes, drive letters, other letter
// case, percent escapes, code pages and folders that have since moved. It sees only what is in the folder. Not thread
// safe.
class Companions {
 public:
  struct File {
    std::string path;
    Bytes bytes;
  };

  explicit Companions(Folder& folder) : folder_(folder) {}

  // `referrer` is the path of the file in which the reference stands.
  std::optional<File> find(std::string_view reference, std::string_view referrer);

  // Null, with a warning, if it is missing. References to one file share one image.
  std::shared_ptr<const EncodedImage> find_image(std::string_view reference, std::string_view referrer,
                                                 Warnings& warnings);

 private:
  std::optional<File> open(const std::string& path);
  std::optional<File> open_nearest(const std::string& wanted);

  Folder& folder_;
  std::map<std::string, std::optional<Bytes>> opened_;
  std::map<std::string, std::shared_ptr<const EncodedImage>> images_;
  // The folder's paths by a loose form of their last part. Filled on the first miss.
  std::optional<std::unordered_map<std::string, std::vector<std::string>>> paths_by_name_;
};

}  // namespace farframe
