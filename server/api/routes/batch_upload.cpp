#include <set>

#include "protocol/json/field.h"
#include "server/api/routes/routes.h"
#include "server/api/slow_answer.h"
#include "server/batch/picture_set.h"

namespace farframe {
namespace {

constexpr size_t most_items = 100'000, largest_request = 16 << 20;

struct BatchRequest {
  std::vector<std::string> assets;
  OptionValues options;
};

// As it would stand in a query.
std::string option_text(const Field& value) {
  const Json& json = value.json();
  if (json.object() || json.is_null()) value.expected("text, a number, true, false or a list");
  if (!json.array()) return json.string() ? *json.string() : json.dump();
  std::string text;
  for (size_t i = 0; i < value.size(); ++i) text.append(i > 0 ? "," : "").append(option_text(value[i]));
  return text;
}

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
  PictureSet::check(request.options);
  return request;
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_scene) throw;
  throw Error(ErrorCode::bad_request, "{}", error.what()).at(error.pointer().value_or(""));
}

void check_request_size(uint64_t size) {
  if (size > largest_request)
    throw Error(ErrorCode::too_large, "a batch's request may be up to {} bytes long", largest_request);
}

class BatchUpload : public net::Exchange {
 public:
  explicit BatchUpload(const Call& call)
      : service_(call.service), body_(call.service.uploads.begin(call.request.content_length)) {}

  bool wants_body() const override { return true; }
  std::span<char> body_space() override { return body_.space(); }
  void body_arrived(size_t count) override {
    body_.arrived(count);
    check_request_size(body_.size());
  }

  void respond(Reply reply) override {
    constexpr size_t least_bytes_an_item = 67;
    service_.batches.check_room(body_.size() / least_bytes_an_item);
    // Reading a request takes several times its size. Large ones also slip past the count above until they are queued.
    constexpr size_t largest_small = 64 << 10;
    const auto place = body_.size() > largest_small ? service_.large_batch_uploads.take() : nullptr;
    // Once it is on the disk, the batch starts even if its client has gone.
    answer_.emplace(service_.loop, [&loop = service_.loop, &runner = service_.batches, store = service_.batches.store(),
                                    text = std::string(body_.view()), place] {
      const BatchRequest request = read_request(Field(Json::parse(text)));
      const std::string id = store.add(request.assets, request.options);
      loop.post([&runner, id] { runner.start(id); });
      net::Response response = json_reply(store.status(id).value(), 202);
      response.headers.emplace_back("Location", "/v1/batches/" + id);
      return response;
    });
    answer_->respond(std::move(reply));
  }

 private:
  Service& service_;
  Uploads::Body body_;
  std::optional<SlowAnswer> answer_;
};

}  // namespace

routes::Exchange routes::add_batch(const Call& call) {
  if (!call.request.query.empty())
    throw Error(ErrorCode::invalid_option, "a batch's options go in its body, under \"options\", not in the query");
  check_request_size(call.request.content_length.value_or(0));
  return std::make_unique<BatchUpload>(call);
}

}  // namespace farframe
