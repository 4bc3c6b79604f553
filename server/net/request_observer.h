#pragma once

#include <cstddef>

namespace farframe::net {

struct Response;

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

}  // namespace farframe::net
