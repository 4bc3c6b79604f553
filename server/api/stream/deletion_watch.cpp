#include "server/api/stream/deletion_watch.h"

#include "server/api/stream/stream.h"

namespace farframe {

DeletionWatch::DeletionWatch(EventLoop& loop, const AssetStore& store, const OpenStreams& streams, Pool& pool,
                             StreamWorkers& stream_workers)
    : store_(store), streams_(streams), pool_(pool), stream_workers_(stream_workers), timer_(loop), background_(loop) {
  look_soon();
}

void DeletionWatch::look_soon() {
  timer_.after(std::chrono::milliseconds(500), [this] { look(); });
}

void DeletionWatch::look() {
  // Workers keep many more than streams show, and nobody sees those.
  constexpr size_t looks_for_one_at_workers = 10;
  const auto ids = std::make_shared<std::set<std::string>>();
  for (const auto& stream : streams_.list()) stream->list_assets(*ids);
  if (++looks_ % looks_for_one_at_workers == 0) {
    ids->merge(pool_.kept_assets());
    ids->merge(stream_workers_.kept_assets());
  }
  if (ids->empty()) return look_soon();
  const auto keep_deleted = [ids, &store = store_] {
    std::erase_if(*ids, [&](const std::string& id) { return store.contains(id); });
  };
  background_.run(keep_deleted, [this, ids](const std::optional<Error>& failure) {
    look_soon();
    // A disk that fails has deleted nothing.
    if (failure || ids->empty()) return;
    for (const auto& stream : streams_.list()) stream->on_deleted(*ids);
    pool_.forget(*ids);
    stream_workers_.forget(*ids);
  });
}

}  // namespace farframe
