#pragma once

#include <deque>
#include <set>

#include "server/pool/converter.h"
#include "server/pool/task.h"
#include "server/pool/worker_stats.h"

namespace farframe {

class SupervisedWorker;
enum class WorkerKind { request, stream };

// Keeps count of all workers, the pool's and the streams', and holds them to one limit on memory.
//
// While any is busy, it measures them every 50 ms. Over the limit, it ends one and looks again: a spare one if that
// could be enough, and else the one that ranks highest among the kind that uses more.
class Supervisor {
 public:
  // `timeout` is the seconds that a CAD file's conversion may take.
  Supervisor(EventLoop& loop, size_t memory_limit, double timeout)
      : loop_(loop), memory_limit_(memory_limit), timeout_(timeout), timer_(loop) {}

  WorkerStats stats(WorkerKind kind) const;
  // Whether so many more bytes would leave the workers well within the limit.
  bool has_room_for(size_t bytes) const;
  // The assets that workers may be keeping ready, and a way to have each drop some once it is not busy.
  std::set<std::string> kept_assets() const;
  void forget(const std::set<std::string>& assets);

  ConversionCache conversion_cache;

 private:
  friend SupervisedWorker;

  void watch_memory();
  void check_memory();

  EventLoop& loop_;
  size_t memory_limit_;
  double timeout_;
  std::vector<SupervisedWorker*> workers_;
  std::array<WorkerLosses, 2> losses_;  // By kind.
  Timer timer_;
  bool is_watching_ = false;
};

// A worker's life: its start, the handshake, its requests for files, its time limit and its exit. A subclass decides
// what it works on. Every failure ends in killing the process, so on_exit is the one place that handles failure.
class SupervisedWorker {
 public:
  SupervisedWorker(Supervisor& supervisor, WorkerKind kind, WorkerFlags flags);
  SupervisedWorker(const SupervisedWorker&) = delete;
  virtual ~SupervisedWorker();

  bool is_ready() const { return is_ready_; }
  bool is_killed() const { return kill_reason_.has_value(); }
  bool is_idle() const { return is_ready_ && !is_killed() && !status().is_busy; }
  // Bytes of its own, and of its converter's. A worker that has been killed counts for none.
  size_t memory_in_use() const;
  // The assets that it has had lately, the latest first.
  const std::deque<std::string>& kept_assets() const { return kept_; }

  void start();
  void send(message::Any message, int file = -1);
  // Of several reasons, the first is kept.
  void kill(Error reason);
  // These two and start_after share one timer, so each replaces the others.
  void kill_after(std::chrono::duration<double> delay, Error reason);
  void cancel_time_limit() { timer_.cancel(); }

 protected:
  struct Status {
    bool is_busy = false;           // It owes an answer.
    bool is_awaited = false;        // Someone still wants its work.
    bool is_spare = false;          // It only keeps things in case they are wanted again.
    bool has_work_to_lose = false;  // A job or scenes.
    bool was_evicted = false;       // Its job has given up its memory once already.
    int eviction_rank = 0;          // Memory in use breaks ties.
  };
  struct Exit {
    Error error;  // Why it was killed, or else how it died.
    bool was_ready, was_killed, left_a_message_unread;
  };

  static Error client_gone() { return {ErrorCode::timeout, "its client has gone"}; }
  void start_after(std::chrono::duration<double> delay) {
    timer_.after(delay, [this] { start(); });
  }
  // Refuses the file that is being opened for the worker, if there is one.
  void cancel_opening();
  void remember(const std::string& asset);
  // Tells it which assets to forget, unless it is busy.
  void send_deletions();

  size_t measured_memory_ = 0;  // By the supervisor's last check.

 private:
  friend Supervisor;

  virtual Status status() const = 0;
  virtual void on_ready(const message::Ready& device) = 0;
  // Gets all that a busy worker says, but for file requests and its own faults. Throwing kills the worker.
  virtual void on_message(Channel::Received received) = 0;
  // May throw, at once or later, to refuse the file.
  virtual Async<OpenedFile> open_file(const message::FileRequest& request) = 0;
  // Kills the worker for the sake of memory.
  virtual void evict() = 0;
  // May destroy this object.
  virtual void on_exit(const Exit& exit) = 0;

  void receive(Channel::Received received);
  Async<> answer(message::FileRequest request);
  void refuse_file(const Error& refusal);
  void note_exit(const WorkerProcess::Exit& exit);

  Supervisor& supervisor_;
  WorkerKind kind_;
  WorkerFlags flags_;
  std::unique_ptr<WorkerProcess> process_;
  std::optional<Converter> converter_;
  bool is_ready_ = false;
  std::optional<Error> kill_reason_;  // Or why it could not start.
  std::deque<std::string> kept_;
  std::vector<std::string> deleted_;  // It has yet to hear of these.
  Timer timer_;
  Async<> opening_;
};

}  // namespace farframe
