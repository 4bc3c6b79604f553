#include "server/pool/stream_workers.h"

#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>

#include "protocol/problem.h"

namespace farframe {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long a request may keep urgent work waiting. Most final pictures are done by then.
constexpr Clock::duration patience = 150ms;

struct StreamWorkers::Worker : std::enable_shared_from_this<Worker> {
  explicit Worker(StreamWorkers& all) : owner(all), timer(all.loop_), way_timer(all.loop_) {}

  void start() {
    constexpr auto longest_start = 60s;
    try {
      process = std::make_unique<WorkerProcess>(
          owner.loop_, owner.config_.flags, owner.config_.memory_limit,
          [this](Channel::Received received) { on_message(std::move(received)); },
          [this](const WorkerProcess::Exit& exit) { on_exit(exit.cause); });
      timer.after(longest_start, [this] { abort({ErrorCode::unavailable, "a worker took too long to start"}); });
    } catch (const std::exception&) {
      failure = current_error();
      timer.after(0s, [this] { on_exit(""); });
    }
  }

  void on_message(Channel::Received received) try {
    if (failure) return;
    const auto* failed = std::get_if<message::Failed>(&received.message);
    // After a fault of ours, the worker's state is in doubt.
    if (failed && (!is_ready || failed->error.code() == ErrorCode::render_failed)) return abort(failed->error);
    if (std::exchange(is_ready, true) && !is_busy) throw std::runtime_error("a worker spoke out of turn");
    if (const auto* request = std::get_if<message::FileRequest>(&received.message)) {
      return process->answer(*request, [this](message::FileRequest asked) -> Async<OpenedFile> {
        if (!guest(current)) throw Error(ErrorCode::timeout, "its client has gone");
        OpenedFile opened = co_await guest(current)->open_file(asked);
        kept.insert(asked.source);
        co_return opened;
      });
    }
    is_busy = false;
    timer.cancel();
    way_timer.cancel();
    Guest* asker = guest(current);
    note_progress(std::get_if<message::StreamUnfinished>(&received.message));
    if (asker) asker->on_answer(std::move(received));
    advance();
  } catch (const std::exception&) {
    abort(current_error());
  }

  void note_progress(const message::StreamUnfinished* unfinished) {
    using State = message::StreamUnfinished::State;
    if (suspended == current) suspended = 0;
    std::erase(abandoned, current);
    if (unfinished) {
      if (unfinished->state == State::suspended && guest(current)) suspended = current;
      if (unfinished->state == State::abandoned) abandoned.push_back(current);
      interrupted_at = Clock::now();
      current = 0;
    }
    while (suspended == 0 && !abandoned.empty()) {
      Guest* next = guest(abandoned.front());
      abandoned.pop_front();
      if (next) return next->on_room_to_suspend();
    }
  }

  void on_exit(const std::string& cause) {
    const auto self = shared_from_this();
    owner.losses_.note(is_ready, failure, !guests.empty());
    std::erase(owner.workers_, self);
    process.reset();
    if (!failure) failure = Error(ErrorCode::render_failed, "the worker {}", cause);
    if (!guests.empty()) spdlog::warn("a stream's worker is lost: {}", failure->what());
    // A suspended picture is likelier to have filled the memory than whatever was drawn meanwhile.
    const uint64_t culprit = suspended != 0 && failure->code() == ErrorCode::limit_exceeded ? suspended : current;
    const Blame blame = is_past_limit && is_busy && culprit == current ? Blame::request : Blame::unknown;
    for (const auto& [id, lost] : std::exchange(guests, {}))
      lost->on_worker_lost(*failure, culprit == 0 || culprit == id ? blame : Blame::none);
  }

  void advance_soon() {
    if (is_busy || std::exchange(is_advance_due, true)) return;
    owner.loop_.post([weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self) return;
      self->is_advance_due = false;
      self->advance();
    });
  }

  void advance() {
    constexpr auto longest_idle = 60s;
    if (!is_ready || is_busy || failure) return;
    if (!deleted.empty()) process->send(message::Forget{std::exchange(deleted, {})});
    // A guest that has more to do has asked for another turn.
    if (urgent_work_waits() && Clock::now() - turn_began > patience) current = 0;
    if (current == 0 && !ended.empty()) return send({message::StreamEnd{std::exchange(ended, {})}});
    while (current != 0 || !waiting.empty()) {
      const bool is_new_turn = current == 0;
      if (is_new_turn) {
        current = waiting.front();
        waiting.pop_front();
        urgent.erase(current);
        turn_began = Clock::now();
      }
      if (auto request = guest(current) ? guest(current)->next_request(is_new_turn) : std::nullopt)
        return send(std::move(*request));
      current = 0;
      if (!ended.empty()) break;
    }
    if (!ended.empty()) return send({message::StreamEnd{std::exchange(ended, {})}});
    if (guests.empty()) timer.after(longest_idle, [this] { abort({ErrorCode::unavailable, "it was idle"}); });
  }

