#include "server/net/connection.h"

#include <ctime>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/chrono.h>
#include <poll.h>

#include "server/net/http.h"

namespace farframe::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::buffer_body>;

constexpr size_t header_limit = 32 << 10, buffer_limit = 128 << 10;
// A body must keep up this many bytes a second on average, or a trickle could hold a connection for ever.
constexpr double slowest_rate = 4096;
// Seconds for a header once it has begun, for a client to read a refusal, and for either on a crowded connection.
constexpr double header_time = 10, linger_time = 10, crowded_time = 2;
// The bytes that a quick upload gathers before it wakes us, and the size of a read that shows it to be quick.
constexpr int upload_step = 256 << 10, quick_read = 32 << 10;
constexpr std::string_view status_line_start = "HTTP/1.1 ";

Request describe(const Parser& parser) {
  const auto& header = parser.get();
  Request request{header.method_string()};
  for (const auto& field : header) {
    std::string name = field.name_string();
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    request.headers.emplace_back(std::move(name), field.value());
  }
  return request;
}

// With two, a proxy and we might each believe a different one.
void check_host_header(const Parser& parser) {
  const size_t count = parser.get().count(http::field::host);
  if (count > 1) throw BadRequest("the request has more than one Host header");
  if (count == 0 && parser.get().version() >= 11) throw BadRequest("an HTTP/1.1 request needs a Host header");
}

}  // namespace

// One coroutine serves a connection's requests in turn, and the handler's coroutines run within it. A socket that fails
// or runs out of time never resumes them: the connection is destroyed, and with it all that they hold.
class Connection final : public std::enable_shared_from_this<Connection>, BodyReader, BodyWriter {
 public:
  Connection(tcp::socket socket, std::shared_ptr<Listener::State> listener)
      : socket_(std::move(socket)), listener_(std::move(listener)) {
    is_crowded_ = listener_->connections - listener_->crowded >= listener_->config.most_connections;
    ++listener_->connections;
    listener_->crowded += is_crowded_;
  }
  ~Connection() override {
    --listener_->connections;
    listener_->crowded -= is_crowded_;
  }

  void start() { serving_ = serve(); }

 private:
  struct CountedRequest {
    explicit CountedRequest(Listener::State& state) : listener(state) { ++listener.requests; }
    ~CountedRequest() {
      --listener.requests;
      listener.check_drained();
    }
    Listener::State& listener;
  };

  // Waits for the read or write that has just begun, and gives its count of bytes.
  class Transfer : public std::suspend_always {
   public:
    explicit Transfer(Connection& connection) : connection_(connection) {}
    void await_suspend(std::coroutine_handle<> waiter) { connection_.waiter_ = waiter; }
    size_t await_resume() const { return connection_.transferred_; }

   private:
    Connection& connection_;
  };

  auto end_of_transfer() {
    return [weak = weak_from_this()](error_code error, size_t count) {
      const auto self = weak.lock();
      if (!self) return;
      self->transferred_ = count;
      error ? self->close() : self->waiter_.resume();
    };
  }
  Transfer receive(asio::mutable_buffer space) {
    socket_.async_read_some(space, end_of_transfer());
    return Transfer(*this);
  }

  // The coroutine may be the caller, so it is destroyed a moment later.
  void close() {
    error_code ignored;
    socket_.close(ignored);
    asio::post(watchdog_.get_executor(), [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->listener_->serving.erase(self);
    });
  }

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

  void wake_after(int bytes) {
    error_code ignored;
    if (std::exchange(low_water_mark_, bytes) != bytes)
      socket_.set_option(tcp::socket::receive_low_watermark(bytes), ignored);
  }

  Clock::duration watch_period() const { return seconds(std::min(listener_->config.idle_timeout / 4, crowded_time)); }

  // One lazy timer serves every read and write, which only move the deadline.
  void watch_deadline() {
    wake_after(1);
    watchdog_.expires_at(std::min(deadline_, Clock::now() + watch_period()));
    watchdog_.async_wait([weak = weak_from_this()](error_code /*error*/) {
      const auto self = weak.lock();
      if (!self) return;
      if (self->deadline_ == Clock::time_point::max()) self->look_for_hang_up();
      Clock::now() < self->deadline_ ? self->watch_deadline() : self->close();
    });
  }

