#pragma once

#include "server/api/uploads.h"
#include "server/net/http.h"
#include "server/pool/pool.h"

namespace farframe {

struct ServiceConfig {
  size_t largest_body = size_t{4} << 30;
  size_t upload_budget = 0;  // For all bodies in flight.
};

// What the routes share.
struct Service {
  ServiceConfig config;
  EventLoop& loop;
  Pool& pool;
  Uploads uploads{loop, config.largest_body, config.upload_budget};
};

// A request that a route has matched.
struct Call {
  Service& service;
  const net::Request& request;
  std::string id;  // What stood for the "*" in the route's path.
};

}  // namespace farframe
