#pragma once

#include "server/net/http.h"

namespace farframe::net {

// Sets the request's path and query. Throws BadRequest.
void parse_target(std::string_view target, Request& request);

}  // namespace farframe::net
