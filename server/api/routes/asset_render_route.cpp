#include <algorithm>

#include "server/api/access/secrets.h"
#include "server/api/asset_tasks.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

PictureQuery picture_query(const Pool& pool, const std::string& asset, const OptionValues& options) {
  const message::Ready& device = pool.device();
  PictureQuery query{asset, {device.backend, device.device, device.version}};
  for (const auto& [name, value] : options) query.settings.insert(query.settings.end(), {name, value});
  query.named = assets_named_in(options);
  return query;
}

// The picture never changes, but its asset may be deleted, and a signing key withdrawn.
std::string cache_control(const std::optional<Grant>& grant) {
  constexpr int64_t day = 24 * 3600;
  if (!grant) return "no-cache";
  const int64_t seconds = grant->expires ? std::clamp<int64_t>(*grant->expires - unix_now(), 0, day) : day;
  return fmt::format("public, max-age={}, must-revalidate", seconds);
}

net::Response with_tag(net::Response response, const std::optional<PictureKey>& key,
                       const std::optional<Grant>& grant) {
  // They can name the uploader's files.
  if (grant) std::erase_if(response.headers, [](const auto& header) { return header.first == "Farframe-Warnings"; });
  if (!key || response.stream) return response;
  response.headers.emplace_back("ETag", '"' + key->hash + '"');
  response.headers.emplace_back("Cache-Control", cache_control(grant));
  return response;
}

Async<Rendered> draw_asset(Service& service, std::string id, OptionValues options) {
  Task task = co_await asset_task(service.store, std::move(id), std::move(options));
  co_return co_await run_render(service.pool, std::move(task));
}

}  // namespace

Async<net::Response> routes::render_asset(const Call& call) {
  Service& service = call.service;
  OptionValues options = query_options(call.request);
  check_options(options, Use::stored);
  PictureQuery query = picture_query(service.pool, call.id, options);
  if (const std::string* known = call.request.header("if-none-match")) query.known_tags = *known;
  PictureLookup found = co_await service.store.find_picture(query);
  if (const std::string kind = found.asset.kind(); kind == "image" || kind == "environment") {
    throw Error(ErrorCode::invalid_model, "this asset is an {}, for a scene to use; only models and scenes are drawn",
                kind);
  }

  if (found.is_known) co_return with_tag({304}, found.key, call.grant);
  const auto draw = [&] { return draw_asset(service, call.id, options); };
  Rendered rendered;
  if (found.picture) {
    found.picture->about.timings = {{"cache", 0}};
    rendered = Result{found.picture->content, found.picture->about};
  } else if (found.key) {
    rendered = co_await service.renders.render(*found.key, draw);
  } else {
    // Something that it names has been deleted, and a worker says what and where.
    rendered = co_await draw();
  }
  co_return with_tag(render_reply(std::move(rendered)), found.key, call.grant);
}

}  // namespace farframe