  void send(Request request) {
    const double timeout = owner.config_.timeout;
    is_busy = true;
    is_interrupted = false;
    sent = Clock::now();
    // A request that was interrupted gets as long as the others have had since, so that neither side starves.
    slice = request.spent > 0s ? std::clamp<Clock::duration>(sent - interrupted_at, 20ms, patience) : patience;
    timer.after(1s * timeout - request.spent, [this, timeout] {
      refuse({ErrorCode::timeout, "it was not done within the limit of {} seconds", timeout});
    });
    process->send(std::move(request.message), request.file ? request.file->get() : -1);
    give_way();
    owner.memory_watch_.start();
  }

  bool urgent_work_waits() const { return urgent.size() > urgent.count(current); }
  bool is_on_long_request() const { return is_busy && Clock::now() - sent > patience; }
  // One with no guests may still be at work for one that has left.
  bool is_free() const { return guests.empty() && (!is_busy || current == 0); }

  // A picture that would be abandoned is not interrupted for others that have had their turn and proved costly.
  bool a_final_waits() const {
    const bool can_suspend = suspended == 0 || suspended == current;
    return std::ranges::any_of(waiting, [&](uint64_t id) {
      return id != current && (can_suspend || (id != suspended && std::ranges::count(abandoned, id) == 0));
    });
  }

  // Interrupts the request once its time is up. Some steps can't be interrupted, and those who wait then hear of it.
  void give_way() {
    constexpr Clock::duration patience_of_finals = 500ms;
    const bool is_urgent = urgent_work_waits();
    if (!is_busy || !(is_urgent || a_final_waits())) return;
    way_timer.after(sent + (is_urgent ? slice : patience_of_finals) - Clock::now(), [this] {
      if (!urgent_work_waits() && !a_final_waits()) return;
      interrupt();
      report_hold_up();
    });
  }

  void report_hold_up() {
    way_timer.after(50ms, [this] {
      for (const uint64_t id : std::set(urgent)) {
        if (id != current && guest(id)) guest(id)->on_held_up(Clock::now() - sent);
      }
      if (urgent_work_waits()) report_hold_up();
    });
  }

  void interrupt() {
    if (is_busy && !failure && !std::exchange(is_interrupted, true)) process->send(message::StreamInterrupt());
  }

  void leave(uint64_t id) {
    if (guests.erase(id) == 0) return;
    if (current == id) {
      interrupt();
      process->stop_opening();
    }
    if (suspended == id) suspended = 0;
    std::erase(waiting, id);
    urgent.erase(id);
    ended.push_back(id);
    // Its client may be back in a moment, as when a page is loaded again.
    constexpr auto grace = 3s;
    if (is_busy && guests.empty()) {
      way_timer.after(grace, [this] {
        if (guests.empty()) abort({ErrorCode::timeout, "its client has gone"});
      });
    }
    advance_soon();
  }

  void abort(Error reason) {
    if (!failure) failure = std::move(reason);
    process->kill();
  }

  void refuse(Error reason) {
    is_past_limit = !failure;
    abort(std::move(reason));
  }

  Guest* guest(uint64_t id) const {
    const auto found = guests.find(id);
    return found == guests.end() ? nullptr : found->second;
  }

  StreamWorkers& owner;
  std::unique_ptr<WorkerProcess> process;
  std::string assets;
  std::map<uint64_t, Guest*> guests;
  std::deque<uint64_t> waiting;      // For a turn.
  std::set<uint64_t> urgent;         // Among those.
  std::vector<uint64_t> ended;       // The worker has yet to hear of these.
  uint64_t current = 0;              // Whose turn it is.
  uint64_t suspended = 0;            // Whose picture the worker holds half drawn.
  std::deque<uint64_t> abandoned;    // Whose pictures it could not hold as well.
  std::set<std::string> kept;        // The assets that it has opened.
  std::vector<std::string> deleted;  // It has yet to hear of these.
  size_t memory = 0;                 // As last measured.
  Clock::time_point sent, turn_began, interrupted_at;
  Clock::duration slice{0};      // How long the request may run before it is interrupted for others.
  std::optional<Error> failure;  // Why we are ending the worker.
  Timer timer, way_timer;
  bool is_ready = false, is_busy = false, is_advance_due = false;
  bool is_interrupted = false, is_past_limit = false;
};

StreamWorkers::Seat::Seat(const std::shared_ptr<Worker>& worker, Guest& guest, uint64_t id) : worker_(worker), id_(id) {
  worker->guests[id] = &guest;
  if (worker->is_ready && !worker->is_busy) worker->timer.cancel();
}

StreamWorkers::Seat::~Seat() {
  if (const auto worker = worker_.lock()) worker->leave(id_);
}

void StreamWorkers::Seat::ask_for_turn(bool is_urgent) {
  const auto worker = worker_.lock();
  if (!worker) return;
  const bool is_new = std::ranges::count(worker->waiting, id_) == 0;
  if (is_new) worker->waiting.push_back(id_);
  if (!is_urgent) worker->urgent.erase(id_);
  if (is_urgent ? worker->urgent.insert(id_).second : is_new) worker->give_way();
  worker->advance_soon();
}

