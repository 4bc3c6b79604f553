#pragma once

#include <vector>

#include "server/loop/async.h"

namespace farframe {

// A coroutine that any number of others may wait for, before or after it ends. It must outlast their waits.
template <class T>
class SharedAsync {
 public:
  SharedAsync(EventLoop& loop, Async<T> work) : loop_(loop), running_(run(std::move(work))) {}
  SharedAsync(const SharedAsync&) = delete;

  bool has_failed() const { return failure_ != nullptr; }

  Async<> ended() {
    if (value_ || failure_) co_return;
    const auto waiter = std::make_shared<Pending<>>(loop_);
    std::erase_if(waiters_, [](const auto& other) { return other.expired(); });
    waiters_.push_back(waiter);
    co_await *waiter;
  }

  // A copy of what it gave or threw.
  Async<T> result() {
    co_await ended();
    if (failure_) std::rethrow_exception(failure_);
    co_return *value_;
  }

 private:
  Async<> run(Async<T> work) {
    try {
      value_ = co_await work;
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    for (const auto& weak : waiters_) {
      if (const auto waiter = weak.lock()) waiter->setter()();
    }
  }

  EventLoop& loop_;
  std::optional<T> value_;
  std::exception_ptr failure_;
  std::vector<std::weak_ptr<Pending<>>> waiters_;
  Async<> running_;
};

}  // namespace farframe
