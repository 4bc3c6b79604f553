#pragma once

#include "server/net/http.h"

// How a browser signs in. All of it is worked out from the token, so no server keeps any state.
namespace farframe {

// Stands in for the token in a link, which a browser's history keeps. It is good for an hour, and only to sign in.
std::string make_ticket(std::string_view token);
bool is_good_ticket(std::string_view ticket, std::string_view token);

// A browser sends a cookie to every port of its host, and whichever page asks. So a session has two halves: the cookie,
// and an id that only pages of our own origin can read, which they add to each URL. Neither opens anything alone.
struct Session {
  std::string id;
  std::string set_cookie;
};

Session begin_session(const net::Request& request, std::string_view token);
// The Set-Cookie that ends it.
std::string end_session(const net::Request& request);
bool is_good_session(std::string_view id, const net::Request& request, std::string_view token);

}  // namespace farframe
