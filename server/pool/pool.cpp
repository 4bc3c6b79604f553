#include "server/pool/pool.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "protocol/problem.h"

namespace farframe {

using namespace std::chrono_literals;

struct Pool::Entry {
  Task task;
  std::chrono::steady_clock::time_point submitted = std::chrono::steady_clock::now();
  double waited = 0;  // Milliseconds.
  bool must_run_alone = false;
};

struct Pool::Slot {
  explicit Slot(EventLoop& loop) : timer(loop) {}
  bool is_idle() const { return is_ready && !entry; }

  std::unique_ptr<WorkerProcess> process;
  bool is_ready = false;
  std::shared_ptr<Entry> entry;
  std::optional<Error> failure;  // Why we are ending the worker, or why it could not start.
  Timer timer;
};

Pool::Pool(EventLoop& loop, PoolConfig config, OnStart on_start)
    : loop_(loop), config_(std::move(config)), on_start_(std::move(on_start)), memory_timer_(loop) {
  for (size_t i = 0; i < config_.workers; ++i) start(slots_.emplace_back(loop));
}

Pool::~Pool() {
  self_.reset();
}

void Pool::check_room() const {
  if (waiting_.size() >= config_.most_waiting) {
    throw Error(ErrorCode::busy, "{} requests are already waiting; try again in a moment", waiting_.size());
  }
}

Pool::Ticket Pool::submit(Task task) {
  check_room();
  const auto entry = std::make_shared<Entry>(Entry{std::move(task)});
  waiting_.push_back(entry);
  dispatch();
  return {entry.get(), [pool = std::weak_ptr(self_), weak = std::weak_ptr(entry)](void*) {
            const auto self = pool.lock();
            if (const auto held = weak.lock(); self && held) (*self)->drop(held);
          }};
}

size_t Pool::ready_workers() const {
  return std::ranges::count_if(slots_, &Slot::is_ready);
}

void Pool::start(Slot& slot) {
  constexpr auto longest_start = 60s;
  try {
    slot.process = std::make_unique<WorkerProcess>(
        loop_, config_.flags, [this, &slot](Channel::Received received) { on_message(slot, std::move(received)); },
        [this, &slot](const WorkerProcess::Exit& exit) { on_exit(slot, exit); });
    slot.timer.after(longest_start,
                     [this, &slot] { abort(slot, Error(ErrorCode::unavailable, "a worker took too long to start")); });
  } catch (const std::exception&) {
    slot.failure = current_error();
    slot.timer.after(0s, [this, &slot] { on_exit(slot, {}); });
  }
}

void Pool::on_message(Slot& slot, Channel::Received received) try {
  if (slot.failure) return;
  const auto* failed = std::get_if<message::Failed>(&received.message);
  if (!slot.is_ready) {
    if (failed) return abort(slot, failed->error);
    device_ = std::get<message::Ready>(received.message);
    slot.is_ready = true;
    slot.timer.cancel();
    if (on_start_ && ready_workers() == slots_.size()) std::exchange(on_start_, nullptr)(std::nullopt);
    return dispatch();
  }
  if (!slot.entry) throw std::runtime_error("a worker spoke out of turn");
  if (const auto* request = std::get_if<message::FileRequest>(&received.message)) {
    return slot.process->answer(*request, slot.entry->task.open_file);
  }
  if (!failed) {
    Result result{map_sealed(received.file), std::get<message::Done>(std::move(received.message))};
    result.about.timings.emplace(result.about.timings.begin(), "queue", slot.entry->waited);
    finish(slot, std::move(result));
  } else if (failed->error.code() == ErrorCode::render_failed) {
    // After a fault of ours, the worker's state is in doubt.
    abort(slot, failed->error);
  } else {
    finish(slot, failed->error);
  }
  dispatch();
} catch (const std::exception&) {
  abort(slot, current_error());
}

void Pool::on_exit(Slot& slot, const WorkerProcess::Exit& exit) {
  const bool was_ready = std::exchange(slot.is_ready, false), was_aborted = slot.failure.has_value();
  const Error error =
      std::exchange(slot.failure, std::nullopt).value_or(Error(ErrorCode::render_failed, "the worker {}", exit.cause));
  slot.process.reset();
  if (!was_ready && on_start_) return std::exchange(on_start_, nullptr)(error);
  spdlog::warn("replacing a worker: {}", error.what());

  if (slot.entry && exit.lost_a_message && !was_aborted) {
    // It was dead before the job reached it.
    if (slot.entry->task.finish) waiting_.push_front(slot.entry);
    slot.entry.reset();
  }
  if (slot.entry) finish(slot, error);
  if (!was_ready && ready_workers() == 0 && was_aborted) {
    while (!waiting_.empty()) {
      const auto entry = waiting_.front();
      waiting_.pop_front();
      std::exchange(entry->task.finish,
                    nullptr)(Error(ErrorCode::unavailable, "no worker can start: {}", error.what()));
    }
  }
  slot.timer.after(was_ready ? 0s : 1s, [this, &slot] { start(slot); });
  dispatch();
}

void Pool::dispatch() {
  while (!waiting_.empty()) {
    const auto is_blocking = [&](const Slot& slot) {
      return slot.entry && (slot.entry->must_run_alone || waiting_.front()->must_run_alone);
    };
    const auto idle = std::ranges::find_if(slots_, [](const Slot& slot) { return slot.is_idle() && !slot.failure; });
    if (idle == slots_.end() || std::ranges::any_of(slots_, is_blocking)) return;
    auto entry = std::move(waiting_.front());
    waiting_.pop_front();
    slots_.splice(slots_.begin(), slots_, idle);
    run(slots_.front(), std::move(entry));
  }
}

void Pool::run(Slot& slot, std::shared_ptr<Entry> entry) {
  entry->waited =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - entry->submitted).count();
  slot.entry = std::move(entry);
  slot.timer.after(1s * config_.timeout, [this, &slot] {
    abort(slot, Error(ErrorCode::timeout, "the picture was not done within the limit of {} seconds", config_.timeout));
  });
  slot.process->send(slot.entry->task.job, slot.entry->task.input->get());
  if (!is_watching_memory_) watch_memory();
}

