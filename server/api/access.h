#pragma once

#include "server/net/http.h"

namespace farframe {

// Any web site can make a browser call a server on loopback, directly or through a name that it points there.
// Throws `forbidden` unless the Host is loopback and the Origin, if there is one, is this server.
void check_access(const net::Request& request);

}  // namespace farframe
