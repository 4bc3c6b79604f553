#include "server/api/stream/deletion_watch.h"

#include "server/api/stream/stream.h"

namespace farframe {

Async<> watch_for_deletions(Service& service) {
  // Workers keep many more than streams show, and nobody sees those.
  constexpr size_t looks_for_one_at_workers = 10;
  for (size_t look = 1;; ++look) {
    co_await sleep_for(service.loop, std::chrono::milliseconds(500));
    std::set<std::string> ids;
    for (const auto& stream : service.streams.list()) stream->list_assets(ids);
    if (look % looks_for_one_at_workers == 0) ids.merge(service.pool.supervisor().kept_assets());
    try {
      if (!ids.empty()) ids = co_await service.store.missing_assets(ids);
    } catch (const std::exception&) {
      // A store that fails has deleted nothing.
      continue;
    }
    if (ids.empty()) continue;
    for (const auto& stream : service.streams.list()) stream->on_deleted(ids);
    service.pool.supervisor().forget(ids);
  }
}

}  // namespace farframe
