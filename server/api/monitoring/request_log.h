#pragma once

#include "server/net/http.h"

namespace farframe {

// Gives a request its id, and at its end counts it and writes its line of the log. `route` is the router's pattern for
// it, or another word from a fixed set. `client` is the peer's address.
std::unique_ptr<net::RequestObserver> record_request(const net::Request& request, std::string_view route,
                                                     std::string client);

}  // namespace farframe
