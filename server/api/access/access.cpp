#include "server/api/access/access.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "server/api/access/secrets.h"
#include "server/api/access/sessions.h"
#include "server/net/listener.h"

namespace farframe {
namespace {

std::string_view header_of(const net::Request& request, std::string_view name) {
  const std::string* value = request.header(name);
  return value ? *value : std::string_view();
}

std::string_view host_of(const net::Request& request) {
  const std::string_view host = header_of(request, "host");
  const size_t colon = host.find_last_not_of("0123456789");
  return colon != std::string_view::npos && host[colon] == ':' ? host.substr(0, colon) : host;
}

bool is_probe(std::string_view path) {
  return path == "/healthz" || path == "/readyz";
}

bool needs_token(const Access& access, std::string_view path) {
  return !access.token.empty() && (path.starts_with("/v1/") || !(is_probe(path) || access.is_viewer_file(path)));
}

bool is_allowed_origin(const Access& access, std::string_view origin) {
  return std::ranges::any_of(access.origins, [&](const auto& allowed) { return equal_ignoring_case(allowed, origin); });
}

// Any web site can make a browser call loopback through a name that it points there.
void check_loopback_host(const net::Request& request) {
  if (net::is_loopback(host_of(request))) return;
  throw Error(
      ErrorCode::forbidden,
      "the Host is {}, but this server only answers as localhost, 127.0.0.1 or [::1]; for another name, start it "
      "with --public-url",
      quote(header_of(request, "host")));
}

// A proxy lets in the world.
void check_no_proxy(const net::Request& request) {
  constexpr std::string_view signs[] = {"forwarded",        "via",      "x-real-ip",     "x-client-ip",
                                        "cf-connecting-ip", "cdn-loop", "true-client-ip"};
  for (const auto& [name, value] : request.headers) {
    if (!name.starts_with("x-forwarded-") && std::ranges::find(signs, name) == std::end(signs)) continue;
    throw Error(ErrorCode::forbidden,
                "the header {} shows a proxy, but this server has no token and is for direct use; for other use, start "
                "it with --public-url or a token",
                quote(name));
  }
}

void check_host(const Access& access, const net::Request& request) {
  // Load balancers and Prometheus call each replica by its own name.
  if (is_probe(request.path)) return;
  if (access.token.empty() && !access.is_reachable) check_loopback_host(request);
  if (access.token.empty() && !access.is_open) check_no_proxy(request);
  if (!access.public_url || request.path == "/metrics") return;
  const std::string_view host = host_of(request);
  if (equal_ignoring_case(host, access.public_url->host) || net::is_loopback(host)) return;
  throw Error(ErrorCode::forbidden, "the Host is {}, but this server's --public-url names {}; a proxy must pass it on",
              quote(header_of(request, "host")), access.public_url->host);
}

bool is_own_origin(const Access& access, const net::Request& request, std::string_view origin) {
  if (access.public_url && equal_ignoring_case(origin, access.public_url->origin)) return true;
  if (access.public_url && !net::is_loopback(host_of(request))) return false;
  const std::string host(header_of(request, "host"));
  const bool may_be_behind_tls = !access.token.empty() || access.is_open;
  return equal_ignoring_case(origin, "http://" + host) ||
         (may_be_behind_tls && equal_ignoring_case(origin, "https://" + host));
}

void check_origin(const Access& access, const net::Request& request) {
  const std::string* origin = request.header("origin");
  if (!origin || is_own_origin(access, request, *origin) || is_allowed_origin(access, *origin)) return;
  throw Error(ErrorCode::forbidden, "the Origin {} is another site, which the server's --allow-origin does not name",
              quote(*origin));
}

// Takes the parameter out of the query.
std::optional<std::string> take_session(net::Request& request) {
  const auto found = std::ranges::find(request.query, "session", &net::Pairs::value_type::first);
  if (found == request.query.end()) return std::nullopt;
  std::string id = std::move(found->second);
  request.query.erase(found);
  return id;
}

void check_token(std::string_view token, const net::Request& request, const std::optional<std::string>& session) {
  const std::string_view header = header_of(request, "authorization");
  const std::string_view scheme = header.substr(0, header.find(' ')), given = trim(header.substr(scheme.size()));
  // A session must not be able to renew itself for ever.
  const bool is_signing_in = request.method == "POST" && request.path == "/v1/session";
  if (session && !is_signing_in && is_good_session(*session, request, token)) return;
  if (equal_ignoring_case(scheme, "bearer")) {
    if (is_same_secret(given, token) || (is_signing_in && is_good_ticket(given, token))) return;
    throw Error(ErrorCode::unauthorized, "that is not this server's token; `farframe token` prints it");
  }
  throw Error(ErrorCode::unauthorized, "{}",
              session ? "this session has ended; sign in again"
                      : "this server needs its token, as \"Authorization: Bearer TOKEN\"; `farframe token` prints it");
}

std::string* find_header(net::Response& response, std::string_view name) {
  const auto found = std::ranges::find(response.headers, name, &net::Pairs::value_type::first);
  return found == response.headers.end() ? nullptr : &found->second;
}

// A browser asks this before it sends a token to another site, and asks without one.
net::Response preflight_reply() {
  return {204,
          {{"Access-Control-Allow-Methods", "GET, HEAD, POST, DELETE"},
           {"Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match, *"},
           {"Access-Control-Max-Age", "7200"}}};
}

void add_cors(const Access& access, const net::Request& request, net::Response& response) {
  // Also with no Origin, or a cache would give an <img>'s answer to a script, which could not read it.
  if (std::string* vary = find_header(response, "Vary")) {
    *vary += ", Origin";
  } else {
    response.headers.emplace_back("Vary", "Origin");
  }
  const std::string* origin = request.header("origin");
  if (!origin || !is_allowed_origin(access, *origin)) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", *origin);
  response.headers.emplace_back("Access-Control-Expose-Headers",
                                "ETag, Farframe-Warnings, Location, Retry-After, Server-Timing, *");
}

}  // namespace

Access::Admission Access::admit(const net::Request& request) const {
  Admission admitted{request};
  net::Request& local = admitted.request;
  local.path = local_path(request.path);
  check_host(*this, local);
  check_origin(*this, local);
  if (without_stray_query(local.path) != local.path)
    throw Error(ErrorCode::bad_request, "the path holds a query; start that with one \"?\", and don't escape it");
  const std::optional<std::string> session = has_signature(local) ? std::nullopt : take_session(local);
  if (local.path.empty() && public_url) {
    // The viewer's links are relative to its folder.
    admitted.answer = {308, {{"Location", "/"}}};
  } else if (local.method == "OPTIONS" && local.header("access-control-request-method")) {
    admitted.answer = preflight_reply();
  } else if (has_signature(local)) {
    admitted.grant = take_signature(local, signing_keys);
  } else if (needs_token(*this, local.path)) {
    read_token_in_subprotocols(local);
    check_token(token, local, session);
  }
  return admitted;
}

void Access::finish(const net::Request& request, net::Response& response) const {
  if (std::string* location = find_header(response, "Location"); location && public_url)
    location->insert(0, public_url->url());
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"farframe\"");
  if (!origins.empty()) add_cors(*this, request, response);
  if (!needs_token(*this, local_path(request.path)) && !has_signature(request)) return;
  std::string* caching = find_header(response, "Cache-Control");
  if (!caching) {
    response.headers.emplace_back("Cache-Control", "private, no-store");
  } else if (!has_signature(request)) {
    caching->insert(0, "private, ");
  }
}

std::string_view Access::local_path(std::string_view path) const {
  // A prefix such as /app may also be the name of one of the viewer's folders.
  if (!public_url || !path.starts_with(public_url->prefix) || is_viewer_file(path)) return path;
  const std::string_view rest = path.substr(public_url->prefix.size());
  return rest.empty() || rest.starts_with('/') ? rest : path;
}

}  // namespace farframe
