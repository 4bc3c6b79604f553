#include "renderer/scene/text.h"
#include "server/api/replies.h"
#include "server/api/routes.h"
#include "server/api/stream.h"

namespace farframe {
namespace {

bool take_adaptive(OptionValues& options) {
  const auto given = options.extract("adaptive");
  const std::string word = given ? lower_case(given.mapped()) : "";
  if (word == "false" || word == "0") return false;
  if (word.empty() || word == "true" || word == "1") return true;
  throw Error(ErrorCode::invalid_option, "adaptive: expected true or false, but found {}", quote(given.mapped()));
}

}  // namespace

routes::Exchange routes::stream(const Call& call) {
  constexpr int usual_quality = 80;
  Service& service = call.service;
  const std::string* upgrade = call.request.header("upgrade");
  if (call.request.method != "GET" || !upgrade || !equal_ignoring_case(*upgrade, "websocket"))
    throw Error(ErrorCode::bad_request, "this is a WebSocket; connect to it with a ws:// address");
  OptionValues options = query_options(call.request);
  const bool is_adaptive = take_adaptive(options);
  const int quality = with_options({.output = {.quality = usual_quality}}, options).output.quality;
  const size_t open = service.streams.use_count() - 1;
  if (open >= service.config.most_streams) {
    throw Error(ErrorCode::busy, "{} streams are already open, which is the limit; the server's --max-streams sets it",
                open);
  }
  const auto stream = std::make_shared<Stream>(service, std::move(options), StreamPace(is_adaptive, quality));
  return answer_now({.status = 101, .conversation = stream});
}

}  // namespace farframe
