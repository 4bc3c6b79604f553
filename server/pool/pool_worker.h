#pragma once

#include "server/pool/pool.h"
#include "server/pool/time_slice.h"

namespace farframe {

// A task and its progress. It is shared by its ticket and by either a queue or a worker.
struct Pool::Entry {
  Entry(Pool& owner, Task given) : pool(&owner), task(std::move(given)), changed(owner.loop_) {}

  bool is_awaited() const { return pool != nullptr; }
  // It can't start afresh then.
  bool has_sent_parts() const { return task.job.parts_taken > 0; }
  void end(Outcome ended);

  Pool* pool;  // Null once the task has ended or been dropped, or the pool has gone.
  Task task;
  std::chrono::steady_clock::time_point submitted = std::chrono::steady_clock::now();
  double waited = 0;            // Milliseconds.
  bool must_run_alone = false;  // It has been evicted for the sake of memory.
  int times_preempted = 0;

  // For the ticket to take.
  std::optional<NamedFile> file;
  std::optional<Outcome> outcome;
  Pending<> changed;

  // For a result with many files.
  bool awaits_client = false;  // It has been given a file, and has yet to ask for the next.
  size_t room_needed = 0;      // The size of the next file, if there was no room for that.
  std::optional<Channel::Received> paused;
};

// Sees one task at a time through a worker process, and starts another process when that one exits.
class Pool::Worker final : public SupervisedWorker {
 public:
  explicit Worker(Pool& pool);

  void run(std::shared_ptr<Entry> next);
  // Tells a worker that has made a file what to do next, or else looks again in a moment.
  void answer_part();
  void on_dropped();
  // Kills the worker, and puts its task at the head of its queue.
  void preempt(Error reason);

  std::shared_ptr<Entry> entry;
  bool is_pausing = false;

 private:
  Status status() const override;
  void on_ready(const message::Ready& device) override { pool_.on_ready(device); }
  void on_message(Channel::Received received) override;
  Async<OpenedFile> open_file(const message::FileRequest& request) override;
  void evict() override;
  void on_exit(const Exit& exit) override;

  void set_time_limit();
  std::optional<Error> check_unsent(size_t size) const;
  Bytes count_as_unsent(const Bytes& content) const;
  Outcome take_result(Channel::Received done) const;
  void on_part(const message::Part& part, const Bytes& content);
  void pass_part_on();
  void on_paused(Channel::Received paused);
  std::shared_ptr<Entry> release();

  Pool& pool_;
  bool has_worked_ = false;  // It may hold memory from that.
  TimeSlice slice_;
  std::optional<NamedFile> part_;  // That the task has yet to get.
  bool is_on_last_part_ = false;
  Timer part_timer_;
};

}  // namespace farframe
