#pragma once

#include "server/pool/stream_worker.h"

namespace farframe {

// Decides which worker holds which live stream. These workers start on demand and retire when idle.
//
// A stream goes to a worker that already shows the same assets, so that they are loaded once. Failing that it gets a
// free worker, or a new one, or once there are `most_workers`, the one that is least held up and has fewest streams.
class StreamWorkers {
 public:
  using Assignment = StreamWorker::Assignment;

  // They have the pool's back end and limits, and share its limit on memory.
  StreamWorkers(EventLoop& loop, Pool& pool, size_t most_workers);

  // Streams with the same `assets` share a worker, unless it is empty.
  std::unique_ptr<Assignment> assign(StreamHandler& stream, const std::string& assets);
  // Another worker that can start on the stream's work at once, or null if there is none, or no memory for a
  // second copy of the scene. With `needs_own`, that worker has no other streams.
  std::unique_ptr<Assignment> reassign(StreamHandler& stream, const Assignment& old, const std::string& assets,
                                       bool needs_own);
  // Bytes in which each worker may keep assets that no stream uses.
  size_t ready_budget() const { return config_.ready_budget / most_workers_; }
  WorkerStats worker_stats() const { return supervisor_.stats(WorkerKind::stream); }

 private:
  using Filter = std::function<bool(const std::shared_ptr<StreamWorker>&)>;

  std::shared_ptr<StreamWorker> choose(const std::string& assets, const Filter& will_do);
  std::unique_ptr<Assignment> assign_to(const std::shared_ptr<StreamWorker>& worker, StreamHandler& stream,
                                        const std::string& assets);

  EventLoop& loop_;
  PoolConfig config_;
  size_t most_workers_;
  std::vector<std::shared_ptr<StreamWorker>> workers_;
  uint64_t last_id_ = 0;
  Supervisor& supervisor_;
};

}  // namespace farframe
