#pragma once

#include <atomic>
#include <stdexcept>
#include <vector>

#include "base/descriptor.h"

namespace farframe {

// A stretch of a request's body: `text`, then all of `file`, which is read as it is sent.
struct BodyPiece {
  std::string text;
  Descriptor file;
};

struct HttpReply {
  long status = 0;
  std::string media_type, body;
  double retry_after = 0;  // Seconds.
};

// No whole reply came.
struct HttpFailure : std::runtime_error {
  HttpFailure(const std::string& cause, bool was_reached) : std::runtime_error(cause), has_connected(was_reached) {}
  bool has_connected;
};

// One connection, kept open between requests, for one thread at a time.
class HttpClient {
 public:
  // Throws `unavailable` without libcurl. A request ends within a second of `is_stopping` being set.
  explicit HttpClient(const std::atomic<bool>& is_stopping);

  // A POST, or a GET if there is no body. Gives up once nothing has moved either way for `patience` seconds.
  HttpReply send(const std::string& url, const std::vector<std::string>& headers, const std::vector<BodyPiece>& body,
                 double patience);

 private:
  const std::atomic<bool>& is_stopping_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace farframe
