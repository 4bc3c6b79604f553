#include "server/pool/stream_workers.h"

#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>

#include "protocol/problem.h"

namespace farframe {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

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
      return process->answer(*request, [this](const message::FileRequest& asked) {
        if (!guest(current)) throw Error(ErrorCode::timeout, "its client has gone");
        return guest(current)->open_file(asked);
      });
    }
    is_busy = gives_way = false;
    timer.cancel();
    way_timer.cancel();
    if (Guest* asker = guest(current)) asker->on_answer(std::move(received));
    advance();
  } catch (const std::exception&) {
    abort(current_error());
  }

  void on_exit(const std::string& cause) {
    const auto self = shared_from_this();
    owner.losses_.note(is_ready, failure, !guests.empty());
    std::erase(owner.workers_, self);
    process.reset();
    if (!failure) failure = Error(ErrorCode::render_failed, "the worker {}", cause);
    if (!guests.empty()) spdlog::warn("a stream's worker is lost: {}", failure->what());
    const Blame blame = is_past_limit && is_busy ? Blame::request : Blame::unknown;
    for (const auto& [id, lost] : std::exchange(guests, {}))
      lost->on_worker_lost(*failure, current == 0 || current == id ? blame : Blame::none);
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
    while (current != 0 || !waiting.empty()) {
      const bool is_new_turn = current == 0;
      if (is_new_turn) {
        current = waiting.front();
        waiting.pop_front();
        urgent.erase(current);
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
    gives_way = request.gives_way;
    sent = Clock::now();
    timer.after(1s * timeout, [this, timeout] {
      refuse({ErrorCode::timeout, "it was not done within the limit of {} seconds", timeout});
    });
    process->send(std::move(request.message), request.file ? request.file->get() : -1);
    give_way();
    owner.memory_watch_.start();
  }

  void give_way() {
    // Most final pictures are done by then.
    constexpr auto patience = 150ms;
    if (gives_way && !urgent.empty()) way_timer.after(sent + patience - Clock::now(), [this] { interrupt(); });
  }

  void interrupt() {
    if (is_busy && !failure && !std::exchange(is_interrupted, true)) process->send(message::StreamInterrupt());
  }

  void leave(uint64_t id) {
    if (guests.erase(id) == 0) return;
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
  std::deque<uint64_t> waiting;  // For a turn.
  std::set<uint64_t> urgent;     // Among those.
  std::vector<uint64_t> ended;   // The worker has yet to hear of these.
  uint64_t current = 0;          // Whose turn it is.
  size_t memory = 0;             // As last measured.
  Clock::time_point sent;
  std::optional<Error> failure;  // Why we are ending the worker.
  Timer timer, way_timer;
  bool is_ready = false, is_busy = false, is_advance_due = false;
  bool gives_way = false, is_interrupted = false, is_past_limit = false;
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
  if (std::ranges::count(worker->waiting, id_) == 0) worker->waiting.push_back(id_);
  if (!is_urgent) worker->urgent.erase(id_);
  if (is_urgent && worker->urgent.insert(id_).second) worker->give_way();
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
  const std::shared_ptr<Worker> worker = choose(assets);
  if (!assets.empty() && (worker->guests.empty() || worker->assets.empty())) worker->assets = assets;
  return std::make_unique<Seat>(worker, guest, ++last_id_);
}

std::shared_ptr<StreamWorkers::Worker> StreamWorkers::choose(const std::string& assets) {
  const auto has_assets = [&](const auto& worker) { return !assets.empty() && worker->assets == assets; };
  // One with no guests may still be at work for one that has left.
  const auto is_free = [](const auto& worker) {
    return worker->guests.empty() && (!worker->is_busy || worker->current == 0);
  };
  const auto best = std::ranges::min_element(workers_, {}, [&](const auto& worker) {
    return std::tuple(worker->failure.has_value(), !has_assets(worker), !is_free(worker), worker->guests.size());
  });
  if (best != workers_.end() && !(*best)->failure &&
      (has_assets(*best) || is_free(*best) || workers_.size() >= most_workers_)) {
    return *best;
  }
  workers_.push_back(std::make_shared<Worker>(*this));
  workers_.back()->start();
  return workers_.back();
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
