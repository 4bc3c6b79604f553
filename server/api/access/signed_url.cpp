#include "server/api/access/signed_url.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "protocol/asset_id.h"
#include "protocol/options.h"
#include "server/api/access/secrets.h"
#include "server/api/access/web_address.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

constexpr std::string_view assets_path = "/v1/assets/", picture_ending = "/render", stream_ending = "/stream";
constexpr std::string_view cannot_be_signed = "only /v1/assets/ID/render and /v1/assets/ID/stream can be signed";

// One of an asset's routes that a signature can open.
struct Door {
  std::string_view ending;
  Use use;
  std::vector<std::string_view> may_be_added;  // To a live view's query. Its messages could ask for as much.
};

const Door& door_of(std::string_view path, ErrorCode code) {
  static const Door doors[] = {
      {picture_ending, Use::stored, {"width", "height", "fit", "azimuth", "elevation", "zoom"}},
      {stream_ending, Use::stream, {"codec", "window", "fit"}},
      {"/parts", Use::facts, {"plate", "unit"}}};
  for (const Door& door : doors) {
    if (!path.starts_with(assets_path) || !path.substr(assets_path.size()).ends_with(door.ending)) continue;
    if (is_asset_id(path.substr(assets_path.size(), path.size() - assets_path.size() - door.ending.size())))
      return door;
  }
  throw Error(code, "{}", cannot_be_signed);
}

// What a signature covers.
struct Terms {
  std::string asset_path;
  net::Pairs parameters;  // Sorted, and without `signature`.
  std::optional<std::string> signature;
  Grant grant;

  std::string sign(std::string_view key, std::string_view ending) const {
    std::string message = asset_path + std::string(ending);
    for (const auto& [name, value] : parameters) message.append("\n").append(name).append("=").append(value);
    return hmac(key, message);
  }
  bool is_signed(const std::vector<std::string>& keys, std::string_view ending) const {
    return std::ranges::any_of(
        keys, [&](const auto& key) { return is_same_secret(signature.value_or(""), sign(key, ending)); });
  }
  OptionValues options() const {
    OptionValues values(parameters.begin(), parameters.end());
    for (const char* name : {"expires", "allow"}) values.erase(name);
    return values;
  }
};

bool has_repeats(const net::Pairs& query) {
  return OptionValues(query.begin(), query.end()).size() < query.size();
}

// Nothing that is refused here is quoted, since a mangled URL may have its signature anywhere.
Terms read_terms(const net::Request& request, ErrorCode code) {
  Terms terms{request.path.substr(0, request.path.rfind('/'))};
  net::Pairs sorted = request.query;
  std::ranges::sort(sorted);
  if (has_repeats(sorted)) throw Error(code, "a signed URL may have each parameter only once");
  for (const auto& [name, value] : sorted) {
    // Or two queries could give one message.
    if (name.find_first_of("=\n") != std::string::npos || value.find('\n') != std::string::npos)
      throw Error(code, "a signed URL's parameters may have no line feed, and their names no \"=\"");
    if (name == "environment" && is_asset_id(value))
      throw Error(code, "a signed URL opens one asset, so `environment` can't name another; store a scene of both");
    if (name == "expires" && !(terms.grant.expires = parse_unix_time(value)))
      throw Error(code, "expires: expected a whole number of seconds since 1970, of up to ten digits");
    if (name == "allow" && !(terms.grant.may_review = value == "review")) throw Error(code, "allow: expected review");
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

// A live view is no larger than any size that was signed.
void limit_size(Grant& grant, const OptionValues& options) {
  if (!options.contains("size") && !options.contains("width") && !options.contains("height")) return;
  const Output output = with_options({}, options).output;
  grant.longest_side = std::max(output.width, output.height);
}

// Gives the request the query that its route is to see.
Grant let_in(net::Request& request, const Door& door, const Terms& terms, const OptionValues& added, bool is_live) {
  Grant grant = terms.grant;
  if (has_expired(grant)) throw Error(ErrorCode::forbidden, "this link has expired");
  if (door.use == Use::facts && !grant.may_review)
    throw Error(ErrorCode::forbidden, "only a stream that is signed with allow=review opens its asset's parts");
  OptionValues options = terms.options();
  if (is_live) {
    limit_size(grant, options);
    std::erase_if(options, [&](const auto& option) {
      const Option& known = find_option(option.first);
      return known.is_for(Use::stream) && !known.is_for(door.use);
    });
  }
  for (const auto& [name, value] : added) options[name] = value;
  if (added.contains("width") || added.contains("height")) {
    const Output asked = with_options({}, options).output;
    const auto [width, height] = grant.size_for(asked.width, asked.height);
    options["width"] = std::to_string(width);
    options["height"] = std::to_string(height);
  }
  request.query.assign(options.begin(), options.end());
  return grant;
}

}  // namespace

bool has_signature(const net::Request& request) {
  return std::ranges::any_of(request.query, [](const auto& parameter) { return parameter.first == "signature"; });
}

std::string_view without_stray_query(std::string_view path) {
  return path.substr(0, path.find_first_of("?&="));
}

std::string sign_url(const net::Request& request, std::string_view key) {
  const Door& door = door_of(request.path, ErrorCode::invalid_option);
  if (door.use == Use::facts) throw Error(ErrorCode::invalid_option, "{}", cannot_be_signed);
  Terms terms = read_terms(request, ErrorCode::invalid_option);
  if (terms.grant.may_review && door.use != Use::stream)
    throw Error(ErrorCode::invalid_option, "allow: this is for /v1/assets/ID/stream");
  // Better now than on the shop's page.
  check_options(terms.options(), door.use);
  if (has_expired(terms.grant))
    throw Error(ErrorCode::invalid_option, "expires: that time has passed; it counts seconds since 1970, not from now");
  terms.parameters.emplace_back("signature", terms.sign(key, door.ending));
  return request.path + query_text(terms.parameters);
}

std::pair<uint32_t, uint32_t> Grant::size_for(uint32_t width, uint32_t height) const {
  const double scale = std::min(1.0, static_cast<double>(longest_side) / std::max(width, height));
  const auto scaled = [&](uint32_t side) { return static_cast<uint32_t>(std::max(1.0, std::round(side * scale))); };
  return {scaled(width), scaled(height)};
}

Grant take_signature(net::Request& request, const std::vector<std::string>& keys) {
  if (request.method != "GET" && request.method != "HEAD")
    throw Error(ErrorCode::forbidden, "a signed URL is only for GET and HEAD");
  const Door& door = door_of(request.path, ErrorCode::forbidden);
  // A parameter at the end that a visitor may add could also have been signed, so each split is tried.
  net::Request signed_part = request;
  OptionValues added;
  for (;;) {
    const auto [name, value] = signed_part.query.back();
    const bool may_be_added = std::ranges::count(door.may_be_added, name) > 0 && !added.contains(name);
    if (!may_be_added || !has_repeats(signed_part.query)) {
      const Terms terms = read_terms(signed_part, ErrorCode::forbidden);
      // A live view's signature opens its still too, and a guest's its parts.
      if (terms.is_signed(keys, stream_ending)) return let_in(request, door, terms, added, true);
      if (door.ending == picture_ending && added.empty() && terms.is_signed(keys, picture_ending))
        return let_in(request, door, terms, added, false);
    }
    if (!may_be_added) break;
    added.emplace(name, value);
    signed_part.query.pop_back();
  }
  throw Error(ErrorCode::forbidden,
              "the signature does not fit; the URL has been changed, or was signed with another key");
}

}  // namespace farframe
