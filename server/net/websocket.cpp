#include "server/net/websocket.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "server/net/connection.h"

namespace farframe::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Socket final : public WebSocket, public std::enable_shared_from_this<Socket> {
 public:
  Socket(tcp::socket socket, std::shared_ptr<Listener::State> listener)
      : stream_(std::move(socket)), listener_(std::move(listener)) {
    ++listener_->connections;
  }
  ~Socket() override {
    end_conversation();
    --listener_->connections;
  }

  void accept(const Request& request, Response response) {
    http::request<http::empty_body> handshake(http::verb::get, "/", 11);
    for (const auto& [name, value] : request.headers) handshake.insert(name, value);
    stream_.auto_fragment(false);
    stream_.read_message_max(0);
    stream_.set_option(websocket::stream_base::decorator([headers = response.headers](websocket::response_type& reply) {
      reply.set(http::field::server, "farframe");
      for (const auto& [name, value] : headers) reply.set(name, value);
    }));
    stream_.control_callback([this](websocket::frame_type type, boost::beast::string_view /*payload*/) {
      is_heard_from_ = true;
      if (type == websocket::frame_type::pong) note_pong();
    });
    watch();
    stream_.async_accept(handshake, [self = shared_from_this(), conversation = response.conversation](
                                        error_code error) { error ? self->drop() : self->begin(conversation); });
  }

  void send_text(std::string text) override { send({std::move(text), {}, true}); }
  void send_binary(std::string head, Chunk body) override { send({std::move(head), std::move(body), false}); }

  void close(CloseCode code, std::string_view reason) override {
    if (farewell_) return;
    farewell_.emplace(static_cast<websocket::close_code>(code),
                      reason.substr(0, websocket::reason_string().max_size()));
    timer_.expires_after(2s);
    timer_.async_wait([self = shared_from_this()](error_code error) {
      if (!error) self->drop();
    });
    if (outbox_.empty()) write();
  }

  void resume() override {
    if (is_reading_ || !conversation_ || farewell_ || !is_keeping_up() || !conversation_->has_room()) return;
    is_reading_ = true;
    stream_.async_read_some(asio::buffer(piece_), [self = shared_from_this()](error_code error, size_t size) {
      if (error || !self->conversation_) return self->drop();
      self->is_heard_from_ = true;
      if (!self->farewell_)
        self->conversation_->receive({self->piece_.data(), size}, self->stream_.got_text(),
                                     self->stream_.is_message_done());
      self->is_reading_ = false;
      self->resume();
    });
  }

  bool is_keeping_up() const override {
    constexpr size_t most_unsent_messages = 256, most_unsent_bytes = 8 << 20;
    return outbox_.size() < most_unsent_messages && unsent_bytes_ < most_unsent_bytes;
  }

  double round_trip() const override { return round_trips_.empty() ? 0 : std::ranges::min(round_trips_); }

 private:
  struct Message {
    std::string head;
    Chunk body;
    bool is_text;

    size_t size() const { return head.size() + body.bytes.size(); }
  };

  void begin(std::shared_ptr<Conversation> conversation) {
    conversation_ = std::move(conversation);
    listener_->conversations.insert(conversation_.get());
    conversation_->begin(*this);
    if (listener_->admission == Admission::draining) conversation_->wind_down();
    resume();
  }

  void send(Message message) {
    if (farewell_) return;
    // Pings that go with the traffic keep the round trip known.
    if (outbox_.empty() && Clock::now() - pinged_ > 1s) ping();
    unsent_bytes_ += message.size();
    outbox_.push_back(std::move(message));
    if (outbox_.size() == 1) write();
  }

  void write() {
    if (outbox_.empty()) {
      if (farewell_) stream_.async_close(*farewell_, [self = shared_from_this()](error_code) { self->drop(); });
      return;
    }
    const Message& message = outbox_.front();
    const std::array<asio::const_buffer, 2> parts{asio::buffer(message.head), asio::buffer(message.body.bytes)};
    stream_.text(message.is_text);
    stream_.async_write(parts, [self = shared_from_this()](error_code error, size_t /*size*/) {
      error || !self->conversation_ ? self->drop() : self->note_written();
    });
  }

  void note_written() {
    const bool was_behind = !is_keeping_up();
    unsent_bytes_ -= outbox_.front().size();
    outbox_.pop_front();
    write();
    if (!was_behind || !is_keeping_up()) return;
    conversation_->caught_up();
    resume();
  }

  void ping() {
    if (is_pinging_ || awaits_pong_) return;
    is_pinging_ = awaits_pong_ = true;
    pinged_ = Clock::now();
    stream_.async_ping({}, [self = shared_from_this()](error_code /*error*/) { self->is_pinging_ = false; });
  }

  void note_pong() {
    constexpr size_t most_kept = 8;
    if (!std::exchange(awaits_pong_, false)) return;
    round_trips_.push_back(std::chrono::duration<double, std::milli>(Clock::now() - pinged_).count());
    if (round_trips_.size() > most_kept) round_trips_.pop_front();
  }

  // A peer that is silent for half of the idle timeout is pinged, and dropped if it stays so for the other half.
  void watch() {
    timer_.expires_after(std::chrono::duration_cast<Clock::duration>(listener_->config.idle_timeout * 0.5s));
    timer_.async_wait([self = shared_from_this()](error_code error) {
      if (error || self->farewell_) return;
      // A wait for the conversation is ours, so it does not count against the peer.
      const bool is_alive =
          std::exchange(self->is_heard_from_, false) || (self->conversation_ && !self->conversation_->has_room());
      if (!is_alive && (self->is_suspect_ || !self->conversation_)) return self->drop();
      self->is_suspect_ = !is_alive;
      if (!is_alive) {
        self->awaits_pong_ = false;
        self->ping();
      }
      self->watch();
    });
  }

  void drop() {
    error_code ignored;
    stream_.next_layer().close(ignored);
    timer_.cancel();
    end_conversation();
  }

  void end_conversation() {
    listener_->conversations.erase(conversation_.get());
    conversation_.reset();
    listener_->check_drained();
  }

  websocket::stream<tcp::socket, false> stream_;
  std::shared_ptr<Listener::State> listener_;
  std::shared_ptr<Conversation> conversation_;
  asio::steady_timer timer_{stream_.get_executor()};  // Its wait keeps this object alive.
  std::array<char, 64 << 10> piece_;
  std::deque<Message> outbox_;  // The first is being written.
  size_t unsent_bytes_ = 0;
  std::optional<websocket::close_reason> farewell_;
  Clock::time_point pinged_;
  std::deque<double> round_trips_;
  bool is_reading_ = false, is_pinging_ = false, awaits_pong_ = false, is_heard_from_ = false, is_suspect_ = false;
};

}  // namespace

void start_websocket(tcp::socket socket, std::shared_ptr<Listener::State> listener, const Request& request,
                     Response response) {
  std::make_shared<Socket>(std::move(socket), std::move(listener))->accept(request, std::move(response));
}

}  // namespace farframe::net
