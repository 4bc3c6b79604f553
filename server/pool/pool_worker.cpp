#include "server/pool/pool_worker.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace farframe {

using namespace std::chrono_literals;

void Pool::Entry::end(Outcome ended) {
  if (!std::exchange(pool, nullptr)) return;
  // The ticket may be held for as long as the result takes to send.
  task.input.reset();
  paused.reset();
  outcome = std::move(ended);
  changed.setter()();
}

Pool::Worker::Worker(Pool& pool)
    : SupervisedWorker(pool.supervisor_, WorkerKind::request, pool.config_.flags),
      pool_(pool),
      part_timer_(pool.loop_) {}

SupervisedWorker::Status Pool::Worker::status() const {
  return {.is_busy = entry != nullptr,
          .is_awaited = entry && entry->is_awaited(),
          .is_spare = !entry && has_worked_,
          .has_work_to_lose = entry != nullptr,
          .was_evicted = entry && entry->must_run_alone,
          .eviction_rank = has_worked_};
}

void Pool::Worker::run(std::shared_ptr<Entry> next) {
  entry = std::move(next);
  slice_ = {};
  has_worked_ = true;
  set_time_limit();
  message::Job& job = entry->task.job;
  job.ready_budget = pool_.ready_budget_each();
  if (!job.asset.empty()) remember(job.asset);
  send(job, entry->task.input->get());
  if (entry->paused) send(entry->paused->message, entry->paused->file.get());
}

void Pool::Worker::set_time_limit() {
  // Most jobs end sooner than a new worker could start.
  constexpr auto grace = 500ms;
  if (!entry->is_awaited()) return kill_after(grace, client_gone());
  const double limit = pool_.config_.timeout;
  kill_after(1s * limit, {ErrorCode::timeout, "the picture was not done within the limit of {} seconds", limit});
}

Async<OpenedFile> Pool::Worker::open_file(const message::FileRequest& request) {
  if (!entry->is_awaited()) throw client_gone();
  return entry->task.open_file(request);
}

void Pool::Worker::on_message(Channel::Received received) {
  const auto* part = std::get_if<message::Part>(&received.message);
  const bool has_paused = std::holds_alternative<message::Paused>(received.message);
  if (slice_.is_waiting() || (is_pausing ? part != nullptr : has_paused))
    throw std::runtime_error("a worker spoke out of turn");
  if (part) return on_part(*part, map_sealed(received.file));
  if (has_paused) return on_paused(std::move(received));
  const auto* failed = std::get_if<message::Failed>(&received.message);
  Outcome outcome = failed ? failed->error : take_result(std::move(received));
  release()->end(std::move(outcome));
  pool_.dispatch();
}

Outcome Pool::Worker::take_result(Channel::Received done) const {
  if (const auto refusal = check_unsent(file_size(done.file.get()))) return *refusal;
  Result result{count_as_unsent(map_sealed(done.file)), std::get<message::Done>(std::move(done.message))};
  result.about.timings.emplace(result.about.timings.begin(), "queue", entry->waited);
  return result;
}

std::optional<Error> Pool::Worker::check_unsent(size_t size) const {
  const UnsentBytes& unsent = pool_.unsent_;
  if (entry->task.yields || entry->has_sent_parts() || unsent.has_room_for(size)) return std::nullopt;
  return Error(ErrorCode::busy, "{} bytes of pictures are still being sent; try again in a moment", unsent.total());
}

Bytes Pool::Worker::count_as_unsent(const Bytes& content) const {
  return entry->task.yields ? content : pool_.unsent_.count(content);
}

void Pool::Worker::on_part(const message::Part& part, const Bytes& content) {
  if (part.name.empty() || part.name == "." || part.name == ".." || part.name != printable(part.name) ||
      part.name.find_first_of("/\\") != std::string::npos) {
    throw Error(ErrorCode::render_failed, "a worker gave a file the name {}", quote(part.name));
  }
  if (const auto refusal = check_unsent(content.size())) return kill(*refusal);
  slice_.begin_wait();
  part_ = NamedFile{part.name, content};
  is_on_last_part_ = part.is_last;
  set_time_limit();
  pass_part_on();
}

