#pragma once

#include "server/net/http.h"
#include "server/pool/pool.h"
#include "server/store/picture_cache.h"

namespace farframe {

// Draws each picture once: requests with one key share a job, and its picture goes into the cache. A zip of many
// pictures is neither shared nor cached.
class SharedRenders {
 public:
  SharedRenders(EventLoop& loop, Pool& pool, PictureCache& cache) : loop_(loop), pool_(pool), cache_(cache) {}

  std::optional<net::Response> cached(const PictureKey& key) const;
  // Replies now or later. The job is dropped when the last ticket for it is.
  [[nodiscard]] std::shared_ptr<void> render(const PictureKey& key, Task task, net::Exchange::Reply reply);

 private:
  struct Flight;
  struct Waiter;

  void land(const std::shared_ptr<Flight>& flight, const Outcome& outcome);
  void disband(const std::shared_ptr<Flight>& flight, net::Response zip);

  EventLoop& loop_;
  Pool& pool_;
  PictureCache& cache_;
  std::map<std::string, std::weak_ptr<Flight>> flights_;
};

}  // namespace farframe
