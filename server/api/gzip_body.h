#pragma once

#include "server/loop/event_loop.h"
#include "server/net/http.h"

namespace farframe {

// Whether the request's Content-Encoding is gzip. Throws `unknown_format` for any other but "identity".
bool has_gzip_body(const net::Request& request);

// Gives `exchange` the body unpacked, as it arrives, so that its own limits hold for what the body unpacks to.
std::unique_ptr<net::Exchange> with_gzip_body(std::unique_ptr<net::Exchange> exchange, EventLoop& loop,
                                              size_t largest_body);

}  // namespace farframe
