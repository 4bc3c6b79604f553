#include "base/text.h"
#include "server/api/access/access.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/api/stream/stream.h"

namespace farframe {
namespace {

// The text of the scene that shows an asset.
Async<Bytes> scene_of(const Service& service, const std::string& id) {
  const Asset asset = co_await service.store.find_asset(id);
  if (asset.kind() == "model") co_return Bytes(fmt::format(R"({{"nodes": [{{"model": "{}", "up": "auto"}}]}})", id));
  const Json* format = asset.facts.find("format");
  if (!format || *format != Json("json"))
    throw Error(ErrorCode::invalid_model, "only a model, or a scene that was stored by itself, can be shown live");
  OpenedAsset opened = co_await service.store.open_asset(id);
  if (opened.size > service.config.largest_message)
    throw Error(ErrorCode::too_large,
                "this scene is too large to show live; the server's --max-message sets the limit");
  // It is copied, so that the network thread never waits for a page of it.
  auto read = [file = std::move(opened)] { return Bytes(std::string(map_file(file.content.get(), file.size).view())); };
  co_return decode_text(co_await offload(service.loop, std::move(read)));
}

}  // namespace

Async<net::Response> routes::stream(const Call& call) {
  constexpr int usual_quality = 80;
  const std::string* upgrade = call.request.header("upgrade");
  if (call.request.method != "GET" || !upgrade || !equal_ignoring_case(*upgrade, "websocket"))
    throw Error(ErrorCode::bad_request, "this is a WebSocket; connect to it with a ws:// address");
  OptionValues options = query_options(call.request);
  const bool is_adaptive = check_options(options, Use::stream).adaptive;
  const int quality = with_options(Settings{.output = {.quality = usual_quality}}, options).output.quality;
  std::optional<Stream::OwnAsset> asset;
  if (!call.id.empty()) {
    const Bytes scene = co_await scene_of(call.service, call.id);
    asset = Stream::OwnAsset{call.id, scene};
  }
  const auto stream = std::make_shared<Stream>(call.service, std::move(options), StreamPace(is_adaptive, quality),
                                               std::move(asset), call.grant);
  call.service.streams.admit(stream, call.grant.has_value());
  co_return net::Response{.status = 101, .headers = agree_on_subprotocol(call.request), .conversation = stream};
}

}  // namespace farframe
