#pragma once

#include <coroutine>
#include <exception>
#include <list>
#include <optional>
#include <utility>
#include <variant>

#include "server/loop/event_loop.h"

// Coroutines for the loop's thread, so that a request reads from top to bottom.
//
// A coroutine starts when it is called, and its Async owns it. Destroying the Async cancels it: its locals are
// destroyed where it waits, and with them its tickets and whatever it was waiting for. Nothing is resumed from inside
// another object's callback, so a coroutine may destroy whatever woke it.
//
// g++ 12 can destroy a capturing lambda or an aggregate twice if it is written inside a co_await expression. Give
// those a name first.
namespace farframe {

// A value, or the exception that was thrown in its place.
template <class T>
class Expected {
 public:
  void return_value(T value) { value_.emplace(std::move(value)); }
  void unhandled_exception() { failure_ = std::current_exception(); }
  T take() {
    if (failure_) std::rethrow_exception(failure_);
    return std::move(*value_);
  }

 private:
  std::optional<T> value_;
  std::exception_ptr failure_;
};

template <>
class Expected<void> {
 public:
  void return_void() {}
  void unhandled_exception() { failure_ = std::current_exception(); }
  void take() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

template <class T = void>
class [[nodiscard]] Async {
 public:
  struct promise_type : Expected<T> {  // NOLINT(readability-identifier-naming)
    struct ResumeWaiter : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> done) noexcept {
        return done.promise().waiter;
      }
    };

    Async get_return_object() { return Async(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_never initial_suspend() { return {}; }
    ResumeWaiter final_suspend() noexcept { return {}; }

    std::coroutine_handle<> waiter = std::noop_coroutine();
  };

  Async() = default;
  Async(Async&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Async& operator=(Async other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  // A coroutine must not destroy its own Async.
  ~Async() {
    if (frame_) frame_.destroy();
  }

  bool is_running() const { return frame_ && !frame_.done(); }

  bool await_ready() const { return frame_.done(); }
  void await_suspend(std::coroutine_handle<> waiter) { frame_.promise().waiter = waiter; }
  T await_resume() { return frame_.promise().take(); }

 private:
  explicit Async(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

// A value that a callback will give, for one coroutine to wait for. It may be waited for again once it is taken.
template <class T = std::monostate>
class Pending {
 public:
  explicit Pending(EventLoop& loop) : state_(std::make_shared<State>(loop)) {}
  Pending(const Pending&) = delete;

  // A callback that may outlive this object. It is for the loop's thread.
  auto setter() const {
    return [weak = std::weak_ptr(state_)](T value = {}) {
      const auto state = weak.lock();
      if (!state) return;
      state->value.emplace(std::move(value));
      if (!state->waiter) return;
      state->loop.post([weak] {
        const auto woken = weak.lock();
        if (woken && woken->waiter && woken->value) std::exchange(woken->waiter, nullptr).resume();
      });
    };
  }

  auto operator co_await() const { return Wait(state_); }

 private:
  struct State {
    explicit State(EventLoop& its_loop) : loop(its_loop) {}

    EventLoop& loop;
    std::optional<T> value;
    std::coroutine_handle<> waiter;
  };

  // It lives in the waiting coroutine, so one that is cancelled is forgotten.
  class Wait {
   public:
    explicit Wait(std::shared_ptr<State> state) : state_(std::move(state)) {}
    Wait(const Wait&) = delete;
    ~Wait() { state_->waiter = nullptr; }

    bool await_ready() const { return state_->value.has_value(); }
    void await_suspend(std::coroutine_handle<> waiter) { state_->waiter = waiter; }
    T await_resume() { return *std::exchange(state_->value, std::nullopt); }

   private:
    std::shared_ptr<State> state_;
  };

  std::shared_ptr<State> state_;
};

// Runs `work` on a background thread, and gives what it returns or throws. Work that has begun runs to its end even if
// the coroutine is cancelled, so it must own what it uses. Work that has not begun is dropped.
template <class Work, class Value = std::invoke_result_t<Work>>
Async<Value> offload(EventLoop& loop, Work work) {
  struct Job {
    explicit Job(Work given) : work(std::move(given)) {}

    Work work;
    Expected<Value> result;
  };
  const auto job = std::make_shared<Job>(std::move(work));
  const Pending done(loop);
  loop.offload(
      [weak = std::weak_ptr(job)] {
        const auto held = weak.lock();
        if (!held) return;
        try {
          if constexpr (std::is_void_v<Value>) {
            held->work();
          } else {
            held->result.return_value(held->work());
          }
        } catch (...) {
          held->result.unhandled_exception();
        }
      },
      done.setter());
  co_await done;
  co_return job->result.take();
}

inline Async<> sleep_for(EventLoop& loop, std::chrono::duration<double> delay) {
  Timer timer(loop);
  const Pending done(loop);
  timer.after(delay, done.setter());
  co_await done;
}

// Owns coroutines that nobody waits for. Each must catch what it throws.
class AsyncGroup {
 public:
  void add(Async<> coroutine) {
    members_.remove_if([](const Async<>& member) { return !member.is_running(); });
    members_.push_back(std::move(coroutine));
  }

 private:
  std::list<Async<>> members_;
};

}  // namespace farframe
