#pragma once

#include "server/net/http.h"

namespace boost::asio {
class io_context;
}

namespace farframe::net {

struct ListenerConfig {
  std::string host = "127.0.0.1";
  int port = 8080;
  size_t most_connections = 4096;
  double idle_timeout = 60;   // Seconds to wait for a request, or for a stalled body to move.
  double stop_delay = 0;      // Seconds to go on serving once told to stop.
  double stop_timeout = 120;  // Seconds to finish in after that.
};

// Whether a host name or address, as in a URL or not, can only be this machine.
bool is_loopback(std::string_view host);

// Accepts connections and serves HTTP/1.1 on them.
class Listener {
 public:
  // Throws if the address can't be listened on.
  Listener(boost::asio::io_context& context, const ListenerConfig& config, Handler& handler);
  // Drops the requests under way, so what they use need only outlast this object.
  ~Listener();

  std::string url() const;
  // From now on, requests come as `leaving` and no connection is kept alive.
  void announce_stop();
  // From now on, requests come as `draining`. Calls back when the requests under way have been answered and the
  // WebSockets closed.
  void drain(std::function<void()> done);

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace farframe::net
