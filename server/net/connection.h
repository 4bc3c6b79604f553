#pragma once

#include <set>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

#include "server/net/listener.h"

namespace farframe::net {

class Connection;

// What a listener shares with its connections.
struct Listener::State {
  ListenerConfig config;
  Handler& handler;
  boost::asio::ip::tcp::acceptor acceptor;
  size_t connections = 0;
  size_t crowded = 0;   // Among those.
  size_t requests = 0;  // Under way.
  std::function<void()> on_drained;
  Admission admission = Admission::open;
  std::set<Conversation*> conversations;
  std::set<std::shared_ptr<Connection>> serving;  // Owns those that are not WebSockets.

  void check_drained() {
    if (on_drained && requests == 0 && conversations.empty()) std::exchange(on_drained, nullptr)();
  }
};

// Serves requests on the socket until either side closes it.
void start_connection(boost::asio::ip::tcp::socket socket, const std::shared_ptr<Listener::State>& listener);

// Answers the request's handshake, then carries the response's conversation until either side closes it.
void start_websocket(boost::asio::ip::tcp::socket socket, std::shared_ptr<Listener::State> listener,
                     const Request& request, Response response);

}  // namespace farframe::net
