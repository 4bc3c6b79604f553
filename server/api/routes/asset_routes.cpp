#include "base/text.h"
#include "server/api/asset_tasks.h"
#include "server/api/replies.h"
#include "server/api/routes/listing.h"
#include "server/api/routes/routes.h"
#include "server/api/slow_answer.h"

namespace farframe {

routes::Exchange routes::list_assets(const Call& call) {
  const Page wanted = read_page(call.request, is_asset_id, "an asset id");
  return std::make_unique<SlowAnswer>(call.service.loop, [&store = call.service.assets, wanted] {
    const auto& [after, limit] = wanted;
    const std::vector<Asset> assets = store.list(after, limit + 1);
    Json::Array page;
    for (size_t i = 0; i < std::min(assets.size(), limit); ++i) page.push_back(assets[i].facts);
    const Json next = assets.size() > limit ? Json(assets[limit - 1].id()) : Json();
    return json_reply(Json::Object{{"assets", std::move(page)}, {"next", next}});
  });
}

routes::Exchange routes::get_asset(const Call& call) {
  return answer_now(json_reply(require_asset(call.service.assets, call.id).facts));
}

routes::Exchange routes::download_asset(const Call& call) {
  return std::make_unique<SlowAnswer>(call.service.loop, [&store = call.service.assets, id = call.id] {
    const Descriptor file = store.open(id);
    if (!file) throw no_such_asset(id);
    // Whatever a stranger uploaded, a browser must not take it for one of our pages.
    net::Response response = content_reply("application/octet-stream", map_file(file.get(), file_size(file.get())));
    response.headers.emplace_back("Content-Disposition", "attachment");
    return response;
  });
}

routes::Exchange routes::delete_asset(const Call& call) {
  Service& service = call.service;
  return std::make_unique<SlowAnswer>(service.loop,
                                      [&store = service.assets, &pictures = service.pictures, id = call.id] {
                                        const bool was_stored = store.remove(id);
                                        // Even if it was not, so that asking again finishes what a crash cut short.
                                        if (is_asset_id(id)) pictures.forget(id);
                                        if (!was_stored) throw no_such_asset(id);
                                        return net::Response{204};
                                      });
}

}  // namespace farframe
