#include "server/api/access/sessions.h"

#include <fmt/core.h>

#include "base/text.h"
#include "server/api/access/secrets.h"
#include "server/store/files.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

constexpr int64_t ticket_seconds = 3600, session_seconds = 30 * 24 * 3600;
constexpr std::string_view cookie_prefix = "farframe-";

// Tickets and ids start with the time at which they end.
std::string_view end_of(std::string_view text) {
  return text.substr(0, text.find('.'));
}

bool is_current(std::string_view text) {
  return parse_unix_time(end_of(text)).value_or(0) > unix_now();
}

std::string ticket_until(std::string_view end, std::string_view token) {
  return fmt::format("{}.{}", end, hmac(token, fmt::format("ticket\n{}", end)));
}

std::string cookie_for(std::string_view id, std::string_view token) {
  return hmac(token, fmt::format("session\n{}", id));
}

// With no Path, a browser keeps it for PREFIX/v1, whatever prefix a proxy has hidden from us.
std::string set_cookie(const net::Request& request, std::string_view value, int64_t seconds) {
  const std::string* given = request.header("origin");
  const std::string origin = given ? lower_case(*given) : "";
  // The name keeps servers on two ports of one host from signing each other out.
  return fmt::format("{}{}={}; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_prefix, sha256(origin).substr(0, 8),
                     value, seconds, origin.starts_with("https:") ? "; Secure" : "");
}

}  // namespace

std::string make_ticket(std::string_view token) {
  return ticket_until(std::to_string(unix_now() + ticket_seconds), token);
}

bool is_good_ticket(std::string_view ticket, std::string_view token) {
  return is_current(ticket) && is_same_secret(ticket, ticket_until(end_of(ticket), token));
}

Session begin_session(const net::Request& request, std::string_view token) {
  const std::string id = fmt::format("{}.{}", unix_now() + session_seconds, random_name());
  return {id, set_cookie(request, cookie_for(id, token), session_seconds)};
}

std::string end_session(const net::Request& request) {
  return set_cookie(request, "", 0);
}

bool is_good_session(std::string_view id, const net::Request& request, std::string_view token) {
  if (!is_current(id)) return false;
  const std::string wanted = cookie_for(id, token);
  for (const auto& [name, value] : request.headers) {
    for (size_t start = 0; name == "cookie" && start < value.size();) {
      const size_t end = std::min(value.find(';', start), value.size());
      const std::string_view cookie = trim(std::string_view(value).substr(start, end - start));
      if (cookie.starts_with(cookie_prefix) && is_same_secret(cookie.substr(cookie.find('=') + 1), wanted)) return true;
      start = end + 1;
    }
  }
  return false;
}

}  // namespace farframe
