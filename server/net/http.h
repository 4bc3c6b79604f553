#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "server/net/witness.h"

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
  std::optional<uint64_t> content_length;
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

// A body that is sent as it is made.
class BodyStream {
 public:
  // No bytes end the body. No chunk at all breaks the connection, so the client knows that the body is not whole.
  using Deliver = std::function<void(std::optional<Chunk>)>;

  virtual ~BodyStream() = default;
  virtual void next(Deliver deliver) = 0;
};

class Conversation;

struct Response {
  int status = 200;
  Pairs headers;
  Chunk body;
  std::shared_ptr<BodyStream> stream;          // Instead of `body`.
  std::shared_ptr<Conversation> conversation;  // With status 101: the connection becomes its WebSocket.
};

// One request, from its header to its answer. It is destroyed early if the client goes. Any function may throw, and
// the Handler then words the reply.
class Exchange {
 public:
  using Reply = std::function<void(Response)>;

  virtual ~Exchange() = default;
  // If false, the reply is sent without reading any body.
  virtual bool wants_body() const { return false; }
  // While false, no more of the body is read. wait_for_room is then called, and calls back once this is true.
  virtual bool has_room() const { return true; }
  virtual void wait_for_room(std::function<void()> /*resume*/) {}
  // Where the body's next bytes go. Not empty.
  virtual std::span<char> body_space() { return {}; }
  virtual void body_arrived(size_t /*count*/) {}
  // Calls `reply` once, now or later.
  virtual void respond(Reply reply) = 0;
};

// A request that breaks HTTP's own rules.
struct BadRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Handler {
 public:
  virtual ~Handler() = default;
  virtual std::unique_ptr<Exchange> begin(const Request& request) = 0;
  // The reply to the exception being handled.
  virtual Response explain_exception() = 0;
  // Sees every reply just before it is sent.
  virtual void finish(const Request& request, Response& response) = 0;
  // Called once for each request, before the others. `client` is the peer's address.
  virtual std::unique_ptr<Witness> witness(const Request& request, std::string client) = 0;
};

}  // namespace farframe::net
