#pragma once

#include "server/net/http.h"

// The only header that a page can set on a WebSocket is its list of subprotocols, so that is where it puts the token:
// "farframe", and "bearer." followed by the token in base64url.
namespace farframe {

// Gives a handshake that has a token there the Authorization header that it stands for. Throws `unauthorized` if it is
// not base64url.
void read_token_in_subprotocols(net::Request& request);

// The headers that the handshake's answer needs. They never repeat the token.
net::Pairs agree_on_subprotocol(const net::Request& request);

}  // namespace farframe
