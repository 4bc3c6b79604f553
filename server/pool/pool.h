#pragma once

#include <deque>
#include <list>

#include "server/pool/supervisor.h"
#include "server/pool/unsent_bytes.h"

namespace farframe {

struct PoolConfig {
  WorkerFlags flags;
  size_t workers = 1;
  size_t most_waiting = 256;
  double timeout = 120;             // Seconds that one picture may take.
  size_t memory_limit = SIZE_MAX;   // Bytes, for all workers together, with those of streams.
  size_t ready_budget = 0;          // Bytes of that, for keeping stored assets ready to draw.
  size_t unsent_budget = SIZE_MAX;  // Bytes of finished pictures that their clients have yet to take.
};

// Decides which task runs on which worker, and when. All costly work but that of streams passes through here.
//
// A task waits in one of three queues, each first come, first served. Requests go first. Next come requests with many
// files that were paused, because their client read slowly or they held others up; one of those goes ahead each second,
// so that they end too. Tasks that yield, such as a batch's items, take what is left. They leave one worker free while
// requests are coming in, and if a request has waited for 300 ms, one of them is preempted: its worker is killed, and
// it starts afresh later. The chosen task goes to the idle worker that has most of its assets ready, unless the inputs
// at work are already too large for the memory limit.
class Pool {
  struct Entry;

 public:
  // Holds a task's place, and gives what the task makes. Destroying it drops the task. It may outlive the pool.
  //
  //   Pool::Ticket ticket = pool.submit(std::move(task));
  //   while (const auto file = co_await ticket.next_file()) ...
  //   const Result result = co_await ticket.result();
  class Ticket {
   public:
    Ticket() = default;
    Ticket(Ticket&&) = default;
    Ticket& operator=(Ticket other) noexcept;
    ~Ticket();

    // The next file of a result that has many, or none once the task has ended, well or badly. The worker starts on
    // a file when this is called for it, so call early to have it draw ahead. Until then the worker of a task that
    // yields waits, and any other task is paused if that takes long. Only one call may be waiting.
    Async<std::optional<NamedFile>> next_file();
    // How the task ended, which is given once. Any files must have been taken first.
    Async<Outcome> outcome();
    // The same, with an error thrown.
    Async<Result> result();

   private:
    friend Pool;

    std::shared_ptr<Entry> entry_;
  };

  // Called once: when every worker is ready, or with the reason that one could not start. Without it, that
  // reason is thrown from the loop.
  using OnStart = std::function<void(std::optional<Error>)>;

  Pool(EventLoop& loop, PoolConfig config, OnStart on_start = nullptr);
  ~Pool();

  // Throws `busy` if too many tasks are waiting.
  void check_room() const;
  [[nodiscard]] Ticket submit(Task task);
  // Ends every task that does not yield with this error.
  void refuse_requests(const Error& error);

  size_t ready_workers() const;
  WorkerStats worker_stats() const { return supervisor_.stats(WorkerKind::request); }
  TaskStats task_stats(bool yields) const { return {(yields ? yielding_ : waiting_).size(), started_[yields]}; }
  const PoolConfig& config() const { return config_; }
  const message::Ready& device() const { return device_; }
  Supervisor& supervisor() { return supervisor_; }
  const UnsentBytes& unsent() const { return unsent_; }

 private:
  class Worker;
  using Queue = std::deque<std::shared_ptr<Entry>>;

  void on_ready(const message::Ready& device);
  void proceed(const std::shared_ptr<Entry>& entry);
  void drop(const std::shared_ptr<Entry>& entry);
  void refuse_waiting(const Error& error);
  size_t ready_budget_each() const { return config_.ready_budget / config_.workers; }
  Queue& queue_for(const Entry& entry);
  bool may_start(const Entry& entry) const;
  bool holds_up_a_request() const;
  std::shared_ptr<Entry> next_to_start() const;
  void dispatch();
  void preempt_for_request();

  EventLoop& loop_;
  PoolConfig config_;
  OnStart on_start_;
  message::Ready device_;
  Supervisor supervisor_;
  std::list<Worker> workers_;  // The one used last comes first, since its memory and caches are warm.
  Queue waiting_, yielding_, paused_;
  std::optional<std::chrono::steady_clock::time_point> last_request_;  // The last task that does not yield.
  std::chrono::steady_clock::time_point last_resumed_;
  Timer preemption_timer_, room_timer_;
  UnsentBytes unsent_;
  std::array<uint64_t, 2> started_{};  // By whether the task yields.
};

}  // namespace farframe
