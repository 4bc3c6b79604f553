#pragma once

#include "protocol/problem.h"
#include "server/pool/event_loop.h"

namespace farframe {

// Does an object's slow work off the network thread.
class Background {
 public:
  using Then = std::function<void(const std::optional<Error>& failure)>;

  explicit Background(EventLoop& loop) : loop_(loop) {}

  // `work` may outlast this object, so it must own what it uses. `then` is only called while this object lasts.
  void run(std::function<void()> work, Then then) {
    const auto failure = std::make_shared<std::optional<Error>>();
    const auto guarded = [failure, work = std::move(work)] {
      try {
        work();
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
