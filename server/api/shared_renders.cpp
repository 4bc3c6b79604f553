#include "server/api/shared_renders.h"

#include "protocol/problem.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"

namespace farframe {

struct SharedRenders::Flight {
  PictureKey key;
  std::shared_ptr<void> ticket;
  std::vector<std::weak_ptr<Waiter>> waiters;
  std::optional<Result> picture;  // Until the cache has it.
};

struct SharedRenders::Waiter {
  Task task;
  net::Exchange::Reply reply;
  std::shared_ptr<void> job;  // Its flight, or a render of its own.
};

std::optional<net::Response> SharedRenders::cached(const PictureKey& key) const {
  auto picture = cache_.find(key);
  if (!picture) return std::nullopt;
  picture->about.timings = {{"cache", 0}};
  return outcome_reply(Result{picture->content, picture->about});
}

std::shared_ptr<void> SharedRenders::render(const PictureKey& key, Task task, net::Exchange::Reply reply) {
  std::erase_if(flights_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Flight> flight = flights_[key.hash].lock();
  if (!flight) {
    flight = std::make_shared<Flight>(Flight{key});
    const std::weak_ptr weak = flight;
    flight->ticket = start_render(
        pool_, task, [this, weak](const Outcome& outcome) { land(weak.lock(), outcome); },
        [this, weak](net::Response zip) { disband(weak.lock(), std::move(zip)); });
    flights_[key.hash] = flight;
  }
  if (flight->picture) {
    reply(outcome_reply(*flight->picture));
    return nullptr;
  }
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(task), std::move(reply), flight});
  std::erase_if(flight->waiters, [](const auto& other) { return other.expired(); });
  flight->waiters.push_back(waiter);
  return waiter;
}

void SharedRenders::land(const std::shared_ptr<Flight>& flight, const Outcome& outcome) {
  for (const auto& weak : flight->waiters) {
    const auto waiter = weak.lock();
    if (!waiter) continue;
    waiter->job.reset();
    waiter->reply(outcome_reply(outcome));
  }
  const Result* result = std::get_if<Result>(&outcome);
  if (!result || loop_.is_backed_up()) return;
  flight->picture = *result;
  const PictureCache::Picture picture{result->content, result->about};
  loop_.offload([&cache = cache_, key = flight->key, picture] { cache.add(key, picture); }, [flight] {});
}

void SharedRenders::disband(const std::shared_ptr<Flight>& flight, net::Response zip) {
  for (const auto& weak : flight->waiters) {
    const auto waiter = weak.lock();
    if (!waiter) continue;
    waiter->job.reset();
    try {
      if (zip.stream) {
        waiter->reply(std::exchange(zip, {}));
      } else {
        waiter->job = start_render(pool_, waiter->task, waiter->reply);
      }
    } catch (const std::exception&) {
      waiter->reply(error_reply(current_error()));
    }
  }
}

}  // namespace farframe
