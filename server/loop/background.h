#pragma once

#include "protocol/problem.h"
#include "server/loop/event_loop.h"

namespace farframe {

// Does an object's slow work off the network thread.
class Background {
 public:
  using Then = std::function<void(const std::optional<Error>& failure)>;

  explicit Background(EventLoop& loop) : loop_(loop) {}

  // Throws `busy` if too much is waiting for the disk. For work that a client asks for.
  void check_room() const {
    if (loop_.is_backed_up()) throw Error(ErrorCode::busy, "the server's disk is behind; try again in a moment");
  }

  // `work` is dropped if this object goes before it starts. Once started it may outlast this object, so it must own
  // what it uses. `then` is only called while this object lasts.
  void run(std::function<void()> work, Then then) {
    const auto failure = std::make_shared<std::optional<Error>>();
    const auto guarded = [failure, work = std::move(work), alive = std::weak_ptr(alive_)] {
      try {
        if (!alive.expired()) work();
      } catch (const std::exception&) {
        *failure = current_error();
      }
    };
    loop_.offload(guarded, [failure, then = std::move(then), alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) then(*failure);
    });
  }

 private:
  EventLoop& loop_;
  std::shared_ptr<int> alive_ = std::make_shared<int>();
};

}  // namespace farframe
