#include "cli/orderly_stop.h"

#include <cmath>
#include <csignal>

#include <spdlog/spdlog.h>
#include <unistd.h>

namespace farframe {

using namespace std::chrono_literals;

OrderlyStop::OrderlyStop(EventLoop& loop, net::Listener& listener, Pool& pool, const net::ListenerConfig& config)
    : loop_(loop), listener_(listener), pool_(pool), delay_(config.stop_delay), timeout_(config.stop_timeout) {
  loop.on_stop_signal([this] { on_signal(); });
}

void OrderlyStop::on_signal() {
  if (std::exchange(is_stopping_, true)) return loop_.stop();
  // A thread may be stuck on a disk that does not answer. The first process of a container needs the handler.
  std::signal(SIGALRM, [](int /*signal*/) { std::_Exit(EXIT_FAILURE); });
  alarm(static_cast<unsigned>(std::ceil((delay_ + timeout_ + 5s).count())));
  listener_.announce_stop();
  if (delay_ == 0s) return drain();
  spdlog::info("no longer ready; stopping in {} seconds", delay_.count());
  timer_.after(delay_, [this] { drain(); });
}

void OrderlyStop::drain() {
  spdlog::info("finishing the requests under way");
  timer_.after(timeout_, [this] { give_up(); });
  listener_.drain([this] { loop_.stop(); });
}

void OrderlyStop::give_up() {
  spdlog::warn("giving up on the requests under way after {} seconds", timeout_.count());
  // Long enough to send the refusals.
  timer_.after(1s, [this] { loop_.stop(); });
  pool_.refuse_requests({ErrorCode::unavailable, "the server stopped before this was done; try again"});
}

}  // namespace farframe
