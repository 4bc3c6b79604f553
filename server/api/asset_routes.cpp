#include <cmath>

#include "renderer/scene/text.h"
#include "server/api/asset_tasks.h"
#include "server/api/background.h"
#include "server/api/replies.h"
#include "server/api/routes.h"

namespace farframe {
namespace {

// An answer that has to wait for the disk.
class SlowAnswer : public net::Exchange {
 public:
  SlowAnswer(EventLoop& loop, std::function<net::Response()> make) : background_(loop), make_(std::move(make)) {}

  void respond(Reply reply) override {
    const auto response = std::make_shared<net::Response>();
    background_.run([response, make = make_] { *response = make(); },
                    [response, reply](const std::optional<Error>& failure) {
                      reply(failure ? error_reply(*failure) : std::move(*response));
                    });
  }

 private:
  Background background_;
  std::function<net::Response()> make_;
};

size_t page_size(const OptionValues& options) {
  constexpr size_t usual = 100, largest = 1000;
  const auto given = options.find("limit");
  if (given == options.end()) return usual;
  const double number = parse_number(given->second).value_or(0);
  if (number < 1 || number > largest || number != std::floor(number)) {
    throw Error(ErrorCode::invalid_option, "limit: expected a whole number from 1 to {}, but found {}", largest,
                quote(given->second));
  }
  return static_cast<size_t>(number);
}

}  // namespace

routes::Exchange routes::list_assets(const Call& call) {
  OptionValues options = query_options(call.request, {"limit", "after"});
  const size_t limit = page_size(options);
  const std::string after = options["after"];
  if (!after.empty() && !is_asset_id(after)) {
    throw Error(ErrorCode::invalid_option, "after: expected an asset id, but found {}", quote(after));
  }
  return std::make_unique<SlowAnswer>(call.service.loop, [&store = call.service.assets, after, limit] {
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

routes::Exchange routes::delete_asset(const Call& call) {
  return std::make_unique<SlowAnswer>(call.service.loop, [&store = call.service.assets, id = call.id] {
    if (!store.remove(id)) throw no_such_asset(id);
    return net::Response{204};
  });
}

}  // namespace farframe
