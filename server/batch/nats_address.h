#pragma once

#include <string>

namespace farframe {

struct NatsAddress {
  std::string server;  // As in nats://host:4222. It has no secret, so it may be logged.
  std::string user, password, token;

  bool needs_tls() const { return server.starts_with("tls:"); }
};

// Reads nats://[USER:PASSWORD@ or TOKEN@]HOST[:PORT], or the same with tls://. Throws `invalid_option`.
NatsAddress read_nats_address(std::string_view url);

}  // namespace farframe