  // Feeds the parser until it takes something, reading more if it needs to. Returns the bytes that it took.
  Async<size_t> parse_some() {
    Parser& parser = *parser_;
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
  Async<> read_header() {
    allow(listener_->config.idle_timeout);
    if (buffer_.size() == 0) {
      const size_t count = co_await receive(buffer_.prepare(4096));
      buffer_.commit(count);
    }
    allow(header_time);
    for (size_t size = 0; !parser_->is_header_done();) {
      const size_t used = co_await parse_some();
      size += used;
      if (size > header_limit) throw BadRequest("the request's header is too long");
    }
  }

  std::optional<uint64_t> length() const override {
    return parser_->content_length() ? std::optional(*parser_->content_length()) : std::nullopt;
  }
  bool is_done() const override { return parser_->is_done() || body_size_ == length(); }

  // The time between two reads is ours, so it does not count against the client.
  Async<size_t> read(std::span<char> space) override {
    if (body_time_left_) {
      deadline_ = Clock::now() + *body_time_left_;
    } else {
      allow(listener_->config.idle_timeout);
      if (boost::beast::iequals(parser_->get()[http::field::expect], "100-continue"))
        co_await send(status_line_start.substr(std::exchange(sent_early_, 0)), "100 Continue\r\n\r\n");
    }
    size_t count = 0;
    if (parser_->chunked()) {
      parser_->get().body().data = space.data();
      parser_->get().body().size = space.size();
      co_await parse_some();
      count = space.size() - parser_->get().body().size;
    } else {
      // A body of known length goes from the socket straight to where it is wanted.
      const auto target = asio::buffer(space.data(), std::min<uint64_t>(space.size(), *length() - body_size_));
      count = asio::buffer_copy(target, buffer_.data());
      buffer_.consume(count);
      if (count == 0) count = co_await receive(target);
    }
    body_size_ += count;
    observer_->received(count);
    note_progress(count);
    body_time_left_ = std::exchange(deadline_, Clock::time_point::max()) - Clock::now();
    // Being woken for each packet costs as much as copying it. If the client slows down, the watchdog lets in what has
    // gathered, in good time for it to count.
    const bool is_quick = count >= quick_read && *body_time_left_ > 2 * watch_period();
    wake_after(is_quick && length().value_or(0) >= body_size_ + upload_step ? upload_step : 1);
    if (is_done()) watch_for_hang_up();
    co_return count;
  }

  void watch_for_hang_up(tcp::socket::wait_type event = tcp::socket::wait_read) {
    if (event == tcp::socket::wait_read && std::exchange(is_watching_, true)) return;
    socket_.async_wait(event, [weak = weak_from_this(), event](error_code /*error*/) {
      const auto self = weak.lock();
      if (!self) return;
      if (event == tcp::socket::wait_read) self->is_watching_ = false;
      self->look_for_hang_up();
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
      close();
    } else if (sent_early_ < status_line_start.size()) {
      error_code ignored;
      sent_early_ += socket_.write_some(asio::buffer(status_line_start.substr(sent_early_, 1)), ignored);
      watch_for_hang_up(tcp::socket::wait_error);
    }
  }

  Async<> send(std::string_view head, std::string_view first, std::string_view second = {},
               std::string_view tail = {}) {
    std::array parts{asio::buffer(head), asio::buffer(first), asio::buffer(second), asio::buffer(tail)};
    allow(listener_->config.idle_timeout);
    while (asio::buffer_size(parts) > 0) {
      socket_.async_write_some(parts, end_of_transfer());
      size_t count = co_await Transfer(*this);
      note_progress(count);
      observer_->sent(count);
      for (asio::const_buffer& part : parts) {
        const size_t taken = std::min(count, part.size());
        part += taken;
        count -= taken;
      }
    }
  }

  Async<> write(std::string_view first, std::string_view second) override {
    if (first.empty() && second.empty()) co_return;
    char size[24];
    std::snprintf(size, sizeof size, "%zx\r\n", first.size() + second.size());
    co_await send(is_chunked_ ? size : "", first, second, is_chunked_ ? "\r\n" : "");
    deadline_ = Clock::time_point::max();
    watch_for_hang_up();
  }

  Async<> send_response(const Response& response, bool has_body, bool stays_open) {
    std::string head(status_line_start.substr(std::exchange(sent_early_, status_line_start.size())));
    head += std::to_string(response.status) + " ";
    head.append(http::obsolete_reason(http::int_to_status(response.status))).append("\r\n");
    for (const auto& [name, value] : response.headers) {
      if (value.find_first_of("\r\n") == std::string::npos) head.append(name).append(": ").append(value).append("\r\n");
    }
    head += stays_open ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
    if (is_chunked_) head += "Transfer-Encoding: chunked\r\n";
    const std::optional<uint64_t> size = response.stream ? response.stream_length : response.body.bytes.size();
    if (size && response.status != 204 && response.status != 304)
      head += "Content-Length: " + std::to_string(*size) + "\r\n";
    head += "\r\n";
    co_await send(head, has_body ? response.body.bytes : "");
    if (!has_body || !response.stream) co_return;
    deadline_ = Clock::time_point::max();
    watch_for_hang_up();
    co_await response.stream(*this);
    if (is_chunked_) co_await send("0\r\n", "\r\n");
  }

  // Returns whether the connection can take another request.
  Async<bool> serve_request() {
    sent_early_ = body_size_ = 0;
    body_time_left_.reset();
    Parser& parser = parser_.emplace();
    parser.header_limit(header_limit);
    parser.body_limit(UINT64_MAX);
    Request request;
    Response response;
    std::optional<CountedRequest> counted;
    bool is_framed = false;  // It is known where the next request starts.
    try {
      co_await read_header();
      counted.emplace(*listener_);
      request = describe(parser);
      request.admission = listener_->admission;
      request.is_crowded = is_crowded_;
      if (request.header("transfer-encoding") && !parser.chunked())
        throw BadRequest("the only transfer encoding that is taken is chunked");
      check_host_header(parser);
      is_framed = true;
      parse_target(parser.get().target(), request);
      observer_ = listener_->handler.observe(request, client_);
      deadline_ = Clock::time_point::max();
      Async<Response> answer = listener_->handler.answer(request, *this);
      if (answer.is_running() && is_done()) watch_for_hang_up();
      response = co_await answer;
    } catch (const std::exception&) {
      response = listener_->handler.explain_exception();
    }
    if (!observer_) observer_ = listener_->handler.observe(request, client_);
    listener_->handler.finish(request, response);
    observer_->replying(response);
    response.headers.emplace_back("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr))));
    if (response.conversation) {
      start_websocket(std::move(socket_), listener_, request, std::move(response));
      co_return false;
    }
    const bool is_open_ended = response.stream && !response.stream_length;
    is_chunked_ = is_open_ended && parser.get().version() >= 11;
    const bool stays_open = is_framed && is_done() && parser.keep_alive() && listener_->admission == Admission::open &&
                            !is_crowded_ && (is_chunked_ || !is_open_ended);
    co_await send_response(response, request.method != "HEAD", stays_open);
    observer_->completed();
    co_return stays_open;
  }

  Async<> serve() {
    try {
      socket_.set_option(tcp::no_delay(true));
      socket_.non_blocking(true);
      error_code gone;
      client_ = socket_.remote_endpoint(gone).address().to_string();
      watch_deadline();
      for (bool stays_open = true; stays_open; observer_.reset()) stays_open = co_await serve_request();
      if (!socket_.is_open()) co_return close();
      // Closing with bytes unread would reset the connection, and a client that is still sending would lose our reply.
      socket_.shutdown(tcp::socket::shutdown_send);
      allow(linger_time);
      buffer_.clear();
      while (true) co_await receive(buffer_.prepare(header_limit));
    } catch (const std::exception&) {
      close();
    }
  }

  tcp::socket socket_;
  std::shared_ptr<Listener::State> listener_;
  boost::beast::flat_buffer buffer_{buffer_limit};
  asio::steady_timer watchdog_{socket_.get_executor()};
  Clock::time_point deadline_ = Clock::time_point::max();  // The greatest while the client waits for us.
  bool is_crowded_ = false, is_watching_ = false;
  std::string client_;
  std::coroutine_handle<> waiter_;
  size_t transferred_ = 0;
  int low_water_mark_ = 1;

  // Of the request under way.
  std::optional<Parser> parser_;
  std::unique_ptr<RequestObserver> observer_;
  uint64_t body_size_ = 0;
  std::optional<Clock::duration> body_time_left_;  // Empty until the first read.
  size_t sent_early_ = 0;                          // Of `status_line_start`.
  bool is_chunked_ = false;                        // The reply.

  Async<> serving_;
};

void start_connection(tcp::socket socket, const std::shared_ptr<Listener::State>& listener) {
  const auto connection = std::make_shared<Connection>(std::move(socket), listener);
  listener->serving.insert(connection);
  connection->start();
}

}  // namespace farframe::net
