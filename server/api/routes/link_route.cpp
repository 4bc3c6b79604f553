#include "server/api/access/secrets.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

// Takes `expires_in` out of the query, and returns when that is.
int64_t take_expiry(OptionValues& query) {
  constexpr int64_t week = int64_t{7} * 24 * 3600, longest = 1'000'000'000;
  if (query.contains("expires"))
    throw Error(ErrorCode::invalid_option, "expires: give expires_in, in seconds from now");
  const auto given = query.extract("expires_in");
  const int64_t seconds = given ? parse_unix_time(given.mapped()).value_or(0) : week;
  if (seconds < 1 || seconds > longest)
    throw Error(ErrorCode::invalid_option, "expires_in: expected a whole number of seconds from 1 to {}", longest);
  return unix_now() + seconds;
}

}  // namespace

Async<net::Response> routes::make_links(const Call& call) {
  const Access& access = call.service.access;
  OptionValues query = query_options(call.request);
  const int64_t expires = take_expiry(query);
  query["expires"] = std::to_string(expires);
  const Asset asset = co_await call.service.store.find_asset(call.id);
  if (asset.kind() != "model" && asset.kind() != "scene")
    throw Error(ErrorCode::invalid_model, "only a model or a scene can be shown live");
  if (access.signing_keys.empty()) {
    throw Error(ErrorCode::storage_failed,
                "this server could not keep a signing key in its data folder; start it with --signing-key-file");
  }

  const std::string asset_path = "/v1/assets/" + call.id;
  net::Request stream;
  stream.path = asset_path + "/stream";
  stream.query.assign(query.begin(), query.end());
  const std::string signed_query = sign_url(stream, access.signing_keys.front()).substr(stream.path.size());
  const auto link = [&](std::string_view ending) {
    return fmt::format("{}{}{}{}", access.public_url ? access.public_url->url() : "", asset_path, ending, signed_query);
  };
  co_return json_reply(Json::Object{{"stream", link("/stream")},
                                    {"render", link("/render")},
                                    {"parts", query.contains("allow") ? link("/parts") : Json()},
                                    {"expires", expires}});
}

}  // namespace farframe
