#pragma once

#include "server/store/picture_cache.h"
#include "server/store/store.h"

namespace farframe {

// The store in a data folder, which must outlast the loop's background threads.
std::unique_ptr<Store> make_folder_store(EventLoop& loop, const DataFolder& folder, PictureCache& pictures);

}  // namespace farframe
