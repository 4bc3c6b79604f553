#pragma once

#include "server/pool/task.h"
#include "server/store/asset_store.h"

namespace farframe {

// `asset` is what the files' facts say. Throws `damaged`, or leaves that to the slow check if the content has yet to be
// hashed.
inline OpenedFile open_for_worker(AssetFiles files, const Asset& asset) {
  OpenedFile opened{files.content(), asset.name()};
  if (!files.check_at_once(asset))
    opened.slow_check = [held = std::make_shared<const AssetFiles>(std::move(files))] { held->check_content(); };
  return opened;
}

}  // namespace farframe
