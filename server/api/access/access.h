#pragma once

#include "server/api/access/signed_url.h"
#include "server/api/access/web_address.h"
#include "server/net/http.h"

namespace farframe {

// Who may ask for what, and under which address. docs/access.md has the rules.
struct Access {
  std::string token;                     // None if it is empty.
  bool is_open = false;                  // Whether anyone may do without one, and not only this machine.
  std::optional<WebAddress> public_url;  // Where the service is reached from outside.
  std::vector<std::string> signing_keys, origins;
  bool is_reachable = false;  // From other machines: it listens beyond loopback, or has a public URL.
  bool (*is_viewer_file)(std::string_view path) = [](std::string_view) { return false; };  // Those need no token.

  struct Admission {
    net::Request request;  // Without the prefix, and without the parameters that let it in.
    std::optional<Grant> grant;
    std::optional<net::Response> answer;  // If no route is needed.
  };

  // Throws `forbidden` or `unauthorized`.
  Admission admit(const net::Request& request) const;
  // Gives any reply its headers for CORS and caches, and its Location the public URL.
  void finish(const net::Request& request, net::Response& response) const;

  // A request's path without the prefix, which a proxy may or may not have taken off.
  std::string_view local_path(std::string_view path) const;
};

// The only header that a page can set on a WebSocket is its list of subprotocols, so that is where it puts the token:
// "farframe", and "bearer." followed by the token in base64url.
//
// Gives a handshake that has a token there the Authorization header that it stands for. Throws `unauthorized` if it is
// not base64url.
void read_token_in_subprotocols(net::Request& request);

// The headers that the handshake's answer needs. They never repeat the token.
net::Pairs agree_on_subprotocol(const net::Request& request);

}  // namespace farframe
