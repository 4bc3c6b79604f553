#pragma once

#include "server/store/folder/data_folder.h"
#include "server/store/store.h"

namespace farframe {

// The store in a data folder, which must outlast the loop's background threads.
std::unique_ptr<Store> make_folder_store(EventLoop& loop, const DataFolder& folder, size_t cache_size);

}  // namespace farframe
