#pragma once

#include "server/net/http.h"
#include "server/net/websocket.h"

namespace farframe {

// Gives a request its id, and at its end counts it and writes its line of the log. `route` is the router's pattern for
// it, or another word from a fixed set. `client` is the peer's address.
std::unique_ptr<net::RequestObserver> record_request(const net::Request& request, std::string_view route,
                                                     std::string client);

// The same conversation, counted as it goes and logged when it closes. `id` is that of its handshake.
std::shared_ptr<net::Conversation> record_stream(std::shared_ptr<net::Conversation> stream, std::string id);

}  // namespace farframe
