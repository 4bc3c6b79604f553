#include "server/api/access.h"

#include "renderer/scene/error.h"
#include "renderer/scene/text.h"
#include "server/net/listener.h"

namespace farframe {
namespace {

std::string_view without_port(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  return colon != std::string_view::npos && host[colon] == ':' ? host.substr(0, colon) : host;
}

}  // namespace

void check_access(const net::Request& request) {
  const std::string* host = request.header("host");
  if (!host || !net::is_loopback(without_port(*host))) {
    throw Error(ErrorCode::forbidden, "the Host is {}, but this server only answers as localhost, 127.0.0.1 or [::1]",
                host ? quote(*host) : "missing");
  }
  const std::string* origin = request.header("origin");
  if (origin && !equal_ignoring_case(*origin, "http://" + *host)) {
    throw Error(ErrorCode::forbidden, "the Origin {} is another site, which may not use this server", quote(*origin));
  }
}

}  // namespace farframe
