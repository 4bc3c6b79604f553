#pragma once

#include <atomic>
#include <functional>

#include "base/scoped_value.h"

// Cooperative cancellation. Long work passes cancellation points on the thread that began it, while none of its other
// threads is running; parallel_for has one about every 20 ms. A point does nothing outside a CancellationScope.
namespace farframe {

// Carries a request that the work under way should stop.
class CancellationToken {
 public:
  // `poll` looks for a request that has yet to be noticed, such as one in a socket.
  explicit CancellationToken(std::function<bool()> poll) : poll_(std::move(poll)) {}

  // May be called from any thread.
  void request() { is_requested_ = true; }
  void reset() { is_requested_ = false; }
  // True once for each request.
  bool take_request() { return is_requested_.exchange(false) || poll_(); }

 private:
  std::function<bool()> poll_;
  std::atomic<bool> is_requested_ = false;
};

// While it lasts, this thread's cancellation points answer a request on the token by calling `handler`. That throws to
// abandon the work, or suspends it by doing other work before it returns.
class CancellationScope {
 public:
  CancellationScope(CancellationToken& token, std::function<void()> handler);
  // Without a token it holds requests back, to guard state that other work must not meet half changed.
  CancellationScope();

 private:
  friend void cancellation_point();

  CancellationToken* token_ = nullptr;
  std::function<void()> handler_;
  ScopedValue<const CancellationScope*> innermost_;
};

bool is_cancellable();
void cancellation_point();

}  // namespace farframe
