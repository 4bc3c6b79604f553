#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace boost::asio {
class io_context;
}

// The little of Asio that the rest of the program needs, without its headers, which are slow to compile.
// Callbacks run on the loop's thread, and never after their owner is destroyed.
namespace farframe {

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // Until stop() is called.
  void run();
  void stop();
  // May be called from any thread.
  void post(std::function<void()> call);
  // Runs `work` on a background thread, then `then` on the loop's.
  void offload(std::function<void()> work, std::function<void()> then);
  // Whether so much is offloaded that whatever can be refused or skipped should be.
  bool is_backed_up() const;
  // For each SIGINT or SIGTERM.
  void on_stop_signal(std::function<void()> call);

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class Timer {
 public:
  explicit Timer(EventLoop& loop);
  ~Timer();

  // Replaces any earlier call.
  void after(std::chrono::duration<double> delay, std::function<void()> call);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls back whenever a descriptor has something to read. The descriptor must outlive it.
class ReadWatcher {
 public:
  ReadWatcher(EventLoop& loop, int descriptor, std::function<void()> call);
  ~ReadWatcher();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace farframe
