#include <unistd.h>

#include "server/api/asset_tasks.h"
#include "server/api/replies.h"
#include "server/api/routes/listing.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

Async<> send_content(EventLoop& loop, std::shared_ptr<const OpenedAsset> asset, net::BodyWriter& client) {
  constexpr size_t block_size = 256 << 10;
  const auto block = std::make_shared<Buffer<char>>(std::min(block_size, asset->size));
  for (size_t sent = 0; sent < asset->size;) {
    const auto read = [asset, block, sent] {
      const size_t wanted = std::min(block->size(), asset->size - sent);
      return pread(asset->content.get(), block->data(), wanted, static_cast<off_t>(sent));
    };
    const ssize_t count = co_await offload(loop, read);
    if (count <= 0) throw Error(ErrorCode::storage_failed, "the asset can't be read to its end");
    co_await client.write(std::string_view(block->data(), count), "");
    sent += count;
  }
}

Async<Rendered> find_parts(Service& service, std::string id, OptionValues options) {
  Task task = co_await asset_task(service.store, std::move(id), std::move(options));
  ask_for_parts(task.job);
  Pool::Ticket ticket = service.pool.submit(std::move(task));
  co_return co_await ticket.result();
}

}  // namespace

Async<net::Response> routes::list_assets(const Call& call) {
  const Page wanted = read_page(call.request, is_asset_id, "an asset id");
  const std::vector<Asset> assets = co_await call.service.store.list_assets(wanted.after, wanted.limit + 1);
  Json::Array page;
  for (size_t i = 0; i < std::min(assets.size(), wanted.limit); ++i) page.push_back(assets[i].facts);
  const Json next = assets.size() > wanted.limit ? Json(assets[wanted.limit - 1].id()) : Json();
  co_return json_reply(Json::Object{{"assets", std::move(page)}, {"next", next}});
}

Async<net::Response> routes::get_asset(const Call& call) {
  const OptionValues options = query_options(call.request);
  check_options(options, Use::facts);
  const Asset asset = co_await call.service.store.find_asset(call.id);
  if (options.empty()) co_return json_reply(asset.facts);
  // The stored facts are those of the defaults, so a worker reads the file again.
  Task task = co_await asset_task(call.service.store, call.id, options);
  task.job.kind = message::Job::Kind::inspect;
  Pool::Ticket ticket = call.service.pool.submit(std::move(task));
  const Result inspected = co_await ticket.result();
  Json::Object facts = asset_facts(call.id, inspected);
  for (const char* name : {"assets", "created"}) {
    if (const Json* fact = asset.facts.find(name)) facts.emplace_back(name, *fact);
  }
  co_return json_reply(facts);
}

// The answer is kept as a picture is, and is too long to be parsed on this thread.
Async<net::Response> routes::get_parts(const Call& call) {
  const OptionValues options = query_options(call.request);
  check_options(options, Use::facts);
  PictureQuery query{call.id, {"parts"}};
  for (const auto& [name, value] : options) query.settings.insert(query.settings.end(), {name, value});
  const PictureLookup found = co_await call.service.store.find_picture(query);
  if (found.asset.kind() != "model" && found.asset.kind() != "scene")
    throw Error(ErrorCode::invalid_model, "this asset is an {}, which has no parts", found.asset.kind());
  if (found.picture) co_return content_reply("application/json", found.picture->content);
  const auto find = [&] { return find_parts(call.service, call.id, options); };
  Async<Rendered> finding = found.key ? call.service.renders.render(*found.key, find) : find();
  const Rendered parts = co_await finding;
  co_return content_reply("application/json", std::get<Result>(parts).content);
}

Async<net::Response> routes::download_asset(const Call& call) {
  const auto asset = std::make_shared<const OpenedAsset>(co_await call.service.store.open_content(call.id));
  // Whatever a stranger uploaded, a browser must not take it for one of our pages.
  net::Response response{200, {{"Content-Type", "application/octet-stream"}, {"Content-Disposition", "attachment"}}};
  response.stream = [&loop = call.service.loop, asset](net::BodyWriter& client) {
    return send_content(loop, asset, client);
  };
  response.stream_length = asset->size;
  co_return response;
}

Async<net::Response> routes::delete_asset(const Call& call) {
  co_await call.service.store.delete_asset(call.id);
  co_return net::Response{204};
}

}  // namespace farframe
