#include "server/pool/supervisor.h"

#include <algorithm>

#include "protocol/problem.h"
#include "server/pool/machine.h"

namespace farframe {

using namespace std::chrono_literals;

WorkerStats Supervisor::stats(WorkerKind kind) const {
  WorkerStats stats{losses_[static_cast<size_t>(kind)]};
  for (const SupervisedWorker* worker : workers_) {
    if (worker->kind_ != kind) continue;
    stats.ready += worker->is_ready();
    stats.busy += worker->status().is_busy;
    stats.memory += worker->memory_in_use();
  }
  return stats;
}

bool Supervisor::has_room_for(size_t bytes) const {
  for (const SupervisedWorker* worker : workers_) bytes += worker->memory_in_use();
  return bytes <= memory_limit_ / 4 * 3;
}

std::set<std::string> Supervisor::kept_assets() const {
  std::set<std::string> kept;
  for (const SupervisedWorker* worker : workers_) kept.insert(worker->kept_.begin(), worker->kept_.end());
  return kept;
}

void Supervisor::forget(const std::set<std::string>& assets) {
  for (SupervisedWorker* worker : workers_) {
    for (const std::string& asset : assets) {
      if (worker->deleted_.size() < message::most_assets && std::erase(worker->kept_, asset) > 0)
        worker->deleted_.push_back(asset);
    }
    worker->send_deletions();
  }
}

void Supervisor::watch_memory() {
  if (!std::exchange(is_watching_, true)) timer_.after(50ms, [this] { check_memory(); });
}

void Supervisor::check_memory() {
  struct Use {
    size_t bytes = 0;
    bool has_work_to_lose = false, was_evicted = false;
  };
  std::array<Use, 2> uses;  // By kind.
  size_t largest = 0;
  SupervisedWorker* spare = nullptr;
  is_watching_ = false;
  for (SupervisedWorker* worker : workers_) {
    worker->measured_memory_ = worker->memory_in_use();
    largest = std::max(largest, worker->measured_memory_);
    const SupervisedWorker::Status status = worker->status();
    Use& use = uses[static_cast<size_t>(worker->kind_)];
    use.bytes += worker->measured_memory_;
    use.has_work_to_lose |= status.has_work_to_lose && !worker->is_killed();
    use.was_evicted |= status.was_evicted;
    if (status.is_busy || (worker->converter_ && worker->converter_->is_busy())) watch_memory();
    if (!spare && status.is_spare && !worker->is_killed()) spare = worker;
  }
  if (uses[0].bytes + uses[1].bytes <= memory_limit_) return;
  if (spare && largest <= memory_limit_)
    return spare->kill({ErrorCode::limit_exceeded, "a job needs the memory that it kept"});
  if (std::ranges::none_of(uses, &Use::has_work_to_lose)) return;
  const auto rank = [&](const SupervisedWorker* worker) {
    const Use& use = uses[static_cast<size_t>(worker->kind_)];
    // A job that has given way once goes last, unless it could never fit.
    return std::tuple(use.has_work_to_lose, !use.was_evicted || use.bytes > memory_limit_, use.bytes,
                      !worker->is_killed(), worker->status().eviction_rank, worker->measured_memory_);
  };
  std::ranges::max(workers_, {}, rank)->evict();
}

SupervisedWorker::SupervisedWorker(Supervisor& supervisor, WorkerKind kind, WorkerFlags flags)
    : supervisor_(supervisor), kind_(kind), flags_(std::move(flags)), timer_(supervisor.loop_) {
  supervisor_.workers_.push_back(this);
}

SupervisedWorker::~SupervisedWorker() {
  std::erase(supervisor_.workers_, this);
}

size_t SupervisedWorker::memory_in_use() const {
  if (!process_ || is_killed()) return 0;
  return process_->memory_in_use() + (converter_ ? converter_->memory_in_use() : 0);
}

void SupervisedWorker::start() try {
  process_ = std::make_unique<WorkerProcess>(
      supervisor_.loop_, flags_, [this](Channel::Received received) { receive(std::move(received)); },
      [this](const WorkerProcess::Exit& exit) { note_exit(exit); });
  const message::Setup setup{usable_cores(), supervisor_.memory_limit_, !flags_.is_unconfined, flags_.data_folder,
                             flags_.backend, flags_.visibility};
  auto [own_end, socket] = Channel::make_pair();
  const auto on_work = [this] { supervisor_.watch_memory(); };
  const auto on_misuse = [this] { kill({ErrorCode::render_failed, "a worker spoke out of turn"}); };
  converter_.emplace(
      supervisor_.loop_, std::move(own_end),
      Converter::Config{flags_, setup, supervisor_.timeout_, supervisor_.conversion_cache, on_work, on_misuse});
  process_->send(setup, socket.get());
  kill_after(60s, {ErrorCode::unavailable, "a worker took too long to start"});
} catch (const std::exception&) {
  kill_reason_ = current_error();
  timer_.after(0s, [this] { note_exit({}); });
}

void SupervisedWorker::send(message::Any message, int file) {
  process_->send(std::move(message), file);
  if (status().is_busy) supervisor_.watch_memory();
}

void SupervisedWorker::kill(Error reason) {
  if (!process_ || is_killed()) return;
  kill_reason_ = std::move(reason);
  opening_ = {};
  process_->kill();
}

void SupervisedWorker::kill_after(std::chrono::duration<double> delay, Error reason) {
  timer_.after(delay, [this, reason = std::move(reason)] { kill(reason); });
}

void SupervisedWorker::remember(const std::string& asset) {
  // The pool searches its workers' lists for each task.
  constexpr size_t most_in_pool = 256;
  std::erase(kept_, asset);
  kept_.push_front(asset);
  if (kind_ == WorkerKind::request && kept_.size() > most_in_pool) kept_.pop_back();
}

void SupervisedWorker::send_deletions() {
  if (!deleted_.empty() && is_idle()) send(message::Forget{std::exchange(deleted_, {})});
}

void SupervisedWorker::receive(Channel::Received received) try {
  if (is_killed()) return;
  // A worker that speaks is not waiting for a file.
  opening_ = {};
  const auto* failed = std::get_if<message::Failed>(&received.message);
  // After a fault of ours, the worker's state is in doubt.
  if (failed && (!is_ready_ || failed->error.code() == ErrorCode::render_failed)) return kill(failed->error);
  if (!is_ready_) {
    const auto& device = std::get<message::Ready>(received.message);
    is_ready_ = true;
    cancel_time_limit();
    return on_ready(device);
  }
  if (!status().is_busy) throw std::runtime_error("a worker spoke out of turn");
  const auto* request = std::get_if<message::FileRequest>(&received.message);
  if (!request) return on_message(std::move(received));
  opening_ = answer(*request);
} catch (const std::exception&) {
  kill(current_error());
}

Async<> SupervisedWorker::answer(message::FileRequest request) {
  try {
    const OpenedFile opened = co_await open_file(request);
    if (opened.asset_name) remember(request.source);
    send(message::FileReply{"", opened.asset_name.has_value(), opened.asset_name.value_or("")}, opened.file.get());
  } catch (const std::exception&) {
    refuse_file(current_error());
  }
}

void SupervisedWorker::cancel_opening() {
  if (std::exchange(opening_, {}).is_running()) refuse_file(client_gone());
}

void SupervisedWorker::refuse_file(const Error& refusal) {
  send(message::FileReply{.refusal = refusal.what(), .code = refusal.code()});
}

void SupervisedWorker::note_exit(const WorkerProcess::Exit& exit) {
  supervisor_.losses_[static_cast<size_t>(kind_)].note(is_ready_, kill_reason_, status().is_awaited);
  const Exit ended{kill_reason_.value_or(Error(ErrorCode::render_failed, "the worker {}", exit.cause)),
                   std::exchange(is_ready_, false), is_killed(), exit.lost_a_message};
  kill_reason_.reset();
  kept_.clear();
  deleted_.clear();
  opening_ = {};
  converter_.reset();
  process_.reset();
  cancel_time_limit();
  on_exit(ended);
}

}  // namespace farframe
