#include "server/net/connection.h"

#include <ctime>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <poll.h>

#include "server/net/target.h"

namespace farframe::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::buffer_body>;

constexpr size_t header_limit = 32 << 10, buffer_limit = 128 << 10;
// A body must keep up this many bytes a second on average, or a trickle could hold a connection for ever.
constexpr double slowest_rate = 4096;
// Seconds for a header once it has begun, for a client to read a refusal, and for either on a crowded connection.
constexpr double header_time = 10, linger_time = 10, crowded_time = 2;
constexpr std::string_view status_line_start = "HTTP/1.1 ";

Request describe(const Parser& parser) {
  const auto& header = parser.get();
  Request request{header.method_string()};
  for (const auto& field : header) {
    std::string name = field.name_string();
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    request.headers.emplace_back(std::move(name), field.value());
  }
  if (parser.content_length()) request.content_length = *parser.content_length();
  return request;
}

// With two, a proxy and we might each believe a different one.
void check_host_header(const Parser& parser) {
  const size_t count = parser.get().count(http::field::host);
  if (count > 1) throw BadRequest("the request has more than one Host header");
  if (count == 0 && parser.get().version() >= 11) throw BadRequest("an HTTP/1.1 request needs a Host header");
}

std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%a, %d %b %Y %T GMT", gmtime_r(&now, &fields))};
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, std::shared_ptr<Listener::State> listener)
      : socket_(std::move(socket)), listener_(std::move(listener)) {
    is_crowded_ = listener_->connections - listener_->crowded >= listener_->config.most_connections;
    ++listener_->connections;
    listener_->crowded += is_crowded_;
  }
  ~Connection() {
    --listener_->connections;
    listener_->crowded -= is_crowded_;
  }

  static awaitable<void> run(std::shared_ptr<Connection> self) {
    self->socket_.set_option(tcp::no_delay(true));
    self->socket_.non_blocking(true);
    error_code gone;
    self->client_ = self->socket_.remote_endpoint(gone).address().to_string();
    self->watch_deadline();
    while (true) {
      const bool stays_open = co_await self->serve_request();
      self->witness_.reset();
      if (!stays_open) break;
    }
    if (self->socket_.is_open()) co_await self->linger();
  }

 private:
  struct CountedRequest {
    explicit CountedRequest(Listener::State& state) : listener(state) { ++listener.requests; }
    ~CountedRequest() {
      --listener.requests;
      listener.check_drained();
    }
    Listener::State& listener;
  };

  static Clock::duration seconds(double count) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(count));
  }
  void allow(double count) {
    const double longest = std::min(listener_->config.idle_timeout, is_crowded_ ? crowded_time : count);
    deadline_ = Clock::now() + seconds(longest);
  }
  void note_progress(size_t bytes) {
    deadline_ = std::min(deadline_ + seconds(static_cast<double>(bytes) / slowest_rate),
                         Clock::now() + seconds(listener_->config.idle_timeout));
  }

  // One lazy timer serves every read and write, which only move the deadline.
  void watch_deadline() {
    const double period = std::min(listener_->config.idle_timeout / 4, crowded_time);
    watchdog_.expires_at(std::min(deadline_, Clock::now() + seconds(period)));
    watchdog_.async_wait([weak = weak_from_this()](error_code /*error*/) {
      const auto self = weak.lock();
      if (!self) return;
      if (self->deadline_ == Clock::time_point::max()) self->look_for_hang_up();
      if (Clock::now() < self->deadline_) return self->watch_deadline();
      error_code ignored;
      self->socket_.close(ignored);
    });
  }

  awaitable<size_t> receive(asio::mutable_buffer space) {
    const size_t count = co_await socket_.async_read_some(space, use_awaitable);
    co_return count;
  }

  // Feeds the parser until it takes something, reading more if it needs to. Returns the bytes that it took.
  awaitable<size_t> parse_some(Parser& parser) {
    while (true) {
      error_code error = http::error::need_more;
      const size_t used = buffer_.size() > 0 ? parser.put(buffer_.data(), error) : 0;
      buffer_.consume(used);
      if (!error || error == http::error::need_buffer || (error == http::error::need_more && used > 0)) co_return used;
      if (error != http::error::need_more) throw BadRequest("this is not valid HTTP: " + error.message());
      if (buffer_.size() == buffer_limit) throw BadRequest("a chunk's header is too long");
      const size_t room = std::min(parser.is_header_done() ? buffer_limit : 4096, buffer_limit - buffer_.size());
      const size_t count = co_await receive(buffer_.prepare(room));
      buffer_.commit(count);
    }
  }

  // The parser's own limit only covers the lines that it is given at once.
  awaitable<void> read_header(Parser& parser) {
    allow(listener_->config.idle_timeout);
    if (buffer_.size() == 0) {
      const size_t count = co_await receive(buffer_.prepare(4096));
      buffer_.commit(count);
    }
    allow(header_time);
    for (size_t size = 0; !parser.is_header_done();) {
      const size_t used = co_await parse_some(parser);
      size += used;
      if (size > header_limit) throw BadRequest("the request's header is too long");
    }
  }

  awaitable<void> read_body(Parser& parser, Exchange& exchange) {
    allow(listener_->config.idle_timeout);
    if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue"))
      co_await send("HTTP/1.1 100 Continue\r\n\r\n");
    while (parser.chunked() && !parser.is_done()) {
      if (!exchange.has_room()) co_await wait_for_room(exchange);
      const std::span<char> space = exchange.body_space();
      parser.get().body().data = space.data();
      parser.get().body().size = space.size();
      co_await parse_some(parser);
      const size_t count = space.size() - parser.get().body().size;
      witness_->received(count);
      exchange.body_arrived(count);
      note_progress(count);
    }
    // A body of known length goes from the socket straight to where it is wanted.
    for (uint64_t left = parser.content_length().value_or(0); left > 0;) {
      if (!exchange.has_room()) co_await wait_for_room(exchange);
      const std::span<char> space = exchange.body_space();
      const auto target = asio::buffer(space.data(), std::min<uint64_t>(space.size(), left));
      size_t count = asio::buffer_copy(target, buffer_.data());
      buffer_.consume(count);
      if (count == 0) count = co_await receive(target);
      witness_->received(count);
      exchange.body_arrived(count);
      note_progress(count);
      left -= count;
    }
  }

  // The wait is ours, so it does not count against the client.
  awaitable<void> wait_for_room(Exchange& exchange) {
    const Clock::duration left = deadline_ - Clock::now();
    const auto start = [&](const std::function<void(bool)>& done) { exchange.wait_for_room([done] { done(true); }); };
    co_await wait_for<bool>(start);
    deadline_ = Clock::now() + left;
  }

  // Calls `start` with a callback, and waits for its value. Throws if the client hangs up meanwhile.
  template <class Value, class Start>
  awaitable<Value> wait_for(Start start) {
    const auto slot = std::make_shared<std::optional<Value>>();
    start([slot, weak = weak_from_this()](Value value) {
      *slot = std::move(value);
      if (const auto self = weak.lock()) self->wake_.cancel();
    });
    if (!*slot) {
      deadline_ = Clock::time_point::max();
      watch_for_hang_up();
    }
    while (!*slot) {
      if (has_hung_up_) throw boost::system::system_error(asio::error::eof);
      error_code woken;
      wake_.expires_at(Clock::time_point::max());
      co_await wake_.async_wait(asio::redirect_error(use_awaitable, woken));
    }
    error_code ignored;
    socket_.cancel(ignored);
    co_return std::move(**slot);
  }

  void watch_for_hang_up(tcp::socket::wait_type event = tcp::socket::wait_read) {
    socket_.async_wait(event, [weak = weak_from_this()](error_code error) {
      const auto self = weak.lock();
      if (self && error != asio::error::operation_aborted) self->look_for_hang_up();
    });
  }

  // A client that has gone looks just like one that has closed only its sending half and still waits for the answer.
  // Sending something tells them apart, since the first answers with a reset. Every answer starts with the same few
  // bytes, so those go early, one for each look. This is also called now and then, because behind bytes that we have
  // yet to read, the end can't be waited for.
  void look_for_hang_up() {
    pollfd ended{socket_.native_handle(), POLLRDHUP};
    if (deadline_ != Clock::time_point::max() || poll(&ended, 1, 0) <= 0) return;
    if ((ended.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0) {
      has_hung_up_ = true;
      wake_.cancel();
    } else if (sent_early_ < status_line_start.size()) {
      error_code ignored;
      sent_early_ += socket_.write_some(asio::buffer(status_line_start.substr(sent_early_, 1)), ignored);
      watch_for_hang_up(tcp::socket::wait_error);
    }
  }

  awaitable<void> send(std::string_view head, std::string_view body = {}, std::string_view tail = {}) {
    std::array<asio::const_buffer, 3> parts{asio::buffer(head), asio::buffer(body), asio::buffer(tail)};
    allow(listener_->config.idle_timeout);
    while (asio::buffer_size(parts) > 0) {
      size_t count = co_await socket_.async_write_some(parts, use_awaitable);
      note_progress(count);
      if (witness_) witness_->sent(count);
      for (asio::const_buffer& part : parts) {
        const size_t taken = std::min(count, part.size());
        part += taken;
        count -= taken;
      }
    }
  }

  awaitable<void> send_response(const Response& response, bool has_body, bool is_chunked, bool stays_open) {
    std::string head(status_line_start.substr(std::exchange(sent_early_, status_line_start.size())));
    head += std::to_string(response.status) + " ";
    head.append(http::obsolete_reason(http::int_to_status(response.status))).append("\r\n");
    for (const auto& [name, value] : response.headers) {
      if (value.find_first_of("\r\n") == std::string::npos) head.append(name).append(": ").append(value).append("\r\n");
    }
    head += stays_open ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
    if (is_chunked) head += "Transfer-Encoding: chunked\r\n";
    if (!response.stream && response.status != 204 && response.status != 304) {
      head += "Content-Length: " + std::to_string(response.body.bytes.size()) + "\r\n";
    }
    head += "\r\n";
    co_await send(head, has_body ? response.body.bytes : "");

    const auto next = [&](BodyStream::Deliver deliver) { response.stream->next(std::move(deliver)); };
    for (bool has_more = has_body && response.stream; has_more;) {
      const std::optional<Chunk> chunk = co_await wait_for<std::optional<Chunk>>(next);
      if (!chunk) throw boost::system::system_error(asio::error::connection_aborted);
      char size[24];
      std::snprintf(size, sizeof size, "%zx\r\n", chunk->bytes.size());
      co_await send(is_chunked ? size : "", chunk->bytes, is_chunked ? "\r\n" : "");
      has_more = !chunk->bytes.empty();
    }
  }

  // Returns whether the connection can take another request.
  awaitable<bool> serve_request() {
    sent_early_ = 0;
    Parser parser;
    parser.header_limit(header_limit);
    parser.body_limit(UINT64_MAX);
    Request request;
    Response response;
    std::unique_ptr<Exchange> exchange;
    std::optional<CountedRequest> counted;
    bool is_read = false;
    try {
      co_await read_header(parser);
      counted.emplace(*listener_);
      request = describe(parser);
      request.admission = listener_->admission;
      request.is_crowded = is_crowded_;
      if (request.header("transfer-encoding") && !parser.chunked())
        throw BadRequest("the only transfer encoding that is taken is chunked");
      check_host_header(parser);
      is_read = parser.is_done();
      parse_target(parser.get().target(), request);
      witness_ = listener_->handler.witness(request, client_);
      exchange = listener_->handler.begin(request);
      if (exchange->wants_body()) {
        co_await read_body(parser, *exchange);
        is_read = true;
      }
      const auto respond = [&](Exchange::Reply reply) { exchange->respond(std::move(reply)); };
      response = co_await wait_for<Response>(respond);
    } catch (const boost::system::system_error&) {
      throw;
    } catch (const std::exception&) {
      response = listener_->handler.explain_exception();
    }
    if (!witness_) witness_ = listener_->handler.witness(request, client_);
    listener_->handler.finish(request, response);
    witness_->replying(response);
    response.headers.emplace_back("Date", http_date());
    if (response.conversation) {
      start_websocket(std::move(socket_), listener_, request, std::move(response));
      co_return false;
    }
    const bool is_chunked = response.stream && parser.get().version() >= 11;
    const bool stays_open = is_read && parser.keep_alive() && listener_->admission == Admission::open && !is_crowded_ &&
                            (is_chunked || !response.stream);
    co_await send_response(response, request.method != "HEAD", is_chunked, stays_open);
    witness_->completed();
    co_return stays_open;
  }

  // Closing with bytes unread would reset the connection, and a client that is still sending would lose our reply.
  awaitable<void> linger() {
    socket_.shutdown(tcp::socket::shutdown_send);
    allow(linger_time);
    buffer_.clear();
    while (true) co_await receive(buffer_.prepare(header_limit));
  }

  tcp::socket socket_;
  std::shared_ptr<Listener::State> listener_;
  boost::beast::flat_buffer buffer_{buffer_limit};
  asio::steady_timer watchdog_{socket_.get_executor()}, wake_{socket_.get_executor()};
  Clock::time_point deadline_ = Clock::time_point::max();
  bool has_hung_up_ = false, is_crowded_ = false;
  size_t sent_early_ = 0;  // Of `status_line_start`, for the request under way.
  std::string client_;
  std::unique_ptr<Witness> witness_;  // Of the request under way.
};

}  // namespace

void start_connection(tcp::socket socket, std::shared_ptr<Listener::State> listener) {
  const auto executor = socket.get_executor();
  asio::co_spawn(executor, Connection::run(std::make_shared<Connection>(std::move(socket), std::move(listener))),
                 asio::detached);
}

}  // namespace farframe::net
