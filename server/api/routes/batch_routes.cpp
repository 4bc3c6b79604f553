#include "server/api/routes/listing.h"
#include "server/api/routes/routes.h"
#include "server/store/zip_writer.h"

namespace farframe {
namespace {

struct BatchDownload {
  Counter::Claim place;
  std::string id;
  Json state;
  Store::Ids assets;
};

// A zip of the batch's results so far, then report.json. One result at a time is held.
Async<> send_results(Store& store, const BatchDownload& batch, net::BodyWriter& client) {
  ZipWriter zip;
  std::string lines;
  size_t succeeded = 0, failed = 0;
  for (const std::string& asset : batch.assets) {
    const BatchItem item{batch.id, asset};
    const std::optional<ItemResult> result = co_await store.item_result(item);
    const Json line = result ? result->report : Json::Object{{"asset", asset}, {"status", "unfinished"}};
    lines.append(lines.empty() ? "\n" : ",\n").append(line.dump());
    if (!result) continue;
    ++(result->files.empty() ? failed : succeeded);
    for (const auto& file : result->files)
      co_await client.write(zip.add(file.name, file.content.view()), file.content.view());
  }
  // This throws if the batch was deleted meanwhile, which would make its results look unfinished.
  co_await store.batch_status(batch.id);
  const Json state = succeeded + failed == batch.assets.size() ? "done" : batch.state;
  const std::string report =
      fmt::format(R"({{"id": "{}", "state": {}, "total": {}, "succeeded": {}, "failed": {}, "items": [{}]}})", batch.id,
                  state.dump(), batch.assets.size(), succeeded, failed, lines + "\n");
  co_await client.write(zip.add("report.json", report), report);
  co_await client.write(zip.finish(), "");
}

}  // namespace

Async<net::Response> routes::list_batches(const Call& call) {
  const Page wanted = read_page(call.request, is_batch_id, "a batch id");
  Store::BatchPage page = co_await call.service.store.list_batches(wanted.after, wanted.limit);
  co_return json_reply(Json::Object{{"batches", std::move(page.statuses)}, {"next", page.next}});
}

Async<net::Response> routes::get_batch(const Call& call) {
  co_return json_reply(co_await call.service.store.batch_status(call.id));
}

Async<net::Response> routes::delete_batch(const Call& call) {
  const std::optional<Json> cancelled = co_await call.service.store.delete_batch(call.id);
  if (!cancelled) co_return net::Response{204};
  call.service.batches.stop(call.id);
  co_return json_reply(*cancelled);
}

Async<net::Response> routes::batch_results(const Call& call) {
  Store& store = call.service.store;
  const auto batch = std::make_shared<BatchDownload>(BatchDownload{call.service.batch_downloads.take(), call.id});
  const Json status = co_await store.batch_status(call.id);
  batch->state = *status.find("state");
  batch->assets = co_await store.batch_items(call.id);
  co_return zip_reply("results.zip",
                      [&store, batch](net::BodyWriter& client) { return send_results(store, *batch, client); });
}

}  // namespace farframe
