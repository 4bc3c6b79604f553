#include "server/pool/stream_workers.h"

#include <algorithm>

namespace farframe {

StreamWorkers::StreamWorkers(EventLoop& loop, Pool& pool, size_t most_workers)
    : loop_(loop), config_(pool.config()), most_workers_(most_workers), supervisor_(pool.supervisor()) {
  config_.flags.niceness = 0;
}

std::unique_ptr<StreamWorker::Assignment> StreamWorkers::assign(StreamHandler& stream, const std::string& assets) {
  return assign_to(choose(assets, [](const auto& worker) { return !worker->is_killed(); }), stream, assets);
}

std::unique_ptr<StreamWorker::Assignment> StreamWorkers::reassign(StreamHandler& stream, const Assignment& old,
                                                                  const std::string& assets, bool needs_own) {
  const std::shared_ptr<StreamWorker> left = old.worker();
  const auto will_do = [&](const auto& worker) {
    return worker != left && !worker->is_killed() && (needs_own ? worker->is_free() : !worker->is_on_long_request());
  };
  if (!left || left->is_killed() || (workers_.size() >= most_workers_ && std::ranges::none_of(workers_, will_do)) ||
      !supervisor_.has_room_for(left->memory_in_use())) {
    return nullptr;
  }
  return assign_to(choose(assets, will_do), stream, assets);
}

std::unique_ptr<StreamWorker::Assignment> StreamWorkers::assign_to(const std::shared_ptr<StreamWorker>& worker,
                                                                   StreamHandler& stream, const std::string& assets) {
  if (!assets.empty() && (worker->stream_count() == 0 || worker->assets.empty())) worker->assets = assets;
  return std::make_unique<Assignment>(worker, stream, ++last_id_);
}

std::shared_ptr<StreamWorker> StreamWorkers::choose(const std::string& assets, const Filter& will_do) {
  const auto has_assets = [&](const auto& worker) { return !assets.empty() && worker->assets == assets; };
  const auto best = std::ranges::min_element(workers_, {}, [&](const auto& worker) {
    return std::tuple(!will_do(worker), !has_assets(worker), !worker->is_free(),
                      worker->holds_a_picture() || worker->is_on_long_request(), worker->stream_count());
  });
  if (best != workers_.end() && will_do(*best) &&
      (has_assets(*best) || (*best)->is_free() || workers_.size() >= most_workers_)) {
    return *best;
  }
  const auto remove = [this](const std::shared_ptr<StreamWorker>& gone) { std::erase(workers_, gone); };
  workers_.push_back(std::make_shared<StreamWorker>(loop_, supervisor_, config_, remove));
  workers_.back()->start();
  return workers_.back();
}

}  // namespace farframe
