#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "server/loop/async.h"

// HTTP as plain values, so that routes need none of Beast's headers. Everything here runs on the network thread.
namespace farframe::net {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// How the server stood when a request came.
enum class Admission {
  open,
  leaving,   // It will stop soon, and serves until then.
  draining,  // It is finishing the requests that it had accepted.
};

struct Request {
  std::string method;
  std::string path;  // Decoded, like the query.
  Pairs query;
  Pairs headers;  // Names are in lower case.
  Admission admission = Admission::open;
  bool is_crowded = false;  // Its connection is past the limit on connections.

  const std::string* header(std::string_view name) const {
    for (const auto& [key, value] : headers) {
      if (key == name) return &value;
    }
    return nullptr;
  }
};

// Bytes that stay valid while `owner` is held.
struct Chunk {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// A request's body. Nothing is taken from the client until it is read, and "100 Continue" goes with the first read.
class BodyReader {
 public:
  virtual ~BodyReader() = default;
  // If the client has announced it.
  virtual std::optional<uint64_t> length() const = 0;
  virtual bool is_done() const = 0;
  // Fills the start of `space`, which is not empty, and gives the count, which may be 0. Await it at once.
  virtual Async<size_t> read(std::span<char> space) = 0;
};

class BodyWriter {
 public:
  virtual ~BodyWriter() = default;
  // Ends when the socket has taken the bytes of both. Await it at once.
  virtual Async<> write(std::string_view first, std::string_view second) = 0;
};

class Conversation;

struct Response {
  int status = 200;
  Pairs headers;
  Chunk body;
  // Instead of `body`, sends one as it is made. If it throws, the connection is broken, so the client knows that the
  // body is not whole.
  std::function<Async<>(BodyWriter&)> stream;
  std::optional<uint64_t> stream_length;       // If it is known.
  std::shared_ptr<Conversation> conversation;  // With status 101: the connection becomes its WebSocket.
};

// A request that breaks HTTP's own rules.
struct BadRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Follows one request, and is destroyed at its end, even if the client goes first. None of its functions throws.
class RequestObserver {
 public:
  virtual ~RequestObserver() = default;
  // Bytes of the body.
  virtual void received(size_t count) = 0;
  // Has the last word on the reply, which is then sent.
  virtual void replying(Response& response) = 0;
  // Bytes of the reply, with its header.
  virtual void sent(size_t count) = 0;
  // All of the reply has gone.
  virtual void completed() = 0;
};

class Handler {
 public:
  virtual ~Handler() = default;
  // The coroutine is destroyed where it waits if the client goes.
  virtual Async<Response> answer(const Request& request, BodyReader& body) = 0;
  // The reply to the exception being handled.
  virtual Response explain_exception() = 0;
  // Sees every reply just before it is sent.
  virtual void finish(const Request& request, Response& response) = 0;
  // Called once for each request, before the others. `client` is the peer's address.
  virtual std::unique_ptr<RequestObserver> observe(const Request& request, std::string client) = 0;
};

// Sets the request's path and query from the target that it was given. Throws BadRequest.
void parse_target(std::string_view given, Request& request);

}  // namespace farframe::net
