#include "server/loop/event_loop.h"

#include <atomic>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace farframe {

namespace asio = boost::asio;
using boost::system::error_code;

struct EventLoop::State {
  void wait_for_signal(const std::function<void()>& call) {
    signals.async_wait([this, call](error_code error, int /*signal*/) {
      if (error) return;
      wait_for_signal(call);
      call();
    });
  }

  std::atomic<size_t> offloaded = 0;
  asio::io_context context{1};
  asio::signal_set signals{context};
  std::optional<asio::thread_pool> background;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  auto until_stopped = asio::make_work_guard(state_->context);
  state_->context.run();
  // Letting go of the last work stops the loop again, so that comes first.
  until_stopped.reset();
  state_->context.restart();
}

void EventLoop::stop() {
  state_->context.stop();
}

void EventLoop::post(std::function<void()> call) {
  asio::post(state_->context, std::move(call));
}

void EventLoop::offload(std::function<void()> work, std::function<void()> then) {
  // They mostly wait for the disk, and a few large files being hashed must not hold up every small read.
  constexpr size_t threads = 16;
  if (!state_->background) state_->background.emplace(threads);
  ++state_->offloaded;
  asio::post(*state_->background,
             [this, &offloaded = state_->offloaded, work = std::move(work), then = std::move(then)]() mutable {
               std::exchange(work, nullptr)();
               --offloaded;
               post(std::move(then));
             });
}

bool EventLoop::is_backed_up() const {
  constexpr size_t most_offloaded = 1024;
  return state_->offloaded >= most_offloaded;
}

void EventLoop::on_stop_signal(std::function<void()> call) {
  state_->signals.add(SIGINT);
  state_->signals.add(SIGTERM);
  state_->wait_for_signal(call);
}

asio::io_context& EventLoop::context() {
  return state_->context;
}

struct Timer::State {
  asio::steady_timer timer;
  std::function<void()> call;
  size_t round = 0;  // A wait that has already fired can't be cancelled, so it checks this.
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(State{asio::steady_timer(loop.context())})) {}
Timer::~Timer() = default;

void Timer::after(std::chrono::duration<double> delay, std::function<void()> call) {
  state_->call = std::move(call);
  state_->timer.expires_after(std::chrono::duration_cast<std::chrono::nanoseconds>(delay));
  state_->timer.async_wait([weak = std::weak_ptr(state_), round = ++state_->round](error_code /*error*/) {
    if (const auto state = weak.lock(); state && state->round == round) std::exchange(state->call, nullptr)();
  });
}

void Timer::cancel() {
  ++state_->round;
  state_->call = nullptr;
  state_->timer.cancel();
}

struct ReadWatcher::State {
  static void wait(const std::shared_ptr<State>& state) {
    state->stream.async_wait(asio::posix::descriptor_base::wait_read, [state](error_code /*error*/) {
      if (state->stream.is_open()) state->call();
      if (state->stream.is_open()) wait(state);
    });
  }

  asio::posix::stream_descriptor stream;
  std::function<void()> call;
};

ReadWatcher::ReadWatcher(EventLoop& loop, int descriptor, std::function<void()> call)
    : state_(std::make_shared<State>(State{{loop.context(), descriptor}, std::move(call)})) {
  State::wait(state_);
}

ReadWatcher::~ReadWatcher() {
  state_->stream.release();
}

}  // namespace farframe
