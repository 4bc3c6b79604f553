#include <algorithm>

#include "base/text.h"
#include "server/api/routes/batch_zip.h"
#include "server/api/routes/listing.h"
#include "server/api/routes/routes.h"
#include "server/api/slow_answer.h"

namespace farframe {
namespace {

Json require_status(const BatchStore& store, std::string_view id) {
  const auto status = store.status(id);
  if (!status) throw Error(ErrorCode::not_found, "there is no batch {}; GET /v1/batches lists them", quote(id));
  return *status;
}

}  // namespace

routes::Exchange routes::list_batches(const Call& call) {
  const Page wanted = read_page(call.request, is_batch_id, "a batch id");
  return std::make_unique<SlowAnswer>(call.service.loop, [store = call.service.batches.store(), wanted] {
    const auto& [after, limit] = wanted;
    const std::vector<std::string> ids = store.ids();
    Json::Array page;
    auto id = std::ranges::upper_bound(ids, after);
    for (; id != ids.end() && page.size() < limit; ++id) {
      std::optional<Json> status;
      if (const auto damage = damage_from([&] { status = store.status(*id); })) status = damaged_status(*id, *damage);
      if (status) page.push_back(std::move(*status));
    }
    return json_reply(Json::Object{{"batches", std::move(page)}, {"next", id == ids.end() ? Json() : Json(id[-1])}});
  });
}

routes::Exchange routes::get_batch(const Call& call) {
  return std::make_unique<SlowAnswer>(call.service.loop, [store = call.service.batches.store(), id = call.id] {
    return json_reply(require_status(store, id));
  });
}

routes::Exchange routes::delete_batch(const Call& call) {
  Service& service = call.service;
  return std::make_unique<SlowAnswer>(
      service.loop, [&loop = service.loop, &runner = service.batches, store = service.batches.store(), id = call.id] {
        bool is_running = false;
        damage_from([&] { is_running = *require_status(store, id).find("state") == Json("running"); });
        if (!is_running) {
          store.remove(id);
          return net::Response{204};
        }
        store.cancel(id);
        loop.post([&runner, id] { runner.stop(id); });
        return json_reply(require_status(store, id));
      });
}

routes::Exchange routes::batch_results(const Call& call) {
  EventLoop& loop = call.service.loop;
  const auto place = call.service.batch_downloads.take();
  return std::make_unique<SlowAnswer>(loop, [&loop, store = call.service.batches.store(), id = call.id, place] {
    const Json status = require_status(store, id);
    const net::Pairs headers{{"Content-Type", "application/zip"},
                             {"Content-Disposition", "attachment; filename=\"results.zip\""}};
    return net::Response{200, headers, {}, stream_batch(loop, store, status)};
  });
}

}  // namespace farframe
