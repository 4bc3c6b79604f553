#include "server/pool/stream_worker.h"

#include <algorithm>

#include <spdlog/spdlog.h>

namespace farframe {

using namespace std::chrono_literals;

// How long a request may keep urgent work waiting. Most final pictures are done by then.
constexpr StreamWorker::Clock::duration longest_slice = 150ms;

StreamWorker::Assignment::Assignment(const std::shared_ptr<StreamWorker>& worker, StreamHandler& stream, uint64_t id)
    : worker_(worker), id_(id) {
  worker->streams_[id] = &stream;
  if (worker->is_ready() && !worker->is_busy_) worker->cancel_time_limit();
}

StreamWorker::Assignment::~Assignment() {
  if (const auto worker = worker_.lock()) worker->leave(id_);
}

void StreamWorker::Assignment::ask_for_turn(bool is_urgent) {
  const auto worker = worker_.lock();
  if (!worker) return;
  const bool is_new = std::ranges::count(worker->waiting_, id_) == 0;
  if (is_new) worker->waiting_.push_back(id_);
  if (!is_urgent) worker->urgent_.erase(id_);
  if (is_urgent ? worker->urgent_.insert(id_).second : is_new) worker->plan_preemption();
  worker->advance_soon();
}

void StreamWorker::Assignment::interrupt() {
  if (const auto worker = worker_.lock(); worker && worker->current_ == id_) worker->interrupt();
}

StreamWorker::StreamWorker(EventLoop& loop, Supervisor& supervisor, const PoolConfig& config, OnGone on_gone)
    : SupervisedWorker(supervisor, WorkerKind::stream, config.flags),
      loop_(loop),
      config_(config),
      on_gone_(std::move(on_gone)),
      preemption_timer_(loop) {}

bool StreamWorker::is_on_long_request() const {
  return is_busy_ && Clock::now() - sent_ > longest_slice;
}

SupervisedWorker::Status StreamWorker::status() const {
  return {.is_busy = is_busy_,
          .is_awaited = !streams_.empty(),
          .is_spare = streams_.empty(),
          .has_work_to_lose = true,
          .eviction_rank = measured_memory_ > config_.memory_limit ? 2 : int{is_busy_}};
}

void StreamWorker::evict() {
  const size_t limit = config_.memory_limit;
  kill({ErrorCode::limit_exceeded, "the workers need more than the limit of {} MiB of memory", limit >> 20});
}

StreamHandler* StreamWorker::stream(uint64_t id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : found->second;
}

Async<OpenedFile> StreamWorker::open_file(const message::FileRequest& request) {
  if (!stream(current_)) throw client_gone();
  return stream(current_)->open_file(request);
}

void StreamWorker::on_message(Channel::Received received) {
  is_busy_ = false;
  cancel_time_limit();
  preemption_timer_.cancel();
  StreamHandler* asker = stream(current_);
  note_progress(std::get_if<message::StreamUnfinished>(&received.message));
  if (asker) asker->on_answer(std::move(received));
  advance();
}

void StreamWorker::note_progress(const message::StreamUnfinished* unfinished) {
  using State = message::StreamUnfinished::State;
  if (suspended_ == current_) suspended_ = 0;
  std::erase(abandoned_, current_);
  if (unfinished) {
    if (unfinished->state == State::suspended && stream(current_)) suspended_ = current_;
    if (unfinished->state == State::abandoned) abandoned_.push_back(current_);
    interrupted_at_ = Clock::now();
    current_ = 0;
  }
  while (suspended_ == 0 && !abandoned_.empty()) {
    StreamHandler* next = stream(abandoned_.front());
    abandoned_.pop_front();
    if (next) return next->on_room_to_suspend();
  }
}

void StreamWorker::on_exit(const Exit& exit) {
  using enum StreamHandler::LossCause;
  const auto self = shared_from_this();
  on_gone_(self);
  if (!streams_.empty()) spdlog::warn("a stream's worker is lost: {}", exit.error.what());
  const bool is_out_of_memory = exit.error.code() == ErrorCode::limit_exceeded;
  const bool is_past_limit = is_busy_ && (is_out_of_memory || exit.error.code() == ErrorCode::timeout);
  // A suspended picture is likelier to have filled the memory than whatever was drawn meanwhile.
  const uint64_t suspect = suspended_ != 0 && is_out_of_memory ? suspended_ : current_;
  const auto cause = is_past_limit && suspect == current_ ? own_request : unknown;
  for (const auto& [id, lost] : std::exchange(streams_, {}))
    lost->on_worker_lost(exit.error, suspect == 0 || suspect == id ? cause : other_stream);
}

void StreamWorker::advance_soon() {
  if (is_busy_ || std::exchange(is_advance_due_, true)) return;
  loop_.post([weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    self->is_advance_due_ = false;
    self->advance();
  });
}

// Sends the next request, if the worker is free for one.
void StreamWorker::advance() {
  constexpr auto longest_idle = 60s;
  if (!is_idle()) return;
  send_deletions();
  // A stream that has more to do has asked for another turn.
  if (urgent_work_waits() && Clock::now() - turn_began_ > longest_slice) current_ = 0;
  while (current_ != 0 || (ended_.empty() && !waiting_.empty())) {
    const bool is_new_turn = current_ == 0;
    if (is_new_turn) {
      current_ = waiting_.front();
      waiting_.pop_front();
      urgent_.erase(current_);
      turn_began_ = Clock::now();
    }
    if (auto request = stream(current_) ? stream(current_)->next_request(is_new_turn) : std::nullopt)
      return begin(std::move(*request));
    current_ = 0;
  }
  if (!ended_.empty()) return begin({message::StreamEnd{std::exchange(ended_, {})}});
  if (streams_.empty()) kill_after(longest_idle, {ErrorCode::unavailable, "it was idle"});
}

void StreamWorker::begin(StreamHandler::Request request) {
  is_busy_ = true;
  is_interrupted_ = false;
  sent_ = Clock::now();
  // A request that was interrupted gets as long as the others have had since, so that neither side starves.
  slice_ =
      request.spent > 0s ? std::clamp<Clock::duration>(sent_ - interrupted_at_, 20ms, longest_slice) : longest_slice;
  kill_after(1s * config_.timeout - request.spent,
             {ErrorCode::timeout, "it was not done within the limit of {} seconds", config_.timeout});
  send(std::move(request.message), request.file ? request.file->get() : -1);
  plan_preemption();
}

// A picture that would be abandoned is not interrupted for others that have had their turn and proved costly.
bool StreamWorker::a_final_waits() const {
  const bool can_suspend = suspended_ == 0 || suspended_ == current_;
  return std::ranges::any_of(waiting_, [&](uint64_t id) {
    return id != current_ && (can_suspend || (id != suspended_ && std::ranges::count(abandoned_, id) == 0));
  });
}

void StreamWorker::plan_preemption() {
  constexpr Clock::duration slice_among_finals = 500ms;
  const bool is_urgent = urgent_work_waits();
  if (!is_busy_ || !(is_urgent || a_final_waits())) return;
  preemption_timer_.after(sent_ + (is_urgent ? slice_ : slice_among_finals) - Clock::now(), [this] {
    if (!urgent_work_waits() && !a_final_waits()) return;
    interrupt();
    report_hold_up();
  });
}

void StreamWorker::report_hold_up() {
  preemption_timer_.after(50ms, [this] {
    for (const uint64_t id : std::set(urgent_)) {
      if (id != current_ && stream(id)) stream(id)->on_held_up(Clock::now() - sent_);
    }
    if (urgent_work_waits()) report_hold_up();
  });
}

void StreamWorker::interrupt() {
  if (is_busy_ && is_ready() && !is_killed() && !std::exchange(is_interrupted_, true)) send(message::StreamInterrupt());
}

void StreamWorker::leave(uint64_t id) {
  if (streams_.erase(id) == 0) return;
  if (current_ == id) {
    interrupt();
    cancel_opening();
  }
  if (suspended_ == id) suspended_ = 0;
  std::erase(waiting_, id);
  urgent_.erase(id);
  ended_.push_back(id);
  // Its client may be back in a moment, as when a page is loaded again.
  constexpr auto grace = 3s;
  if (is_busy_ && streams_.empty()) {
    preemption_timer_.after(grace, [this] {
      if (streams_.empty()) kill(client_gone());
    });
  }
  advance_soon();
}

}  // namespace farframe
