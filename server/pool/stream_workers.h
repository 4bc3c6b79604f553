#pragma once

#include "server/pool/pool.h"

namespace farframe {

// The workers that hold live streams. They start on demand and retire when idle. Streams that share one take turns,
// and a turn is a run of requests, each answered before the next is sent. A request that keeps urgent work waiting
// is interrupted, and goes on in a later turn.
class StreamWorkers : MemoryWatch::Tenant {
  struct Worker;

 public:
  using Duration = std::chrono::steady_clock::duration;

  struct Request {
    message::Any message;
    std::shared_ptr<const Descriptor> file;
    Duration spent{0};  // On it in earlier turns, if it was interrupted.
  };

  enum class Blame {
    none,     // Another stream's request ended the worker.
    unknown,  // The worker died.
    request,  // This stream's request passed a limit, and would again.
  };

  // A stream, as its worker sees it. It may give up its seat in any of these but next_request.
  class Guest {
   public:
    virtual ~Guest() = default;
    // None ends the turn.
    virtual std::optional<Request> next_request(bool is_new_turn) = 0;
    // May throw if the answer makes no sense, which ends the worker.
    virtual void on_answer(Channel::Received answer) = 0;
    virtual Async<OpenedFile> open_file(message::FileRequest request) = 0;
    // It has urgent work, and another stream's request has gone on for this long without giving way.
    virtual void on_held_up(Duration time) = 0;
    // The picture that the worker abandoned could be suspended this time.
    virtual void on_room_to_suspend() = 0;
    // The seat is of no more use.
    virtual void on_worker_lost(const Error& error, Blame blame) = 0;
  };

  // A guest's place in a worker. None of its functions calls a guest before it returns.
  class Seat {
   public:
    Seat(const std::shared_ptr<Worker>& worker, Guest& guest, uint64_t id);
    Seat(const Seat&) = delete;
    ~Seat();

    // Names the stream to the worker.
    uint64_t id() const { return id_; }
    void ask_for_turn(bool is_urgent);
    // Interrupts this guest's request, if the worker is on it.
    void interrupt();

   private:
    friend StreamWorkers;

    std::weak_ptr<Worker> worker_;
    uint64_t id_;
  };

  // They have the pool's back end and limits, and share its limit on memory.
  StreamWorkers(EventLoop& loop, Pool& pool, size_t most_workers);
  ~StreamWorkers() override;

  // Guests with the same `assets` share a worker, unless it is empty.
  std::unique_ptr<Seat> seat(Guest& guest, const std::string& assets);
  // A seat in another worker that can start on the guest's work at once, or null if there is none, or no memory for a
  // second copy of the scene. With `needs_own`, that worker has no other guests.
  std::unique_ptr<Seat> seat_elsewhere(Guest& guest, const Seat& old, const std::string& assets, bool needs_own);
  // The assets that workers may be keeping ready, and a way to have them drop some.
  std::set<std::string> kept_assets() const;
  void forget(const std::set<std::string>& assets);
  // Bytes in which each worker may keep assets that no stream uses.
  size_t ready_budget() const { return config_.ready_budget / most_workers_; }
  WorkerStats worker_stats() const;

 private:
  using Filter = std::function<bool(const std::shared_ptr<Worker>&)>;

  std::shared_ptr<Worker> choose(const std::string& assets, const Filter& will_do);
  std::unique_ptr<Seat> seat_in(const std::shared_ptr<Worker>& worker, Guest& guest, const std::string& assets);
  MemoryWatch::Use measure_memory() override;
  bool give_up_spare() override;
  void give_up_work() override;

  EventLoop& loop_;
  PoolConfig config_;
  size_t most_workers_;
  std::vector<std::shared_ptr<Worker>> workers_;
  uint64_t last_id_ = 0;
  MemoryWatch& memory_watch_;
  WorkerLosses losses_;
};

}  // namespace farframe
