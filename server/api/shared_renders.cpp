#include "server/api/shared_renders.h"

#include "server/api/shared_async.h"

namespace farframe {

struct SharedRenders::Job : SharedAsync<Rendered> {
  using SharedAsync::SharedAsync;

  bool is_taken = false;  // By the first request that it answered.
};

Async<Rendered> SharedRenders::render(PictureKey key, std::function<Async<Rendered>()> draw) {
  std::erase_if(jobs_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Job> job = jobs_[key.hash].lock();
  if (!job) jobs_[key.hash] = job = std::make_shared<Job>(loop_, draw());
  Rendered rendered = co_await job->result();
  const bool is_first = !std::exchange(job->is_taken, true);
  const Result* picture = std::get_if<Result>(&rendered);
  if (picture && is_first) keeping_.add(keep(job, std::move(key), *picture));
  if (picture || is_first) co_return rendered;
  // The zip is another's, and its task must end when that client goes.
  job.reset();
  rendered = Result();
  co_return co_await draw();
}

// Holding the job lets it answer requests until the cache can.
Async<> SharedRenders::keep(std::shared_ptr<Job> job, PictureKey key, Result picture) {
  // A coroutine's parameters outlast its end, and its locals don't.
  const std::shared_ptr<Job> held = std::move(job);
  CachedPicture cached{std::move(picture.content), std::move(picture.about)};
  co_await store_.add_picture(std::move(key), std::move(cached));
}

}  // namespace farframe
