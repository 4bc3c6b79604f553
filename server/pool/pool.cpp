#include "server/pool/pool.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "protocol/problem.h"
#include "server/pool/time_slice.h"

namespace farframe {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a request waits for a task that yields, before that one is stopped, to start again later.
constexpr auto longest_hold_up = 300ms;

namespace {

void warn_of_gaps(const Confinement& confinement) {
  for (const auto& [name, meaning, holds] : confinement.protections()) {
    if (!holds) spdlog::warn("the workers' sandbox lacks {}; see `farframe doctor`", name);
  }
}

}  // namespace

struct Pool::Entry {
  Entry(Pool& owner, Task given) : pool(&owner), task(std::move(given)), changed(owner.loop_) {}

  Pool* pool;  // Null once the pool has gone.
  Task task;
  std::optional<NamedFile> file;  // For the ticket to take.
  std::optional<Outcome> outcome;
  Pending<> changed;
  Clock::time_point submitted = Clock::now();
  double waited = 0;  // Milliseconds.
  bool must_run_alone = false;
  int times_displaced = 0;

  // For a result with many files.
  TimeSlice slice;
  bool awaits_client = false;  // It has taken a file, and has yet to ask for the next.
  size_t room_needed = 0;      // The size of the next file, if there was no room for that.
  std::shared_ptr<const Channel::Received> paused;

  // It can't start afresh then.
  bool has_sent_parts() const { return task.job.parts_taken > 0; }
};

Pool::Ticket& Pool::Ticket::operator=(Ticket other) noexcept {
  std::swap(entry_, other.entry_);
  return *this;
}

Pool::Ticket::~Ticket() {
  if (entry_ && entry_->task.finish && entry_->pool) entry_->pool->drop(entry_);
}

Async<std::optional<NamedFile>> Pool::Ticket::next_file() {
  const std::shared_ptr<Entry> entry = entry_;
  if (!entry->file && !entry->outcome && entry->pool) entry->pool->proceed(entry);
  while (!entry->file && !entry->outcome) co_await entry->changed;
  co_return std::exchange(entry->file, std::nullopt);
}

Async<Outcome> Pool::Ticket::outcome() {
  const std::shared_ptr<Entry> entry = entry_;
  const std::optional<NamedFile> file = co_await next_file();
  co_return file ? Error(ErrorCode::render_failed, "a worker made a file that nobody asked for") : *entry->outcome;
}

Async<Result> Pool::Ticket::result() {
  Outcome ended = co_await outcome();
  if (const Error* error = std::get_if<Error>(&ended)) throw Error(*error);
  co_return std::get<Result>(std::move(ended));
}

struct Pool::Slot {
  explicit Slot(EventLoop& loop) : timer(loop) {}
  bool is_idle() const { return is_ready && !entry && !failure; }

  void remember(const std::string& asset) {
    constexpr size_t most_remembered = 256;
    std::erase(assets, asset);
    assets.push_front(asset);
    if (assets.size() > most_remembered) assets.pop_back();
  }
  auto count_remembered(const std::vector<std::string>& wanted) const {
    return std::ranges::count_if(wanted, [&](const auto& asset) { return std::ranges::count(assets, asset) > 0; });
  }

