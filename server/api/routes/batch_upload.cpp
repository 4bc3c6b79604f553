#include <set>

#include "protocol/scene/settings.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

constexpr size_t most_items = 100'000, largest_request = 16 << 20;

struct BatchRequest {
  std::vector<std::string> assets;
  OptionValues options;
};

BatchRequest read_request(const Field& body) try {
  body.allow_keys({"assets", "options"});
  const Field assets = body.require("assets");
  if (assets.size() == 0) assets.expected("at least one asset id");
  if (assets.size() > most_items) {
    throw Error(ErrorCode::limit_exceeded, "there are {} assets; the limit for one batch is {}", assets.size(),
                most_items)
        .at(assets.pointer());
  }
  BatchRequest request;
  std::set<std::string> seen;
  for (size_t i = 0; i < assets.size(); ++i) {
    const Field id = assets[i];
    if (!is_asset_id(id.string())) id.expected("an asset id, which is 64 lower-case hex digits");
    if (seen.insert(id.string()).second) request.assets.push_back(id.string());
  }
  if (const auto options = body.find("options")) {
    for (const auto& [name, value] : options->members()) request.options[std::string(name)] = option_text(value);
  }
  check_options(request.options, Use::stored);
  return request;
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_scene) throw;
  throw Error(ErrorCode::bad_request, "{}", error.what()).at(error.pointer().value_or(""));
}

void check_request_size(uint64_t size) {
  if (size > largest_request)
    throw Error(ErrorCode::too_large, "a batch's request may be up to {} bytes long", largest_request);
}

}  // namespace

Async<net::Response> routes::add_batch(const Call& call) {
  constexpr size_t least_bytes_an_item = 67, largest_small = 64 << 10;
  Service& service = call.service;
  if (!call.request.query.empty())
    throw Error(ErrorCode::invalid_option, "a batch's options go in its body, under \"options\", not in the query");
  const Uploads::Body body = co_await service.uploads.read(call.body, check_request_size);
  service.batches.check_room(body.size() / least_bytes_an_item);

  // Reading a request takes several times its size. Large ones also slip past the count above until they are queued.
  // The work of both steps goes on if the client goes, so each shares the place.
  std::shared_ptr<const Counter::Claim> place;
  if (body.size() > largest_small) place = std::make_shared<Counter::Claim>(service.large_batch_uploads.take());
  auto parse = [text = std::string(body.view()), place] { return read_request(Field(Json::parse(text))); };
  BatchRequest request = co_await offload(service.loop, std::move(parse));
  const auto start = [&runner = service.batches, place](const std::string& id) { runner.start(id); };
  const Json status = co_await service.store.add_batch(std::move(request.assets), std::move(request.options), start);
  net::Response response = json_reply(status, 202);
  response.headers.emplace_back("Location", "/v1/batches/" + *status.find("id")->string());
  co_return response;
}

}  // namespace farframe
