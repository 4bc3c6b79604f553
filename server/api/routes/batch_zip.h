#pragma once

#include "server/net/http.h"
#include "server/store/folder/batch_store.h"

namespace farframe {

// A zip of the batch's results so far, then report.json. One result at a time is mapped from the disk.
std::shared_ptr<net::BodyStream> stream_batch(EventLoop& loop, const BatchStore& store, const Json& status);

}  // namespace farframe
