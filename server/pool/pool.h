#pragma once

#include <deque>
#include <list>
#include <set>

#include "server/pool/memory_watch.h"
#include "server/pool/task.h"
#include "server/pool/unsent_bytes.h"
#include "server/pool/worker_process.h"
#include "server/pool/worker_stats.h"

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

// Starts, feeds, watches and replaces workers. All costly work passes through here.
class Pool : MemoryWatch::Tenant {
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
    // How the task ended. Any files must have been taken first.
    Async<Outcome> outcome();
    // The same, with an error thrown.
    Async<Result> result();

   private:
    friend Pool;

    std::shared_ptr<Entry> entry_;
  };

  // Called once: when every worker is ready, or with the reason that one could not start.
  using OnStart = std::function<void(std::optional<Error>)>;

  Pool(EventLoop& loop, PoolConfig config, OnStart on_start);
  ~Pool() override;

  // Throws `busy` if too many tasks are waiting.
  void check_room() const;
  [[nodiscard]] Ticket submit(Task task);
  // Ends every task that does not yield with this error.
  void refuse_requests(const Error& error);

  // The assets that workers may be keeping ready.
  std::set<std::string> kept_assets() const;
  // Has the workers that are idle drop these.
  void forget(const std::set<std::string>& assets);

  size_t ready_workers() const;
  WorkerStats worker_stats() const;
  TaskStats task_stats(bool yields) const { return {(yields ? yielding_ : waiting_).size(), started_[yields]}; }
  const PoolConfig& config() const { return config_; }
  const message::Ready& device() const { return device_; }
  MemoryWatch& memory_watch() { return memory_watch_; }
  const UnsentBytes& unsent() const { return unsent_; }

 private:
  struct Slot;

  void start(Slot& slot);
  void on_message(Slot& slot, Channel::Received received);
  void on_exit(Slot& slot, const WorkerProcess::Exit& exit);
  void on_part(Slot& slot, const message::Part& part, const Bytes& content);
  void pass_part_on(Slot& slot);
  void answer_part(Slot& slot);
  void on_paused(Slot& slot, Channel::Received paused);
  void proceed(const std::shared_ptr<Entry>& entry);
  std::deque<std::shared_ptr<Entry>>& line_for(const Entry& entry);
  bool may_start(const Entry& entry) const;
  bool holds_up_a_request() const;
  std::shared_ptr<Entry> next_to_start() const;
  void dispatch();
  void make_way();
  void run(Slot& slot, std::shared_ptr<Entry> entry);
  void start_clock(Slot& slot);
  void finish(Slot& slot, Outcome outcome);
  void abort(Slot& slot, Error reason);
  void drop(const std::shared_ptr<Entry>& entry);
  void refuse_waiting(const Error& error);
  std::optional<Error> check_unsent(const Entry& entry, size_t size) const;
  Bytes count_as_unsent(const Entry& entry, const Bytes& content);
  MemoryWatch::Use measure_memory() override;
  bool give_up_spare() override;
  void give_up_work() override;

  EventLoop& loop_;
  PoolConfig config_;
  OnStart on_start_;
  message::Ready device_;
  std::list<Slot> slots_;  // The one used last comes first, since its memory and caches are warm.
  std::deque<std::shared_ptr<Entry>> waiting_, yielding_, paused_;
  std::optional<std::chrono::steady_clock::time_point> last_request_;  // The last task that does not yield.
  std::chrono::steady_clock::time_point last_resumed_;
  MemoryWatch memory_watch_;
  Timer way_timer_, room_timer_;
  UnsentBytes unsent_;
  WorkerLosses losses_;
  std::array<uint64_t, 2> started_{};  // By whether the task yields.
};

}  // namespace farframe
