#pragma once

#include <map>

#include "server/api/render_reply.h"
#include "server/store/store.h"

namespace farframe {

// Draws each picture once: requests with one key share a job, and its picture goes into the cache. A zip of many
// pictures is neither shared nor cached.
class SharedRenders {
 public:
  SharedRenders(EventLoop& loop, Store& store) : loop_(loop), store_(store) {}

  // Calls `draw` unless the picture is under way. Its job is dropped when nobody waits for it any more.
  Async<Rendered> render(PictureKey key, std::function<Async<Rendered>()> draw);

 private:
  struct Job;

  Async<> keep(std::shared_ptr<Job> job, PictureKey key, Result picture);

  EventLoop& loop_;
  Store& store_;
  std::map<std::string, std::weak_ptr<Job>> jobs_;
  AsyncGroup keeping_;
};

}  // namespace farframe
