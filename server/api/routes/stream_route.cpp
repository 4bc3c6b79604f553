#include "base/text.h"
#include "server/api/access/access.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/api/stream/stream.h"

namespace farframe {

Async<net::Response> routes::stream(const Call& call) {
  constexpr int usual_quality = 80;
  const std::string* upgrade = call.request.header("upgrade");
  if (call.request.method != "GET" || !upgrade || !equal_ignoring_case(*upgrade, "websocket"))
    throw Error(ErrorCode::bad_request, "this is a WebSocket; connect to it with a ws:// address");
  OptionValues options = query_options(call.request);
  check_options(options, Use::stream);
  const StreamPace pace(with_options(Settings{.output = {.quality = usual_quality}}, options));
  std::optional<Stream::OwnAsset> asset;
  if (!call.id.empty()) {
    const Asset stored = co_await call.service.store.find_asset(call.id);
    if (stored.kind() != "model" && stored.kind() != "scene")
      throw Error(ErrorCode::invalid_model, "only a model or a scene can be shown live");
    asset = Stream::OwnAsset{call.id, stored.kind() == "scene"};
  }
  const auto stream = std::make_shared<Stream>(call.service, std::move(options), pace, std::move(asset), call.grant);
  call.service.streams.admit(stream, call.grant.has_value());
  co_return net::Response{.status = 101, .headers = agree_on_subprotocol(call.request), .conversation = stream};
}

}  // namespace farframe
