#pragma once

#include "server/pool/pool.h"

namespace farframe {

// The workers that hold live streams. They start on demand and retire when idle. Streams that share one take turns,
// and a turn is a run of requests, each answered before the next is sent.
class StreamWorkers : MemoryWatch::Tenant {
  struct Worker;

 public:
  struct Request {
    message::Any message;
    std::shared_ptr<const Descriptor> file;
    bool gives_way = false;  // It is interrupted if it keeps urgent work waiting.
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
    virtual OpenedFile open_file(const message::FileRequest& request) = 0;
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
    // Abandons this guest's final picture, if the worker is on it.
    void interrupt();

   private:
    std::weak_ptr<Worker> worker_;
    uint64_t id_;
  };

  // They have the pool's back end and limits, and share its limit on memory.
  StreamWorkers(EventLoop& loop, Pool& pool, size_t most_workers);
  ~StreamWorkers() override;

  // Guests with the same `assets` share a worker, unless it is empty.
  std::unique_ptr<Seat> seat(Guest& guest, const std::string& assets);
  // Bytes in which each worker may keep assets that no stream uses.
  size_t ready_budget() const { return config_.ready_budget / most_workers_; }
  WorkerStats worker_stats() const;

 private:
  std::shared_ptr<Worker> choose(const std::string& assets);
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
