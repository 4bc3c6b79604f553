#include <sstream>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "server/net/connection.h"
#include "server/net/websocket.h"

namespace farframe::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

std::optional<asio::ip::address> parse_address(std::string_view host) {
  if (host.size() == 9 && strncasecmp(host.data(), "localhost", 9) == 0) return asio::ip::address_v4::loopback();
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  error_code error;
  const auto address = asio::ip::make_address(host, error);
  return error ? std::nullopt : std::optional(address);
}

void accept(const std::shared_ptr<Listener::State>& state);

// Past the limit, this many are accepted only to be refused.
constexpr size_t most_crowded = 256;

// New connections wait in the kernel's backlog meanwhile.
void accept_later(const std::shared_ptr<Listener::State>& state) {
  auto pause = std::make_shared<asio::steady_timer>(state->acceptor.get_executor(), std::chrono::milliseconds(50));
  pause->async_wait([state, pause](error_code /*error*/) { accept(state); });
}

void accept(const std::shared_ptr<Listener::State>& state) {
  if (!state->acceptor.is_open()) return;
  if (state->connections >= state->config.most_connections + most_crowded) return accept_later(state);
  state->acceptor.async_accept([state](error_code error, tcp::socket socket) {
    if (error) return accept_later(state);
    start_connection(std::move(socket), state);
    accept(state);
  });
}

}  // namespace

bool is_loopback(std::string_view host) {
  const auto address = parse_address(host);
  return address && address->is_loopback();
}

Listener::Listener(asio::io_context& context, const ListenerConfig& config, Handler& handler)
    : state_(std::make_shared<State>(State{config, handler, tcp::acceptor(context)})) {
  const auto address = parse_address(config.host);
  if (!address) throw std::runtime_error("the host must be an IP address or localhost, not " + config.host);
  try {
    state_->acceptor = tcp::acceptor(context, {*address, static_cast<uint16_t>(config.port)});
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error("can't listen on " + config.host + " port " + std::to_string(config.port) + ": " +
                             failure.code().message() + "; choose another with --port");
  }
  accept(state_);
}

Listener::~Listener() {
  state_->on_drained = nullptr;
  state_->serving.clear();
  error_code ignored;
  state_->acceptor.close(ignored);
}

std::string Listener::url() const {
  return (std::ostringstream() << "http://" << state_->acceptor.local_endpoint()).str();
}

void Listener::announce_stop() {
  state_->admission = Admission::leaving;
}

void Listener::drain(std::function<void()> done) {
  state_->admission = Admission::draining;
  state_->on_drained = std::move(done);
  for (Conversation* conversation : state_->conversations) conversation->wind_down();
  state_->check_drained();
}

}  // namespace farframe::net
