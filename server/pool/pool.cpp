#include "server/pool/pool.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "server/pool/pool_worker.h"

namespace farframe {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a request waits for a task that yields, before that one is preempted.
constexpr auto longest_hold_up = 300ms;

Pool::Ticket& Pool::Ticket::operator=(Ticket other) noexcept {
  std::swap(entry_, other.entry_);
  return *this;
}

Pool::Ticket::~Ticket() {
  if (entry_ && entry_->pool) entry_->pool->drop(entry_);
}

Async<std::optional<NamedFile>> Pool::Ticket::next_file() {
  const std::shared_ptr<Entry> entry = entry_;
  if (!entry->file && entry->pool) entry->pool->proceed(entry);
  while (!entry->file && !entry->outcome) co_await entry->changed;
  co_return std::exchange(entry->file, std::nullopt);
}

Async<Outcome> Pool::Ticket::outcome() {
  const std::shared_ptr<Entry> entry = entry_;
  const std::optional<NamedFile> file = co_await next_file();
  static const Error unasked(ErrorCode::render_failed, "a worker made a file that nobody asked for");
  if (file) co_return unasked;
  co_return std::move(*entry->outcome);
}

Async<Result> Pool::Ticket::result() {
  Outcome ended = co_await outcome();
  if (const Error* error = std::get_if<Error>(&ended)) throw Error(*error);
  co_return std::get<Result>(std::move(ended));
}

Pool::Pool(EventLoop& loop, PoolConfig config, OnStart on_start)
    : loop_(loop),
      config_(std::move(config)),
      on_start_(std::move(on_start)),
      supervisor_(loop, config_.memory_limit, config_.timeout),
      preemption_timer_(loop),
      room_timer_(loop),
      unsent_(config_.unsent_budget) {
  if (!on_start_) {
    on_start_ = [&loop](const std::optional<Error>& failure) {
      if (failure) loop.post([failure] { throw Error(*failure); });
    };
  }
  config_.ready_budget = std::min(config_.ready_budget, config_.memory_limit / 2);
  for (size_t i = 0; i < config_.workers; ++i) workers_.emplace_back(*this).start();
}

Pool::~Pool() {
  for (Queue* queue : {&waiting_, &yielding_, &paused_}) {
    for (const auto& entry : *queue) entry->pool = nullptr;
  }
  for (const Worker& worker : workers_) {
    if (worker.entry) worker.entry->pool = nullptr;
  }
}

void Pool::check_room() const {
  if (waiting_.size() >= config_.most_waiting) {
    throw Error(ErrorCode::busy, "{} requests are already waiting; try again in a moment", waiting_.size());
  }
}

Pool::Ticket Pool::submit(Task task) {
  if (!task.yields) {
    check_room();
    last_request_ = Clock::now();
  }
  Ticket ticket;
  ticket.entry_ = std::make_shared<Entry>(*this, std::move(task));
  queue_for(*ticket.entry_).push_back(ticket.entry_);
  dispatch();
  return ticket;
}

void Pool::refuse_requests(const Error& error) {
  refuse_waiting(error);
  for (Worker& worker : workers_) {
    if (worker.entry && !worker.entry->task.yields) worker.kill(error);
  }
}

void Pool::refuse_waiting(const Error& error) {
  for (Queue* queue : {&waiting_, &paused_}) {
    while (!queue->empty()) {
      const auto entry = queue->front();
      queue->pop_front();
      entry->end(error);
    }
  }
}

size_t Pool::ready_workers() const {
  return std::ranges::count_if(workers_, &Worker::is_ready);
}

void Pool::on_ready(const message::Ready& device) {
  device_ = device;
  if (on_start_ && ready_workers() == workers_.size()) {
    for (const auto& [name, meaning, holds] : device.confinement.protections()) {
      if (!holds) spdlog::warn("the workers' sandbox lacks {}; see `farframe doctor`", name);
    }
    std::exchange(on_start_, nullptr)(std::nullopt);
  }
  dispatch();
}

void Pool::proceed(const std::shared_ptr<Entry>& entry) {
  if (!std::exchange(entry->awaits_client, false)) return;
  const auto worker = std::ranges::find(workers_, entry, &Worker::entry);
  worker == workers_.end() ? dispatch() : worker->answer_part();
}

Pool::Queue& Pool::queue_for(const Entry& entry) {
  return entry.task.yields ? yielding_ : entry.paused ? paused_ : waiting_;
}

bool Pool::may_start(const Entry& entry) const {
  // A guess, from what large meshes take. The supervisor catches the files that need more.
  constexpr size_t memory_per_input_byte = 4;
  size_t running = 0, yielding = 0, input = entry.task.job.input_size;
  for (const Worker& worker : workers_) {
    if (!worker.entry) continue;
    if (worker.entry->must_run_alone || entry.must_run_alone) return false;
    ++running;
    yielding += worker.entry->task.yields;
    input += worker.entry->task.job.input_size;
  }
  if (running == 0) return true;
  // One request is seldom the last, so a worker is kept for the next.
  const bool expects_request = last_request_ && Clock::now() - *last_request_ < 5s;
  if (entry.task.yields && expects_request && yielding + 1 >= workers_.size()) return false;
  return input <= config_.memory_limit / memory_per_input_byte;
}

bool Pool::holds_up_a_request() const {
  return !waiting_.empty() && Clock::now() - waiting_.front()->submitted >= longest_hold_up &&
         std::ranges::none_of(workers_, &Worker::is_pausing);
}

std::shared_ptr<Pool::Entry> Pool::next_to_start() const {
  const auto paused = std::ranges::find_if(
      paused_, [&](const auto& entry) { return !entry->awaits_client && unsent_.has_room_for(entry->room_needed); });
  if (paused != paused_.end()) {
    // New requests go first, however many tasks are paused, but can't keep those from ever ending.
    const bool is_due = Clock::now() - std::max((*paused)->submitted, last_resumed_) >= 1s;
    if (waiting_.empty() || is_due) return *paused;
  }
  return !waiting_.empty() ? waiting_.front() : !yielding_.empty() ? yielding_.front() : nullptr;
}

void Pool::dispatch() {
  while (auto entry = next_to_start()) {
    const auto suitability = [&](const Worker& worker) {
      const auto has_ready = [&](const std::string& asset) {
        return std::ranges::count(worker.kept_assets(), asset) > 0;
      };
      return worker.is_idle() ? std::ranges::count_if(entry->task.assets, has_ready) : -1;
    };
    const auto best = std::ranges::max_element(workers_, {}, suitability);
    if (!best->is_idle() || !may_start(*entry)) break;
    Queue& queue = queue_for(*entry);
    queue.erase(std::ranges::find(queue, entry));
    entry->waited = std::chrono::duration<double, std::milli>(Clock::now() - entry->submitted).count();
    if (entry->paused) last_request_ = last_resumed_ = Clock::now();
    started_[entry->task.yields] += !entry->paused;
    workers_.splice(workers_.begin(), workers_, best);
    best->run(std::move(entry));
  }
  // Nothing tells us when unsent pictures have gone.
  if (std::ranges::any_of(paused_, [](const auto& entry) { return entry->room_needed > 0; }))
    room_timer_.after(50ms, [this] { dispatch(); });
  const auto is_yielding = [](const Worker& worker) { return worker.entry && worker.entry->task.yields; };
  if (waiting_.empty() || std::ranges::none_of(workers_, is_yielding)) return preemption_timer_.cancel();
  preemption_timer_.after(waiting_.front()->submitted + longest_hold_up - Clock::now(),
                          [this] { preempt_for_request(); });
}

void Pool::preempt_for_request() {
  // Steady requests must not keep a long job from ever ending.
  constexpr int most_preemptions = 3;
  if (ready_workers() < workers_.size()) return;
  for (Worker& worker : workers_) {
    if (worker.is_killed()) return;
    Entry* entry = worker.entry.get();
    if (!entry || !entry->task.yields || !entry->is_awaited() || entry->has_sent_parts() ||
        entry->times_preempted == most_preemptions) {
      continue;
    }
    ++entry->times_preempted;
    return worker.preempt({ErrorCode::busy, "its batch item makes way for a request"});
  }
}

void Pool::drop(const std::shared_ptr<Entry>& entry) {
  entry->pool = nullptr;
  entry->file.reset();
  std::erase(queue_for(*entry), entry);
  if (const auto worker = std::ranges::find(workers_, entry, &Worker::entry); worker != workers_.end())
    worker->on_dropped();
  dispatch();
}

}  // namespace farframe
