#pragma once

#include <set>

#include "protocol/worker/messages.h"

namespace farframe {

// A hash of the code of the program and of its libraries, as loaded at the first call.
const std::string& build_hash();

struct PictureKey {
  // The hash covers these facts and the build, so that no other code's picture is taken for ours.
  PictureKey(const std::vector<std::string>& facts, std::set<std::string> shown);

  std::string hash;
  std::set<std::string> assets;  // All that the picture is made from. There is at least one.
};

struct CachedPicture {
  Bytes content;
  message::Done about;
};

}  // namespace farframe
