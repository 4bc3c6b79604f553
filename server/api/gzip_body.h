#pragma once

#include "server/net/http.h"

namespace farframe {

// Whether the request's Content-Encoding is gzip. Throws `unknown_format` for any other but "identity".
bool has_gzip_body(const net::Request& request);

// Unpacks a body as it is read, so that a route's own limits hold for what it unpacks to.
std::unique_ptr<net::BodyReader> gzip_reader(net::BodyReader& source, EventLoop& loop, size_t largest_body);

}  // namespace farframe
