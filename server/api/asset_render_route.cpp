#include <algorithm>

#include "server/api/asset_tasks.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"
#include "server/api/routes.h"
#include "server/api/secrets.h"

namespace farframe {
namespace {

// Everything that the picture depends on. An asset that it names is in the content or the options, by its hash.
std::string key_of(const Pool& pool, const message::Job& job) {
  const message::Ready& device = pool.device();
  std::vector<std::string> facts{job.asset,     job.input_path, device.backend,
                                 device.device, device.version, pool.config().flags.visibility};
  for (const auto& [name, value] : job.options) facts.insert(facts.end(), {name, value});
  return picture_key(facts);
}

// The picture never changes, but its asset may be deleted, and a signing key withdrawn.
std::string cache_control(const std::optional<Grant>& grant) {
  constexpr int64_t day = 24 * 3600;
  if (!grant) return "no-cache";
  const int64_t seconds = grant->expires ? std::clamp<int64_t>(*grant->expires - unix_now(), 0, day) : day;
  return fmt::format("public, max-age={}, must-revalidate", seconds);
}

net::Response with_tag(net::Response response, const std::string& key, const std::optional<Grant>& grant) {
  // They can name the uploader's files.
  if (grant) std::erase_if(response.headers, [](const auto& header) { return header.first == "Farframe-Warnings"; });
  if (key.empty() || response.status >= 400 || response.stream) return response;
  response.headers.emplace_back("ETag", '"' + key + '"');
  response.headers.emplace_back("Cache-Control", cache_control(grant));
  return response;
}

class AssetRender : public net::Exchange {
 public:
  // Without a key, the cache is left out.
  AssetRender(Service& service, Task task, std::string key, std::optional<Grant> grant)
      : service_(service), task_(std::move(task)), key_(std::move(key)), grant_(grant) {}

  void respond(Reply reply) override {
    const auto tagged = [reply, key = key_, grant = grant_](net::Response response) {
      reply(with_tag(std::move(response), key, grant));
    };
    ticket_ = key_.empty() ? start_render(service_.pool, std::move(task_), tagged)
                           : service_.renders.render(key_, std::move(task_), tagged);
  }

 private:
  Service& service_;
  Task task_;
  std::string key_;
  std::optional<Grant> grant_;
  Pool::Ticket ticket_;
};

}  // namespace

routes::Exchange routes::render_asset(const Call& call) {
  const AssetStore& store = call.service.assets;
  const Asset asset = require_asset(store, call.id);
  OptionValues options = query_options(call.request);
  // A live view's signature opens its still too.
  if (call.grant) options.erase("adaptive");
  with_options({}, options);
  if (asset.kind() == "image" || asset.kind() == "environment") {
    throw Error(ErrorCode::invalid_model, "this asset is an {}, for a scene to use; only models and scenes are drawn",
                asset.kind());
  }
  Task task = asset_task(store, asset, options);

  // If something that it names has been deleted, a worker says what and where.
  const auto is_stored = [&](const std::string& id) { return store.contains(id); };
  const bool is_whole = std::ranges::all_of(asset.uses(), is_stored) && std::ranges::all_of(task.assets, is_stored);
  const std::string key = is_whole ? key_of(call.service.pool, task.job) : "";
  const std::string* known = call.request.header("if-none-match");
  if (is_whole && known && (*known == "*" || known->find('"' + key + '"') != std::string::npos)) {
    return answer_now(with_tag({304}, key, call.grant));
  }
  return std::make_unique<AssetRender>(call.service, std::move(task), key, call.grant);
}

}  // namespace farframe
