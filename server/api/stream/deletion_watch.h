#pragma once

#include "server/api/stream/open_streams.h"
#include "server/loop/background.h"
#include "server/pool/stream_workers.h"
#include "server/store/asset_store.h"

namespace farframe {

// Tells streams and workers when an asset that they hold has left the store. It looks at the disk, since any replica
// may have deleted it.
class DeletionWatch {
 public:
  DeletionWatch(EventLoop& loop, const AssetStore& store, const OpenStreams& streams, Pool& pool,
                StreamWorkers& stream_workers);

 private:
  void look();
  void look_soon();

  const AssetStore& store_;
  const OpenStreams& streams_;
  Pool& pool_;
  StreamWorkers& stream_workers_;
  size_t looks_ = 0;
  Timer timer_;
  Background background_;
};

}  // namespace farframe