// Gives the task the file that the worker has made, if there is room for it.
void Pool::Worker::pass_part_on() {
  if (part_ && entry->is_awaited() && (entry->task.yields || pool_.unsent_.has_room_for(part_->content.size()))) {
    entry->file = NamedFile{part_->name, count_as_unsent(part_->content)};
    part_.reset();
    ++entry->task.job.parts_taken;
    entry->awaits_client = true;
    entry->changed.setter()();
  }
  answer_part();
}

void Pool::Worker::answer_part() {
  using Next = message::PartReply::Next;
  if (is_killed() || !slice_.is_waiting()) return;
  const bool may_pause = !entry->task.yields;
  const bool is_over = is_on_last_part_ && !part_ && may_pause;
  Next next = Next::more;
  if (!entry->is_awaited()) {
    next = Next::stop;
  } else if (!is_over && may_pause && entry->has_sent_parts() && slice_.should_pause(pool_.holds_up_a_request())) {
    next = Next::pause;
  } else if (!is_over && (part_ || entry->awaits_client)) {
    if (!may_pause) return;
    cancel_time_limit();
    return part_timer_.after(50ms, [this] { pass_part_on(); });
  }
  part_timer_.cancel();
  slice_.end_wait();
  entry->room_needed = part_ ? part_->content.size() : 0;
  part_.reset();
  is_pausing = next == Next::pause;
  set_time_limit();
  send(message::PartReply{next});
}

void Pool::Worker::on_paused(Channel::Received paused) {
  entry->paused = std::move(paused);
  entry->submitted = std::chrono::steady_clock::now();
  if (const auto released = release(); released->is_awaited()) pool_.paused_.push_back(released);
  pool_.dispatch();
}

void Pool::Worker::on_dropped() {
  cancel_opening();
  slice_.is_waiting() ? answer_part() : set_time_limit();
}

std::shared_ptr<Pool::Entry> Pool::Worker::release() {
  cancel_time_limit();
  part_timer_.cancel();
  part_.reset();
  is_pausing = false;
  auto released = std::exchange(entry, nullptr);
  send_deletions();
  return released;
}

void Pool::Worker::preempt(Error reason) {
  kill(std::move(reason));
  if (const auto released = release(); released->is_awaited()) pool_.queue_for(*released).push_front(released);
}

// A job gets one more try, alone, unless it was too large by itself.
void Pool::Worker::evict() {
  const size_t limit = pool_.config_.memory_limit;
  const Error reason(ErrorCode::limit_exceeded, "the job needs more than the limit of {} MiB of memory", limit >> 20);
  const size_t kept = kept_assets().empty() ? 0 : std::min(measured_memory_, pool_.ready_budget_each());
  if (!status().is_awaited || entry->must_run_alone || entry->has_sent_parts() || measured_memory_ - kept > limit)
    return kill(reason);
  entry->must_run_alone = true;
  preempt(reason);
}

void Pool::Worker::on_exit(const Exit& exit) {
  has_worked_ = false;
  if (!exit.was_ready && pool_.on_start_) return std::exchange(pool_.on_start_, nullptr)(exit.error);
  spdlog::warn("replacing a worker: {}", exit.error.what());
  // It was dead before the job reached it.
  if (entry && exit.left_a_message_unread && !exit.was_killed && !slice_.has_made_a_file()) preempt(exit.error);
  if (entry) release()->end(exit.error);
  if (!exit.was_ready && exit.was_killed && pool_.ready_workers() == 0)
    pool_.refuse_waiting({ErrorCode::unavailable, "no worker can start: {}", exit.error.what()});
  start_after(exit.was_ready ? 0s : 1s);
  pool_.dispatch();
}

}  // namespace farframe
