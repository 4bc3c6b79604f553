#include <algorithm>

#include "protocol/problem.h"
#include "server/api/access/secrets.h"
#include "server/api/asset_tasks.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/loop/background.h"

namespace farframe {
namespace {

// Everything that the picture depends on. An asset that it names is in the content or the options, by its hash.
PictureKey key_of(const Pool& pool, const message::Job& job, std::set<std::string> assets) {
  const message::Ready& device = pool.device();
  std::vector<std::string> facts{job.asset,     job.input_path, device.backend,
                                 device.device, device.version, pool.config().flags.visibility};
  for (const auto& [name, value] : job.options) facts.insert(facts.end(), {name, value});
  return {facts, std::move(assets)};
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
  if (!key || response.status >= 400 || response.stream) return response;
  response.headers.emplace_back("ETag", '"' + key->hash + '"');
  response.headers.emplace_back("Cache-Control", cache_control(grant));
  return response;
}

class AssetRender : public net::Exchange {
 public:
  // Without a key, the cache is left out.
  AssetRender(Service& service, AssetTask work, std::optional<PictureKey> key, std::optional<Grant> grant)
      : service_(service), work_(std::move(work)), key_(std::move(key)), grant_(grant) {}

  void respond(Reply reply) override {
    const Reply tagged = [reply, key = key_, grant = grant_](net::Response response) {
      reply(with_tag(std::move(response), key, grant));
    };
    // A cached picture was drawn from content that was whole, so it need not wait for the hash.
    if (auto cached = key_ ? service_.renders.cached(*key_) : std::nullopt) return tagged(std::move(*cached));
    if (!work_.slow_check) return draw(tagged);
    background_.check_room();
    background_.run(work_.slow_check, [this, tagged](const std::optional<Error>& failure) {
      try {
        failure ? tagged(error_reply(*failure)) : draw(tagged);
      } catch (const std::exception&) {
        tagged(error_reply(current_error()));
      }
    });
  }

 private:
  void draw(const Reply& reply) {
    ticket_ = key_ ? service_.renders.render(*key_, std::move(work_.task), reply)
                   : start_render(service_.pool, std::move(work_.task), reply);
  }

  Service& service_;
  AssetTask work_;
  std::optional<PictureKey> key_;
  std::optional<Grant> grant_;
  std::shared_ptr<void> ticket_;
  Background background_{service_.loop};
};

}  // namespace

routes::Exchange routes::render_asset(const Call& call) {
  const AssetStore& store = call.service.assets;
  OptionValues options = query_options(call.request);
  // A live view's signature opens its still too.
  if (call.grant) options.erase("adaptive");
  AssetTask work = asset_task(store, call.id, options);
  const Asset& asset = work.asset;
  with_options({}, options);
  if (asset.kind() == "image" || asset.kind() == "environment") {
    throw Error(ErrorCode::invalid_model, "this asset is an {}, for a scene to use; only models and scenes are drawn",
                asset.kind());
  }

  const std::vector<std::string> used = asset.uses();
  std::set<std::string> shown(used.begin(), used.end());
  shown.insert(work.task.assets.begin(), work.task.assets.end());
  // If something that it names has been deleted, a worker says what and where.
  const bool is_whole = std::ranges::all_of(shown, [&](const std::string& id) { return store.contains(id); });
  std::optional<PictureKey> key;
  if (is_whole) key = key_of(call.service.pool, work.task.job, std::move(shown));
  const std::string* known = call.request.header("if-none-match");
  if (key && known && (*known == "*" || known->find('"' + key->hash + '"') != std::string::npos)) {
    return answer_now(with_tag({304}, key, call.grant));
  }
  return std::make_unique<AssetRender>(call.service, std::move(work), std::move(key), call.grant);
}

}  // namespace farframe
