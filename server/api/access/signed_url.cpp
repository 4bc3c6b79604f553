#include "server/api/access/signed_url.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "protocol/asset_id.h"
#include "server/api/access/secrets.h"
#include "server/api/access/web_address.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

constexpr std::string_view assets_path = "/v1/assets/", picture_ending = "/render", stream_ending = "/stream";

// What a signature covers.
struct Terms {
  std::string asset_path;
  bool is_stream = false;
  net::Pairs parameters;  // Sorted, and without `signature`.
  std::optional<std::string> signature;
  Grant grant;

  std::string sign(std::string_view key, std::string_view ending) const {
    std::string message = asset_path + std::string(ending);
    for (const auto& [name, value] : parameters) message.append("\n").append(name).append("=").append(value);
    return hmac(key, message);
  }
};

// Nothing that is refused here is quoted, since a mangled URL may have its signature anywhere.
Terms read_terms(const net::Request& request, ErrorCode code) {
  const std::string_view path = request.path;
  Terms terms{request.path.substr(0, path.rfind('/')), path.ends_with(stream_ending)};
  if (!terms.asset_path.starts_with(assets_path) || !is_asset_id(terms.asset_path.substr(assets_path.size())) ||
      !(terms.is_stream || path.ends_with(picture_ending))) {
    throw Error(code, "only /v1/assets/ID/render and /v1/assets/ID/stream can be signed");
  }
  net::Pairs sorted = request.query;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted, {}, &net::Pairs::value_type::first) != sorted.end())
    throw Error(code, "a signed URL may have each parameter only once");
  for (const auto& [name, value] : sorted) {
    // Or two queries could give one message.
    if (name.find_first_of("=\n") != std::string::npos || value.find('\n') != std::string::npos)
      throw Error(code, "a signed URL's parameters may have no line feed, and their names no \"=\"");
    if (name == "environment" && is_asset_id(value))
      throw Error(code, "a signed URL opens one asset, so `environment` can't name another; store a scene of both");
    if (name == "expires" && !(terms.grant.expires = parse_unix_time(value)))
      throw Error(code, "expires: expected a whole number of seconds since 1970, of up to ten digits");
    if (name == "signature") {
      terms.signature = lower_case(value);
    } else {
      terms.parameters.emplace_back(name, value);
    }
  }
  return terms;
}

bool has_expired(const Grant& grant) {
  return grant.expires && *grant.expires <= unix_now();
}

}  // namespace

bool has_signature(const net::Request& request) {
  return std::ranges::any_of(request.query, [](const auto& parameter) { return parameter.first == "signature"; });
}

std::string_view without_stray_query(std::string_view path) {
  return path.substr(0, path.find_first_of("?&="));
}

std::string sign_url(const net::Request& request, std::string_view key) {
  Terms terms = read_terms(request, ErrorCode::invalid_option);
  if (has_expired(terms.grant))
    throw Error(ErrorCode::invalid_option, "expires: that time has passed; it counts seconds since 1970, not from now");
  terms.parameters.emplace_back("signature", terms.sign(key, terms.is_stream ? stream_ending : picture_ending));
  return request.path + query_text(terms.parameters);
}

Grant take_signature(net::Request& request, const std::vector<std::string>& keys) {
  if (keys.empty()) throw Error(ErrorCode::forbidden, "this server takes no signed URLs; it has no --signing-key");
  if (request.method != "GET" && request.method != "HEAD")
    throw Error(ErrorCode::forbidden, "a signed URL is only for GET and HEAD");
  const Terms terms = read_terms(request, ErrorCode::forbidden);
  const auto has_signed = [&](const std::string& key) {
    const auto fits = [&](std::string_view ending) {
      return is_same_secret(terms.signature.value_or(""), terms.sign(key, ending));
    };
    // A live view's signature opens its still too.
    return (!terms.is_stream && fits(picture_ending)) || fits(stream_ending);
  };
  if (std::ranges::none_of(keys, has_signed)) {
    throw Error(ErrorCode::forbidden,
                "the signature does not fit; the URL has been changed, or was signed with another key");
  }
  if (has_expired(terms.grant)) throw Error(ErrorCode::forbidden, "this link has expired");
  request.query = terms.parameters;
  std::erase_if(request.query, [](const auto& parameter) { return parameter.first == "expires"; });
  return terms.grant;
}

}  // namespace farframe