  std::unique_ptr<WorkerProcess> process;
  bool is_ready = false;
  bool has_worked = false;  // It may hold memory from that.
  size_t memory = 0;        // As last measured.
  std::shared_ptr<Entry> entry;
  std::optional<NamedFile> part;  // That the task has yet to get.
  bool is_on_last_part = false, is_pausing = false;
  std::optional<Error> failure;    // Why we are ending the worker, or why it could not start.
  std::deque<std::string> assets;  // That the worker had lately, the latest first.
  Timer timer;
};

Pool::Pool(EventLoop& loop, PoolConfig config, OnStart on_start)
    : loop_(loop),
      config_(std::move(config)),
      on_start_(std::move(on_start)),
      memory_watch_(loop, config_.memory_limit),
      way_timer_(loop),
      room_timer_(loop),
      unsent_(config_.unsent_budget) {
  memory_watch_.add(*this);
  config_.ready_budget = std::min(config_.ready_budget, config_.memory_limit / 2);
  for (size_t i = 0; i < config_.workers; ++i) start(slots_.emplace_back(loop));
}

Pool::~Pool() {
  for (auto* line : {&waiting_, &yielding_, &paused_}) {
    for (const auto& entry : *line) entry->pool = nullptr;
  }
  for (const Slot& slot : slots_) {
    if (slot.entry) slot.entry->pool = nullptr;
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
  Entry& entry = *ticket.entry_;
  if (!entry.task.finish) {
    entry.task.finish = [&entry](Outcome outcome) {
      entry.outcome = std::move(outcome);
      entry.changed.setter()();
    };
    entry.task.take_part = [&entry](NamedFile file, const std::function<void()>& /*proceed*/) {
      entry.file = std::move(file);
      entry.changed.setter()();
    };
  }
  line_for(entry).push_back(ticket.entry_);
  dispatch();
  return ticket;
}

void Pool::refuse_requests(const Error& error) {
  refuse_waiting(error);
  for (Slot& slot : slots_) {
    if (slot.entry && !slot.entry->task.yields) abort(slot, error);
  }
}

void Pool::refuse_waiting(const Error& error) {
  for (auto* line : {&waiting_, &paused_}) {
    while (!line->empty()) {
      const auto entry = line->front();
      line->pop_front();
      std::exchange(entry->task.finish, nullptr)(error);
    }
  }
}

std::optional<Error> Pool::check_unsent(const Entry& entry, size_t size) const {
  if (entry.task.yields || entry.has_sent_parts() || unsent_.has_room_for(size)) return std::nullopt;
  return Error(ErrorCode::busy, "{} bytes of pictures are still being sent; try again in a moment", unsent_.total());
}

Bytes Pool::count_as_unsent(const Entry& entry, const Bytes& content) {
  return entry.task.yields ? content : unsent_.count(content);
}

std::set<std::string> Pool::kept_assets() const {
  std::set<std::string> kept;
  for (const Slot& slot : slots_) kept.insert(slot.assets.begin(), slot.assets.end());
  return kept;
}

void Pool::forget(const std::set<std::string>& assets) {
  for (Slot& slot : slots_) {
    if (!slot.is_idle()) continue;
    message::Forget gone;
    for (const std::string& asset : assets) {
      if (std::erase(slot.assets, asset) > 0) gone.assets.push_back(asset);
    }
    if (!gone.assets.empty()) slot.process->send(std::move(gone));
  }
}

size_t Pool::ready_workers() const {
  return std::ranges::count_if(slots_, &Slot::is_ready);
}

WorkerStats Pool::worker_stats() const {
  WorkerStats stats{losses_, ready_workers()};
  for (const Slot& slot : slots_) {
    stats.busy += slot.entry != nullptr;
    stats.memory += slot.process ? slot.process->memory_in_use() : 0;
  }
  return stats;
}

void Pool::start(Slot& slot) {
  constexpr auto longest_start = 60s;
  try {
    slot.process = std::make_unique<WorkerProcess>(
        loop_, config_.flags, config_.memory_limit,
        [this, &slot](Channel::Received received) { on_message(slot, std::move(received)); },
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
    if (on_start_ && ready_workers() == slots_.size()) {
      warn_of_gaps(device_.confinement);
      std::exchange(on_start_, nullptr)(std::nullopt);
    }
    return dispatch();
  }
  if (!slot.entry) throw std::runtime_error("a worker spoke out of turn");
  if (const auto* request = std::get_if<message::FileRequest>(&received.message)) {
    return slot.process->answer(*request, [&slot](message::FileRequest asked) -> Async<OpenedFile> {
      const std::shared_ptr<Entry> entry = slot.entry;
      if (!entry->task.finish) throw Error(ErrorCode::timeout, "its client has gone");
      OpenedFile opened = co_await entry->task.open_file(asked);
      if (opened.asset_name) slot.remember(asked.source);
      co_return opened;
    });
  }
  if (slot.entry->slice.is_waiting()) throw std::runtime_error("a worker spoke out of turn");
  if (const auto* part = std::get_if<message::Part>(&received.message))
    return on_part(slot, *part, map_sealed(received.file));
  if (std::holds_alternative<message::Paused>(received.message)) return on_paused(slot, std::move(received));
  if (const auto refusal = failed ? std::nullopt : check_unsent(*slot.entry, file_size(received.file.get()))) {
    finish(slot, *refusal);
  } else if (!failed) {
    Result result{count_as_unsent(*slot.entry, map_sealed(received.file)),
                  std::get<message::Done>(std::move(received.message))};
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
  losses_.note(slot.is_ready, slot.failure, slot.entry && slot.entry->task.finish);
  const bool was_ready = std::exchange(slot.is_ready, false), was_aborted = slot.failure.has_value();
  const Error error =
      std::exchange(slot.failure, std::nullopt).value_or(Error(ErrorCode::render_failed, "the worker {}", exit.cause));
  slot.process.reset();
  slot.assets.clear();
  slot.part.reset();
  slot.has_worked = slot.is_pausing = false;
  if (!was_ready && on_start_) return std::exchange(on_start_, nullptr)(error);
  spdlog::warn("replacing a worker: {}", error.what());

  if (slot.entry && exit.lost_a_message && !was_aborted && !slot.entry->slice.has_made_a_file()) {
    // It was dead before the job reached it.
    if (slot.entry->task.finish) line_for(*slot.entry).push_front(slot.entry);
    slot.entry.reset();
  }
  if (slot.entry) finish(slot, error);
  if (!was_ready && ready_workers() == 0 && was_aborted)
    refuse_waiting(Error(ErrorCode::unavailable, "no worker can start: {}", error.what()));
  slot.timer.after(was_ready ? 0s : 1s, [this, &slot] { start(slot); });
  dispatch();
}

void Pool::on_part(Slot& slot, const message::Part& part, const Bytes& content) {
  if (slot.is_pausing || !slot.entry->task.take_part) throw std::runtime_error("a worker spoke out of turn");
  if (part.name.empty() || part.name == "." || part.name == ".." || part.name != printable(part.name) ||
      part.name.find_first_of("/\\") != std::string::npos) {
    throw Error(ErrorCode::render_failed, "a worker gave a file the name {}", quote(part.name));
  }
  if (const auto refusal = check_unsent(*slot.entry, content.size())) return abort(slot, *refusal);
  slot.entry->slice.begin_wait();
  slot.part = NamedFile{part.name, content};
  slot.is_on_last_part = part.is_last;
  start_clock(slot);
  pass_part_on(slot);
}

// Gives the task the file that its worker has made, if there is room for it.
void Pool::pass_part_on(Slot& slot) {
  const std::shared_ptr<Entry> entry = slot.entry;
  if (slot.part && entry->task.finish && (entry->task.yields || unsent_.has_room_for(slot.part->content.size()))) {
    NamedFile part = *std::exchange(slot.part, std::nullopt);
    part.content = count_as_unsent(*entry, part.content);
    ++entry->task.job.parts_taken;
    entry->awaits_client = true;
    entry->task.take_part(std::move(part), [weak = std::weak_ptr(entry)] {
      if (const auto held = weak.lock(); held && held->task.finish && held->pool) held->pool->proceed(held);
    });
  }
  answer_part(slot);
}

// Tells a worker that has made a file what to do next, or else looks again in a moment.
void Pool::answer_part(Slot& slot) {
  using Next = message::PartReply::Next;
  Entry& entry = *slot.entry;
  if (slot.failure || !entry.slice.is_waiting()) return;
  const bool is_over = slot.is_on_last_part && !slot.part && !entry.task.yields;
  Next next = Next::more;
  if (!entry.task.finish) {
    next = Next::stop;
  } else if (!is_over && !entry.task.yields && entry.has_sent_parts() &&
             entry.slice.should_pause(holds_up_a_request())) {
    next = Next::pause;
  } else if (!is_over && (slot.part || entry.awaits_client)) {
    if (!entry.task.yields) slot.timer.after(50ms, [this, &slot] { pass_part_on(slot); });
    return;
  }
  entry.slice.end_wait();
  entry.room_needed = slot.part ? slot.part->content.size() : 0;
  slot.part.reset();
  slot.is_pausing = next == Next::pause;
  start_clock(slot);
  slot.process->send(message::PartReply{next});
}

void Pool::on_paused(Slot& slot, Channel::Received paused) {
  if (!std::exchange(slot.is_pausing, false)) throw std::runtime_error("a worker spoke out of turn");
  slot.timer.cancel();
  const auto entry = std::exchange(slot.entry, nullptr);
  entry->paused = std::make_shared<const Channel::Received>(std::move(paused));
  entry->submitted = Clock::now();
  if (entry->task.finish) paused_.push_back(entry);
  dispatch();
}

void Pool::proceed(const std::shared_ptr<Entry>& entry) {
  if (!std::exchange(entry->awaits_client, false)) return;
  const auto slot = std::ranges::find(slots_, entry, &Slot::entry);
  slot == slots_.end() ? dispatch() : answer_part(*slot);
}

std::deque<std::shared_ptr<Pool::Entry>>& Pool::line_for(const Entry& entry) {
  return entry.task.yields ? yielding_ : entry.paused ? paused_ : waiting_;
}

bool Pool::may_start(const Entry& entry) const {
  // A guess, from what large meshes take. The memory watch catches the files that need more.
  constexpr size_t memory_per_input_byte = 4;
  size_t running = 0, yielding = 0, input = entry.task.job.input_size;
  for (const Slot& slot : slots_) {
    if (!slot.entry) continue;
    if (slot.entry->must_run_alone || entry.must_run_alone) return false;
    ++running;
    yielding += slot.entry->task.yields;
    input += slot.entry->task.job.input_size;
  }
  if (running == 0) return true;
  // One request is seldom the last, so a worker is kept for the next.
  const bool expects_request = last_request_ && Clock::now() - *last_request_ < 5s;
  if (entry.task.yields && expects_request && yielding + 1 >= slots_.size()) return false;
  return input <= config_.memory_limit / memory_per_input_byte;
}

bool Pool::holds_up_a_request() const {
  return !waiting_.empty() && Clock::now() - waiting_.front()->submitted >= longest_hold_up &&
         std::ranges::none_of(slots_, &Slot::is_pausing);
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
    const auto idle = std::ranges::max_element(
        slots_, {}, [&](const Slot& slot) { return slot.is_idle() ? slot.count_remembered(entry->task.assets) : -1; });
    if (!idle->is_idle() || !may_start(*entry)) break;
    auto& line = line_for(*entry);
    line.erase(std::ranges::find(line, entry));
    slots_.splice(slots_.begin(), slots_, idle);
    run(slots_.front(), std::move(entry));
  }
  // Nothing tells us when unsent pictures have gone.
  if (std::ranges::any_of(paused_, [](const auto& entry) { return entry->room_needed > 0; }))
    room_timer_.after(50ms, [this] { dispatch(); });
  const auto is_yielding = [](const Slot& slot) { return slot.entry && slot.entry->task.yields; };
  if (waiting_.empty() || std::ranges::none_of(slots_, is_yielding)) return way_timer_.cancel();
  way_timer_.after(waiting_.front()->submitted + longest_hold_up - Clock::now(), [this] { make_way(); });
}

void Pool::make_way() {
  // Steady requests must not keep a long job from ever ending.
  constexpr int most_displacements = 3;
  if (ready_workers() < slots_.size()) return;
  for (Slot& slot : slots_) {
    if (slot.failure) return;
    const auto entry = slot.entry;
    if (!entry || !entry->task.yields || !entry->task.finish || entry->has_sent_parts() ||
        entry->times_displaced == most_displacements) {
      continue;
    }
    ++entry->times_displaced;
    yielding_.push_front(std::exchange(slot.entry, nullptr));
    return abort(slot, Error(ErrorCode::busy, "its batch item makes way for a request"));
  }
}

void Pool::run(Slot& slot, std::shared_ptr<Entry> entry) {
  entry->waited = std::chrono::duration<double, std::milli>(Clock::now() - entry->submitted).count();
  if (entry->paused) {
    last_request_ = last_resumed_ = Clock::now();
  } else {
    ++started_[entry->task.yields];
  }
  entry->slice = {};
  slot.entry = std::move(entry);
  slot.has_worked = true;
  start_clock(slot);
  message::Job& job = slot.entry->task.job;
  job.ready_budget = config_.ready_budget / config_.workers;
  if (!job.asset.empty()) slot.remember(job.asset);
  slot.process->send(job, slot.entry->task.input->get());
  if (const auto& paused = slot.entry->paused) slot.process->send(paused->message, paused->file.get());
  memory_watch_.start();
}

void Pool::start_clock(Slot& slot) {
  // Most jobs end sooner than a new worker could start.
  constexpr auto grace = 500ms;
  if (!slot.entry->task.finish)
    return slot.timer.after(grace, [this, &slot] { abort(slot, Error(ErrorCode::timeout, "its client has gone")); });
  slot.timer.after(1s * config_.timeout, [this, &slot] {
    abort(slot, Error(ErrorCode::timeout, "the picture was not done within the limit of {} seconds", config_.timeout));
  });
}

void Pool::finish(Slot& slot, Outcome outcome) {
  slot.timer.cancel();
  slot.is_pausing = false;
  const auto entry = std::exchange(slot.entry, nullptr);
  if (const auto call = std::exchange(entry->task.finish, nullptr)) call(std::move(outcome));
}

void Pool::abort(Slot& slot, Error reason) {
  if (!slot.failure) slot.failure = std::move(reason);
  slot.process->kill();
  slot.process->stop_opening();
}

void Pool::drop(const std::shared_ptr<Entry>& entry) {
  if (!std::exchange(entry->task.finish, nullptr)) return;
  std::erase(line_for(*entry), entry);
  for (Slot& slot : slots_) {
    if (slot.entry != entry) continue;
    slot.process->stop_opening();
    entry->slice.is_waiting() ? answer_part(slot) : start_clock(slot);
  }
  dispatch();
}

MemoryWatch::Use Pool::measure_memory() {
  MemoryWatch::Use use;
  for (Slot& slot : slots_) {
    slot.memory = slot.process && !slot.failure ? slot.process->memory_in_use() : 0;
    use.total += slot.memory;
    use.largest = std::max(use.largest, slot.memory);
    if (!slot.entry) continue;
    use.is_working = true;
    use.can_give_up |= !slot.failure;
    use.insists |= slot.entry->must_run_alone;
  }
  return use;
}

bool Pool::give_up_spare() {
  const auto spare = std::ranges::find_if(slots_, [](const Slot& slot) { return slot.is_idle() && slot.has_worked; });
  if (spare != slots_.end()) abort(*spare, Error(ErrorCode::limit_exceeded, "a job needs the memory that it kept"));
  return spare != slots_.end();
}

void Pool::give_up_work() {
  Slot& largest = *std::ranges::max_element(
      slots_, {}, [](const Slot& slot) { return std::pair(slot.has_worked && !slot.failure, slot.memory); });
  const size_t used = largest.memory;
  const auto entry = largest.entry;
  const size_t kept = largest.assets.empty() ? 0 : std::min(used, config_.ready_budget / config_.workers);
  if (entry && entry->task.finish && !entry->must_run_alone && !entry->has_sent_parts() &&
      used - kept <= config_.memory_limit) {
    entry->must_run_alone = true;
    line_for(*entry).push_front(std::exchange(largest.entry, nullptr));
  }
  abort(largest, Error(ErrorCode::limit_exceeded, "the job needs more than the limit of {} MiB of memory",
                       config_.memory_limit >> 20));
}

}  // namespace farframe
