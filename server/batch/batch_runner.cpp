#include "server/batch/batch_runner.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "server/batch/picture_set.h"

namespace farframe {
namespace {

using Delivery = BatchQueue::Delivery;

// An item is only delivered more than `most_attempts` times if servers went silent while they had it.
constexpr int most_attempts = 3, most_deliveries = most_attempts + 1;
constexpr size_t most_queued = 1'000'000, most_files = 1000, most_file_bytes = size_t{1} << 30;

std::string ending_for(std::string_view type) {
  using enum ImageFormat;
  for (const ImageFormat format : {jpeg, webp, npy}) {
    if (type == media_type(format)) return std::string(file_ending(format));
  }
  return std::string(file_ending(png));
}

void log_failure(const std::optional<Error>& failure) {
  // The store logs these itself, and only once.
  if (failure && failure->code() != ErrorCode::damaged && failure->code() != ErrorCode::storage_failed)
    spdlog::error("batch work failed: {}", printable(failure->what()));
}

}  // namespace

struct BatchRunner::Work {
  std::shared_ptr<Delivery> delivery;
  std::string name;
  std::vector<ItemResult::File> files;
  size_t file_bytes = 0;
  Pool::Ticket ticket;
};

BatchRunner::BatchRunner(EventLoop& loop, Pool& pool, BatchStore store, std::string_view queue_url)
    : pool_(pool),
      store_(store),
      queue_(queue_url.empty() ? make_local_queue(loop) : make_nats_queue(loop, store, queue_url)),
      look_timer_(loop),
      rest_timer_(loop),
      background_(loop) {
  for (const std::string& batch : store_.ids()) start(batch);
  ask_for_more();
}

BatchRunner::~BatchRunner() {
  for (const WorkPtr& work : working_) work->delivery->put_back();
}

void BatchRunner::check_room(size_t items) const {
  if (queue_->size() + items <= most_queued) return;
  throw Error(ErrorCode::busy, "{} batch items are already waiting, and the limit is {}; try again later",
              queue_->size(), most_queued);
}

void BatchRunner::start(const std::string& batch) {
  const auto owed = std::make_shared<std::vector<std::string>>();
  background_.run([owed, batch, store = store_] { *owed = store.take_stock(batch); },
                  [this, owed, batch](const std::optional<Error>& failure) {
                    log_failure(failure);
                    queue_->offer(batch, std::move(*owed));
                  });
}

void BatchRunner::stop(const std::string& batch) {
  queue_->withdraw(batch);
  for (const WorkPtr& work : std::set(working_)) {
    if (work->delivery->item().batch == batch) release(work, &Delivery::settle);
  }
}

void BatchRunner::ask_for_more() {
  // While one item is drawn, another is read or written.
  if (is_asking_ || is_resting_ || suspect_ || working_.size() >= 2 * pool_.config().workers) return;
  is_asking_ = true;
  queue_->next([this](std::shared_ptr<Delivery> delivery) {
    is_asking_ = false;
    take(std::make_shared<Work>(Work{std::move(delivery)}));
    ask_for_more();
  });
}

void BatchRunner::take(const WorkPtr& work) {
  working_.insert(work);
  watch(work->delivery->item().batch);
  if (work->delivery->attempt() > most_attempts) suspect_ = work;
  if (work != suspect_ || working_.size() == 1) begin(work);
}

void BatchRunner::begin(const WorkPtr& work) {
  const auto found = std::make_shared<std::optional<Task>>();
  const auto prepare = [found, store = store_, item = work->delivery->item()] {
    auto owed = store.open_item(item);
    if (!owed) return;
    Task& task = found->emplace(Task{{{}, owed->input.size, owed->input.asset.name(), item.asset}});
    PictureSet(owed->options).plan(task.job);
    task.input = std::make_shared<const Descriptor>(std::move(owed->input.content));
    task.open_file = [store, batch = item.batch](message::FileRequest request) -> Async<OpenedFile> {
      if (request.kind != message::FileRequest::Kind::source)
        throw Error(ErrorCode::not_found, "an asset has no folder");
      OpenedAsset held = store.open_held({batch, request.source});
      co_return OpenedFile{std::move(held.content), held.asset.name()};
    };
    task.assets = {item.asset};
    task.yields = true;
  };
  background_.run(prepare, [this, work, found](const std::optional<Error>& failure) {
    if (!working_.contains(work)) return;
    if (failure) return on_outcome(work, *failure);
    if (!*found) return release(work, &Delivery::settle);
    Task& task = **found;
    work->name = task.job.input_path;
    if (work->delivery->attempt() > most_deliveries)
      return on_outcome(work, Error(ErrorCode::render_failed, "the servers that took it stopped answering"));
    // The work holds the ticket, so neither callback is called once it has gone.
    const std::weak_ptr weak = work;
    task.finish = [this, weak](const Outcome& outcome) { on_outcome(weak.lock(), outcome); };
    task.take_part = [this, weak](const NamedFile& file, const std::function<void()>& proceed) {
      const WorkPtr held = weak.lock();
      held->files.push_back({held->delivery->item().asset + PictureSet::suffix(file.name), file.content});
      held->file_bytes += file.content.size();
      if (held->files.size() <= most_files && held->file_bytes <= most_file_bytes) return proceed();
      held->ticket = {};
      on_outcome(held, Error(ErrorCode::limit_exceeded, "an item may make up to {} files, of {} MiB in all", most_files,
                             most_file_bytes >> 20));
    };
    const auto& [batch, asset] = work->delivery->item();
    spdlog::info("batch {} starts on {}, attempt {}", batch, asset, work->delivery->attempt());
    work->ticket = pool_.submit(std::move(task));
  });
}

void BatchRunner::on_outcome(const WorkPtr& work, const Outcome& outcome) {
  try {
    if (const Result* drawn = std::get_if<Result>(&outcome))
      store_.stored().check_room(drawn->content.size() + work->file_bytes);
  } catch (const Error& full) {
    return on_outcome(work, full);
  }
  const std::string& asset = work->delivery->item().asset;
  Json::Object report{{"asset", asset}, {"name", work->name}};
  if (const Error* error = std::get_if<Error>(&outcome)) {
    if (error->code() == ErrorCode::storage_failed) return wait_for_storage(work);
    // Only a crash may turn out differently next time.
    const bool has_crashed = error->code() == ErrorCode::render_failed;
    const int attempt = std::min(work->delivery->attempt(), most_deliveries);
    if (has_crashed && attempt < most_attempts) return release(work, &Delivery::retry);
    const Error told =
        has_crashed ? Error(error->code(), "gave up after {} attempts: {}", attempt, error->what()) : *error;
    report.insert(report.end(), {{"status", "failed"}, {"error", to_json(told)}});
    return end(work, {std::move(report)});
  }
  const auto& [content, about] = std::get<Result>(outcome);
  if (work->files.empty()) work->files.push_back({asset + "." + ending_for(about.media_type), content});
  Json::Array names;
  for (const auto& file : work->files) names.emplace_back(file.name);
  constexpr size_t longest_warnings = 2000;
  report.insert(report.end(),
                {{"status", "succeeded"}, {"files", names}, {"warnings", to_json(about.warnings, longest_warnings)}});
  end(work, {std::move(report), std::move(work->files)});
}

// The item stays owed, and the next ones would fare no better.
void BatchRunner::wait_for_storage(const WorkPtr& work) {
  is_resting_ = true;
  rest_timer_.after(std::chrono::seconds(1), [this] {
    is_resting_ = false;
    ask_for_more();
  });
  release(work, &Delivery::put_back);
}

void BatchRunner::end(const WorkPtr& work, ItemResult result) {
  background_.run(
      [store = store_, item = work->delivery->item(), result = std::move(result)] { store.publish(item, result); },
      [this, work](const std::optional<Error>& failure) {
        // On a full disk, the item stays owed.
        if (working_.contains(work)) log_failure(failure);
        release(work, failure ? &Delivery::put_back : &Delivery::settle);
      });
}

void BatchRunner::release(const WorkPtr& work, void (Delivery::*ending)()) {
  if (working_.erase(work) == 0) return;
  work->ticket = {};
  std::invoke(ending, *work->delivery);
  watch(work->delivery->item().batch);
  if (work == suspect_) suspect_.reset();
  if (suspect_ && working_.size() == 1) begin(suspect_);
  ask_for_more();
}

void BatchRunner::watch(const std::string& batch) {
  const bool is_due = !watched_.empty();
  watched_.insert(batch);
  if (is_due) return;
  look_timer_.after(std::chrono::seconds(1), [this] { look(); });
}

void BatchRunner::look() {
  constexpr int most_looks_without_workers = 5;
  for (const std::string& batch : std::exchange(watched_, {})) look_at(batch);
  for (const WorkPtr& work : working_) watch(work->delivery->item().batch);
  looks_without_workers_ = pool_.ready_workers() == 0 ? looks_without_workers_ + 1 : 0;
  if (looks_without_workers_ < most_looks_without_workers) return;
  // Another server may have workers that can start.
  for (const WorkPtr& work : std::set(working_)) release(work, &Delivery::put_back);
}

// It may have finished, and another server may have cancelled it.
void BatchRunner::look_at(const std::string& batch) {
  const auto is_open = std::make_shared<bool>(true);
  const auto check = [is_open, batch, store = store_] {
    store.tidy(batch);
    *is_open = store.is_open(batch);
  };
  background_.run(check, [this, is_open, batch](const std::optional<Error>& failure) {
    log_failure(failure);
    if (!*is_open) stop(batch);
  });
}

}  // namespace farframe