void Pool::finish(Slot& slot, Outcome outcome) {
  slot.timer.cancel();
  const auto entry = std::exchange(slot.entry, nullptr);
  if (const auto call = std::exchange(entry->task.finish, nullptr)) call(std::move(outcome));
}

void Pool::abort(Slot& slot, Error reason) {
  if (!slot.failure) slot.failure = std::move(reason);
  slot.process->kill();
}

void Pool::drop(const std::shared_ptr<Entry>& entry) {
  // Most jobs end sooner than a new worker could start.
  constexpr auto grace = 500ms;
  if (!std::exchange(entry->task.finish, nullptr)) return;
  std::erase(waiting_, entry);
  for (Slot& slot : slots_) {
    if (slot.entry != entry) continue;
    slot.timer.after(grace, [this, &slot] { abort(slot, Error(ErrorCode::timeout, "its client has gone")); });
  }
  dispatch();
}

void Pool::watch_memory() {
  is_watching_memory_ = std::ranges::any_of(slots_, [](const Slot& slot) { return slot.entry != nullptr; });
  if (!is_watching_memory_) return;
  memory_timer_.after(50ms, [this] {
    size_t total = 0, most = 0;
    Slot* largest = nullptr;
    for (Slot& slot : slots_) {
      const size_t used = slot.process && !slot.failure ? slot.process->memory_in_use() : 0;
      total += used;
      if (used > most) largest = &slot;
      most = std::max(most, used);
    }
    if (largest && total > config_.memory_limit) {
      const auto entry = largest->entry;
      if (entry && entry->task.finish && !entry->must_run_alone && most <= config_.memory_limit) {
        entry->must_run_alone = true;
        waiting_.push_front(std::exchange(largest->entry, nullptr));
      }
      abort(*largest, Error(ErrorCode::limit_exceeded, "the job needs more than the limit of {} MiB of memory",
                            config_.memory_limit >> 20));
    }
    watch_memory();
  });
}

}  // namespace farframe
