#pragma once

#include <deque>
#include <list>

#include "server/pool/task.h"
#include "server/pool/worker_process.h"

namespace farframe {

struct PoolConfig {
  WorkerFlags flags;
  size_t workers = 1;
  size_t most_waiting = 256;
  double timeout = 120;            // Seconds that one picture may take.
  size_t memory_limit = SIZE_MAX;  // Bytes, for all workers together.
  size_t ready_budget = 0;         // Bytes of that, for keeping stored assets ready to draw.
};

// Starts, feeds, watches and replaces workers. All costly work passes through here.
class Pool {
 public:
  // Holds a task's place. Letting go of it drops the task.
  using Ticket = std::shared_ptr<void>;
  // Called once: when every worker is ready, or with the reason that one could not start.
  using OnStart = std::function<void(std::optional<Error>)>;

  Pool(EventLoop& loop, PoolConfig config, OnStart on_start);
  ~Pool();

  // Throws `busy` if too many tasks are waiting.
  void check_room() const;
  [[nodiscard]] Ticket submit(Task task);

  size_t ready_workers() const;
  const PoolConfig& config() const { return config_; }
  const message::Ready& device() const { return device_; }

 private:
  struct Entry;
  struct Slot;

  void start(Slot& slot);
  void on_message(Slot& slot, Channel::Received received);
  void on_exit(Slot& slot, const WorkerProcess::Exit& exit);
  void on_part(Slot& slot, NamedFile part);
  void proceed(const std::shared_ptr<Entry>& entry);
  std::deque<std::shared_ptr<Entry>>& line_for(const Entry& entry);
  bool may_start(const Entry& entry) const;
  void dispatch();
  void make_way();
  void run(Slot& slot, std::shared_ptr<Entry> entry);
  void start_clock(Slot& slot);
  void finish(Slot& slot, Outcome outcome);
  void abort(Slot& slot, Error reason);
  void drop(const std::shared_ptr<Entry>& entry);
  void watch_memory();
  void free_memory(Slot& largest, size_t used);

  EventLoop& loop_;
  PoolConfig config_;
  OnStart on_start_;
  message::Ready device_;
  std::list<Slot> slots_;  // The one used last comes first, since its memory and caches are warm.
  std::deque<std::shared_ptr<Entry>> waiting_, yielding_;
  std::optional<std::chrono::steady_clock::time_point> last_request_;  // The last task that does not yield.
  Timer memory_timer_, way_timer_;
  bool is_watching_memory_ = false;
  std::shared_ptr<Pool*> self_ = std::make_shared<Pool*>(this);  // Tickets may outlive the pool.
};

}  // namespace farframe