void StreamWorkers::Seat::interrupt() {
  if (const auto worker = worker_.lock(); worker && worker->current == id_) worker->interrupt();
}

StreamWorkers::StreamWorkers(EventLoop& loop, Pool& pool, size_t most_workers)
    : loop_(loop), config_(pool.config()), most_workers_(most_workers), memory_watch_(pool.memory_watch()) {
  config_.flags.niceness = 0;
  memory_watch_.add(*this);
}

StreamWorkers::~StreamWorkers() {
  memory_watch_.remove(*this);
}

std::unique_ptr<StreamWorkers::Seat> StreamWorkers::seat(Guest& guest, const std::string& assets) {
  return seat_in(choose(assets, [](const auto& worker) { return !worker->failure; }), guest, assets);
}

std::unique_ptr<StreamWorkers::Seat> StreamWorkers::seat_elsewhere(Guest& guest, const Seat& old,
                                                                   const std::string& assets, bool needs_own) {
  const std::shared_ptr<Worker> left = old.worker_.lock();
  const auto will_do = [&](const auto& worker) {
    return worker != left && !worker->failure && (needs_own ? worker->is_free() : !worker->is_on_long_request());
  };
  if (!left || left->failure || (workers_.size() >= most_workers_ && std::ranges::none_of(workers_, will_do)) ||
      !memory_watch_.has_room_for(left->process->memory_in_use())) {
    return nullptr;
  }
  return seat_in(choose(assets, will_do), guest, assets);
}

std::unique_ptr<StreamWorkers::Seat> StreamWorkers::seat_in(const std::shared_ptr<Worker>& worker, Guest& guest,
                                                            const std::string& assets) {
  if (!assets.empty() && (worker->guests.empty() || worker->assets.empty())) worker->assets = assets;
  return std::make_unique<Seat>(worker, guest, ++last_id_);
}

std::shared_ptr<StreamWorkers::Worker> StreamWorkers::choose(const std::string& assets, const Filter& will_do) {
  const auto has_assets = [&](const auto& worker) { return !assets.empty() && worker->assets == assets; };
  const auto best = std::ranges::min_element(workers_, {}, [&](const auto& worker) {
    return std::tuple(!will_do(worker), !has_assets(worker), !worker->is_free(),
                      worker->suspended != 0 || worker->is_on_long_request(), worker->guests.size());
  });
  if (best != workers_.end() && will_do(*best) &&
      (has_assets(*best) || (*best)->is_free() || workers_.size() >= most_workers_)) {
    return *best;
  }
  workers_.push_back(std::make_shared<Worker>(*this));
  workers_.back()->start();
  return workers_.back();
}

std::set<std::string> StreamWorkers::kept_assets() const {
  std::set<std::string> kept;
  for (const auto& worker : workers_) kept.insert(worker->kept.begin(), worker->kept.end());
  return kept;
}

void StreamWorkers::forget(const std::set<std::string>& assets) {
  for (const auto& worker : workers_) {
    for (const std::string& asset : assets) {
      if (worker->deleted.size() < message::most_assets && worker->kept.erase(asset) > 0)
        worker->deleted.push_back(asset);
    }
    if (!worker->deleted.empty()) worker->advance_soon();
  }
}

WorkerStats StreamWorkers::worker_stats() const {
  WorkerStats stats{losses_};
  for (const auto& worker : workers_) {
    stats.ready += worker->is_ready;
    stats.busy += worker->is_busy;
    stats.memory += worker->process ? worker->process->memory_in_use() : 0;
  }
  return stats;
}

MemoryWatch::Use StreamWorkers::measure_memory() {
  MemoryWatch::Use use;
  for (const auto& worker : workers_) {
    worker->memory = worker->failure ? 0 : worker->process->memory_in_use();
    use.total += worker->memory;
    use.largest = std::max(use.largest, worker->memory);
    use.is_working |= worker->is_busy;
    use.can_give_up |= !worker->failure;
  }
  return use;
}

bool StreamWorkers::give_up_spare() {
  const auto spare =
      std::ranges::find_if(workers_, [](const auto& worker) { return worker->guests.empty() && !worker->failure; });
  if (spare != workers_.end()) (*spare)->abort({ErrorCode::limit_exceeded, "a job needs the memory that it kept"});
  return spare != workers_.end();
}

void StreamWorkers::give_up_work() {
  const auto culprit = std::ranges::max_element(workers_, {}, [&](const auto& worker) {
    return std::tuple(!worker->failure, worker->memory > config_.memory_limit, worker->is_busy, worker->memory);
  });
  (*culprit)->refuse({ErrorCode::limit_exceeded, "the workers need more than the limit of {} MiB of memory",
                      config_.memory_limit >> 20});
}

}  // namespace farframe
